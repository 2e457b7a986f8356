import { access, constants, mkdir, realpath } from "node:fs/promises";
import { resolve } from "node:path";
import { type Advice, createError } from "../core/advice.js";
import { messageOf, type SearchwrightError } from "../core/errors.js";
import { sleep } from "../core/util/time.js";
import { ignore } from "./lifetime.js";
import { isLocked, lockFolder, type Unlock } from "./lock.js";
import { hasLiveBrowser } from "./singleton.js";

/** A profile's name in cooldowns, and its folder. */
export interface Profile {
  id: string;
  dir: string;
}

/** How many processes can use one `stateDir` at once. */
const MAX_PROFILES = 32;

/** A browser whose Node process has just died takes a moment to save its profile and end. */
const ORPHAN_WAIT_MS = 3000;

/** The main profile of a `stateDir`. */
export function defaultProfile(stateDir: string): Profile {
  return { id: "default", dir: resolve(stateDir, "profiles", "default") };
}

/** The profiles to use, in this order, while the main one is busy. */
export function siblingProfiles(stateDir: string): Profile[] {
  const { id, dir } = defaultProfile(stateDir);
  return Array.from({ length: MAX_PROFILES - 1 }, (_, index) => ({
    id: `${id}-${index + 2}`,
    dir: `${dir}-${index + 2}`,
  }));
}

/** Makes the folder, for its owner only, if it is missing. Resolves to its real path. */
export async function prepareProfile(dir: string): Promise<string> {
  try {
    await mkdir(dir, { recursive: true, mode: 0o700 });
    await access(dir, constants.W_OK);
    return await realpath(dir);
  } catch (cause) {
    throw profileUnwritable(dir, cause);
  }
}

/** The error for a profile on a read-only or full disk. */
export function profileUnwritable(dir: string, cause: unknown): SearchwrightError {
  const fact = `The browser profile ${dir} cannot be written (${messageOf(cause)}).`;
  return createError("browser_unavailable", fact, ["choose another {stateDir} or {profileDir}"], { cause });
}

/** Locks a prepared profile for this process; undefined if another process or browser has it. */
export async function claimProfile(dir: string): Promise<Unlock | undefined> {
  const unlock = await lockFolder(dir);
  const deadline = performance.now() + ORPHAN_WAIT_MS;
  while (unlock && (await hasLiveBrowser(dir))) {
    if (performance.now() > deadline) return unlock().then(ignore);
    await sleep(50);
  }
  return unlock;
}

/** Whether any process, this one included, is using the profile. It creates and starts nothing. */
export async function isProfileBusy(dir: string): Promise<boolean> {
  const real = await realpath(dir).catch(ignore);
  return real !== undefined && ((await isLocked(real)) || (await hasLiveBrowser(real)));
}

/** The error for a profile that another process has. */
export function profileInUse(dir: string, advice: Advice = "use another {profileDir}"): SearchwrightError {
  const fact = `The browser profile ${dir} is in use by another process.`;
  return createError("profile_in_use", fact, ["close that one or wait until it is idle", advice]);
}
