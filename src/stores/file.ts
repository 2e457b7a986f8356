import { join, resolve } from "node:path";
import * as z from "zod/mini";
import { createError } from "../core/advice.js";
import type { Store, StoreChange, StoreContext } from "../core/store.js";
import { check } from "../core/util/check.js";
import { whole } from "../core/util/schemas.js";
import { sleep } from "../core/util/time.js";
import { formatEntry, hashOf, readEntry, setAside } from "./entry-file.js";
import { FileCache } from "./file-cache.js";
import { replaceLocked } from "./file-lock.js";
import { checkWritable, isContention, storeFailure } from "./file-system.js";
import { serializeByKey } from "./serialize-by-key.js";

const LOCK_TIMEOUT_MS = 10_000;
/** Made even after the timeout, since a suspended process may have had no chance to try. */
const MIN_TRIES = 20;

/** The options of `fileStore`. */
export interface FileStoreOptions {
  /** The state folder, on a local disk. It is made on the first write. */
  dir: string;
  /** The most entries that the cache keeps. Default: 1000. */
  maxCacheEntries?: number | undefined;
  /** The most bytes that the cache keeps. Default: 64 MiB. */
  maxCacheBytes?: number | undefined;
}

const optionsSchema = z.strictObject({
  dir: z.string().check(z.minLength(1), z.regex(/^[^\0]*$/, "must be a path")),
  maxCacheEntries: z.optional(whole(1)),
  maxCacheBytes: z.optional(whole(1)),
});

type Change<Result> = (value: string | undefined, now: number) => StoreChange<Result>;

/** The default store: owner-only files in a folder, shared by the processes of one machine. */
export function fileStore(options: FileStoreOptions): Store {
  const checked = check(optionsSchema, options, "fileStore()");
  const { maxCacheEntries = 1000, maxCacheBytes = 64 * 2 ** 20 } = checked;
  const dir = resolve(checked.dir);
  const cache = new FileCache(join(dir, "cache"), { entries: maxCacheEntries, bytes: maxCacheBytes });
  const serialized = serializeByKey();
  const withStoreErrors = async <T>(work: () => T | Promise<T>): Promise<T> => {
    try {
      return await work();
    } catch (error) {
      throw storeFailure(error, dir);
    }
  };
  return {
    update(key, change, context) {
      const label = key.slice(0, 40).replace(/[^a-z0-9]+/gi, "-");
      const path = join(dir, "records", `${label}-${hashOf(key)}.json`);
      return withStoreErrors(() => serialized(key, () => updateFile(path, change, context)));
    },
    get: (key, context) => withStoreErrors(() => cache.get(key, context)),
    set: (key, value, ttlMs, context) => withStoreErrors(() => cache.set(key, value, ttlMs, context)),
    check: () => withStoreErrors(() => checkWritable(join(dir, "records"))),
  };
}

async function updateFile<Result>(
  path: string,
  change: Change<Result>,
  context: StoreContext,
): Promise<Result> {
  const deadline = performance.now() + LOCK_TIMEOUT_MS;
  let failures = 0;
  for (let tries = 1; ; tries++) {
    try {
      const done = tryUpdate(path, change, context);
      if (done) return done.result;
    } catch (error) {
      if (!isContention(error) || ++failures > MIN_TRIES) throw error;
    }
    if (tries > MIN_TRIES && performance.now() > deadline) {
      const advice = [{ retry: true } as const, "share a Redis store among so many"];
      throw createError("store_unavailable", `Other processes kept ${path} locked for too long.`, advice);
    }
    await sleep(Math.random() * Math.min(2 * tries, 25));
  }
}

/** Compare and set, so that a change which writes nothing takes no lock. Undefined after a conflict. */
function tryUpdate<Result>(
  path: string,
  change: Change<Result>,
  context: StoreContext,
): StoreChange<Result> | undefined {
  const seen = readEntry(path);
  if (seen === "newer") {
    const fact = `${path} was written by a newer searchwright.`;
    const advice = ["upgrade this one", "give it a {stateDir} of its own"];
    throw createError("store_unavailable", fact, advice, { retryable: false });
  }
  if (seen === "damaged") {
    replaceLocked(path, () => {
      if (readEntry(path) === "damaged") setAside(path, context);
      return undefined;
    });
    return undefined;
  }
  const now = Date.now();
  const changed = change(seen !== "missing" && now < seen.expiresAt ? seen.value : undefined, now);
  const { write } = changed;
  if (!write) return changed;
  let unchanged = false;
  replaceLocked(path, () => {
    unchanged = JSON.stringify(readEntry(path)) === JSON.stringify(seen);
    return unchanged ? formatEntry(write.value, now, write.ttlMs) : undefined;
  });
  return unchanged ? changed : undefined;
}
