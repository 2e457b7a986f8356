import {
  handOff,
  http,
  SearchClient,
  type SearchClientOptions,
  SearchwrightError,
  stealth,
} from "searchwright";
import { describe, expect, test, vi } from "vitest";
import { COOLDOWNS_ONLY, codesOf, mockAndClient, triesOf, urlsOf } from "../support/client.js";
import { closing, failure, LOOPBACK, serve, tempDir } from "../support/resources.js";

const row = (url: string, more = {}) => ({ title: `Title of ${url}`, url, snippet: "text", ...more });

/** An API engine that answers with `urls`, or with what `answer` does. */
function api(
  name: string,
  answer: string[] | ((query, options) => unknown) = [`https://${name}.example/`],
  more = {},
) {
  const search = vi.fn(
    Array.isArray(answer) ? async () => ({ results: answer.map((url) => row(url)) }) : answer,
  );
  return { name, search, ...more };
}

function client(engines, options: SearchClientOptions = {}) {
  const stateDir = options.stateDir ?? tempDir();
  return closing(
    new SearchClient({ engines, network: LOOPBACK, pacing: false, cache: false, ...options, stateDir }),
  );
}

const fails = (code) => () => Promise.reject(new SearchwrightError(code, "No."));

describe("choosing an engine", () => {
  const slow = { minGapMs: 60_000, burst: 5, refillMs: 60_000 };

  test("a search that fails over keeps its place by age in the next engine's queue", async () => {
    let waiting = 0;
    const a = api("a", async (query) => {
      if (query !== "q0") return { results: [row("https://a.example/")] };
      await vi.waitUntil(() => waiting >= 6, { timeout: 30_000, interval: 5 });
      return fails("network_error")();
    });
    const b = api("b");
    const web = client([a, b], { pacing: { minGapMs: 500, burst: 100 } });
    web.on("wait", () => waiting++);
    await Promise.all(Array.from({ length: 10 }, (_, index) => web.search(`q${index}`)));
    const order = b.search.mock.calls.map(([query]) => query);
    expect(order.slice(0, -1)).toContain("q0");
  });

  test("spread goes to an engine that is ready, and then to a fallback", async () => {
    const web = client([api("paid", undefined, { fallbackOnly: true }), api("a"), api("b")], {
      pacing: slow,
    });
    const answers = await Promise.all(
      ["q1", "q2", "q3"].map((query) => web.search(query, { timeoutMs: 20_000 })),
    );
    expect(answers.map(({ engine }) => engine)).toEqual(["a", "b", "paid"]);
    const error = await failure(web.search("q4", { timeoutMs: 20_000 }));
    expect(error).toMatchObject({ code: "rate_limited", retryable: true });
    expect(error.retryAfterMs).toBeGreaterThan(20_000);
  });

  test("ordered waits its turn", async () => {
    const web = client([api("a"), api("b")], { routing: "ordered", pacing: { minGapMs: 300 } });
    const answers = await Promise.all(["q1", "q2", "q3"].map((query) => web.search(query)));
    expect(answers.map(({ engine }) => engine)).toEqual(["a", "a", "a"]);
  });

  test("thirty searches at once all get a slot at the default pace, spread evenly", async () => {
    const web = client([api("a"), api("b"), api("c")], { pacing: {} });
    const booked: string[] = [];
    web.on("wait", ({ engine, waitMs }) => waitMs < 240_000 && booked.push(engine));
    const controller = new AbortController();
    const searches = Array.from({ length: 30 }, (_, index) =>
      web.search(`q${index}`, { signal: controller.signal }),
    );
    const settled = Promise.allSettled(searches);
    await vi.waitFor(() => expect(booked).toHaveLength(27), { timeout: 30_000 });
    for (const name of ["a", "b", "c"]) expect(booked.filter((each) => each === name)).toHaveLength(9);
    expect((await web.health()).queues.searchQueued).toBeGreaterThan(10);
    controller.abort("enough");
    expect((await settled).filter((each) => each.status === "rejected" && each.reason !== "enough")).toEqual(
      [],
    );
  });

  test("a search waits out a cooldown that ends before its deadline", async () => {
    const engine = api("a");
    engine.search.mockImplementationOnce(fails("blocked"));
    const web = client([engine], { pacing: { ...COOLDOWNS_ONLY, cooldownMs: 500 } });
    expect(await failure(web.search("q"))).toMatchObject({ code: "blocked", retryAfterMs: 500 });
    expect(triesOf(await web.search("q"))).toEqual(["a ok"]);
  });

  test("a missing browser is met once, and API engines are still asked", async () => {
    const page = (name: string) => ({
      name,
      request: () => ({ url: "http://127.0.0.1:1/" }),
      parse: vi.fn(),
    });
    const drivers = [stealth({ executablePath: `${tempDir()}/no-browser` })];
    const answer = await client([page("p1"), page("p2"), api("a")], { drivers }).search("q");
    expect(triesOf(answer)).toEqual(["p1 browser_unavailable", "a ok"]);
  });
});

describe("API engines", () => {
  test("get a guarded fetch that admits their baseUrl alone", async () => {
    const own = await serve((_, response) =>
      response.end(JSON.stringify({ results: [row("https://a.example/")] })),
    );
    const other = await serve((_, response) => response.end("{}"));
    const ask = (query, { fetch }) => fetch(query).then((reply) => reply.json());
    const web = client([api("own", ask, { baseUrl: own.url })]);
    expect(await web.search(own.url)).toMatchObject({ driver: "api", results: [{ rank: 1, engine: "own" }] });
    expect((await failure(web.search(other.url))).code).toBe("address_refused");
    expect((await failure(web.fetch(own.url))).code).toBe("address_refused");
    expect(other.paths).toEqual([]);
  });

  test.each([
    ["throws", () => Promise.reject(new Error("boom"))],
    ["gives no list", async () => ({})],
    ["gives rows without addresses", async () => ({ results: [{ title: "t", url: "javascript:1" }] })],
  ])("one that %s is an engine_error, never an empty list", async (_, answer) => {
    expect((await failure(client([api("a", answer)]).search("q"))).code).toBe("engine_error");
  });

  test("one that never answers times out", async () => {
    const web = client([api("a", () => new Promise(() => {})), api("b")], { pageTimeoutMs: 200 });
    expect(triesOf(await web.search("q"))).toEqual(["a timeout", "b ok"]);
  });

  test("rows outside the domain filters are dropped, and all of them being so is no empty list", async () => {
    const web = client([api("a", ["https://docs.a.example/", "https://b.example/", "https://b.example/"])]);
    expect(urlsOf((await web.search("q", { includeDomains: ["https://A.example/"] })).results)).toEqual([
      "https://docs.a.example/",
    ]);
    expect(urlsOf((await web.search("q", { excludeDomains: ["*.a.example"] })).results)).toEqual([
      "https://b.example/",
    ]);
    expect((await failure(web.search("q", { includeDomains: ["c.example"] }))).code).toBe(
      "all_engines_failed",
    );
  });
});

describe("merge", () => {
  const a = () => api("a", ["https://one.example/", "https://both.example/x?utm_source=a"]);
  const b = () => api("b", ["https://two.example/", "http://www.both.example/x/"]);

  test("fuses ranks and joins duplicates by canonical address", async () => {
    const paid = api("paid", undefined, { fallbackOnly: true });
    const { results, warnings } = await client([a(), b(), paid]).search("q", { merge: true });
    expect(results.map(({ rank, url, engines }) => [rank, url, engines])).toEqual([
      [1, "https://both.example/x?utm_source=a", ["a", "b"]],
      [2, "https://one.example/", ["a"]],
      [3, "https://two.example/", ["b"]],
    ]);
    expect(warnings).toEqual([]);
    expect(paid.search).not.toHaveBeenCalled();
  });

  test("is partial when an engine fails", async () => {
    const answer = await client([api("x", fails("blocked")), b(), a()]).search("q", { merge: ["x", "a"] });
    expect(answer.results.map(({ engine }) => engine)).toEqual(["a", "a"]);
    expect(codesOf(answer)).toEqual(["partial"]);
  });
});

describe("identical searches", () => {
  test("in flight share one request, and aborting one leaves its twin", async () => {
    let finish = () => {};
    const engine = api(
      "a",
      () =>
        new Promise((resolve) => {
          finish = () => resolve({ results: [row("https://a.example/")] });
        }),
    );
    const web = client([engine]);
    const controller = new AbortController();
    const aborted = failure(web.search("q", { signal: controller.signal }));
    const twins = Promise.all([web.search("q"), web.search(" q ")]);
    await expect.poll(() => engine.search).toHaveBeenCalled();
    controller.abort("mine");
    expect(await aborted).toBe("mine");
    finish();
    const [first, second] = await twins;
    expect(first).toEqual(second);
    expect(first.results).not.toBe(second.results);
    expect(engine.search).toHaveBeenCalledTimes(1);
  });

  test("are cached, by everything that changes the answer, across clients", async () => {
    const engine = api("a");
    const options = { cache: {}, stateDir: tempDir() };
    const web = client([engine, api("b")], options);
    const first = await web.search("q");
    expect(await client([engine, api("b")], options).search("q")).toEqual({ ...first, cached: true });
    const others = [
      { limit: 3 },
      { language: "de" },
      { region: "de" },
      { safeSearch: "off" },
      { freshness: "week" },
      { engine: "a" },
      { merge: true },
      { driver: "http" },
      { excludeDomains: ["x.example"] },
      { cache: false },
    ];
    for (const other of others) expect((await web.search("q", other as never)).cached).toBeUndefined();
    expect(engine.search).toHaveBeenCalledTimes(1 + others.length);
  });

  test("are not cached when they failed or were less than whole", async () => {
    const engine = api("a");
    engine.search
      .mockImplementationOnce(fails("network_error"))
      .mockResolvedValueOnce({ results: [row("https://a.example/goto", { unresolved: true })] })
      .mockResolvedValueOnce({
        results: [row("https://a.example/")],
        warnings: [{ code: "partial", message: "Some." }],
      });
    const web = client([engine], { cache: {} });
    await failure(web.search("q"));
    for (let index = 0; index < 3; index++) expect((await web.search("q")).cached).toBeUndefined();
    expect((await web.search("q")).cached).toBe(true);
  });

  test("for the last day are kept for a minute at most", async () => {
    const set = vi.fn(async () => {});
    const web = client([api("a")], {
      cache: {},
      store: { update: vi.fn(), get: async () => "not json", set },
    });
    await web.search("q", { freshness: "day" });
    await web.search("q", { freshness: "week" });
    expect(set.mock.calls.map((call) => call[2])).toEqual([60_000, 600_000]);
  });
});

test("events reach listeners, the call and the logger, and a listener that throws harms nothing", async () => {
  const logger = { info: vi.fn(), warn: vi.fn() };
  const web = client([api("a", fails("rate_limited")), api("b")], { pacing: COOLDOWNS_ONLY, logger });
  const [heard, own] = [vi.fn(), vi.fn()];
  const stop = web.on("attempt", heard);
  web.on("cooldown", () => Promise.reject(new Error("listener")));
  await web.search("q", { onEvent: own });
  stop();
  await web.search("r");
  expect(heard.mock.calls.map(([event]) => event.outcome)).toEqual(["rate_limited", "ok"]);
  expect(own.mock.calls.map(([event]) => event.type)).toEqual(["cooldown", "attempt", "attempt"]);
  expect(logger.warn).toHaveBeenCalledWith(expect.stringContaining("listener"), {});
  expect(await web.health()).toMatchObject({
    engines: [
      { name: "a", state: "cooldown" },
      { name: "b", state: "ready", cooldownMs: 0 },
    ],
    drivers: expect.arrayContaining([expect.objectContaining({ name: "stealth", state: "idle" })]),
    queues: { searchQueued: 0, fetchQueued: 0, inFlight: 0, maxFetchTabs: 5 },
  });
});

describe("bad input is named", () => {
  test.each([
    ["  \n\u200b", {}, /blank/],
    ["x".repeat(2001), {}, /2001 characters.*2000/],
    [42, {}, /must be a string/],
    ["q", { limit: 101 }, /limit must be at most 100; got 101/],
    ["q", { limt: 1 }, /Did you mean "limit"/],
    ["q", { engine: "bnig" }, /Did you mean "bing"/],
    ["q", { driver: "htp" }, /Did you mean "http"/],
    ["q", { freshness: "weak" }, /Did you mean "week"/],
    ["q", { freshness: { from: "2026-02-30" } }, /freshness.from must be a day/],
    ["q", { freshness: { from: "2026-02-02", to: "2026-01-01" } }, /must not end before/],
    ["q", { language: "german" }, /ISO 639/],
    ["q", { includeDomains: ["a.example OR b"] }, /includeDomains\[0\] must be a domain/],
    ["q", { engine: "bing", merge: true }, /either engine or merge/],
  ])("search %#", async (query, options, message) => {
    const error = await failure(client([api("bing")]).search(query as never, options as never));
    expect(error).toMatchObject({
      code: "invalid_input",
      retryable: false,
      message: expect.stringMatching(message),
    });
  });

  test.each([
    [{ engines: [] }, /engines must have at least 1 item/],
    [{ engines: ["google"] }, /engines\[0\] must be an engine/],
    [{ engines: [api("a"), api("a")] }, /name of their own/],
    [{ pacing: { minGap: 1 } }, /Did you mean "minGapMs"/],
    [{ captcha: "handOff" }, /captcha must be a strategy/],
  ])("client %#", (options, message) => {
    expect(() => new SearchClient(options as never)).toThrow(message);
  });
});

test("close rejects calls in flight and later ones", async () => {
  const web = client([api("a", () => new Promise(() => {}))]);
  const inFlight = failure(web.search("q"));
  await web[Symbol.asyncDispose]();
  for (const error of [
    await inFlight,
    await failure(web.search("q")),
    await failure(web.fetch("https://a.example/")),
  ]) {
    expect(error.code).toBe("closed");
  }
});

test("engines that fail alike are each named, and their advice is given once", async () => {
  const { mock, web } = await mockAndClient();
  mock.setMode("all", "changed_markup");
  const { code, message, attempts = [] } = await failure(web.search("raft"));
  expect(code).toBe("unrecognized_page");
  expect(message).toMatch(/^google .* duckduckgo .* bing /);
  expect(message.match(/doctor --live/g)).toHaveLength(1);
  expect(attempts.filter((attempt) => attempt.message?.includes("doctor --live"))).toHaveLength(3);
});

test("an option that is undefined keeps its default, at any depth", async () => {
  const { web } = await mockAndClient({
    drivers: [http({ userAgent: undefined, acceptLanguage: undefined })],
    captcha: handOff({ port: undefined, waitMs: undefined }),
    pacing: { burst: undefined },
    cache: { ttlMs: undefined },
    logger: { debug: undefined, info: undefined, warn: undefined },
  });
  const freshness = { from: "2024-01-01", to: undefined };
  const options = { engine: "bing", freshness, language: undefined, limit: undefined };
  expect((await web.search("raft", options)).results).toHaveLength(10);
  expect((await web.search("raft", { engine: "bing", freshness: { from: freshness.from } })).cached).toBe(
    true,
  );
});
