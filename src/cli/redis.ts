import { Redis } from "ioredis";
import { createError } from "../core/advice.js";
import { messageOf } from "../core/errors.js";
import type { Store } from "../core/store.js";
import { withTimeout } from "../core/util/time.js";
import { redisStore } from "../stores/redis.js";
import { usageError } from "./errors.js";

const CONNECT_MS = 5000;

/** Connects at once, so that a wrong URL fails at startup. After that it reconnects by itself. */
export async function connectRedis(url: string): Promise<{ store: Store; close(): void }> {
  if (/%(?![\da-f]{2})/i.test(url))
    throw usageError("--redis-url has a bare %. In a password, write it as %25.");
  // With no offline queue, a call during an outage fails at once and is not sent late.
  const redis = new Redis(url, { lazyConnect: true, enableOfflineQueue: false });
  // Only the error event has the reason. The rejection says only that the connection is closed.
  let reason: unknown;
  redis.on("error", (error) => {
    reason = error;
  });
  try {
    await withTimeout({ ms: CONNECT_MS, onTimeout: () => new Error("no answer") }, () => redis.connect());
    if (reason) throw reason;
  } catch (error) {
    redis.disconnect();
    const why = messageOf(reason ?? error) || "the connection was refused";
    const fact = `Cannot use Redis at ${new URL(url).host}: ${why.replace(/\.$/, "")}.`;
    throw createError("store_unavailable", fact, ["start it", "correct {redisUrl}"]);
  }
  return { store: redisStore(redis), close: () => redis.disconnect() };
}
