import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { HostPacer } from "../../src/pacing/host-pacer.js";
import { failure, tempDir } from "../support/resources.js";
import { article, clientWith, HTML, mapStore, site } from "./site.js";

/** A host that answers its first request with `status`, and notes when each request came. */
async function overloaded(status: number, retryAfter?: string) {
  const times: number[] = [];
  const { url } = await site({
    "*"(response) {
      const headers = { ...HTML, ...(retryAfter && { "retry-after": retryAfter }) };
      if (times.push(Date.now()) === 1) return response.writeHead(status, headers).end("Slow down");
      return response.writeHead(200, HTML).end(article());
    },
  });
  return { url, times, gap: () => (times[1] as number) - (times[0] as number) };
}

describe("backoff", () => {
  test.for([
    [429, "1"],
    [503, undefined],
  ] as const)("after a %s the next fetch waits, while other hosts go on", async ([status, retryAfter]) => {
    const busy = await overloaded(status, retryAfter);
    const other = await site({ "/": article() });
    const web = clientWith({ pacing: {}, maxFetchTabs: 1 });
    await web.fetch(other.url);
    expect(await failure(web.fetch(busy.url))).toMatchObject({ status, retryable: true });
    const waiting = web.fetch(`${busy.url}/next`);
    expect((await Promise.race([waiting, web.fetch(other.url)])).url).toBe(`${other.url}/`);
    await waiting;
    expect(busy.gap()).toBeGreaterThanOrEqual(990);
  });

  test.for(["120", new Date(Date.now() + 600_000).toUTCString()])(
    "Retry-After: %s fails later fetches at once, in other clients of the store too",
    async (retryAfter) => {
      const { url, times } = await overloaded(429, retryAfter);
      const stateDir = tempDir();
      await failure(clientWith({ stateDir }).fetch(url));
      const error = await failure(clientWith({ stateDir }).fetch(`${url}/next`));
      expect(error).toMatchObject({
        code: "rate_limited",
        message: expect.stringMatching(/Try again in \d+/),
      });
      expect(error.retryAfterMs).toBeGreaterThan(60_000);
      expect(times).toHaveLength(1);
      expect((await clientWith({ stateDir, pacing: false }).fetch(url)).status).toBe(200);
    },
  );

  test("a fetch works, and backs off, while the store hangs", async () => {
    const { url } = await overloaded(429, "120");
    const web = clientWith({
      pacing: {},
      store: { ...mapStore().store, update: () => new Promise(() => {}) },
    });
    expect((await failure(web.fetch(url))).status).toBe(429);
    expect((await failure(web.fetch(url))).code).toBe("rate_limited");
  });

  test("an abort ends the wait", async () => {
    const { url, times } = await overloaded(429, "20");
    const web = clientWith();
    await failure(web.fetch(url));
    expect((await failure(web.fetch(url, { signal: AbortSignal.timeout(50) }))).name).toBe("TimeoutError");
    expect(times).toHaveLength(1);
  });
});

describe("the gap", () => {
  test("fetchMany keeps one pace among the clients of a store, and fetch has none", async () => {
    const { url, times } = await overloaded(200);
    const { store, records } = mapStore();
    const clients = [1, 2].map(() => clientWith({ store, pacing: {} }));
    await Promise.all(clients.map((web) => web.fetch(url)));
    expect(records.size).toBe(0);
    const began = Date.now();
    await Promise.all(clients.map((web) => web.fetchMany([`${url}/a`, `${url}/b`])));
    expect((times.at(-1) as number) - began).toBeGreaterThanOrEqual(3 * 250);
  });

  test("hostGapMs paces fetch too, and 0 or pacing: false turns the gap off", async () => {
    const { url, times } = await overloaded(200);
    const began = Date.now();
    const web = clientWith({ pacing: { hostGapMs: 400 } });
    await Promise.all([web.fetch(url), web.fetch(url)]);
    expect((times[1] as number) - began).toBeGreaterThanOrEqual(400);
    const { store, records } = mapStore();
    for (const pacing of [false, { hostGapMs: 0 }] as const)
      await clientWith({ store, pacing }).fetchMany([url]);
    expect(records.size).toBe(0);
  });
});

describe("stored state", () => {
  /** A pacer on a store whose clock the test sets. */
  function onClock() {
    const { store, records } = mapStore();
    const clock = { now: 1_000_000 };
    const update: typeof store.update = (key, change, context) =>
      store.update(key, (value) => change(value, clock.now), context);
    return { records, clock, pacer: () => new HostPacer({ ...store, update }) };
  }

  test("does not grow with the hosts ever seen", async () => {
    const { records, clock, pacer } = onClock();
    const paced = pacer();
    for (let host = 0; host < 3000; host++) {
      clock.now += 1000;
      await paced.admit(`host${host}.test`, { paced: true });
    }
    expect(records.size).toBeLessThanOrEqual(64);
    expect([...records.values()].join().length).toBeLessThan(20_000);
  });

  test("without Retry-After the backoff doubles, until the host serves a request", async () => {
    const { clock, pacer } = onClock();
    const lengths: number[] = [];
    for (let refusal = 0; refusal < 6; refusal++) {
      lengths.push(await pacer().backOff("a.test", {}));
      expect(await pacer().backOff("a.test", {})).toBe(lengths.at(-1));
      clock.now += lengths.at(-1) as number;
    }
    expect(lengths).toEqual([1000, 2000, 4000, 8000, 16_000, 20_000]);
    await pacer().finish("a.test", {}, true);
    expect(await pacer().backOff("a.test", {})).toBe(1000);
  });

  test("a Crawl-delay counts from the end of a request, and a clock that is set back lengthens no wait", async () => {
    const { clock, pacer } = onClock();
    const waitMs = async () => (await pacer().admit("a.test", { minGapMs: 1000 })).waitMs;
    expect(await waitMs()).toBe(0);
    clock.now += 3000;
    expect(await waitMs()).toBeGreaterThan(0);
    await pacer().finish("a.test", { minGapMs: 1000 }, true);
    clock.now += 400;
    expect(await waitMs()).toBe(600);
    clock.now += 600;
    expect(await waitMs()).toBe(0);
    await pacer().backOff("a.test", {}, 5000);
    clock.now -= 500_000;
    expect(await waitMs()).toBe(5000);
  });

  test("a record of format 1 opens, a damaged one starts afresh, and a newer one is left alone", async () => {
    const { key, value } = JSON.parse(readFileSync("test/client/fixtures/host-pace-v1.json", "utf8"));
    const { records, pacer } = onClock();
    const admit = (text: string) => {
      records.set(key, text);
      return pacer().admit("a.test", { paced: true });
    };
    expect(await admit(value)).toEqual({ waitMs: 120_000, isBackoff: true });
    expect((await admit(value.slice(9))).waitMs).toBe(0);
    expect((await failure(admit('{"version":2}'))).code).toBe("store_unavailable");
    expect(records.get(key)).toBe('{"version":2}');
  });
});
