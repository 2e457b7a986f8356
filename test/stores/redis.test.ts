import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { Redis } from "ioredis";
import { createClient } from "redis";
import { redisStore } from "searchwright/redis";
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { article, clientWith, site } from "../client/site.js";
import { hasRedis, startRedis } from "../support/redis.js";
import { closing, failure } from "../support/resources.js";
import { HOUR, increment, listening, read, storeContract, write } from "./contract.js";
import sizes1 from "./fixtures/redis-sizes-v1.json";
import version1 from "./fixtures/redis-v1.json";

const ignore = () => {};
const CLIENTS = {
  ioredis(url: string) {
    const client = new Redis(url, { maxRetriesPerRequest: null }).on("error", ignore);
    onTestFinished(() => client.disconnect());
    return client;
  },
  redis(url: string) {
    const client = createClient({ url }).on("error", ignore);
    const connected = client.connect();
    onTestFinished(async () => (await connected).destroy());
    return client;
  },
};
const unique = () => ({ prefix: `${crypto.randomUUID()}:`, timeoutMs: 30_000 });

test("a wrong client or option is named", () => {
  expect(() => redisStore("redis://me:secret@127.0.0.1" as never)).toThrow(
    /ioredis or redis package; got "redis:\/\/…@/,
  );
  expect(() => redisStore(undefined as never)).toThrow(/got nothing/);
  expect(() => redisStore(Promise.resolve() as never)).toThrow(/Await it/);
  expect(() => redisStore(createClient(), { timeout: 1 } as never)).toThrow(/Did you mean "timeoutMs"/);
});

describe.skipIf(!hasRedis())("on a real Redis", () => {
  let redis: Awaited<ReturnType<typeof startRedis>>;
  beforeAll(async () => {
    redis = await startRedis();
  });
  afterAll(() => redis.close());

  /** A store whose every command passes through `route`, as if over a faulty network. */
  function routed(options: object, route: (deliver: () => Promise<unknown>) => Promise<unknown>) {
    const client = CLIENTS.ioredis(redis.url);
    const send = (script: string, count: number, ...rest: string[]) =>
      route(() => client.eval(script, count, ...rest));
    return redisStore({ evalsha: true, eval: send }, options);
  }

  test("eviction touches only declared keys, as Dragonfly demands, also under a client's keyPrefix", async () => {
    const keyPrefix = unique().prefix;
    const client = new Redis(redis.url, { keyPrefix });
    onTestFinished(() => client.disconnect());
    const strict = `local real, declared = redis, {}
      for _, key in ipairs(KEYS) do declared[key] = true end
      local redis = { call = function(name, ...)
        assert(name == 'TIME' or declared[(...)], 'undeclared key')
        return real.call(name, ...)
      end }`;
    const send = (script: string, count: number, ...rest: string[]) =>
      client.eval(strict + script, count, ...rest);
    const store = redisStore({ evalsha: true, eval: send }, { maxCacheEntries: 2, timeoutMs: 30_000 });
    for (const key of ["a", "b", "c"]) await store.set(key, key, HOUR, listening());
    const kept = await Promise.all(["a", "b", "c"].map((key) => store.get(key, listening())));
    expect(kept).toEqual([undefined, "b", "c"]);
  });

  describe.for(Object.entries(CLIENTS))("with %s", ([, connect]) => {
    storeContract(() => {
      const shared = unique();
      return (options) => redisStore(connect(redis.url), { ...shared, ...options });
    });

    test("calls fail together while Redis is down, and work when it is back", async () => {
      const own = closing(await startRedis());
      const client = connect(own.url);
      await once(client, "ready");
      const store = redisStore(client, { timeoutMs: 500 });
      await own.close();
      const errors = await Promise.all(Array.from({ length: 500 }, () => failure(increment(store, "n"))));
      errors.push(
        await failure(store.get("a", listening())),
        await failure(store.set("a", "x", HOUR, listening())),
      );
      expect(new Set(errors.map((error) => error.code))).toEqual(new Set(["store_unavailable"]));
      expect(errors[0].message).toMatch(/Check that Redis is running/);
      await own.start();
      await vi.waitFor(async () => expect(await read(store, "n")).toBeUndefined(), 30_000);
    });
  });

  test("the clock is Redis's", async () => {
    const store = redisStore(CLIENTS.ioredis(redis.url), unique());
    const before = Date.now();
    const clock = vi.spyOn(Date, "now").mockReturnValue(0);
    onTestFinished(() => clock.mockRestore());
    expect(await store.update("a", (_, now) => ({ result: now }), listening())).toBeGreaterThan(before - 2);
  });

  test("a write that is delivered after its caller gave up changes nothing", async () => {
    const options = unique();
    const held: (() => Promise<unknown>)[] = [];
    let commands = 0;
    const store = routed({ ...options, timeoutMs: 1000 }, (deliver) =>
      ++commands % 2 ? deliver() : new Promise(() => held.push(deliver)),
    );
    await failure(write(store, "a", "late"));
    await failure(store.set("a", "late", HOUR, listening()));
    await sleep(10);
    expect(await Promise.all(held.map((deliver) => deliver()))).toHaveLength(2);
    const direct = redisStore(CLIENTS.ioredis(redis.url), options);
    expect([await read(direct, "a"), await direct.get("a", listening())]).toEqual([undefined, undefined]);
  });

  test("a command that is sent again after a reconnect counts once", async () => {
    const store = routed(unique(), (deliver) => deliver().then(deliver));
    expect([await increment(store, "n"), await increment(store, "n")]).toEqual([0, 1]);
  });

  test("a distant client is not starved by busy near ones", async () => {
    const options = unique();
    let commands = 0;
    const distant = routed(options, (deliver) => sleep(30, commands++).then(deliver));
    let busy = true;
    const near = [1, 2].map(async () => {
      const store = redisStore(CLIENTS.ioredis(redis.url), options);
      while (busy) await increment(store, "n");
    });
    for (let done = 0; done < 5; done++) await increment(distant, "n");
    busy = false;
    await Promise.all(near);
    expect(commands).toBeLessThan(60);
  });

  test("keys of the wrong kind are removed with a warning", async () => {
    const client = CLIENTS.ioredis(redis.url);
    const options = unique();
    const store = redisStore(client, options);
    for (const key of ["record:a", "{cache}", "{cache}:a"]) await client.lpush(options.prefix + key, "junk");
    const context = listening();
    expect([await read(store, "a", context), await store.get("a", context)]).toEqual([undefined, undefined]);
    await store.set("a", "new", HOUR, context);
    expect(await store.get("a", context)).toBe("new");
    expect(context.warnings.map(({ code }) => code)).toEqual(Array(3).fill("state_reset"));
  });

  test("every key expires, and an entry over 1 MiB is not kept", async () => {
    const client = CLIENTS.ioredis(redis.url);
    const options = unique();
    const store = redisStore(client, options);
    await write(store, "a", "x");
    await store.set("a", "x", HOUR, listening());
    await store.set("huge", "x".repeat(2 ** 20 + 1), HOUR, listening());
    const keys = await client.keys(`${options.prefix}*`);
    expect(await Promise.all(keys.map(async (key) => (await client.pttl(key)) > 0))).toEqual([
      true,
      true,
      true,
    ]);
  });

  test("the cache stays within maxCacheBytes, also after release 0.1 has evicted from it", async () => {
    const client = CLIENTS.ioredis(redis.url);
    const options = { ...unique(), maxCacheBytes: 2500 };
    const store = redisStore(client, options);
    const put = (key: string, size = 1000) => store.set(key, "x".repeat(size), HOUR, listening());
    const kept = async () =>
      (await client.keys(`${options.prefix}{cache}:*`)).map((key) => key.at(-1)).sort();
    for (const key of ["a", "b", "b", "c"]) await put(key);
    await put("z", 2501);
    expect(await kept()).toEqual(["b", "c"]);
    const index = `${options.prefix}{cache}`;
    await client.multi().del(`${index}:c`).zrem(index, `${index}:c`).exec();
    await put("d");
    expect(await kept()).toEqual(["b", "d"]);
    await put("e", 2400);
    expect(await kept()).toEqual(["e"]);
    expect(await client.pttl(`${index}#sizes`)).toBeGreaterThan(0);
  });

  test("workers share a host's backoff and the page cache", async () => {
    const { url, paths } = await site({
      "/": article(),
      "/busy": (response) => response.writeHead(429, { "retry-after": "120" }).end(),
    });
    const options = unique();
    const worker = () => clientWith({ store: redisStore(CLIENTS.ioredis(redis.url), options), pacing: {} });
    await worker().fetchMany([url, `${url}/busy`], { maxAgeMs: HOUR });
    const { results } = await worker().fetchMany([url, `${url}/other`], { maxAgeMs: HOUR });
    expect(results).toMatchObject([{ page: { cached: true } }, { error: { code: "rate_limited" } }]);
    expect(paths).toEqual(["/", "/busy"]);
  });

  test("the stored sizes of cache entries count towards maxCacheBytes", async () => {
    const client = CLIENTS.ioredis(redis.url);
    for (const [command = "", ...args] of sizes1) await client.call(command, args);
    const store = redisStore(client, { prefix: "sized:", maxCacheBytes: 350, timeoutMs: 30_000 });
    await store.set("new", "x".repeat(120), HOUR, listening());
    const kept = await Promise.all(["older", "newer", "new"].map((key) => store.get(key, listening())));
    expect(kept.map((value) => value?.length)).toEqual([undefined, 120, 120]);
    expect(await client.hget("sized:{cache}#sizes", "total")).toBe("240");
  });

  test("keys of format 1 open, and a newer format's are refused", async () => {
    const client = CLIENTS.ioredis(redis.url);
    for (const [command = "", ...args] of version1) await client.call(command, args);
    const store = redisStore(client, { timeoutMs: 30_000 });
    expect([await read(store, "pace:bing"), await store.get("query", listening())]).toEqual([
      "a record",
      "an entry",
    ]);
    await client.hset("searchwright:record:pace:bing", "version", 2);
    expect((await failure(write(store, "pace:bing", "x"))).message).toMatch(/newer searchwright/);
    expect(await client.hget("searchwright:record:pace:bing", "value")).toBe("a record");
  });
});
