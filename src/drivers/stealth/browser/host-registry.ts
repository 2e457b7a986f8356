import { claimProfile } from "../../../browser/profiles.js";
import { VERSION } from "../../../core/version.js";
import { BrowserHost, type BrowserLocation } from "./host.js";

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

/** The host for a profile, given by its real path; undefined while another process has the profile. */
export function hostForProfile(dir: string): Promise<BrowserHost | undefined> {
  return hostFor(dir, async () => {
    const unlock = await claimProfile(dir);
    return unlock && { dir, unlock };
  });
}

/** The host for a browser that runs elsewhere. */
export function hostForRemote(cdpUrl: string): Promise<BrowserHost | undefined> {
  return hostFor(cdpUrl, async () => ({ cdpUrl }));
}

async function hostFor(
  key: string,
  claim: () => Promise<BrowserLocation | undefined>,
): Promise<BrowserHost | undefined> {
  const hosts = registry();
  const forget = (): void => void hosts.delete(key);
  const create = async (): Promise<BrowserHost | undefined> => {
    const location = await claim().catch((error) => {
      forget();
      throw error;
    });
    if (!location) forget();
    return location && new BrowserHost(location, forget);
  };
  for (;;) {
    if (!hosts.has(key)) hosts.set(key, create());
    const host = await hosts.get(key);
    if (!host?.ended) return host;
    await host.ended;
  }
}
