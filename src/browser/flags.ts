import type { BrowserContextOptions, BrowserType } from "patchright";
import { DISABLED_FEATURES } from "./features.js";
import { headlessFlags, type LaunchFlags, OZONE } from "./hidden.js";

/** Options for every browser context. Without `viewport: null`, pages see an emulated screen. */
export const CONTEXT_OPTIONS = { viewport: null, acceptDownloads: false } satisfies BrowserContextOptions;

const COMMON_ARGS = [
  // Wide enough for sites' desktop layouts, and small enough to show to a person unscaled.
  "--window-size=1280,900",
  // A page that was left must not stay in memory, or come back.
  "--disable-back-forward-cache",
  "--disable-component-update",
  "--disk-cache-size=104857600",
  "--hide-crash-restore-bubble",
  "--mute-audio",
  DISABLED_FEATURES,
];

interface LaunchTarget {
  executablePath: string;
  visible?: boolean;
  profileDir?: string;
}

/** The command line and headless mode for a browser, apart from the user's and the proxy's arguments. */
export async function launchFlags(chromium: BrowserType, target: LaunchTarget): Promise<LaunchFlags> {
  const flags = await displayFlags(chromium, target);
  return { ...flags, args: [...COMMON_ARGS, ...flags.args] };
}

async function displayFlags(chromium: BrowserType, target: LaunchTarget): Promise<LaunchFlags> {
  if (target.visible) return { headless: false, args: [] };
  if (process.platform === "linux") return OZONE;
  return headlessFlags(chromium, target.executablePath, target.profileDir);
}
