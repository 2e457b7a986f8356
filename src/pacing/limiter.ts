import type { PaceRecord, SlotRequest } from "./record.js";

/** A queued request holds a lease, which expires unless it is renewed, so a dead process blocks nobody. */
const LEASE_MS = 4000;
/** A request that is in flight for this long is taken to have reached the engine. */
export const MAX_FLIGHT_MS = 5000;

// The rate limit is a minimum gap plus a token bucket. A request reaches the engine at an unknown moment while it
// is in flight, so it is admitted by its start time and takes its token at its end time: the limits then always hold.

/** The state of the gap and of the token bucket. */
type Usage = Pick<PaceRecord, "last" | "bucket">;
type RequestEnd = { slot: SlotRequest; at: number };

function consumeToken(usage: Usage, { slot, at }: RequestEnd): void {
  usage.last = { at: Math.max(at, usage.last?.at ?? 0), jitter: slot.jitter };
  if (!usesBucket(slot)) return;
  const refilled = Math.max(0, at - usage.bucket.at) / slot.refillMs;
  const spent = Math.max(0, Math.min(usage.bucket.spent, slot.burst) - refilled) + 1;
  usage.bucket = { spent, at: Math.max(at, usage.bucket.at) };
}

function usesBucket(slot: SlotRequest): boolean {
  return slot.spendBurst && slot.refillMs > 0;
}

/** The first moment at which `slot` may start, given the in-flight requests in the order of their ends. */
function earliestStart(usage: Usage, ends: RequestEnd[], slot: SlotRequest, from: number): number {
  const future = { ...usage };
  let unpaid = ends.filter((end) => usesBucket(end.slot)).length;
  let start = from;
  for (const end of ends) {
    if (slot.minGapMs === 0 && Math.max(start, tokenAt(future, unpaid, slot)) <= end.at) break;
    consumeToken(future, end);
    if (usesBucket(end.slot)) unpaid--;
    start = Math.max(start, end.at);
  }
  const gapEnd = future.last ? future.last.at + slot.minGapMs * (1 + future.last.jitter) : 0;
  return Math.ceil(Math.max(start, gapEnd, tokenAt(future, unpaid, slot)));
}

/** When the bucket has a token for `slot` after the `unpaid` in-flight requests have taken theirs. */
function tokenAt({ bucket }: Usage, unpaid: number, slot: SlotRequest): number {
  if (!usesBucket(slot)) return 0;
  if (unpaid >= slot.burst) return Number.POSITIVE_INFINITY;
  return bucket.at + (Math.min(bucket.spent, slot.burst) + unpaid + 1 - slot.burst) * slot.refillMs;
}

/**
 * Simulates the queue and gives each request's wait, by id. A wait of 0 is a permission to start, and any other
 * is an estimate. Searches are served in order, and so are pagination requests, but neither kind waits for the other.
 */
export function forecast(record: PaceRecord, queue: SlotRequest[] = record.queue): Map<string, number> {
  const { now, flightMs } = record;
  const usage: Usage = { last: record.last, bucket: record.bucket };
  const expectedEnd = (slot: SlotRequest, startedAt: number): RequestEnd => ({
    slot,
    at: Math.max(startedAt + flightMs, now + 1),
  });
  const ends = record.flights.map((flight) => expectedEnd(flight, flight.startedAt));
  const waits = new Map<string, number>();
  const left = [...queue];
  let time = now;
  for (let next = left[0]; next; next = left[0]) {
    const kind = next.spendBurst;
    const otherKind = left.find((slot) => slot.spendBurst !== kind);
    const start = earliestStart(usage, ends, next, time);
    time = otherKind ? Math.min(start, earliestStart(usage, ends, otherKind, time)) : start;
    if (otherKind && time < start) next = otherKind;
    left.splice(left.indexOf(next), 1);
    waits.set(next.id, time - now);
    while (ends[0] && ends[0].at <= time) consumeToken(usage, ends.shift() as RequestEnd);
    ends.push(expectedEnd(next, time));
  }
  return waits;
}

/** How long `slot` would wait if it joined the queue, which is ordered by `queuedAt`. */
export function waitFor(record: PaceRecord, slot: SlotRequest, queuedAt = record.now): number {
  const queue: SlotRequest[] = record.queue;
  return forecast(record, queue.toSpliced(positionFor(record, queuedAt), 0, slot)).get(slot.id) ?? 0;
}

function positionFor({ queue }: PaceRecord, queuedAt: number): number {
  return queue.findLastIndex((other) => other.bookedAt <= queuedAt) + 1;
}

/** Drops queued requests whose lease has expired, and counts long-running requests as finished. */
export function expire(record: PaceRecord): void {
  record.queue = record.queue.filter((queued) => record.now - queued.renewedAt < LEASE_MS);
  for (const flight of record.flights.filter(({ startedAt }) => record.now - startedAt >= MAX_FLIGHT_MS)) {
    removeSlot(record, flight.id);
    consumeToken(record, { slot: flight, at: flight.startedAt + MAX_FLIGHT_MS });
  }
}

/** Queues a request or renews its lease. One whose lease has expired goes back to its original position. */
export function enqueue(record: PaceRecord, slot: SlotRequest, queuedAt: number): void {
  const queued = record.queue.find(({ id }) => id === slot.id);
  if (queued) {
    if (record.now - queued.renewedAt >= LEASE_MS / 4) queued.renewedAt = record.now;
    return;
  }
  const entry = { ...slot, bookedAt: queuedAt, renewedAt: record.now };
  record.queue.splice(positionFor(record, queuedAt), 0, entry);
}

/** Removes a queued or in-flight request without taking a token. */
export function removeSlot(record: PaceRecord, id: string): void {
  record.queue = record.queue.filter((queued) => queued.id !== id);
  record.flights = record.flights.filter((flight) => flight.id !== id);
}

export function markStarted(record: PaceRecord, slot: SlotRequest): void {
  removeSlot(record, slot.id);
  record.flights.push({ ...slot, startedAt: record.now });
}

export function markFinished(record: PaceRecord, slot: SlotRequest): void {
  const flight = record.flights.find(({ id }) => id === slot.id);
  removeSlot(record, slot.id);
  // A request that `expire` counted as finished has taken its token already, but the gap still counts from now.
  consumeToken(record, { slot: flight ?? { ...slot, spendBurst: false }, at: record.now });
  if (flight) record.flightMs = Math.round(0.75 * record.flightMs + 0.25 * (record.now - flight.startedAt));
}
