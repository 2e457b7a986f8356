import { lstat, readdir, rm } from "node:fs/promises";
import { join } from "node:path";
import { ignore } from "./lifetime.js";

const MIB = 2 ** 20;
/** Chromium lets each site use gigabytes, and a lower quota would be visible to pages. */
export const SITE_STORAGE_LIMIT = 128 * MIB;
/** What a clean-up keeps of everything but `localStorage`. */
const KEPT_BYTES = 32 * MIB;
/** All sites share one `localStorage` database, which may hold logins, so it is removed only past this size. */
const LOCAL_STORAGE_LIMIT = 64 * MIB;

/** Stores that all sites share and that hold no login. The files of each are removed together. */
const SHARED_STORES = [
  ["Service Worker"],
  ["File System"],
  ["blob_storage"],
  ["Session Storage"],
  ["Shared Dictionary"],
  ["History", "History-journal", "History-wal"],
  ["Favicons", "Favicons-journal", "Favicons-wal"],
];

interface SiteStore {
  paths: string[];
  bytes: number;
}

/** The bytes that sites have stored in a profile, apart from cookies and the HTTP cache, which Chromium limits. */
export async function siteStorageBytes(profileDir: string): Promise<number> {
  const { localStorage, others } = await storesOf(profileDir);
  return totalOf([localStorage, ...others]);
}

/**
 * Past the limit, removes the largest stores, so that the small ones in which sites keep logins stay. No browser
 * may be running on the profile. Never rejects.
 */
export async function pruneProfile(profileDir: string): Promise<void> {
  // Each start leaves 4 MiB of histograms, which Chromium removes only if it runs for long enough.
  await remove([join(profileDir, "BrowserMetrics")]);
  const { localStorage, others } = await storesOf(profileDir);
  let bytes = totalOf(others);
  if (bytes + localStorage.bytes <= SITE_STORAGE_LIMIT) return;
  if (localStorage.bytes > LOCAL_STORAGE_LIMIT) await remove(localStorage.paths);
  for (const store of others.sort((a, b) => b.bytes - a.bytes)) {
    if (bytes <= KEPT_BYTES) return;
    await remove(store.paths);
    bytes -= store.bytes;
  }
}

async function storesOf(profileDir: string): Promise<{ localStorage: SiteStore; others: SiteStore[] }> {
  const root = join(profileDir, "Default");
  const [databases, buckets] = await Promise.all([
    namesIn(join(root, "IndexedDB")),
    namesIn(join(root, "WebStorage")),
  ]);
  // An origin's IndexedDB can be two folders, ORIGIN.indexeddb.leveldb and ORIGIN.indexeddb.blob.
  const byOrigin = new Map<string, string[]>();
  for (const name of databases) {
    const origin = name.replace(/\.indexeddb\.\w+$/, "");
    byOrigin.set(origin, [...(byOrigin.get(origin) ?? []), join("IndexedDB", name)]);
  }
  const byBucket = buckets.filter((name) => /^\d+$/.test(name)).map((name) => [join("WebStorage", name)]);
  const measure = async (names: string[]): Promise<SiteStore> => {
    const paths = names.map((name) => join(root, name));
    return { paths, bytes: await sizeOf(paths) };
  };
  return {
    localStorage: await measure(["Local Storage"]),
    others: await Promise.all([...SHARED_STORES, ...byOrigin.values(), ...byBucket].map(measure)),
  };
}

/** One file at a time, so that a site with very many cannot flood Node's thread pool. */
async function sizeOf(paths: string[]): Promise<number> {
  let bytes = 0;
  for (const path of paths) {
    const stats = await lstat(path).catch(ignore);
    // A small file takes a whole block, and Windows reports no blocks.
    if (stats) bytes += Math.max(stats.size, stats.blocks * 512 || 0);
    if (stats?.isDirectory()) bytes += await sizeOf((await namesIn(path)).map((name) => join(path, name)));
  }
  return bytes;
}

function namesIn(dir: string): Promise<string[]> {
  return readdir(dir).catch(() => []);
}

function totalOf(stores: SiteStore[]): number {
  return stores.reduce((total, { bytes }) => total + bytes, 0);
}

async function remove(paths: string[]): Promise<void> {
  await Promise.all(paths.map((path) => rm(path, { recursive: true, force: true }).catch(ignore)));
}
