import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { workingWrapper } from "../browser/stand-ins.js";
import { runCli, tempFile } from "../support/cli.js";
import { tempDir } from "../support/resources.js";

/**
 * Runs `install` as root on a machine with no browser. No installer really runs: each is noted, and fails unless
 * its command line matches `works`, in which case a browser appears.
 */
async function installWhere(works: RegExp, variables = {}) {
  const log = join(tempDir(), "log");
  const preload = `
    const fs = require("node:fs"), children = require("node:child_process");
    const { accessSync } = fs, { spawn } = children;
    let isInstalled = false;
    process.getuid = () => 0;
    fs.accessSync = (path, mode) => accessSync(isInstalled || !/chrom|edge/i.test(path) ? path : "", mode);
    children.spawn = (program, args, options) => {
      if (args.includes("--remote-debugging-pipe")) return spawn(program, args, options);
      const line = [program, ...args].join(" ");
      fs.appendFileSync(${JSON.stringify(log)}, line + "\\n");
      isInstalled ||= ${works}.test(line);
      return spawn(process.execPath, ["--version"], { stdio: "ignore" });
    };
    require("node:module").syncBuiltinESMExports();`;
  const env = { NODE_OPTIONS: `--require ${JSON.stringify(tempFile("machine.cjs", preload))}` };
  const { code, json } = await runCli(["install"], { env: { ...env, ...variables } });
  return { code, json, ran: readFileSync(log, "utf8") };
}

test("install uses the browser that is there", async () => {
  expect((await runCli(["install"])).json.alreadyInstalled).toBe(true);
});

test("install uses the browser that a variable or the config names", async () => {
  const executablePath = await workingWrapper();
  const config = tempFile("c.json", JSON.stringify({ drivers: [{ name: "stealth", executablePath }] }));
  for (const env of [{ SEARCHWRIGHT_EXECUTABLE_PATH: executablePath }, { SEARCHWRIGHT_CONFIG: config }]) {
    expect((await runCli(["install"], { env })).json).toEqual({ executablePath, alreadyInstalled: true });
  }
});

test.each([
  ["SEARCHWRIGHT_EXECUTABLE_PATH", /not\s+a\s+program/],
  ["SEARCHWRIGHT_CONFIG", /settings were not used/],
])("install warns, and succeeds, when %s names a file that is not there yet", async (variable, warning) => {
  const { code, json, stderr } = await runCli(["install"], { env: { [variable]: join(tempDir(), "none") } });
  expect([code, json.alreadyInstalled]).toEqual([0, true]);
  expect(stderr).toMatch(warning);
});

test("the named browser may be the one that install is about to bring", async () => {
  const executablePath = await workingWrapper();
  const { json } = await installWhere(/install/, { SEARCHWRIGHT_EXECUTABLE_PATH: executablePath });
  expect(json).toEqual({ executablePath, alreadyInstalled: false });
});

test("on Debian, root gets Debian's package and no download", async ({ skip }) => {
  skip(
    !existsSync("/etc/os-release") || !/^ID=debian/m.test(readFileSync("/etc/os-release", "utf8")),
    "needs Debian",
  );
  const { code, ran } = await installWhere(/apt-get install.* chromium/);
  expect(code).toBe(0);
  expect(ran).not.toContain("patchright");
});

test("the download does not depend on apt", async () => {
  const { code, json } = await installWhere(/cli\.js install (?!.*--with-deps)/);
  expect([code, json.alreadyInstalled]).toEqual([0, false]);
});

test("when nothing can be installed, it exits 1 and says what to do", async () => {
  const { code, json } = await installWhere(/^$/);
  expect([code, json.error.message]).toEqual([1, expect.stringContaining("HTTPS_PROXY")]);
});
