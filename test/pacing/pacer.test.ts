import { readFileSync } from "node:fs";
import { SearchClient, type Store } from "searchwright";
import { afterEach, beforeEach, describe, expect, test, vi } from "vitest";
import type { PacingOptions } from "../../src/pacing/options.js";
import { CooldownError, Pacer, type Reservation } from "../../src/pacing/pacer.js";
import { listening } from "../stores/contract.js";
import { failure } from "../support/resources.js";

const START = 1_700_000_000_000;
const scope = { engine: "bing", driver: "stealth", profile: "main" };
const blocked = { reason: "blocked" } as const;
const pass = (ms: number) => vi.advanceTimersByTimeAsync(ms);

beforeEach(() => {
  vi.useFakeTimers({ now: START });
  vi.spyOn(Math, "random").mockReturnValue(0);
});
afterEach(() => {
  vi.useRealTimers();
  vi.restoreAllMocks();
});

/** Two pacers, as of two processes, on a store in memory and a made-up clock. */
function setUp(options?: PacingOptions | false) {
  const records = new Map<string, string>();
  const update = vi.fn<Store["update"]>(async (key, change) => {
    change(records.get(key), Date.now()); // A store may run a change twice.
    const { write, result } = change(records.get(key), Date.now());
    if (write) records.set(key, write.value);
    return result;
  });
  const store = { update } as unknown as Store;
  const [pacer, other] = [new Pacer(store, options), new Pacer(store, options)];
  const context = listening();
  const sent: number[] = [];
  const work = async () => void sent.push(performance.now());
  const reserve = async (by = pacer) =>
    (await by.reserve(scope, { maxWaitMs: 1e9, spendBurst: true }, context)).reservation as Reservation;
  const go = async (reservation: Reservation, signal?: AbortSignal) => {
    await reservation.nearTurn(signal);
    await reservation.send(signal, work);
  };
  const search = async (by = pacer) => {
    const done = go(await reserve(by));
    await pass(5);
    await done;
  };
  const seconds = () => sent.map((time) => Math.round((time - (sent[0] ?? 0)) / 1000));
  return { pacer, other, context, records, update, work, reserve, go, search, seconds };
}

describe("waiting", () => {
  test("a call that fails over goes ahead of younger calls, in any process", async () => {
    const { pacer, other, context, reserve, search } = setUp();
    await search();
    const order: string[] = [];
    const send = (name: string, reservation?: Reservation) =>
      reservation?.send(undefined, async () => order.push(name));
    const sent = [send("older", await reserve(other))];
    await pass(500);
    sent.push(send("younger", await reserve(other)));
    await pass(100);
    const { reservation } = await pacer.reserve(
      scope,
      { maxWaitMs: 4000, spendBurst: true, ageMs: 300 },
      context,
    );
    sent.push(send("failed over", reservation));
    await pass(10_000);
    await Promise.all(sent);
    expect(order).toEqual(["older", "failed over", "younger"]);
  });

  test("a call that has a tab does not wait for one that overtook it and has none", async () => {
    const { pacer, context, reserve, search, work, seconds } = setUp();
    await search();
    const sent = (await reserve()).send(undefined, work);
    await pacer.reserve(scope, { maxWaitMs: 1e9, spendBurst: true, ageMs: 1000 }, context);
    await pass(2500);
    expect(seconds()).toEqual([0, 2]);
    await sent;
  });

  test("a slot past the deadline is refused with its wait, and reserves nothing", async () => {
    const { pacer, context, search } = setUp();
    await search();
    for (const maxWaitMs of [0, 1000, 1000]) {
      const refusal = await pacer.reserve(scope, { maxWaitMs, spendBurst: true }, context);
      expect(refusal).toEqual({ waitMs: expect.closeTo(2000, -2) });
    }
    expect(await pacer.status({ ...scope, engine: "google" }, context)).toEqual({ waitMs: 0 });
  });

  test("jitter adds up to a quarter, and is in the estimate", async () => {
    vi.mocked(Math.random).mockReturnValue(0.9999);
    const { reserve } = setUp();
    expect([(await reserve()).waitMs, (await reserve()).waitMs]).toEqual([0, expect.closeTo(2500, -1)]);
  });

  test("an aborted call sends nothing and costs nothing", async () => {
    const { reserve, go, search, seconds } = setUp({ burst: 1 });
    await search();
    const controller = new AbortController();
    const aborted = failure(go(await reserve(), controller.signal));
    void go(await reserve());
    await pass(10_000);
    controller.abort("stop");
    expect(await aborted).toBe("stop");
    await pass(60_000);
    expect(seconds()).toEqual([0, 20]);
    expect(vi.getTimerCount()).toBe(0);
  });

  test("an abort at the very moment of its slot releases the slot", async () => {
    const { pacer, context, update, reserve, work, seconds } = setUp();
    const reservation = await reserve();
    const controller = new AbortController();
    const real = update.getMockImplementation() as Store["update"];
    update.mockImplementationOnce((...args) => real(...args).finally(() => controller.abort("stop")));
    expect(await failure(reservation.send(controller.signal, work))).toBe("stop");
    await pass(0);
    expect([seconds(), await pacer.status(scope, context)]).toEqual([[], { waitMs: 0 }]);
  });

  test("a request that fails still counts", async () => {
    const { pacer, context, reserve } = setUp();
    const reservation = await reserve();
    expect(await failure(reservation.send(undefined, () => Promise.reject("lost")))).toBe("lost");
    await reservation.cancel();
    expect(await pacer.status(scope, context)).toEqual({ waitMs: 2000 });
  });

  test("a call keeps its slot while its browser starts", async () => {
    const { other, reserve, go, work, seconds } = setUp({ burst: 1 });
    const first = await reserve();
    await first.nearTurn();
    void go(await reserve(other));
    await pass(8000);
    expect(seconds()).toEqual([]);
    await first.send(undefined, work);
    await pass(30_000);
    expect(seconds()).toEqual([0, 20]);
  });

  test("a hung browser is passed, and its call still goes in pace", async () => {
    const { reserve, go, seconds } = setUp();
    const hung = await reserve();
    void go(await reserve());
    await pass(15_000);
    expect(seconds()).toEqual([0]);
    void go(hung);
    await pass(5000);
    expect(seconds()).toEqual([0, 2]);
  });

  test("a later page does not wait for a call that has no tab yet", async () => {
    const { pacer, context, reserve, go, search, seconds } = setUp();
    await search();
    void (await reserve()).nearTurn();
    const page = await pacer.reserve(scope, { maxWaitMs: 1e9, spendBurst: false }, context);
    void go(page.reservation as Reservation);
    await pass(3000);
    expect(seconds()).toEqual([0, 2]);
  });

  test("the leases of a dead process expire within seconds", async () => {
    const { other, reserve, go, seconds } = setUp();
    for (let count = 0; count < 10; count++) await reserve(other);
    vi.clearAllTimers();
    void go(await reserve());
    await pass(4500);
    expect(seconds()).toEqual([0]);
  });

  test("a hundred waiting calls share one poll", async () => {
    const { update, reserve, go, search, seconds } = setUp({ burst: 1, refillMs: 60_000 });
    await search();
    for (let count = 0; count < 100; count++) void go(await reserve());
    await pass(100);
    update.mockClear();
    await pass(10_000);
    expect(update.mock.calls.length).toBeLessThan(50);
    expect(seconds()).toEqual([0]);
  });

  test("when the store fails, waiting calls fail and send nothing", async () => {
    const { update, reserve, go, search, seconds } = setUp();
    await search();
    const waiting = failure(go(await reserve()));
    update.mockRejectedValue("down");
    await pass(5000);
    expect([await waiting, seconds()]).toEqual(["down", [0]]);
  });

  test("a clock that is set back neither stalls nor hurries", async () => {
    const { reserve, go, search, seconds } = setUp();
    await search();
    vi.setSystemTime(START - 86_400_000);
    void go(await reserve());
    await pass(3000);
    expect(seconds()).toEqual([0, 2]);
  });
});

describe("cooldowns", () => {
  test("they double up to twelve times, and are forgotten after a quiet time", async () => {
    const { pacer, context } = setUp({ cooldownMs: 1000 });
    const lengths: number[] = [];
    for (const quietMs of [0, 0, 0, 0, 0, 12_000, 0]) {
      lengths.push(await pacer.coolDown(scope, blocked, context));
      await pass((lengths.at(-1) ?? 0) + quietMs);
    }
    expect(lengths).toEqual([1000, 2000, 4000, 8000, 12_000, 12_000, 1000]);
  });

  test("reports of one block count once", async () => {
    const { pacer, other, context } = setUp({ cooldownMs: 1000 });
    const lengths = await Promise.all(
      [pacer, other, pacer].map((by) => by.coolDown(scope, blocked, context)),
    );
    await pass(1000);
    expect([...lengths, await pacer.coolDown(scope, blocked, context)]).toEqual([1000, 1000, 1000, 2000]);
  });

  test.for([
    [{ atLeastMs: 5 }, 300_000],
    [{ atLeastMs: Number.NaN }, 300_000],
    [{ atLeastMs: 900_000 }, 900_000],
    [{ atLeastMs: 1e15 }, 3_600_000],
    [{ durationMs: 1234 }, 1234],
  ] as const)("%o lasts %i ms", async ([asked, lengthMs]) => {
    const { pacer, context } = setUp();
    expect(await pacer.coolDown(scope, { ...blocked, ...asked }, context)).toBe(lengthMs);
  });

  test("one belongs to its driver and profile, and lifting it resets its backoff", async () => {
    const { pacer, other, context } = setUp();
    await pacer.coolDown(scope, { reason: "challenge" }, context);
    expect(await other.reserve(scope, { maxWaitMs: 1e9, spendBurst: false }, context)).toEqual({
      waitMs: 300_000,
      cooldown: { remainingMs: 300_000, reason: "challenge" },
    });
    expect(await other.status({ ...scope, driver: "http" }, context)).toEqual({ waitMs: 0 });
    expect(await other.status({ ...scope, profile: "sibling" }, context)).toEqual({ waitMs: 0 });
    await other.lift(scope, context);
    expect(await pacer.status(scope, context)).toEqual({ waitMs: 0 });
    expect(await pacer.coolDown(scope, blocked, context)).toBe(300_000);
  });

  test("calls that hold a slot hear of it promptly, and send nothing", async () => {
    const { other, context, reserve, go, work, seconds } = setUp();
    const starting = await reserve();
    await starting.nearTurn();
    const waiting = failure(go(await reserve()));
    await other.coolDown(scope, blocked, context);
    expect(await failure(starting.send(undefined, work))).toBeInstanceOf(CooldownError);
    await pass(300);
    expect((await waiting).cooldown.reason).toBe("blocked");
    expect(seconds()).toEqual([]);
  });
});

describe("the record", () => {
  const version1 = readFileSync(new URL("fixtures/record-v1.json", import.meta.url), "utf8");

  test("a sign-in cooldown is stored as a challenge of format 1, with one more field", async () => {
    const { pacer, context, records } = setUp();
    await pacer.coolDown(scope, { reason: "challenge", signIn: true }, context);
    const stored = JSON.parse(records.get("pace:bing") ?? "");
    expect(stored).toMatchObject({ version: 1, cooldowns: [{ reason: "challenge", signIn: true }] });
  });

  test("format 1 opens", async () => {
    const { pacer, context, records } = setUp();
    records.set("pace:bing", version1);
    expect(await pacer.status(scope, context)).toEqual({ waitMs: 39_000 });
    const { cooldown } = await pacer.status({ ...scope, driver: "http", profile: "" }, context);
    expect([cooldown, context.warnings]).toEqual([{ remainingMs: 300_000, reason: "blocked" }, []]);
  });

  test.for([
    ["empty", ""],
    ["null", "null"],
    ["cut short", version1.slice(0, 90)],
    ["of the wrong shape", '{"version":1,"queue":7}'],
    ["ahead of its own clock", version1.replace("1699999999000", "9699999999000")],
  ])("one that is %s is set aside with one warning", async ([, text = ""]) => {
    const { pacer, context, records, search } = setUp();
    records.set("pace:bing", text);
    expect(await pacer.status(scope, context)).toEqual({ waitMs: 0 });
    await search();
    expect(context.warnings.map(({ code }) => code)).toEqual(["state_reset"]);
    expect(records.get("damaged:pace:bing")).toBe(text);
  });

  test("a newer format is refused and left alone", async () => {
    const { reserve, records } = setUp();
    records.set("pace:bing", '{"version":2}');
    expect(await failure(reserve())).toMatchObject({ code: "store_unavailable", retryable: false });
    expect([...records.values()]).toEqual(['{"version":2}']);
  });
});

test("with pacing off, nothing touches the store", async () => {
  const { pacer, context, update, reserve, go, seconds } = setUp(false);
  expect(await pacer.coolDown(scope, blocked, context)).toBe(0);
  await pacer.lift(scope, context);
  await Promise.all([go(await reserve()), go(await reserve())]);
  expect(await failure(go(await reserve(), AbortSignal.abort("stop")))).toBe("stop");
  expect([await pacer.status(scope, context), seconds()]).toEqual([{ waitMs: 0 }, [0, 0]]);
  expect(update).not.toHaveBeenCalled();
});

test("bad options are named", () => {
  const given = (pacing: PacingOptions) => () => new SearchClient({ pacing });
  expect(given({ burst: 0 })).toThrow(/burst must be at least 1; got 0/);
  expect(given({ minGapMs: Number.NaN })).toThrow(/minGapMs must be a number/);
  expect(given({ refillMs: 2 ** 31 })).toThrow(/refillMs must be at most 2147483647/);
  expect(given({ minGap: 1 } as never)).toThrow(/Did you mean "minGapMs"/);
});
