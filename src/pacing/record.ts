import * as z from "zod/mini";

const VERSION = 1;
const amount = z.number().check(z.minimum(0), z.maximum(Number.MAX_SAFE_INTEGER));
const fraction = z.number().check(z.minimum(0), z.maximum(1));

/** Each request carries its own limits, so that processes with different options each keep theirs. */
const slotFields = {
  id: z.string(),
  minGapMs: amount,
  burst: z.int().check(z.minimum(1)),
  refillMs: amount,
  spendBurst: z.boolean(),
  /** The fraction that is added to the gap after this request. */
  jitter: fraction,
};

const recordSchema = z.object({
  version: z.literal(VERSION),
  /** The record's own clock, which never runs backwards. Every other time here is read on it. */
  now: amount,
  /** How far that clock is ahead of the store's. */
  skewMs: amount,
  /** The latest moment at which a finished request can have reached the engine. */
  last: z.optional(z.object({ at: amount, jitter: fraction })),
  /** The token bucket: how many tokens were spent, as of when. */
  bucket: z.object({ spent: amount, at: amount }),
  /** How long a request usually stays in flight. */
  flightMs: amount,
  flights: z.array(z.object({ ...slotFields, startedAt: amount })),
  queue: z.array(z.object({ ...slotFields, bookedAt: amount, renewedAt: amount })),
  cooldowns: z.array(
    z.object({
      driver: z.string(),
      profile: z.string(),
      reason: z.enum(["blocked", "challenge"]),
      /** The challenge is a sign-in wall. Releases that do not know this field ignore it. */
      signIn: z.optional(z.boolean()),
      /** How many blocks came in a row, which sets the backoff. */
      strikes: amount,
      until: amount,
      forgetAt: amount,
    }),
  ),
});

/** One engine's stored rate-limit state. Each update changes its own copy, fresh from the store. */
export type PaceRecord = z.infer<typeof recordSchema>;
export type SlotRequest = Omit<PaceRecord["flights"][number], "startedAt">;

export function emptyRecord(now: number): PaceRecord {
  const bucket = { spent: 0, at: now };
  return { version: VERSION, now, skewMs: 0, bucket, flightMs: 0, flights: [], queue: [], cooldowns: [] };
}

export function parseRecord(text: string): PaceRecord | "damaged" | "newer" {
  try {
    const data = JSON.parse(text);
    if (Number.isInteger(data.version) && data.version > VERSION) return "newer";
    const record = recordSchema.parse(data);
    const past = [
      record.last?.at ?? 0,
      record.bucket.at,
      ...record.flights.map((flight) => flight.startedAt),
      ...record.queue.map((queued) => queued.renewedAt),
    ];
    return past.every((time) => time <= record.now) ? record : "damaged";
  } catch {
    return "damaged";
  }
}

/** Moves the record's clock on to the store's time. A jump backwards counts as no time at all. */
export function setClock(record: PaceRecord, storeNow: number): void {
  record.now = Math.max(record.now, storeNow + record.skewMs);
  record.skewMs = record.now - storeNow;
}
