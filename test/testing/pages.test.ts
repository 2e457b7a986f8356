import fc from "fast-check";
import { bing, detectWall, duckduckgo, google } from "searchwright";
import { type MockEngineOptions, type MockMode, startMockEngine } from "searchwright/testing";
import { describe, expect, test } from "vitest";
import { offTopicReason } from "../../src/engines/relevance.js";
import { closing, failure } from "../support/resources.js";

const ENGINES = { google, bing, duckduckgo };
const QUERY = "raft vs paxos";

const LAYOUTS: [string, keyof typeof ENGINES, string, MockEngineOptions][] = [
  ["Google, direct links", "google", "/search", { google: { links: "direct" } }],
  ["Google, inline data", "google", "/search", { google: { links: "inline" } }],
  ["Google, basic", "google", "/search", { google: { layout: "basic" } }],
  ["Bing", "bing", "/search", {}],
  ["DuckDuckGo, html", "duckduckgo", "/html/", {}],
  ["DuckDuckGo, lite", "duckduckgo", "/lite/", {}],
];

async function start(engine: keyof typeof ENGINES, path: string, options?: MockEngineOptions) {
  const mock = closing(await startMockEngine(options));
  const baseUrl = mock.baseUrls[engine];
  const load = async (q = QUERY, params = {}) => {
    const reply = await fetch(`${baseUrl}${path}?${new URLSearchParams({ q, ...params })}`);
    const page = { url: reply.url, status: reply.status, html: await reply.text() };
    const cookie = reply.headers.get("set-cookie")?.split(";")[0] ?? "";
    return { ...ENGINES[engine]({ baseUrl }).parse(page), html: page.html, cookie };
  };
  return { mock, load };
}

describe.each(LAYOUTS)("%s", (_name, engine, path, options) => {
  test("reads as exactly resultsFor, whatever the query holds", async () => {
    const { mock, load } = await start(engine, path, options);
    const hostile = fc.string({ unit: fc.constantFrom(..."ab é日🙂<>&\"'/%#=", "</script>", "<h3>") });
    const readsRight = fc.asyncProperty(hostile, async (text) => {
      const query = `raft ${text}`;
      expect((await load(query)).results).toMatchObject(mock.resultsFor(query).slice(0, 10));
    });
    await fc.assert(readsRight, { seed: 1, numRuns: 15 });
  });

  test.each([
    ["empty", "empty"],
    ["challenge", "captcha"],
    ["blocked", "blocked"],
    ["changed_markup", "unknown"],
    ["off_topic", "results"],
  ] as const)("in %s mode reads as %s", async (mode, kind) => {
    const { mock, load } = await start(engine, path, options);
    mock.setMode(engine, mode);
    const page = await load();
    expect(page.kind).toBe(kind);
    expect(JSON.stringify(page.results)).not.toContain("paxos");
  });
});

describe("Google", () => {
  const open = (url = "", cookie = "") => fetch(url, { redirect: "manual", headers: { cookie } });

  test("opaque links are new each time, and need the cookie", async () => {
    const { mock, load } = await start("google", "/search");
    const { results, cookie, html } = await load();
    expect(results.map(({ unresolved }) => unresolved)).toEqual(Array(10).fill(true));
    expect(html).not.toContain("/articles/");
    expect((await load()).results[0]?.url).not.toBe(results[0]?.url);
    expect((await open(results[0]?.url)).status).toBe(400);
    const targets = await Promise.all(
      results.map(async ({ url }) => (await open(url, cookie)).headers.get("location")),
    );
    expect(targets).toEqual(
      mock
        .resultsFor(QUERY)
        .slice(0, 10)
        .map(({ url }) => url),
    );
    await open(mock.baseUrls.google + /data-pcu="[^"]*" href="([^"]+)"/.exec(html)?.[1], cookie);
    expect(mock.requests.slice(-2).map(({ kind }) => kind)).toEqual(["link", "ad"]);
  });

  test("links are held, then refused, counting on each page anew", async () => {
    const { load } = await start("google", "/search", { google: { holdAfter: 1, pushbackAfter: 2 } });
    for (const { results, cookie } of [await load(), await load()]) {
      expect((await open(results[0]?.url, cookie)).status).toBe(302);
      expect(await (await open(results[1]?.url, cookie)).text()).toContain("Verifying your request");
      expect((await open(results[2]?.url, cookie)).status).toBe(429);
    }
  });

  test.each([
    ["shortened", { kind: "results", linkedQuery: "raft" }],
    ["consent", { kind: "consent", decline: expect.anything() }],
    ["consent_overlay", { decline: expect.anything() }],
    ["js_gate", { kind: "pending" }],
    ["wait_page", { kind: "pending" }],
  ] as const)("%s mode is recognised", async (mode, expected) => {
    const { mock, load } = await start("google", "/search");
    mock.setMode("google", mode);
    expect(await load()).toMatchObject(expected);
  });
});

test("DuckDuckGo's JS site has no results until its script runs", async () => {
  expect((await (await start("duckduckgo", "/")).load()).kind).toBe("pending");
});

test("a mode can be limited to a page and a number of times, and decide comes first", async () => {
  const decide = ({ query }: { query?: string }) => (query === "nothing" ? "empty" : undefined);
  const { mock, load } = await start("bing", "/search", { decide });
  mock.setMode("all", "blocked", { page: 2, times: 1 });
  for (const [query, first] of [
    [QUERY, 1],
    ["nothing", 11],
    [QUERY, 11],
    [QUERY, 11],
  ] as const)
    await load(query, { first });
  expect(mock.searches("bing").map(({ page, mode }) => `${page} ${mode}`)).toEqual([
    "1 ok",
    "2 empty",
    "2 blocked",
    "2 ok",
  ]);
  mock.reset();
  expect(mock.requests).toEqual([]);
});

test("close() ends stalled and slow requests", async () => {
  const { mock, load } = await start("bing", "/search", { decide: ({ query }) => query as MockMode });
  mock.setMode("bing", "slow", { delayMs: 600_000 });
  const errors = Promise.all([failure(load("stall")), failure(load("slow"))]);
  await expect.poll(() => mock.searches().length, { timeout: 30_000 }).toBe(2);
  await mock.close();
  expect(await errors).toMatchObject([{ name: "TypeError" }, { name: "TypeError" }]);
});

test("results honour site: and link to pages that can be read", async () => {
  const mock = closing(await startMockEngine());
  const hosts = (query: string) => [
    ...new Set(mock.resultsFor(query).map(({ url }) => new URL(url).hostname)),
  ];
  expect(hosts("raft (site:a.example OR site:b.example)")).toEqual(["a.example", "b.example"]);
  expect(hosts("raft site:docs.a.example -site:a.example")).toEqual([]);
  const results = mock.resultsFor("größe 日本");
  expect(new Set(results.map(({ url }) => url)).size).toBe(120);
  expect(await (await fetch(results[7]?.url ?? "")).text()).toContain(`<h1>${results[7]?.title}</h1>`);
  expect((await fetch(`${mock.siteUrl}/missing`)).status).toBe(404);
});

test("a wrong option, engine or mode is named", async () => {
  expect((await failure(startMockEngine({ result: 5 } as never))).message).toContain(
    'Did you mean "results"?',
  );
  const mock = closing(await startMockEngine());
  expect(() => mock.setMode("bing", "offtopic" as never)).toThrow('Did you mean "off_topic"?');
  expect(() => mock.solve("gogle" as never)).toThrow('Did you mean "google"?');
});

test.each([
  QUERY,
  "why is the sky blue",
  "rust async runtime -tokio",
  '"exact phrase" search tips',
  "東京 天気 予報",
  "kubernetes",
])("results for %s are on topic, except in off_topic mode", async (query) => {
  const { mock, load } = await start("bing", "/search");
  expect(offTopicReason(query, await load(query))).toBeUndefined();
  mock.setMode("bing", "off_topic");
  expect(offTopicReason(query, await load(query))).toBeDefined();
});

test.each([
  ["/", undefined],
  ["/captcha", "captcha"],
  ["/members", "login"],
])("the wall of the site's %s is %s", async (path, wall) => {
  const mock = closing(await startMockEngine());
  const reply = await fetch(mock.siteUrl + path);
  expect(detectWall({ url: reply.url, status: reply.status, html: await reply.text() })).toBe(wall);
});
