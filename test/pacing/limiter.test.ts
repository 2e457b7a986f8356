import fc from "fast-check";
import { expect, test } from "vitest";
import {
  enqueue,
  expire,
  forecast,
  MAX_FLIGHT_MS,
  markFinished,
  markStarted,
  waitFor,
} from "../../src/pacing/limiter.js";
import { emptyRecord, parseRecord, type SlotRequest, setClock } from "../../src/pacing/record.js";

const SEEDED = { seed: 2026, numRuns: 300 };
const START = 1_700_000_000_000;
const ms = (max: number) => fc.oneof(fc.constant(0), fc.integer({ min: 1, max }));
const paces = fc.record({ minGapMs: ms(3000), burst: fc.integer({ min: 1, max: 5 }), refillMs: ms(20_000) });
const calls = fc.array(
  fc.record({
    askedAt: ms(40_000),
    spendBurst: fc.constantFrom(true, true, false),
    jitter: fc.constantFrom<number>(0, 0.1, 0.25),
    flightMs: ms(MAX_FLIGHT_MS - 1),
    /** How far into its flight the request reaches the engine. */
    reach: fc.constantFrom<number>(0, 0.5, 1),
  }),
  { minLength: 1, maxLength: 25, size: "max" },
);
type Value<T> = T extends fc.Arbitrary<infer V> ? V : never;

/** Runs the calls on a made-up clock, and gives them in the order in which they started. */
function play(pace: Value<typeof paces>, planned: Value<typeof calls>) {
  const record = emptyRecord(START);
  let waiting = planned.map((call, index) => ({ ...call, ...pace, id: `${index}`, promisedAt: -1 }));
  const sent: ((typeof waiting)[number] & { startedAt: number; seenAt: number })[] = [];
  for (let now = 0; waiting.length > 0; ) {
    setClock(record, START + now);
    for (const call of sent) if (call.startedAt + call.flightMs === now) markFinished(record, call);
    expire(record);
    const asked = waiting.filter((call) => call.askedAt <= now).sort((a, b) => a.askedAt - b.askedAt);
    for (const call of asked) {
      if (call.promisedAt < 0) call.promisedAt = now + waitFor(record, call);
      enqueue(record, call, START + call.askedAt);
    }
    for (;;) {
      const waits = forecast(record);
      const call = asked.find(({ id }) => waits.get(id) === 0);
      if (!call) break;
      markStarted(record, call);
      if (call.flightMs === 0) markFinished(record, call);
      sent.push({ ...call, startedAt: now, seenAt: now + call.reach * call.flightMs });
      waiting = waiting.filter((other) => other !== call);
    }
    expect(parseRecord(JSON.stringify(record))).not.toBe("damaged");
    const events = [
      ...waiting.map((call) => call.askedAt),
      ...sent.map((call) => call.startedAt + call.flightMs),
      ...[...forecast(record).values()].map((waitMs) => now + waitMs),
    ];
    now = Math.min(...events.filter((time) => time > now));
  }
  return sent;
}

test("the engine sees the gap and the refill rate, whenever in its flight a request arrives", () => {
  fc.assert(
    fc.property(paces, calls, (pace, planned) => {
      const seen = play(pace, planned).sort((a, b) => a.seenAt - b.seenAt);
      const gaps = seen.slice(1).map((call, index) => call.seenAt - (seen[index]?.seenAt ?? 0));
      expect(Math.min(...gaps)).toBeGreaterThanOrEqual(pace.minGapMs);
      const times = seen.filter((call) => call.spendBurst).map((call) => call.seenAt);
      const spare = times.flatMap((from, first) =>
        times.slice(first).map((to, more) => to - from - (more + 1 - pace.burst) * pace.refillMs),
      );
      expect(Math.min(...spare)).toBeGreaterThanOrEqual(-0.01);
    }),
    SEEDED,
  );
});

test("searches go in order, at the time that was forecast", () => {
  fc.assert(
    fc.property(paces, calls, (pace, planned) => {
      const sent = play(
        pace,
        planned.map((call) => ({ ...call, spendBurst: true, flightMs: 0 })),
      );
      expect(sent.map((call) => call.askedAt)).toEqual(
        planned.map((call) => call.askedAt).sort((a, b) => a - b),
      );
      const errors = sent.map((call) => Math.abs(call.startedAt - call.promisedAt));
      expect(Math.max(...errors)).toBeLessThanOrEqual(sent.length);
    }),
    SEEDED,
  );
});

const DEFAULTS = { minGapMs: 2000, burst: 5, refillMs: 20_000 };
const search = { askedAt: 0, spendBurst: true, jitter: 0, flightMs: 0, reach: 0 };
const starts = (...args: Parameters<typeof play>) => play(...args).map((call) => call.startedAt);

test("the default pace is a burst of five, then one every 20 s", () => {
  expect(starts(DEFAULTS, Array(7).fill(search))).toEqual([0, 2000, 4000, 6000, 8000, 20_000, 40_000]);
});

test("a later page keeps the gap, spends no burst and passes searches that wait for a refill", () => {
  const page = { ...search, askedAt: 1, spendBurst: false };
  expect(starts({ ...DEFAULTS, burst: 1 }, [search, search, page, page])).toEqual([0, 2000, 4000, 20_000]);
});

test("the gap counts from a request's end, or from the time limit of a request in flight", () => {
  expect(starts(DEFAULTS, [{ ...search, flightMs: 1500, jitter: 0.25 }, search])).toEqual([0, 4000]);
  expect(starts(DEFAULTS, [{ ...search, flightMs: 60_000 }, search])).toEqual([0, MAX_FLIGHT_MS + 2000]);
});

test("without a gap, requests overlap up to the burst", () => {
  const slow = { ...search, flightMs: 3000 };
  expect(starts({ minGapMs: 0, burst: 3, refillMs: 100 }, Array(4).fill(slow))).toEqual([0, 0, 0, 3100]);
});

test("each process keeps its own limits against everyone's requests", () => {
  const record = emptyRecord(START);
  const loose: SlotRequest = {
    id: "a",
    minGapMs: 0,
    burst: 1000,
    refillMs: 60_000,
    spendBurst: true,
    jitter: 0,
  };
  for (let count = 0; count < 500; count++) {
    markStarted(record, loose);
    markFinished(record, loose);
  }
  expect(waitFor(record, loose)).toBe(0);
  expect(waitFor(record, { ...loose, ...DEFAULTS })).toBe(20_000);
});
