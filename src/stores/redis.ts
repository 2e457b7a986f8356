import * as z from "zod/mini";
import { createError } from "../core/advice.js";
import { isSearchwrightError, type SearchwrightError } from "../core/errors.js";
import type { Store, StoreChange, StoreContext } from "../core/store.js";
import { check } from "../core/util/check.js";
import { whole } from "../core/util/schemas.js";
import { MAX_TIMER_MS, sleep } from "../core/util/time.js";
import {
  type IoRedisClient,
  type NodeRedisClient,
  type RunScript,
  scriptRunner,
} from "./redis-connection.js";
import { EVICT_ENTRIES, NOW, READ_ENTRY, READ_RECORD, WRITE_ENTRY, WRITE_RECORD } from "./redis-scripts.js";
import { serializeByKey } from "./serialize-by-key.js";

export type { IoRedisClient, NodeRedisClient };

const MAX_ENTRY_BYTES = 2 ** 20;
/** How long an update retries after write conflicts, in multiples of `timeoutMs`. */
const CONTENTION_TIMEOUTS = 5;

/** The options of `redisStore`. */
export interface RedisStoreOptions {
  /** Starts every key. Clients with the same prefix share one pace. Default: `"searchwright:"`. */
  prefix?: string | undefined;
  /** How long to wait for an answer before failing with `store_unavailable`. Default: 2000. */
  timeoutMs?: number | undefined;
  /** The most entries that the cache keeps, each of up to 1 MiB. Default: 1000. */
  maxCacheEntries?: number | undefined;
  /** The most bytes that the cache keeps. Default: 64 MiB. */
  maxCacheBytes?: number | undefined;
}

const optionsSchema = z.strictObject({
  prefix: z.optional(z.string()),
  timeoutMs: z.optional(whole(1, MAX_TIMER_MS)),
  maxCacheEntries: z.optional(whole(1, 10_000_000)),
  maxCacheBytes: z.optional(whole(1)),
});

/**
 * A store that several machines share: pacing, cooldowns and cache in Redis, by Redis's clock. `client` is
 * your own, from `ioredis` or `redis`; you connect it and close it.
 */
export function redisStore(client: IoRedisClient | NodeRedisClient, options: RedisStoreOptions = {}): Store {
  const checked = check(optionsSchema, options, "redisStore()");
  const {
    prefix = "searchwright:",
    timeoutMs = 2000,
    maxCacheEntries = 1000,
    maxCacheBytes = 64 * 2 ** 20,
  } = checked;
  const run = scriptRunner(client, timeoutMs);
  // The braces put the whole cache in one slot of a cluster, as a script's keys must be.
  const index = `${prefix}{cache}`;
  const sizes = `${index}#sizes`;
  const serialized = serializeByKey();
  let lastOutage: SearchwrightError | undefined;
  return {
    update(key, change, context) {
      const knownOutage = lastOutage;
      return serialized(key, async () => {
        // Updates that queued behind a failed one fail with it, and don't each wait out a timeout.
        if (lastOutage !== knownOutage) throw lastOutage;
        try {
          return await updateRecord({ run, timeoutMs, key: `${prefix}record:${key}` }, change, context);
        } catch (error) {
          if (isSearchwrightError(error, "store_unavailable") && error.retryable) lastOutage = error;
          throw error;
        }
      });
    },
    async get(key, context) {
      const [reset, value] = await run(READ_ENTRY, [`${index}:${key}`]);
      if (reset === "1") warnOfReset(`${index}:${key}`, context);
      return value;
    },
    async set(key, value, ttlMs, context) {
      const [now] = await run(NOW, [index]);
      const fits = Buffer.byteLength(value) <= Math.min(MAX_ENTRY_BYTES, maxCacheBytes);
      const [text, keepMs] = fits ? [value, wholeMs(ttlMs)] : ["", 0];
      const deadline = Number(now) + timeoutMs;
      const [reset, ...evicted] = await run(
        WRITE_ENTRY,
        [`${index}:${key}`, index, sizes],
        text,
        keepMs,
        deadline,
        maxCacheEntries,
        maxCacheBytes,
      );
      if (reset === "1") warnOfReset(index, context);
      if (evicted.length > 0)
        await run(EVICT_ENTRIES, [index, sizes, ...evicted.map((name) => index + name)]);
    },
  };
}

async function updateRecord<Result>(
  { run, timeoutMs, key }: { run: RunScript; timeoutMs: number; key: string },
  change: (value: string | undefined, now: number) => StoreChange<Result>,
  context: StoreContext,
): Promise<Result> {
  const giveUpAt = performance.now() + CONTENTION_TIMEOUTS * timeoutMs;
  let mine: string | undefined;
  do {
    const askedAt = performance.now();
    const [time = "", state, revision = "", value] = await run(READ_RECORD, [key]);
    if (state === "reset") warnOfReset(key, context);
    if (state === "newer") {
      const fact = `The Redis key ${key} was written by a newer searchwright.`;
      const advice = ["upgrade this one", "give it a prefix of its own"];
      throw createError("store_unavailable", fact, advice, { retryable: false });
    }
    const now = Number(time);
    const { write, result } = change(value, now);
    if (!write) return result;
    mine ??= `${time}-${crypto.randomUUID()}`;
    const claimMs = Math.ceil(50 + 4 * (performance.now() - askedAt));
    const limits = [wholeMs(write.ttlMs), now + timeoutMs, claimMs];
    const [written] = await run(WRITE_RECORD, [key], revision, mine, write.value, ...limits);
    if (written === "1") return result;
    await sleep(Math.random() * 3);
  } while (performance.now() < giveUpAt);
  const fact = `Redis answered, but ${key} could not be changed in time.`;
  throw createError("store_unavailable", fact, [{ retry: true }, "raise the store's timeoutMs"]);
}

function wholeMs(ms: number): number {
  return Math.min(Math.max(0, Math.ceil(ms)), Number.MAX_SAFE_INTEGER);
}

function warnOfReset(key: string, context: StoreContext): void {
  context.warn({ code: "state_reset", message: `The Redis key ${key} was damaged, and was removed.` });
}
