// Mixed calls through `serve` from ten MCP clients, with aborts and killed browsers. Linux only: it reads /proc.
// `npm run bench -- soak --calls=400` makes a shorter run.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync, readlinkSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import fc from "fast-check";
import { startMockEngine } from "searchwright/testing";
import { browserProcesses } from "../support/own-processes.js";
import { report, scratchDir } from "./support/measure.js";
import { CLI, configFile } from "./support/servers.js";

const CALLS = Number(/--calls=(\d+)/.exec(process.argv.join(" "))?.[1] ?? 2000);
const QUEUE_LIMIT = 20;
/** The last kill is early, so that the final memory is that of a browser which has served half the run. */
const KILL_AT = [0.2, 0.35, 0.5].map((share) => Math.floor(CALLS * share));

const mock = await startMockEngine();
const [stateDir, tempDir] = [scratchDir(), scratchDir()];
const engines = mock.clientOptions.engines.map(({ name, baseUrl }) => ({ name, baseUrl }));
const config = configFile({ engines, network: mock.clientOptions.network, stateDir, pacing: false });
const server = spawn(
  process.execPath,
  [CLI, "serve", "--port", "0", "--max-queue", `${QUEUE_LIMIT}`, "--config", config],
  {
    env: { PATH: process.env.PATH, HOME: stateDir, TMPDIR: tempDir },
    stdio: ["ignore", "ignore", "pipe"],
  },
);
process.on("exit", () => server.kill());
const url = await new Promise<string>((resolve) =>
  server.stderr.on("data", (text) => /http:\/\/127\.0\.0\.1:\d+/.exec(text)?.forEach(resolve)),
);

const pids = () => [server.pid ?? 0, ...browserProcesses(stateDir).map(({ pid }) => pid)];
const sum = (values: number[]) => values.reduce((a, b) => a + b, 0);
const fromProc = (file: string, read: (text: string) => number) =>
  sum(
    pids().map((pid) => {
      try {
        return read(readFileSync(`/proc/${pid}/${file}`, "utf8"));
      } catch {
        return 0;
      }
    }),
  );
const cpuTicks = () =>
  fromProc("stat", (text) => sum(text.replace(/.*\) /, "").split(" ").slice(11, 13).map(Number)));
/** The inodes of the server's sockets. */
const sockets = () =>
  readdirSync(`/proc/${server.pid}/fd`).flatMap(
    (fd) => /^socket:\[(\d+)/.exec(readlinkSync(`/proc/${server.pid}/fd/${fd}`))?.[1] ?? [],
  );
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
  return { megabytes, processes: pids().length };
}

const clients = await Promise.all(
  Array.from({ length: 10 }, async () => {
    const client = new Client({ name: "soak", version: "1" });
    await client.connect(new StreamableHTTPClientTransport(new URL(`${url}/mcp`)));
    return client;
  }),
);
const dice = fc.sample(fc.noBias(fc.nat(99)), { seed: 8, numRuns: CALLS });
const endings: Record<string, number> = {};
let killedAt = Number.NEGATIVE_INFINITY;

function callFor(index: number): [string, Record<string, unknown>] {
  const roll = dice[index] ?? 0;
  const query = `soak topic ${roll < 10 ? roll : index}`;
  if (roll < 50) return ["search", { query, engine: engines[roll % 3]?.name }];
  if (roll < 82) return ["fetch", { url: mock.resultsFor(query)[0]?.url }];
  if (roll < 86) return ["fetch", { url: `${mock.siteUrl}/missing` }];
  return roll < 94 ? ["search_and_fetch", { query, k: 2 }] : ["health", {}];
}

async function callOnce(client: Client, index: number) {
  const [name, given] = callFor(index);
  const began = performance.now();
  const signal = index % 20 === 7 ? AbortSignal.timeout(index % 300) : undefined;
  const reply = await client.callTool({ name, arguments: given }, undefined, { signal }).catch((error) => {
    if (!signal?.aborted) throw error;
  });
  if (!reply) return "aborted";
  const answer = JSON.parse((reply.content as { text: string }[])[0]?.text ?? "");
  const metKill = killedAt > began - 1000;
  if (answer.code === "http_error" && `${given.url}`.endsWith("/missing")) return "http_error";
  if (metKill && answer.code === "browser_unavailable") return answer.code;
  assert.equal(answer.status, "ok", JSON.stringify(answer));
  if (name === "fetch")
    assert.ok(answer.url === given.url && answer.text.includes("soak topic"), JSON.stringify(answer));
  if (!given.query) return "right";
  const truth = mock.resultsFor(`${given.query}`).slice(0, Number(given.k ?? 10));
  assert.equal(answer.results.length, truth.length);
  answer.results.forEach((row, rank) => {
    assert.ok(row.unresolved || row.url === truth[rank]?.url, JSON.stringify(row));
    assert.ok(
      name === "search" || row.text.includes(given.query) || (metKill && row.fetch_error),
      JSON.stringify(row),
    );
  });
  return answer.results.some((row) => row.unresolved) ? "unresolved links" : "right";
}

async function run(from: number, to: number) {
  let next = from;
  const work = async (client: Client) => {
    for (let index = next++; index < to; index = next++) {
      const browser = KILL_AT.includes(index) && browserProcesses(stateDir).find(({ isMain }) => isMain);
      if (browser) {
        process.kill(browser.pid, "SIGKILL");
        killedAt = performance.now();
        endings["(browsers killed)"] = (endings["(browsers killed)"] ?? 0) + 1;
      }
      const ending = await callOnce(client, index);
      endings[ending] = (endings[ending] ?? 0) + 1;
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

for (const span of ["first", "next"]) {
  const ticks = cpuTicks();
  await sleep(20_000);
  // A tick is 10 ms, so 2,000 of them are 20 s of one core.
  const work = `CPU in the ${span} 20 idle seconds with a warm browser, against one core`;
  report(work, [cpuTicks() - ticks, 2000], 0.02, "ticks");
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
};
console.log("Left after 75 s idle:", left);
assert.deepEqual(left, { processes: 0, sockets: [], files: [] });
server.kill("SIGTERM");
assert.deepEqual(await once(server, "exit"), [0, null]);
await mock.close();
