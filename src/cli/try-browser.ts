import { existsSync } from "node:fs";
import { mkdtemp, rm, stat } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import type { BrowserContext } from "patchright";
import { type BrowserChoice, launchProfile } from "../browser/launch.js";
import { ignore, keepAlive } from "../browser/lifetime.js";
import { claimProfile, defaultProfile, prepareProfile } from "../browser/profiles.js";
import { defaultStateDir } from "../core/util/platform.js";
import type { StealthOptions } from "../drivers/stealth/options.js";

/** The profile folder that searches would use. */
export function profileDirOf({ profileDir }: StealthOptions, stateDir = defaultStateDir()): string {
  return profileDir ?? defaultProfile(stateDir).dir;
}

/** Starts a browser as a search would, runs `inspect` on it and closes it. It can reach no host meanwhile. */
export async function tryBrowser<T extends object>(
  { executablePath, backend, args, allowManagedProxy }: StealthOptions,
  profileDir: string,
  signal: AbortSignal,
  inspect?: (context: BrowserContext) => Promise<T>,
): Promise<BrowserChoice & Partial<T>> {
  const { dir, release } = (await ownProfile(profileDir).catch(ignore)) ?? (await scratchProfile(profileDir));
  try {
    const browser = await launchProfile(dir, { executablePath, backend, args, allowManagedProxy, signal });
    const facts = await keepAlive(Promise.resolve(inspect?.(browser.context))).finally(() => browser.close());
    return { ...(facts as T), executablePath: browser.executablePath, skipped: browser.skipped };
  } finally {
    await release();
  }
}

interface ClaimedProfile {
  dir: string;
  release(): Promise<void>;
}

/** The profile itself, if it exists, is free and is this user's: under sudo, root's files would lock the owner out. */
async function ownProfile(profileDir: string): Promise<ClaimedProfile | undefined> {
  const { uid } = await stat(profileDir);
  if (uid !== (process.getuid?.() ?? uid)) return undefined;
  const dir = await prepareProfile(profileDir);
  const release = await claimProfile(dir);
  return release && { dir, release };
}

/** A temporary profile beside the real one, so that a browser that may not write there fails here too. */
async function scratchProfile(profileDir: string): Promise<ClaimedProfile> {
  let sibling = profileDir;
  while (sibling !== dirname(sibling) && !existsSync(dirname(sibling))) sibling = dirname(sibling);
  const dir = await mkdtemp(`${sibling}-check-`).catch(() => mkdtemp(join(tmpdir(), "searchwright-check-")));
  return { dir, release: () => rm(dir, { recursive: true, force: true, maxRetries: 5 }).catch(ignore) };
}
