import { existsSync } from "node:fs";
import { readFile, stat, writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { BrowserType, CDPSession } from "patchright";
import { ignore } from "./lifetime.js";

/** How to start a browser, visible or hidden. */
export interface LaunchFlags {
  headless: boolean;
  args: string[];
  ignoreDefaultArgs?: string[];
  /** Has to be applied to each page, where flags alone leave a headless fingerprint. */
  preparePage?(page: CDPSession): Promise<unknown>;
}

const OZONE_ARGS = [
  "--ozone-platform=headless",
  "--ozone-override-screen-size=1920,1080",
  "--blink-settings=primaryHoverType=2,availableHoverTypes=2,primaryPointerType=4,availablePointerTypes=4",
  // Nobody could close the preview, so `print()` would block its page for ever.
  "--disable-print-preview",
];

/** Device files of Mesa's drivers, NVIDIA's and WSL's. */
const GPU_DEVICES = ["/dev/dri", "/dev/nvidiactl", "/dev/dxg"];

/** A full browser on Ozone's displayless platform, which only Linux has. It has no headless mode's fingerprint. */
export function ozoneFlags(userArgs: readonly string[]): LaunchFlags {
  // Without a display only EGL gives WebGL. It takes about 60 MB, so it is left out where Chromium has no GPU.
  const hasGpu = userArgs.includes("--ignore-gpu-blocklist") || GPU_DEVICES.some((path) => existsSync(path));
  // Pages are still composited in software, so screenshots do not depend on the GPU's driver.
  const webGlArgs = hasGpu ? ["--use-angle=gl-egl", "--disable-gpu-compositing"] : [];
  return { headless: false, args: [...OZONE_ARGS, ...webGlArgs] };
}

interface Identity {
  userAgent: string;
  hints: { platform: string; platformVersion: string; architecture: string; model: string; mobile: boolean };
}

/**
 * Headless mode without its fingerprint. `--user-agent` corrects the user agent everywhere, workers included, but
 * blanks the detailed client hints, so each page gets the real ones back.
 */
export async function headlessFlags(
  chromium: BrowserType,
  executablePath: string,
  cacheDir?: string,
): Promise<LaunchFlags> {
  const { userAgent, hints } = await cachedIdentity(chromium, executablePath, cacheDir);
  return {
    headless: true,
    args: [`--user-agent=${userAgent}`, "--screen-info={1920x1080}", "--enable-gpu"],
    ignoreDefaultArgs: ["--hide-scrollbars"],
    preparePage: (page) =>
      page.send("Emulation.setUserAgentOverride", { userAgent, userAgentMetadata: hints }),
  };
}

async function cachedIdentity(chromium: BrowserType, path: string, cacheDir?: string): Promise<Identity> {
  const build = `${path} ${(await stat(path)).mtimeMs}`;
  const file = cacheDir && join(cacheDir, "searchwright-identity.json");
  const cached = file ? await readFile(file, "utf8").then(JSON.parse).catch(ignore) : undefined;
  if (cached?.version === 1 && cached.build === build && cached.identity?.hints?.fullVersion)
    return cached.identity;
  const identity = await readIdentity(chromium, path);
  if (file) await writeFile(file, JSON.stringify({ version: 1, build, identity })).catch(ignore);
  return identity;
}

const READ_IDENTITY = `navigator.userAgentData
  .getHighEntropyValues(["architecture", "bitness", "formFactors", "fullVersionList", "model", "platformVersion", "uaFullVersion", "wow64"])
  .then(({ uaFullVersion, ...hints }) => ({
    userAgent: navigator.userAgent.replace("HeadlessChrome", "Chrome"),
    hints: { ...hints, fullVersion: uaFullVersion },
  }))`;

async function readIdentity(chromium: BrowserType, executablePath: string): Promise<Identity> {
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
