import type { BrowserContextOptions, BrowserType } from "patchright";
import { DISABLED_FEATURES } from "./features.js";
import { headlessFlags, type LaunchFlags, ozoneFlags } from "./hidden.js";

/** Options for every browser context. Each `null` turns off an emulation, so that pages see the system's value. */
export const CONTEXT_OPTIONS = {
  viewport: null,
  colorScheme: null,
  contrast: null,
  forcedColors: null,
  reducedMotion: null,
  acceptDownloads: false,
} satisfies BrowserContextOptions;

/** Flags that rebrowser passes and pages can detect. patchright leaves them out itself. */
const AUTOMATION_ARGS = [
  "--enable-automation",
  "--disable-ipc-flooding-protection",
  "--disable-popup-blocking",
];

const COMMON_ARGS = [
  // Wide enough for sites' desktop layouts, and small enough to show to a person unscaled.
  "--window-size=1280,900",
  // A page that was left must not stay in memory, or come back.
  "--disable-back-forward-cache",
  "--disable-component-update",
  "--disk-cache-size=104857600",
  "--hide-crash-restore-bubble",
  "--mute-audio",
  // Keeps `navigator.webdriver` false.
  "--disable-blink-features=AutomationControlled",
  // Hides the warning bar about the flag above, whose height pages can measure.
  "--test-type",
  DISABLED_FEATURES,
];

/** What the flags depend on. */
export interface LaunchTarget {
  executablePath: string;
  visible?: boolean;
  /** The profile's folder. */
  dir?: string;
  /** The user's own flags. */
  args?: readonly string[];
}

/** The command line and headless mode for a browser, apart from the user's and the proxy's arguments. */
export async function launchFlags(chromium: BrowserType, target: LaunchTarget): Promise<LaunchFlags> {
  const flags = await displayFlags(chromium, target);
  return {
    ...flags,
    args: [...COMMON_ARGS, ...flags.args],
    ignoreDefaultArgs: [...AUTOMATION_ARGS, ...(flags.ignoreDefaultArgs ?? [])],
  };
}

async function displayFlags(chromium: BrowserType, target: LaunchTarget): Promise<LaunchFlags> {
  if (target.visible) return { headless: false, args: [] };
  if (process.platform === "linux") return ozoneFlags(target.args ?? []);
  return headlessFlags(chromium, target.executablePath, target.dir);
}
