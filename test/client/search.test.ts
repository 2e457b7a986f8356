import { describe, expect, test } from "vitest";
import { COOLDOWNS_ONLY, codesOf, mockAndClient, sharedBrowser, triesOf, urlsOf } from "../support/client.js";
import { failure } from "../support/resources.js";

const drivers = sharedBrowser();
const QUERY = "raft vs paxos";
const ENGINES = ["google", "duckduckgo", "bing"] as const;

describe.each(ENGINES)("%s", (engine) => {
  test("gives the organic results with their real addresses", async () => {
    const { mock, web } = await mockAndClient({ drivers });
    const answer = await web.search(QUERY, { engine });
    const expected = mock.resultsFor(QUERY).slice(0, 10);
    expect(answer).toMatchObject({ kind: "search", query: QUERY, engine, driver: "stealth", warnings: [] });
    expect(answer.results).toMatchObject(expected.map((row, index) => ({ ...row, rank: index + 1, engine })));
    expect(triesOf(answer)).toEqual([`${engine} ok`]);
    expect(mock.requests.filter(({ kind }) => kind === "ad")).toEqual([]);
  });

  test("follows the next control up to the limit, and stops at the last page", async () => {
    const { mock, web } = await mockAndClient({ drivers }, { results: 34 });
    const some = await web.search(QUERY, { engine, limit: 25 });
    expect(urlsOf(some.results)).toEqual(urlsOf(mock.resultsFor(QUERY).slice(0, 25)));
    expect(mock.searches().map(({ page }) => page)).toEqual([1, 2, 3]);
    const all = await web.search(QUERY, { engine, limit: 100 });
    expect(urlsOf(all.results)).toEqual(urlsOf(mock.resultsFor(QUERY)));
    expect(all.warnings).toEqual([]);
  });

  test("gives the results so far when a later page is a challenge", async () => {
    const { mock, web } = await mockAndClient({ drivers, pacing: COOLDOWNS_ONLY });
    mock.setMode(engine, "challenge", { page: 2 });
    const answer = await web.search(QUERY, { engine, limit: 30 });
    expect(answer.results).toHaveLength(10);
    expect(codesOf(answer).sort()).toEqual(["engine_challenged", "partial"]);
    expect((await web.health()).engines.find(({ name }) => name === engine)?.state).toBe("challenged");
  });

  test("is empty only when the engine says so", async () => {
    const { mock, web } = await mockAndClient({ drivers });
    mock.setMode(engine, "empty");
    expect(await web.search(QUERY, { engine })).toMatchObject({ results: [], warnings: [] });
    for (const [mode, code] of [
      ["blocked", "blocked"],
      ["changed_markup", "unrecognized_page"],
    ] as const) {
      mock.setMode(engine, mode);
      expect(await failure(web.search(QUERY, { engine }))).toMatchObject({
        code,
        attempts: [{ outcome: code }],
      });
    }
  });
});

test.each([
  ["google", "consent"],
  ["google", "consent_overlay"],
  ["bing", "consent_overlay"],
] as const)("%s: declines a %s and goes on", async (engine, mode) => {
  const { mock, web } = await mockAndClient({ drivers });
  mock.setMode(engine, mode);
  const answer = await web.search(QUERY, { engine, limit: 15 });
  expect(urlsOf(answer.results)).toEqual(urlsOf(mock.resultsFor(QUERY).slice(0, 15)));
  expect(mock.requests.flatMap(({ choice }) => choice ?? [])).toEqual(["declined"]);
});

test.each(["js_gate", "wait_page", "slow"] as const)("gets through Google's %s", async (mode) => {
  const { mock, web } = await mockAndClient({ drivers });
  mock.setMode("google", mode, { delayMs: 300 });
  expect(triesOf(await web.search(QUERY))).toEqual(["google ok"]);
});

describe("Google's opaque links", () => {
  const links = (mock) => mock.requests.filter(({ kind }) => kind === "link");

  test("only the wanted ones are requested, and never their targets", async () => {
    const { mock, web } = await mockAndClient({ drivers });
    expect(urlsOf((await web.search(QUERY, { limit: 3 })).results)).toEqual(
      urlsOf(mock.resultsFor(QUERY).slice(0, 3)),
    );
    expect(links(mock)).toHaveLength(3);
    expect(mock.requests.filter(({ engine }) => engine === "site")).toEqual([]);
  });

  test("inline data needs no request", async () => {
    const { mock, web } = await mockAndClient({ drivers }, { google: { links: "inline" } });
    expect(urlsOf((await web.search(QUERY)).results)).toEqual(urlsOf(mock.resultsFor(QUERY).slice(0, 10)));
    expect(links(mock)).toEqual([]);
  });

  test("a hold stops the resolving, and the rest are marked", async () => {
    const { mock, web } = await mockAndClient({ drivers }, { google: { holdAfter: 7 } });
    const answer = await web.search(QUERY);
    expect(answer.engine).toBe("google");
    expect(codesOf(answer)).toEqual(["unresolved_links"]);
    expect(answer.results.filter(({ unresolved }) => unresolved)).toHaveLength(3);
    answer.results.forEach(({ url, unresolved }, index) => {
      if (unresolved) expect(url).toContain(`${mock.baseUrls.google}/goto`);
      else expect(url).toBe(mock.resultsFor(QUERY)[index]?.url);
    });
  });

  test("when most stay wrapped the next engine answers, and they are the last resort", async () => {
    const { mock, web } = await mockAndClient({ drivers }, { google: { holdAfter: 0 } });
    expect((await web.search(QUERY)).engine).toBe("duckduckgo");
    expect(links(mock).length).toBeLessThanOrEqual(4);
    mock.setMode("duckduckgo", "blocked");
    mock.setMode("bing", "blocked");
    const answer = await web.search(QUERY);
    expect(triesOf(answer)).toEqual(["google ok", "duckduckgo blocked", "bing blocked"]);
    expect(answer.results.map(({ unresolved }) => unresolved)).toEqual(Array(10).fill(true));
  });

  test("after pushback no link is requested for a while", async () => {
    const { mock, web } = await mockAndClient(
      { drivers, pacing: COOLDOWNS_ONLY },
      { google: { pushbackAfter: 0 } },
    );
    await web.search(QUERY, { engine: "google" });
    const asked = links(mock).length;
    expect(codesOf(await web.search("another query", { engine: "google" }))).toEqual(["unresolved_links"]);
    expect(links(mock)).toHaveLength(asked);
  });
});

describe("failover", () => {
  test.each([
    ["blocked", "blocked"],
    ["challenge", "action_required"],
    ["changed_markup", "unrecognized_page"],
    ["stall", "timeout"],
    ["drop", "network_error"],
    ["off_topic", "off_topic"],
    ["shortened", "off_topic"],
  ] as const)("goes past %s, and reports it as %s", async (mode, outcome) => {
    const { mock, web } = await mockAndClient({
      drivers,
      pageTimeoutMs: mode === "stall" ? 10_000 : undefined,
    });
    mock.setMode("google", mode);
    const answer = await web.search("raft consensus leader election");
    expect(triesOf(answer)).toEqual([`google ${outcome}`, "duckduckgo ok"]);
    expect(codesOf(answer)).toEqual(mode === "challenge" ? ["engine_challenged"] : []);
    expect((await web.health()).pendingActions).toEqual([]);
  });

  test("the error is the common code, or all_engines_failed", async () => {
    const { mock, web } = await mockAndClient({ drivers });
    mock.setMode("all", "blocked");
    expect(await failure(web.search(QUERY))).toMatchObject({ code: "blocked", retryable: true });
    mock.setMode("bing", "drop");
    const error = await failure(web.search(QUERY));
    expect(error.code).toBe("all_engines_failed");
    expect(triesOf(error)).toEqual(["google blocked", "duckduckgo blocked", "bing network_error"]);
  });

  test("off-topic results come back with a warning when nothing is better", async () => {
    const { mock, web } = await mockAndClient({ drivers });
    mock.setMode("all", "off_topic");
    const answer = await web.search("raft consensus leader election");
    expect(answer.attempts).toHaveLength(3);
    expect(answer.results).toHaveLength(10);
    expect(codesOf(answer)).toEqual(["off_topic"]);
  });

  test("an empty Bing page is confirmed by the next engine", async () => {
    const first = await mockAndClient({ drivers });
    const engines = first.mock.clientOptions.engines.toReversed();
    const { web } = await mockAndClient({ drivers, engines });
    first.mock.setMode("bing", "empty");
    expect(triesOf(await web.search(QUERY))).toEqual(["bing empty", "duckduckgo ok"]);
    first.mock.setMode("duckduckgo", "empty");
    expect(await web.search(QUERY)).toMatchObject({ results: [], warnings: [], engine: "duckduckgo" });
    first.mock.setMode("duckduckgo", "blocked");
    first.mock.setMode("google", "blocked");
    expect(codesOf(await web.search(QUERY))).toEqual(["unconfirmed_empty"]);
  });

  test("nothing is sent to an engine in its cooldown", async () => {
    const { mock, web } = await mockAndClient({ drivers, pacing: COOLDOWNS_ONLY });
    mock.setMode("google", "blocked");
    await web.search(QUERY);
    expect(triesOf(await web.search("second query"))).toEqual(["duckduckgo ok"]);
    const error = await failure(web.search("third query", { engine: "google" }));
    expect(error.code).toBe("rate_limited");
    expect(error.retryAfterMs).toBeGreaterThan(240_000);
    expect(mock.searches("google")).toHaveLength(1);
  });

  test("an aborted search starts no next attempt", async () => {
    const controller = new AbortController();
    const reason = new Error("stop");
    const decide = () => (controller.abort(reason) ?? "blocked") as "blocked";
    const { mock, web } = await mockAndClient({ drivers }, { decide });
    expect(await failure(web.search(QUERY, { signal: controller.signal }))).toBe(reason);
    await web.close();
    expect(mock.searches().map(({ engine }) => engine)).toEqual(["google"]);
  });

  test("at its deadline a search gives what it has", async () => {
    const { mock, web } = await mockAndClient({ drivers });
    await web.search("warm up", { engine: "bing" });
    mock.setMode("bing", "stall", { page: 2 });
    const answer = await web.search(QUERY, { engine: "bing", limit: 20, timeoutMs: 8000 });
    expect(answer.results).toHaveLength(10);
    expect(codesOf(answer)).toEqual(["partial"]);
  });
});

test("the http driver searches DuckDuckGo's html site, and leaves Google for last", async () => {
  const { mock, web } = await mockAndClient();
  const answer = await web.search(QUERY, { driver: "http", limit: 25 });
  expect(answer).toMatchObject({ engine: "duckduckgo", driver: "http" });
  expect(urlsOf(answer.results)).toEqual(urlsOf(mock.resultsFor(QUERY).slice(0, 25)));
  mock.setMode("duckduckgo", "challenge");
  const error = await failure(web.search(QUERY, { driver: "http", engine: "duckduckgo" }));
  expect(error).toMatchObject({ code: "blocked", action: "solve_captcha" });
});
