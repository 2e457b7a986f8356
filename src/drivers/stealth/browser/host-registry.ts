import type { Unlock } from "../../../browser/lock.js";
import { claimProfile } from "../../../browser/profiles.js";
import { VERSION } from "../../../core/version.js";
import { BrowserHost } from "./host.js";

type Registry = Map<string, Promise<BrowserHost | undefined>>;

/** Kept on the global object, so that the ESM and CommonJS builds share their browsers. */
function registry(): Registry {
  const holder = globalThis as { [key: symbol]: Registry | undefined };
  const key = Symbol.for(`searchwright.browsers@${VERSION}`);
  holder[key] ??= new Map();
  return holder[key];
}

/** This process's host for a profile's real path or a `cdpUrl`, if it has one. */
export async function existingHost(key: string): Promise<BrowserHost | undefined> {
  const host = await registry().get(key);
  return host?.ended ? undefined : host;
}

/** The host for a profile's real path or a remote browser; undefined while another process has the profile. */
export async function hostFor(key: string, isRemote: boolean): Promise<BrowserHost | undefined> {
  const hosts = registry();
  const forget = (): void => void hosts.delete(key);
  const create = async (): Promise<BrowserHost | undefined> => {
    if (isRemote) return new BrowserHost({ cdpUrl: key }, forget);
    let unlock: Unlock | undefined;
    try {
      unlock = await claimProfile(key);
      return unlock && new BrowserHost({ dir: key, unlock }, forget);
    } finally {
      if (!unlock) forget();
    }
  };
  for (;;) {
    if (!hosts.has(key)) hosts.set(key, create());
    const host = await hosts.get(key);
    if (!host?.ended) return host;
    await host.ended;
  }
}
