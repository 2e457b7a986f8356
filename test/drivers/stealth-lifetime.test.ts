import { once } from "node:events";
import {
  chmodSync,
  copyFileSync,
  mkdirSync,
  readdirSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { createRequire } from "node:module";
import { createServer } from "node:net";
import { hostname } from "node:os";
import { join } from "node:path";
import { stealth } from "searchwright";
import { describe, expect, it } from "vitest";
import { isProfileBusy } from "../../src/browser/profiles.js";
import { isRunning } from "../../src/core/util/platform.js";
import {
  browserPid,
  cookieSite,
  killRenderers,
  onlyOnLinux,
  ownDriver,
  PATIENCE,
  processesOf,
  script,
} from "../browser/support.js";
import { guardFor, NEVER } from "../support/driver-contract.js";
import { closing, failure, tempDir } from "../support/resources.js";

const BOTH = "lasting=1 session=1";
const LOST = { code: "browser_unavailable", retryable: true };

describe("options", () => {
  it.each([
    [{ display: "visibel" }, /display.*Did you mean "visible"/],
    [{ profile: "x" }, /Did you mean "profileDir"/],
    [{ args: ["--proxy-server=x"] }, /network\.proxy/],
    [{ args: ["https://example.com"] }, /must be a flag/],
    [{ idleMs: -1 }, /idleMs must be at least 0/],
    [{ cdpUrl: "localhost:9222" }, /cdpUrl must be an http/],
    [{ cdpUrl: "http://127.0.0.1:9222", profileDir: "x" }, /profileDir cannot be used with cdpUrl/],
  ])("rejects %j", (options, message) => expect(() => stealth(options as object)).toThrow(message));

  it("names the install command when there is no such browser", async () => {
    const { driver, open, stateDir } = ownDriver(await cookieSite(), {
      executablePath: join(tempDir(), "chrome"),
    });
    const problem = expect.stringContaining("searchwright install");
    expect(await driver.health({ stateDir })).toMatchObject({
      state: "unavailable",
      available: false,
      problem,
    });
    expect(readdirSync(stateDir)).toEqual([]);
    expect(await failure(open())).toMatchObject({
      code: "browser_unavailable",
      retryable: false,
      message: problem,
    });
  });

  it("says why a browser did not start", async (context) => {
    onlyOnLinux(context);
    const executablePath = join(tempDir(), "chrome");
    writeFileSync(
      executablePath,
      "#!/bin/sh\necho 'error while loading shared libraries: libnss3.so' >&2\nexit 127",
      { mode: 0o755 },
    );
    const { open } = ownDriver(await cookieSite(), { executablePath });
    expect((await failure(open())).message).toMatch(
      /did not start: error while loading shared libraries: libnss3\.so/,
    );
  });
});

describe("the browser's lifetime", () => {
  it("starts on first use, ends when idle, and keeps session cookies over that", async () => {
    const { driver, stateDir, profileDir, load, open } = ownDriver(await cookieSite(), { idleMs: 200 });
    const health = () => driver.health({ stateDir });
    expect(await health()).toEqual({ state: "idle", available: true, profile: "default", profileDir });
    const tab = await open();
    await load("/set");
    expect(await health()).toMatchObject({ state: "running" });
    expect(await isProfileBusy(profileDir)).toBe(true);
    if (process.platform !== "win32") expect(statSync(profileDir).mode & 0o077).toBe(0);
    await tab.close();
    await expect.poll(() => isProfileBusy(profileDir), PATIENCE).toBe(false);
    expect(await health()).toMatchObject({ state: "idle" });
    expect(await load("/echo")).toContain(BOTH);
  });

  it("restores the cookies of a version 1 file", async () => {
    const { load, profileDir } = ownDriver(await cookieSite());
    mkdirSync(profileDir, { recursive: true });
    copyFileSync("test/browser/fixtures/cookies-v1.json", join(profileDir, "searchwright-cookies.json"));
    expect(await load("/echo")).toContain("session=1");
  });

  it("lets a script end by itself with a tab held, its cookies saved and nothing left behind", async () => {
    const [server, stateDir, temp] = [await cookieSite(), tempDir(), tempDir()];
    const body = `const tab = await load("/set"); tab.hold();
      console.log(JSON.stringify((await tab.read({ ...context, markHidden: true })).html),
        process.listenerCount("SIGINT") + process.listenerCount("SIGTERM"));`;
    const run = script(
      body,
      { url: server.url, stateDir, commonJs: true },
      { env: { ...process.env, TMPDIR: temp } },
    );
    expect(await run.line()).toMatch(/<p>Set<\/p>.* 0$/);
    expect(await run.exited).toBe(0);
    expect(readdirSync(temp)).toEqual([]);
    expect(await ownDriver(server, {}, stateDir).load("/echo")).toContain(BOTH);
  });

  it("saves lasting cookies even on process.exit()", async (context) => {
    onlyOnLinux(context);
    const [server, stateDir] = [await cookieSite(), tempDir()];
    await script('await load("/set"); process.exit(0);', { url: server.url, stateDir }).exited;
    const { load, profileDir } = ownDriver(server, {}, stateDir);
    await expect.poll(() => isProfileBusy(profileDir), PATIENCE).toBe(false);
    expect(await load("/echo")).toContain("lasting=1");
  });

  it("waits for the main profile while the browser of a process that has exited is ending", async (context) => {
    onlyOnLinux(context);
    const { driver, stateDir, profileDir } = ownDriver(await cookieSite());
    // Stands for a browser that ends just after it was first found alive.
    const orphan = createServer(() => orphan.close());
    const socket = join(stateDir, "socket");
    await once(orphan.listen(socket).unref(), "listening");
    mkdirSync(profileDir, { recursive: true });
    symlinkSync("elsewhere-1", join(profileDir, "SingletonLock"));
    symlinkSync(socket, join(profileDir, "SingletonSocket"));
    expect(await driver.profile({ stateDir, ...NEVER })).toEqual({ id: "default" });
    expect(orphan.listening).toBe(false);
  });

  it("closes while it starts, and when it is frozen", async (context) => {
    onlyOnLinux(context);
    const { driver, open, load, pid, profileDir } = ownDriver(await cookieSite());
    const opening = failure(open());
    await expect.poll(() => isProfileBusy(profileDir), PATIENCE).toBe(true);
    await driver.close();
    expect(await opening).toMatchObject(LOST);
    await load("/set");
    const frozen = pid();
    process.kill(frozen, "SIGSTOP");
    await driver.close();
    await expect.poll(() => processesOf(frozen), PATIENCE).toEqual([]);
    expect(await isProfileBusy(profileDir)).toBe(false);
  });

  it("runs in the sandbox when it is not root", async (context) => {
    onlyOnLinux(context);
    const [server, stateDir] = [await cookieSite(), tempDir()];
    chmodSync(stateDir, 0o777);
    const user = process.getuid?.() === 0 ? { uid: 65534, gid: 65534 } : {};
    const body = `const { spawnSync } = require("node:child_process");
      await load("/set"); console.log(spawnSync("unshare", ["-Urpnf", "true"]).status);
      await new Promise((resolve) => process.stdin.on("data", resolve).on("end", resolve));`;
    const run = script(
      body,
      { url: server.url, stateDir },
      { ...user, env: { ...process.env, HOME: stateDir } },
    );
    const hasNamespaces = (await run.line()) === "0";
    const [browser] = processesOf(browserPid(join(stateDir, "profiles", "default")));
    expect(server.paths).toContain("/set");
    if (hasNamespaces) expect(browser?.command).not.toContain("--no-sandbox");
    run.child.stdin?.end();
    expect(await run.exited).toBe(0);
  });
});

describe("recovery", () => {
  it("comes back from a killed renderer, a killed browser and a hung page", async (context) => {
    onlyOnLinux(context);
    const server = await cookieSite({ "/hang": "<script>fetch('/hanging'); for (;;);</script></html>" });
    const { open, load, pid } = ownDriver(server);
    let tab = await open();
    await tab.navigate(`${server.url}/set`, NEVER);
    const reaped = killRenderers(pid());
    expect(await failure(tab.read(NEVER))).toMatchObject(LOST);
    await reaped;
    await tab.close();
    expect(await load("/echo")).toContain(BOTH);

    tab = await open("search");
    await tab.navigate(`${server.url}/hang`, NEVER);
    expect(await failure(tab.read({ signal: AbortSignal.timeout(500) }))).toMatchObject({
      name: "TimeoutError",
    });
    await tab.close();
    tab = await open("search");
    await tab.navigate(`${server.url}/echo`, NEVER);
    expect((await tab.read(NEVER)).html).toContain(BOTH);

    // Cookies set in a held tab survive a crash.
    tab.hold?.();
    await tab.close();
    await load("/echo");
    tab = await open();
    const killed = pid();
    process.kill(killed, "SIGKILL");
    const next = load("/echo");
    expect(await failure(tab.navigate(server.url, NEVER))).toMatchObject(LOST);
    expect(await next).toContain(BOTH);
    await expect.poll(() => processesOf(killed), PATIENCE).toEqual([]);
  });

  it.for([
    ["another host", "elsewhere-1"],
    ["a pid that another program has now", `${hostname()}-${process.pid}`],
  ])("starts despite a stale lock of %s, and a damaged cookie file", async ([, lock], context) => {
    onlyOnLinux(context);
    const { load, profileDir } = ownDriver(await cookieSite());
    mkdirSync(profileDir, { recursive: true });
    symlinkSync(lock ?? "", join(profileDir, "SingletonLock"));
    writeFileSync(join(profileDir, "searchwright-cookies.json"), '{"version":1,"cookies":[null,{"name":1}]}');
    expect(await load("/set")).toContain("Set");
  });

  it("replaces its tabs, and does not accumulate them", async (context) => {
    onlyOnLinux(context);
    const server = await cookieSite({
      "/count":
        "<body><script>document.body.append('[', (sessionStorage.n = -~sessionStorage.n), ']')</script>",
    });
    const { load, pid } = ownDriver(server);
    const counts: number[] = [];
    for (let call = 0; call < 30; call++) counts.push(Number(/\[(\d+)\]/.exec(await load("/count"))?.[1]));
    expect(Math.max(...counts)).toBeLessThanOrEqual(25);
    const renderers = () => processesOf(pid()).filter(({ command }) => command.includes("--type=renderer"));
    await expect.poll(() => renderers().length, PATIENCE).toBeLessThan(7);
  });
});

describe("sharing", () => {
  it("shares one browser within a process, also between the two builds", async (context) => {
    onlyOnLinux(context);
    const server = await cookieSite();
    const { driver, stateDir, load, pid } = ownDriver(server);
    const other = closing(
      createRequire(import.meta.url)("searchwright").stealth() as ReturnType<typeof stealth>,
    );
    const [tab] = await Promise.all([
      other.open({ stateDir, purpose: "fetch", guard: guardFor(server), ...NEVER }),
      load("/set"),
    ]);
    const shared = pid();
    await driver.close();
    await tab.navigate(`${server.url}/echo`, NEVER);
    expect((await tab.read({ ...NEVER, markHidden: true })).html).toContain(BOTH);
    await other.close?.();
    expect(isRunning(shared)).toBe(false);
  });

  it("gives processes that start at once a profile each", async () => {
    const [server, stateDir] = [await cookieSite(), tempDir()];
    const body = `console.log("ready"); await new Promise((resolve) => process.stdin.once("data", resolve));
      const { id, warnings = [] } = await driver.profile(context);
      await load("/set"); console.log(id, ...warnings.map(({ code }) => code));
      await new Promise((resolve) => process.stdin.on("end", resolve));`;
    const runs = [0, 1].map(() => script(body, { url: server.url, stateDir }));
    await Promise.all(runs.map(({ line }) => line()));
    for (const { child } of runs) child.stdin?.write("go");
    expect((await Promise.all(runs.map(({ line }) => line()))).sort()).toEqual([
      "default",
      "default-2 secondary_profile",
    ]);

    const { open, profileDir } = ownDriver(server, {}, stateDir);
    expect(await failure(open("login"))).toMatchObject({ code: "profile_in_use" });
    const named = ownDriver(server, { profileDir });
    expect(await failure(named.open())).toMatchObject({ code: "profile_in_use" });
    expect(await named.driver.health({ stateDir })).toMatchObject({
      available: false,
      problem: expect.stringMatching(/in use/),
    });
    for (const { child } of runs) child.stdin?.end();
    expect(await Promise.all(runs.map(({ exited }) => exited))).toEqual([0, 0]);
  });
});

it("never ends the process when the browser or a pop-up goes while a tab is being made", async (context) => {
  onlyOnLinux(context);
  const server = await cookieSite({
    "/popup":
      '<button onclick="window.open(`/echo`, `_blank`, `noopener`); window.open(`/echo`)?.close()">Go</button>',
  });
  const body = `const { chromium } = require("patchright");
    let browser;
    const onBrowserOpen = (opened) => (browser = opened);
    chromium._connection.toImpl(chromium).instrumentation.addListener({ onBrowserOpen }, null);
    const tab = await load("/popup");
    await tab.press({ selector: "button" }, context);
    const pid = require("node:fs").readlinkSync(stateDir + "/profiles/default/SingletonLock").split("-").at(-1);
    let wasKilled = false;
    // The browser dies just as patchright begins to set up a new tab.
    browser._session.on("Target.attachedToTarget", ({ targetInfo }) => {
      if (targetInfo.url.startsWith("about:blank#") && !wasKilled) wasKilled = process.kill(-pid, "SIGKILL");
    });
    await Promise.allSettled([open(), open(), open()]);
    if (!wasKilled) process.exit(2);
    (await open()).hold();
    await driver.close();`;
  expect(await script(body, { url: server.url, stateDir: tempDir() }).exited).toBe(0);
});
