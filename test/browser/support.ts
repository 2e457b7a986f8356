import { type SpawnOptions, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { readlinkSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import type { Readable } from "node:stream";
import { type Driver, type OpenOptions, type StealthOptions, stealth } from "searchwright";
import { onTestFinished, type TestContext, vi } from "vitest";
import { isRunning } from "../../src/core/util/platform.js";
import { guardFor, HTML, NEVER, reply, site } from "../support/driver-contract.js";
import { closing, tempDir } from "../support/resources.js";

/** How long a test waits for something that happens by itself. */
export const PATIENCE = { timeout: 30_000 };

/** Flags that confine a browser that a test starts itself to loopback. */
export const OFFLINE = [
  "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
  "--no-proxy-server",
];

/** A site that sets a session cookie and a lasting one at `/set`, and shows those it gets at `/echo`. */
export function cookieSite(routes: Parameters<typeof site>[0] = {}) {
  return site({
    "/set": reply(200, { ...HTML, "set-cookie": ["session=1", "lasting=1; Max-Age=3600"] }, "<p>Set</p>"),
    "/echo": (request, response) =>
      response.writeHead(200, HTML).end(`<p>${request.headers.cookie?.split("; ").sort().join(" ")}</p>`),
    ...routes,
  });
}

/** A driver of the current test's own, and ways to use it on `server`. */
export function ownDriver(
  server: { url: string; port: number },
  options: StealthOptions = {},
  stateDir = tempDir(),
) {
  const driver = closing(stealth(options) as Required<Driver>);
  const open = (purpose: OpenOptions["purpose"] = "fetch") =>
    driver.open({ stateDir, purpose, guard: guardFor(server), ...NEVER });
  const load = async (path: string) => {
    const tab = await open();
    try {
      await tab.navigate(server.url + path, NEVER);
      return (await tab.read(NEVER)).html;
    } finally {
      await tab.close();
    }
  };
  const profileDir = options.profileDir ?? join(stateDir, "profiles", "default");
  return { driver, stateDir, profileDir, open, load, pid: () => browserPid(profileDir) };
}

/** The browser that has a profile open, from Chromium's lock. Not on Windows. */
export function browserPid(profileDir: string) {
  return Number(readlinkSync(join(profileDir, "SingletonLock")).split("-").at(-1));
}

/** The command lines of a browser and its helpers, by pid. The browser comes first, also where pids wrap. */
export function processesOf(pid: number) {
  const rows = spawnSync("ps", ["-A", "-ww", "-o", "pid=,pgid=,stat=,args="], {
    encoding: "utf8",
  }).stdout.split("\n");
  return rows
    .map((row) => /^\s*(\d+)\s+(\d+)\s+[^Z\s]\S*\s+(.*)/.exec(row))
    .flatMap((row) => (row && Number(row[2]) === pid ? [{ pid: Number(row[1]), command: row[3] ?? "" }] : []))
    .sort((a, b) => Number(b.pid === pid) - Number(a.pid === pid));
}

/**
 * Kills a browser's renderers at once, and resolves when the browser has reaped them. Until then it may give a new
 * tab its spare renderer, which is dead too.
 */
export async function killRenderers(browser: number) {
  const renderers = processesOf(browser).filter(({ command }) => command.includes("--type=renderer"));
  for (const { pid } of renderers) {
    try {
      process.kill(pid, "SIGKILL");
    } catch (error) {
      // One that is no longer needed may end by itself after it was listed.
      if ((error as NodeJS.ErrnoException).code !== "ESRCH") throw error;
    }
  }
  await vi.waitUntil(() => !renderers.some(({ pid }) => isRunning(pid)), PATIENCE);
}

/** Skips a test that looks at Linux's processes. */
export function onlyOnLinux({ skip }: TestContext) {
  skip(process.platform !== "linux", "It looks at Linux's processes.");
}

/**
 * Runs `body` in another Node process, where `driver` is a stealth driver, `open()` gives a tab that may
 * reach `url`, and `load(path)` gives a tab on that page.
 */
export function script(
  body: string,
  given: { url: string; stateDir: string; options?: StealthOptions; commonJs?: boolean },
  spawnOptions: SpawnOptions = {},
) {
  const source = `(async () => {
    const { url, stateDir, options, commonJs } = ${JSON.stringify(given)};
    const { stealth } = commonJs ? require("searchwright") : await import("searchwright");
    const { port } = new URL(url);
    const allow = (isOurs) => { if (!isOurs) throw new Error("Refused"); };
    const guard = {
      key: "test",
      check: async (address) => allow(new URL(address).origin === url),
      connect: async (host, to) => (allow(host === "127.0.0.1" && to == port), require("node:net").connect(to, host)),
    };
    const context = { stateDir, signal: new AbortController().signal };
    const driver = stealth(options);
    const open = (purpose = "fetch") => driver.open({ ...context, guard, purpose });
    const load = async (path) => { const tab = await open(); await tab.navigate(url + path, context); return tab; };
    ${body}
  })()`;
  const child = spawn(process.execPath, ["-e", source], {
    stdio: ["pipe", "pipe", "inherit"],
    ...spawnOptions,
  });
  const exited = once(child, "exit").then(([code]) => code);
  onTestFinished(async () => {
    child.kill();
    await exited;
  });
  const lines = createInterface(child.stdout as Readable)[Symbol.asyncIterator]();
  return { child, exited, line: async () => String((await lines.next()).value) };
}

/** Gives the current test a display, or skips it. */
export async function withDisplay({ skip }: TestContext) {
  skip(process.platform !== "linux" || Boolean(spawnSync("Xvfb", ["-help"]).error), "It needs Xvfb.");
  const xvfb = spawn("Xvfb", ["-displayfd", "1", "-screen", "0", "1920x1080x24", "-nolisten", "tcp"], {
    stdio: ["ignore", "pipe", "ignore"],
  });
  onTestFinished(() => {
    vi.unstubAllEnvs();
    xvfb.kill();
  });
  const [number] = await once(xvfb.stdout, "data");
  vi.stubEnv("DISPLAY", `:${String(number).trim()}`);
}
