import { spawn } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { findBrowser } from "../../src/browser/find.js";
import { launchBrowser, launchProfile } from "../../src/browser/launch.js";
import { forwardUserLinks } from "../../src/browser/user-links.js";
import { createGuard } from "../../src/network/guard.js";
import { listen } from "../network/support.js";
import { runCli, tempFile } from "../support/cli.js";
import { browserProcesses } from "../support/own-processes.js";
import { closing, tempDir } from "../support/resources.js";
import { canMountPolicies, managedBrowser, script, workingWrapper } from "./stand-ins.js";

const POLICY_HANG = 'echo "DevTools remote debugging is disallowed by the system admin." >&2; exec sleep 100';
const SNAP_DENIAL = `echo "Failed to create /p/SingletonLock: Permission denied (13)" >&2
echo "Failed to create a ProcessSingleton for your profile directory." >&2; exit 21`;

/** The path at which a script is found before any real browser. */
function firstChoice() {
  const folder = tempDir();
  vi.stubEnv("PATH", `${folder}:${process.env.PATH}`);
  onTestFinished(() => void vi.unstubAllEnvs());
  return join(folder, "google-chrome-stable");
}

async function started(settings = {}, dir = tempDir()) {
  const browser = await launchProfile(dir, settings);
  onTestFinished(async () => void (await browser.close()));
  return browser;
}

describe.runIf(process.platform === "linux")("a browser that cannot be used", () => {
  test.each([
    ["a broken wrapper", 'exec /nowhere/Chromium "$@"', /not found|No such file/],
    ["one that Gatekeeper kills", "kill -9 $$", /ended at once .*SIGKILL/],
    ["a snap that may not write the profile", SNAP_DENIAL, /Permission denied/],
    ["one that a policy makes hang", POLICY_HANG, /RemoteDebuggingAllowed/],
  ])("%s leads to the next", async (_, body, reason) => {
    const executablePath = script(body, firstChoice());
    const { skipped } = await started();
    expect(skipped).toMatchObject([{ executablePath, description: expect.stringMatching(reason) }]);
  });

  test("is not tried first again", async () => {
    script("exit 1", firstChoice());
    await (await started()).close();
    expect((await started()).skipped).toEqual([]);
  });

  test.each(["darwin", "win32"])(
    "as on %s, where the first launch only reads the user agent",
    async (platform) => {
      const executablePath = script(POLICY_HANG);
      await import("patchright");
      const spy = vi.spyOn(process, "platform", "get").mockReturnValue(platform as NodeJS.Platform);
      onTestFinished(() => spy.mockRestore());
      await expect(started({ executablePath })).rejects.toThrow(
        /RemoteDebuggingAllowed.*searchwright install/,
      );
    },
  );

  test("is named by doctor and install, which start the next on the real profile", async () => {
    const [stateDir, log] = [tempDir(), join(tempDir(), "args")];
    const profile = join(stateDir, "profiles", "default");
    mkdirSync(profile, { recursive: true });
    const broken = script(`echo "$@" >> ${log}; exit 1`, firstChoice());
    const doctor = await runCli(["doctor", "--state-dir", stateDir]);
    expect(doctor.code).toBe(0);
    expect(doctor.json.checks.slice(1, 3)).toMatchObject([
      { name: "browser", status: "warn", detail: expect.stringContaining(`${broken} did not start`) },
      { name: "webgl" },
    ]);
    const install = await runCli(["install", "--state-dir", stateDir]);
    expect(install.json.executablePath).not.toBe(broken);
    expect(install.stderr).toContain(broken);
    expect(readFileSync(log, "utf8").split(`--user-data-dir=${profile} `)).toHaveLength(3);
  });
});

test.runIf(process.platform === "linux")(
  "a browser without a profile that has to be killed leaves no temporary folder",
  async () => {
    const temp = tempDir();
    vi.stubEnv("TMPDIR", temp);
    onTestFinished(() => void vi.unstubAllEnvs());
    const browser = closing(
      await launchBrowser({ args: ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"] }),
    );
    const [main] = browserProcesses(temp).filter(({ isMain }) => isMain);
    process.kill(main?.pid ?? expect.unreachable(), "SIGSTOP");
    expect(await browser.close(AbortSignal.abort())).toBe(false);
    await expect.poll(() => readdirSync(temp)).toEqual([]);
  },
);

test("install makes no profile, which under sudo would be root's", async () => {
  const parent = tempDir();
  expect((await runCli(["install", "--state-dir", join(parent, ".state", "searchwright")])).code).toBe(0);
  expect(readdirSync(parent)).toEqual([]);
});

test("doctor reports a missing WebGL and a fake-IP VPN", async () => {
  const vpn = 'require("node:dns/promises").lookup = async () => [{ address: "198.18.0.7" }];';
  const config = tempFile(
    "c.json",
    JSON.stringify({ drivers: [{ name: "stealth", args: ["--disable-webgl"] }] }),
  );
  const env = {
    NODE_OPTIONS: `--require ${tempFile("vpn.cjs", vpn)}`,
    SEARCHWRIGHT_ALLOW_HOSTS: "www.google.com",
  };
  const { json } = await runCli(["doctor", "--config", config], { env });
  expect(json.checks).toContainEqual(expect.objectContaining({ name: "webgl", status: "warn" }));
  expect(json.checks.at(-1)).toMatchObject({ name: "dns", fix: expect.stringContaining("--allow-fake-ip") });
  expect((await runCli(["doctor", "--allow-fake-ip"], { env })).code).toBe(0);
});

describe.runIf(existsSync("/usr/bin/chromium") && canMountPolicies())("under a real policy", () => {
  const args = ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"];

  test("RemoteDebuggingAllowed is named", async () => {
    const executablePath = managedBrowser({ RemoteDebuggingAllowed: false });
    await expect(started({ executablePath, args })).rejects.toThrow("RemoteDebuggingAllowed");
  });

  test("a proxy policy is refused unless allowManagedProxy is set", async () => {
    const executablePath = managedBrowser({ ProxySettings: { ProxyMode: "direct" } });
    await expect(started({ executablePath, args })).rejects.toThrow(/ProxySettings.*allowManagedProxy/);
    await expect(launchBrowser({ executablePath, args })).rejects.toThrow("ProxySettings");
    expect(await started({ executablePath, args, allowManagedProxy: true })).toMatchObject({
      executablePath,
    });
  });

  test("other policies do not get in the way", async () => {
    const executablePath = managedBrowser({ URLBlocklist: ["127.0.0.1"], HttpsOnlyMode: "force_enabled" });
    expect(await started({ executablePath, args })).toMatchObject({ executablePath });
  });
});

test.runIf(process.platform === "linux")(
  "a link that the system hands to our browser goes to the user's own, and one that a page opens does not",
  async () => {
    const log = join(tempDir(), "opened");
    script(`printf "%s\\n" "$*" >> ${log}`, join(firstChoice(), "..", "open"));
    const app = join(tempDir(), "Chrome.app");
    const executablePath = await workingWrapper(join(app, "Contents", "MacOS", "Chrome"));
    const dir = tempDir();
    const { context, admit } = await started({ executablePath }, dir);
    const server = createServer((_, response) =>
      response.setHeader("content-type", "text/html").end('<a href="/tab" rel="noopener">link</a>'),
    );
    const site = `http://127.0.0.1:${await listen(server)}`;
    const release = admit(createGuard({ allowPrivate: true, allowHosts: ["127.0.0.1"] }));
    await forwardUserLinks(context.browser() ?? expect.unreachable(), executablePath);

    const page = await context.newPage();
    await page.goto(site);
    await page.evaluate('open("/popup", "", "noopener")');
    await page.click("a", { modifiers: ["Control"] });
    await expect.poll(() => context.pages().length, { timeout: 30_000 }).toBe(4);
    release();

    // A second start on the same profile delivers its URL as macOS delivers a click.
    const link = `${site.replace("127.0.0.1", "localhost")}/solve?a=1#b`;
    const flags = ["--no-sandbox", "--ozone-platform=headless", `--user-data-dir=${dir}`];
    const second = spawn(await findBrowser(), [...flags, "--host-resolver-rules=MAP * ~NOTFOUND", link], {
      stdio: "ignore",
    });
    onTestFinished(() => void second.kill());
    await expect
      .poll(() => readFileSync(log, "utf8"), { timeout: 30_000 })
      .toBe(`-n -a ${app} --args ${link}\n`);
    await expect.poll(() => context.pages().length, { timeout: 30_000 }).toBe(4);
  },
);
