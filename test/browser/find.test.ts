import { expect, test } from "vitest";
import { downloadPath, findBrowsers } from "../../src/browser/find.js";

/** Lists the browsers of a machine that has only `programs`, of which `links` are symbolic links. */
function find(platform: NodeJS.Platform, env: NodeJS.ProcessEnv, programs: string[], links = new Map()) {
  const home = platform === "win32" ? "C:\\Users\\ada" : "/Users/ada";
  const realProgram = (path: string) => links.get(path) ?? programs.find((program) => program === path);
  return findBrowsers(undefined, { platform, env, home, realProgram });
}

const CHROME = "Google\\Chrome\\Application\\chrome.exe";
const EDGE = "Microsoft\\Edge\\Application\\msedge.exe";

test.each([
  ["the TypeScript MCP SDK's variables", { SYSTEMDRIVE: "D:", PROGRAMFILES: "D:\\Program Files" }, "D:"],
  ["the Python MCP SDK's variables", { SYSTEMDRIVE: "D:", PATH: "D:\\Windows;." }, "D:"],
  ["no variables", {}, "C:"],
])("Windows: Chrome and Edge are found with %s", async (_, env, drive) => {
  const programs = [
    `${drive}\\Program Files\\${CHROME}`,
    `C:\\Users\\ada\\AppData\\Local\\${CHROME}`,
    `${drive}\\Program Files (x86)\\${EDGE}`,
  ];
  expect(await find("win32", env, [...programs, "chrome.exe"])).toEqual(programs);
});

test("macOS: Chrome.app comes before Homebrew's chromium on PATH", async () => {
  const programs = [
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    "/Users/ada/Applications/Microsoft Edge.app/Contents/MacOS/Microsoft Edge",
    "/opt/homebrew/bin/chromium",
  ];
  expect(await find("darwin", { PATH: "/opt/homebrew/bin:/usr/bin" }, programs)).toEqual(programs);
});

test("Linux: each browser is listed once, and a snap after the download", async () => {
  const programs = ["/usr/bin/chromium", await downloadPath(), "/snap/bin/chromium"];
  const links = new Map([["/bin/chromium", "/usr/bin/chromium"]]);
  expect(await find("linux", { PATH: "/snap/bin:/usr/bin:/bin" }, programs, links)).toEqual(programs);
});

test.each(["win32", "darwin", "linux"] as const)(
  "%s: with none, the error names install",
  async (platform) => {
    await expect(find(platform, {}, [])).rejects.toThrow("npx searchwright install");
  },
);
