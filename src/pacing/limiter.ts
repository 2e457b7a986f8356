import type { Booking, PaceRecord } from "./record.js";

/** A place in the queue lapses when it is not renewed for this long, as when its process has died. */
const LEASE_MS = 4000;
/** A request that is in flight for this long is taken to have reached the engine. */
export const HOLD_MS = 5000;

/*
 * A request reaches the engine at some unknown moment of its flight. So it is admitted by the time at
 * which the flight starts and charged at the time at which it ends, and the limits hold for any such moment.
 */

/** The part of a record that requests use up. */
type Usage = Pick<PaceRecord, "last" | "bucket">;
type Landing = { booking: Booking; at: number };

function charge(usage: Usage, { booking, at }: Landing): void {
  usage.last = { at: Math.max(at, usage.last?.at ?? 0), jitter: booking.jitter };
  if (!usesBucket(booking)) return;
  const refilled = Math.max(0, at - usage.bucket.at) / booking.refillMs;
  const spent = Math.max(0, Math.min(usage.bucket.spent, booking.burst) - refilled) + 1;
  usage.bucket = { spent, at: Math.max(at, usage.bucket.at) };
}

function usesBucket(booking: Booking): boolean {
  return booking.spendBurst && booking.refillMs > 0;
}

/** The first moment at which `booking` may start, given the requests that are yet to land, soonest first. */
function earliestStart(usage: Usage, landings: Landing[], booking: Booking, from: number): number {
  const future = { ...usage };
  let unpaid = landings.filter((landing) => usesBucket(landing.booking)).length;
  let start = from;
  for (const landing of landings) {
    if (booking.minGapMs === 0 && Math.max(start, tokenAt(future, unpaid, booking)) <= landing.at) break;
    charge(future, landing);
    if (usesBucket(landing.booking)) unpaid--;
    start = Math.max(start, landing.at);
  }
  const gapEnd = future.last ? future.last.at + booking.minGapMs * (1 + future.last.jitter) : 0;
  return Math.ceil(Math.max(start, gapEnd, tokenAt(future, unpaid, booking)));
}

/** When the bucket has a token for `booking` beside the `unpaid` ones that are in flight. */
function tokenAt({ bucket }: Usage, unpaid: number, booking: Booking): number {
  if (!usesBucket(booking)) return 0;
  if (unpaid >= booking.burst) return Number.POSITIVE_INFINITY;
  return bucket.at + (Math.min(bucket.spent, booking.burst) + unpaid + 1 - booking.burst) * booking.refillMs;
}

/**
 * Plays the queue forward and gives each booking's wait, by id. A wait of 0 is a permission to start;
 * any other is an estimate. Searches go in order, and so do later pages, but neither waits for the other.
 */
export function forecast(record: PaceRecord, queue: Booking[] = record.queue): Map<string, number> {
  const { now, flightMs } = record;
  const usage: Usage = { last: record.last, bucket: record.bucket };
  const landingOf = (booking: Booking, startedAt: number): Landing => ({
    booking,
    at: Math.max(startedAt + flightMs, now + 1),
  });
  const landings = record.flights.map((flight) => landingOf(flight, flight.startedAt));
  const waits = new Map<string, number>();
  const left = [...queue];
  let time = now;
  for (let next = left[0]; next; next = left[0]) {
    const kind = next.spendBurst;
    const rival = left.find((booking) => booking.spendBurst !== kind);
    const start = earliestStart(usage, landings, next, time);
    time = rival ? Math.min(start, earliestStart(usage, landings, rival, time)) : start;
    if (rival && time < start) next = rival;
    left.splice(left.indexOf(next), 1);
    waits.set(next.id, time - now);
    while (landings[0] && landings[0].at <= time) charge(usage, landings.shift() as Landing);
    landings.push(landingOf(next, time));
  }
  return waits;
}

/** How long `booking` would wait if it joined the queue, which is ordered by `bookedAt`. */
export function waitFor(record: PaceRecord, booking: Booking, bookedAt = record.now): number {
  const queue: Booking[] = record.queue;
  return forecast(record, queue.toSpliced(positionFor(record, bookedAt), 0, booking)).get(booking.id) ?? 0;
}

function positionFor({ queue }: PaceRecord, bookedAt: number): number {
  return queue.findLastIndex((other) => other.bookedAt <= bookedAt) + 1;
}

/** Drops lapsed places and charges flights that have been held long enough. */
export function expire(record: PaceRecord): void {
  record.queue = record.queue.filter((queued) => record.now - queued.renewedAt < LEASE_MS);
  for (const flight of record.flights.filter(({ startedAt }) => record.now - startedAt >= HOLD_MS)) {
    withdraw(record, flight.id);
    charge(record, { booking: flight, at: flight.startedAt + HOLD_MS });
  }
}

/** Books a place, or keeps it alive. A place that has lapsed is taken again by its time of booking. */
export function keepPlace(record: PaceRecord, booking: Booking, bookedAt: number): void {
  const queued = record.queue.find(({ id }) => id === booking.id);
  if (queued) {
    if (record.now - queued.renewedAt >= LEASE_MS / 4) queued.renewedAt = record.now;
    return;
  }
  record.queue.splice(positionFor(record, bookedAt), 0, { ...booking, bookedAt, renewedAt: record.now });
}

/** Takes a booking out of the queue or out of flight, free of charge. */
export function withdraw(record: PaceRecord, id: string): void {
  record.queue = record.queue.filter((queued) => queued.id !== id);
  record.flights = record.flights.filter((flight) => flight.id !== id);
}

export function takeOff(record: PaceRecord, booking: Booking): void {
  withdraw(record, booking.id);
  record.flights.push({ ...booking, startedAt: record.now });
}

export function land(record: PaceRecord, booking: Booking): void {
  const flight = record.flights.find(({ id }) => id === booking.id);
  withdraw(record, booking.id);
  // A flight that outlasted its hold has paid for its token, but the gap still counts from now.
  charge(record, { booking: flight ?? { ...booking, spendBurst: false }, at: record.now });
  if (flight) record.flightMs = Math.round(0.75 * record.flightMs + 0.25 * (record.now - flight.startedAt));
}
