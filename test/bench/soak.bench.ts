// Mixed calls through `serve` from ten MCP clients, with aborts, dead hosts, and killed and frozen browsers.
// Linux only: it reads /proc.
// `npm run bench -- soak --calls=400` makes a shorter run.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync, readlinkSync, statSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import fc from "fast-check";
import { startMockEngine } from "searchwright/testing";
import { Chrome } from "../relay/chrome.js";
import { browserProcesses } from "../support/own-processes.js";
import { report, scratchDir } from "./support/measure.js";
import { CLI, configFile, network } from "./support/servers.js";
import { Failure, soakCalls } from "./support/soak-calls.js";

const CALLS = Number(/--calls=(\d+)/.exec(process.argv.join(" "))?.[1] ?? 10_000);
const QUEUE_LIMIT = 20;
/** As docs/deployment.md states. */
const MAX_STATE_MB = 600;
/** The last fault is early, so that the final memory is that of a browser which has served half the run. */
const FAULTS = new Map(
  (
    [
      [0.15, "SIGKILL"],
      [0.25, "SIGSTOP"],
      [0.35, "SIGKILL"],
      [0.45, "SIGSTOP"],
      [0.5, "SIGKILL"],
    ] as const
  ).map(([share, signal]) => [Math.floor(CALLS * share), signal]),
);
/** How long after it a call may still fail: a frozen browser is noticed when a call times out. */
const FAULT_MS = { SIGKILL: 1000, SIGSTOP: 45_000 };
const FAULT_CODES = ["browser_unavailable", "timeout", "all_engines_failed"];

const mock = await startMockEngine();
const chrome = await new Chrome().setUp();
const { stateDir } = chrome;
const [profiles, tempDir] = [join(stateDir, "profiles"), scratchDir()];
const engines = Object.entries(mock.baseUrls).map(([name, baseUrl]) => ({ name, baseUrl }));
const drivers = ["stealth", { name: "relay", port: chrome.port }, "http"];
const settings = { port: 0, maxQueue: QUEUE_LIMIT, tools: ["search", "site", "browser"], maxSessions: 10 };
const config = configFile({ engines, drivers, network, stateDir, pacing: false, server: settings });
const server = spawn(
  process.execPath,
  ["--import", "./test/bench/support/loop-delay.mjs", CLI, "serve", "--config", config],
  {
    env: { PATH: process.env.PATH, HOME: scratchDir(), TMPDIR: tempDir },
    stdio: ["ignore", "ignore", "pipe"],
  },
);
process.on("exit", () => {
  server.kill();
  void chrome.quit();
});
const fromLog = (pattern: RegExp) =>
  new Promise<string>((resolve) => server.stderr.on("data", (text) => pattern.exec(text)?.forEach(resolve)));
const url = await fromLog(/http:\/\/127\.0\.0\.1:\d+/);
/** The event loop's longest delay since the last call of this function. */
async function longestDelayMs() {
  const delay = fromLog(/(?<=longest delay: )\d+/);
  server.kill("SIGUSR2");
  return Number(await delay);
}
// Until the server listens, a delay holds up no caller.
await longestDelayMs();

/** The server, the driver's browser, and the sessions' browser, whose profile is temporary. */
const pids = () => [server.pid ?? 0, ...[profiles, tempDir].flatMap(browserProcesses).map(({ pid }) => pid)];
const sum = (values: number[]) => values.reduce((a, b) => a + b, 0);
const fromProc = (file: string, read: (text: string) => number, of = pids()) =>
  sum(
    of.map((pid) => {
      try {
        return read(readFileSync(`/proc/${pid}/${file}`, "utf8"));
      } catch {
        return 0;
      }
    }),
  );
const cpuTicks = (pid: number) =>
  fromProc("stat", (text) => sum(text.replace(/.*\) /, "").split(" ").slice(11, 13).map(Number)), [pid]);
/** The inodes of the server's sockets. */
const sockets = () =>
  readdirSync(`/proc/${server.pid}/fd`).flatMap(
    (fd) => /^socket:\[(\d+)/.exec(readlinkSync(`/proc/${server.pid}/fd/${fd}`))?.[1] ?? [],
  );
// The relay listens from its first use on, and the extension stays connected.
await fetch(`${url}/search?q=soak+topic&driver=relay`, { headers: { connection: "close" } }).then((reply) =>
  reply.text(),
);
await sleep(6000);
const socketsAtStart = sockets();

/** A socket's row in the kernel's tables, which gives its kind, its ports in hex and its state. */
function describeSocket(inode: string) {
  const rows = ["tcp", "tcp6", "udp", "unix"].flatMap((table) =>
    readFileSync(`/proc/${server.pid}/net/${table}`, "utf8")
      .split("\n")
      .filter((row) => row.split(/\s+/).includes(inode))
      .map((row) => `${table} ${row.trim()}`),
  );
  return rows[0] ?? `closed by its peer, inode ${inode}`;
}

/** What the server holds once the calls so far have ended and their tabs have been cleared. */
async function footprint() {
  await sleep(4000);
  const megabytes = fromProc("smaps_rollup", (text) => Number(/^Pss:\s+(\d+)/m.exec(text)?.[1] ?? 0)) / 1024;
  return { megabytes, processes: pids().length, longestDelayMs: await longestDelayMs() };
}

const clients = await Promise.all(
  Array.from({ length: 10 }, async () => {
    const client = new Client({ name: "soak", version: "1" });
    await client.connect(new StreamableHTTPClientTransport(new URL(`${url}/mcp`)));
    return client;
  }),
);
const calls = await soakCalls(url, mock);
const dice = fc.sample(fc.noBias(fc.nat(calls.length - 1)), { seed: 8, numRuns: CALLS });
const endings: Record<string, number> = {};
const wrong: string[] = [];
const count = (ending: string) => {
  endings[ending] = (endings[ending] ?? 0) + 1;
};
let faultEndsAt = Number.NEGATIVE_INFINITY;

async function callOnce(client: Client, index: number) {
  const { name, run } = calls[dice[index]];
  const began = performance.now();
  const metFault = () => faultEndsAt > began;
  const signal = index % 20 === 7 ? AbortSignal.timeout(index % 300) : undefined;
  try {
    return await run({ client, index, signal, metFault });
  } catch (error) {
    if (signal?.aborted && !(error instanceof assert.AssertionError)) return "aborted";
    if (error instanceof Failure && metFault() && FAULT_CODES.includes(error.code))
      return `${error.code} at a fault`;
    wrong.push(`Call ${index}, ${name}: ${error.message}`);
    console.log(wrong.at(-1).replace(/(?<=^.{400}).*(?=.{600}$)/s, " … "));
    return "WRONG";
  }
}

async function run(from: number, to: number) {
  let next = from;
  const work = async (client: Client) => {
    for (let index = next++; index < to; index = next++) {
      const fault = FAULTS.get(index);
      const browser = fault && browserProcesses(profiles).find(({ isMain }) => isMain);
      if (browser) {
        process.kill(browser.pid, fault);
        faultEndsAt = Math.max(faultEndsAt, performance.now() + FAULT_MS[fault]);
        count(`(browsers sent ${fault})`);
      }
      if (index % (CALLS / 10) === 0)
        console.log(`Call ${index} after ${Math.round((performance.now() - began) / 1000)} s`);
      count(await callOnce(client, index));
    }
  };
  await Promise.all(clients.map(work));
  return footprint();
}

const began = performance.now();
const early = await run(0, CALLS / 10);
const late = await run(CALLS / 10, CALLS);
console.log(`${CALLS} calls in ${Math.round((performance.now() - began) / 1000)} s:`, endings);
report(
  `Memory of Node and the browser, against that after ${CALLS / 10} calls`,
  [late.megabytes, early.megabytes],
  1.3,
  "MB PSS",
);
console.log(`Processes: ${early.processes} then, ${late.processes} now`);
report(
  "The longest stall of the event loop, against its limit",
  [Math.max(early.longestDelayMs, late.longestDelayMs), 250],
  1,
);
// The person's Chrome keeps its profile in the same folder, and is no part of the state.
const stateFiles = readdirSync(stateDir, { recursive: true, encoding: "utf8" }).filter(
  (file) => !/^(chrome|chromium|\.)/.test(file),
);
const stateBytes = sum(
  stateFiles.map((file) => statSync(join(stateDir, file), { throwIfNoEntry: false })?.size ?? 0),
);
report("The state folder, against its stated size", [stateBytes / 2 ** 20, MAX_STATE_MB], 1, "MB");

for (const span of ["first", "next"]) {
  const before = new Map(pids().map((pid) => [pid, cpuTicks(pid)]));
  await sleep(20_000);
  // Counted per process, because the time of one that has exited can no longer be read.
  const ticks = sum(pids().map((pid) => cpuTicks(pid) - (before.get(pid) ?? 0)));
  // A tick is 10 ms, so 2,000 of them are 20 s of one core.
  const work = `CPU in the ${span} 20 idle seconds with a warm browser, against one core`;
  report(work, [ticks, 2000], 0.02, "ticks");
}

mock.setMode("all", "slow", { delayMs: 2000 });
const flood = await Promise.all(
  Array.from({ length: QUEUE_LIMIT * 10 }, async (_, index) => {
    const sent = performance.now();
    const reply = await fetch(`${url}/search?q=flood+topic+${index}&engine=bing`, {
      headers: { connection: "close" },
    });
    return { ...((await reply.json()) as { status: string; code?: string }), ms: performance.now() - sent };
  }),
);
const refused = flood.filter(({ code }) => code === "rate_limited");
assert.equal(refused.length + flood.filter(({ status }) => status === "ok").length, flood.length);
const slowest = Math.round(Math.max(...refused.map(({ ms }) => ms)));
console.log(
  `${flood.length} calls at once on a limit of ${QUEUE_LIMIT}: ${refused.length} refused, the last after ${slowest} ms`,
);

await Promise.all(clients.map((client) => client.close()));
// The browser closes after a minute without a tab, so a tab that was left open would keep it running.
await sleep(75_000);
const left = {
  processes: pids().length - 1,
  sockets: sockets()
    .filter((inode) => !socketsAtStart.includes(inode))
    .map(describeSocket),
  files: readdirSync(tempDir),
  relayTabs: (await chrome.tabs()).length - 1,
};
console.log("Left after 75 s idle:", left);
server.kill("SIGTERM");
const exit = await once(server, "exit");
await Promise.all([mock.close(), chrome.close()]);
assert.deepEqual(
  { wrong, left, exit },
  { wrong: [], left: { processes: 0, sockets: [], files: [], relayTabs: 0 }, exit: [0, null] },
);
