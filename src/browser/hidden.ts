import { existsSync } from "node:fs";
import { readFile, stat, writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { BrowserType, CDPSession } from "patchright";
import { ignore } from "./lifetime.js";

/** How to run a browser that nobody sees, and that no page can tell from one that somebody does. */
export interface LaunchFlags {
  headless: boolean;
  args: string[];
  ignoreDefaultArgs?: string[];
  /** Has to be applied to each page, where flags alone leave a tell. */
  preparePage?(page: CDPSession): Promise<unknown>;
}

/** A full browser that draws to no screen. It has no headless mode's tells, and runs only on Linux. */
export const OZONE: LaunchFlags = {
  headless: false,
  args: [
    "--ozone-platform=headless",
    "--ozone-override-screen-size=1920,1080",
    "--blink-settings=primaryHoverType=2,availableHoverTypes=2,primaryPointerType=4,availablePointerTypes=4",
    // Nobody could close the preview, so `print()` would block its page for ever.
    "--disable-print-preview",
  ],
};

/** Device files of Mesa's drivers, NVIDIA's and WSL's. */
const GPU_DEVICES = ["/dev/dri", "/dev/nvidiactl", "/dev/dxg"];

/**
 * Flags that give `OZONE` WebGL where a visible browser has it. Without a display only EGL reaches the GPU, and
 * loading EGL takes about 60 MB, so it is left out where Chromium would refuse WebGL anyway.
 */
export function webGlArgs(userArgs: readonly string[]): string[] {
  const hasWebGl =
    userArgs.includes("--ignore-gpu-blocklist") || GPU_DEVICES.some((path) => existsSync(path));
  // Pages are still composited in software, so screenshots do not depend on the GPU's driver.
  return hasWebGl ? ["--use-angle=gl-egl", "--disable-gpu-compositing"] : [];
}

interface Identity {
  userAgent: string;
  hints: { platform: string; platformVersion: string; architecture: string; model: string; mobile: boolean };
}

/**
 * Headless mode with its tells removed. The flag corrects the user agent everywhere, workers included, but
 * blanks the detailed client hints, so each page gets the real ones back.
 */
export async function headlessFlags(
  chromium: BrowserType,
  executablePath: string,
  cacheDir?: string,
): Promise<LaunchFlags> {
  const { userAgent, hints } = await rememberedIdentity(chromium, executablePath, cacheDir);
  return {
    headless: true,
    args: [`--user-agent=${userAgent}`, "--screen-info={1920x1080}", "--enable-gpu"],
    ignoreDefaultArgs: ["--hide-scrollbars"],
    preparePage: (page) =>
      page.send("Emulation.setUserAgentOverride", { userAgent, userAgentMetadata: hints }),
  };
}

async function rememberedIdentity(chromium: BrowserType, path: string, cacheDir?: string): Promise<Identity> {
  const build = `${path} ${(await stat(path)).mtimeMs}`;
  const file = cacheDir && join(cacheDir, "searchwright-identity.json");
  const kept = file ? await readFile(file, "utf8").then(JSON.parse).catch(ignore) : undefined;
  if (kept?.version === 1 && kept.build === build && kept.identity?.hints?.fullVersion) return kept.identity;
  const identity = await askIdentity(chromium, path);
  if (file) await writeFile(file, JSON.stringify({ version: 1, build, identity })).catch(ignore);
  return identity;
}

const READ_IDENTITY = `navigator.userAgentData
  .getHighEntropyValues(["architecture", "bitness", "formFactors", "fullVersionList", "model", "platformVersion", "uaFullVersion", "wow64"])
  .then(({ uaFullVersion, ...hints }) => ({
    userAgent: navigator.userAgent.replace("HeadlessChrome", "Chrome"),
    hints: { ...hints, fullVersion: uaFullVersion },
  }))`;

async function askIdentity(chromium: BrowserType, executablePath: string): Promise<Identity> {
  const browser = await chromium.launch({
    executablePath,
    args: ["--host-resolver-rules=MAP * ~NOTFOUND", "--no-proxy-server"],
    timeout: 15_000,
    handleSIGINT: false,
    handleSIGTERM: false,
    handleSIGHUP: false,
  });
  try {
    const page = await browser.newPage();
    await page.goto("chrome://version");
    return await page.evaluate<Identity>(READ_IDENTITY);
  } finally {
    await browser.close();
  }
}
