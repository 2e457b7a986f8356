import { readFileSync } from "node:fs";
import { type ApiEngine, fileStore, http, SearchClient, type SearchClientOptions } from "searchwright";
import { type MockEngineOptions, startMockEngine } from "searchwright/testing";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import {
  CATEGORY_SEARCHES,
  COOLDOWNS_ONLY,
  codesOf,
  sharedBrowser,
  triesOf,
  urlsOf,
  withYahoo,
} from "../support/client.js";
import { closing, failure, tempDir } from "../support/resources.js";

const drivers = sharedBrowser();
const QUERY = "raft vs paxos";

async function start(options: SearchClientOptions = {}, mockOptions?: MockEngineOptions) {
  const mock = closing(await startMockEngine(mockOptions));
  const usual = { ...mock.clientOptions, engines: withYahoo(mock), drivers, stateDir: tempDir() };
  return { mock, web: closing(new SearchClient({ ...usual, pacing: false, cache: false, ...options })) };
}

describe.each(CATEGORY_SEARCHES)("%s, %s", (engine, category) => {
  const options = { engine, category };

  test("gives the results with their fields, page by page up to the last", async () => {
    // The mock dates its results from today, so the date is held in case midnight passes.
    vi.setSystemTime(Date.now());
    onTestFinished(() => void vi.useRealTimers());
    const { mock, web } = await start({}, { results: 24 });
    const answer = await web.search(QUERY, { ...options, limit: 100 });
    // Bing's video tiles have no description, and Google and DuckDuckGo give news a time of day.
    const expected = mock.resultsFor(QUERY, category).map(({ date, snippet, ...row }) => ({
      ...row,
      snippet: engine === "bing" && category === "videos" ? "" : snippet,
      ...(date && { date: expect.stringContaining(date) }),
    }));
    expect(answer).toMatchObject({ results: expected, warnings: [], driver: "stealth" });
    expect(mock.searches().slice(0, 3)).toMatchObject([1, 2, 3].map((page) => ({ engine, category, page })));
    expect(mock.requests.filter(({ kind }) => kind === "ad")).toEqual([]);
  });

  test("is empty only when the engine says so", async () => {
    const { mock, web } = await start();
    mock.setMode(engine, "empty");
    expect(await web.search(QUERY, options)).toMatchObject({ results: [], warnings: [] });
    mock.setMode(engine, "blocked");
    expect((await failure(web.search(QUERY, options))).code).toBe("blocked");
    mock.setMode(engine, "changed_markup");
    expect((await failure(web.search(QUERY, options))).code).toBe("unrecognized_page");
  });

  test("gives the first page when the second is blocked, and then pauses the engine's web search too", async () => {
    const { mock, web } = await start({ pacing: COOLDOWNS_ONLY });
    mock.setMode(engine, "blocked", { page: 2 });
    const answer = await web.search(QUERY, { ...options, limit: 30 });
    expect([answer.results.length, codesOf(answer)]).toEqual([10, ["partial"]]);
    expect((await failure(web.search(QUERY, { engine, timeoutMs: 60_000 }))).code).toBe("rate_limited");
  });

  test.skipIf(engine === "yahoo")("pauses at a CAPTCHA, and resumes once it is solved", async () => {
    const { mock, web } = await start();
    mock.setMode(engine, "challenge");
    const paused = await failure(web.search(QUERY, options));
    expect(paused).toMatchObject({ code: "action_required", action: "solve_captcha" });
    mock.solve(engine);
    const answer = await web.resume(paused.resumeToken, { waitMs: 60_000 });
    expect(answer.kind === "search" && urlsOf(answer.results)).toEqual(
      urlsOf(mock.resultsFor(QUERY, category).slice(0, 10)),
    );
  });

  test("works with the http driver", async () => {
    const { mock, web } = await start({ drivers: [http()] });
    const { results } = await web.search(QUERY, { ...options, limit: 15 });
    expect(urlsOf(results)).toEqual(urlsOf(mock.resultsFor(QUERY, category).slice(0, 15)));
  });
});

test("Yahoo's first visit is redirected for a cookie, and its consent page is declined", async () => {
  const { mock, web } = await start({ drivers: undefined });
  mock.setMode("yahoo", "consent");
  expect((await web.search(QUERY, { engine: "yahoo" })).results).toHaveLength(10);
  expect(mock.requests.slice(0, 3).map(({ path }) => path)).toEqual(["/search", "/_bv/v.gif", "/search"]);
  expect(mock.requests.flatMap(({ choice }) => choice ?? [])).toEqual(["declined"]);
});

test("Bing's page of one unrelated picture is neither a result nor an empty answer", async () => {
  const { mock, web } = await start();
  mock.setMode("bing", "off_topic");
  const error = await failure(web.search(QUERY, { category: "images", engine: "bing" }));
  expect(error).toMatchObject({
    code: "all_engines_failed",
    message: expect.stringContaining("one picture"),
  });
  const answer = await web.search(QUERY, { category: "images", merge: ["bing", "duckduckgo"] });
  expect(triesOf(answer).sort()).toEqual(["bing off_topic", "duckduckgo ok"]);
  expect(urlsOf(answer.results)).toEqual(urlsOf(mock.resultsFor(QUERY, "images").slice(0, 10)));
});

test("web answers have the page's related searches and questions", async () => {
  const { web } = await start();
  for (const engine of web.engines) {
    const { related, questions } = await web.search("tides", { engine, limit: 1 });
    expect(related).toEqual(["tides for beginners", "tides examples"]);
    expect(questions).toEqual(["google", "bing"].includes(engine) ? ["What is tides?"] : undefined);
  }
});

describe("with no browser", () => {
  const plain = () => ({ drivers: [http()], routing: "ordered" as const });

  test("fails over among the engines that have the category", async () => {
    const { mock, web } = await start(plain());
    mock.setMode("duckduckgo", "blocked");
    expect(triesOf(await web.search(QUERY, { category: "videos" }))).toEqual([
      "duckduckgo blocked",
      "bing ok",
    ]);
  });

  test("a merge keeps two pictures of one page apart, and joins each picture once", async () => {
    const { mock, web } = await start(plain());
    const { results, warnings } = await web.search(QUERY, { category: "images", merge: true });
    const pictures = mock.resultsFor(QUERY, "images").slice(0, 10);
    expect(pictures[1]?.url).toBe(pictures[0]?.url);
    expect(results).toMatchObject(pictures.map((row) => ({ ...row, engines: ["duckduckgo", "bing"] })));
    expect(warnings).toEqual([]);
  });

  test("a merge takes a missing field from another engine", async () => {
    const { web } = await start(plain());
    const { results } = await web.search(QUERY, { category: "news", merge: ["duckduckgo", "bing"] });
    expect(results[0]).toMatchObject({ engine: "duckduckgo", thumbnailUrl: expect.stringContaining("/th?") });
  });

  test("each category has its own cache entry", async () => {
    const { mock, web } = await start({ ...plain(), cache: {} });
    const ask = (category?: "web" | "news") => web.search(QUERY, { engine: "bing", category });
    const [pages, news] = [await ask(), await ask("news")];
    expect(await ask("web")).toEqual({ ...pages, cached: true });
    expect(await ask("news")).toEqual({ ...news, cached: true });
    expect(mock.searches().map(({ category }) => category)).toEqual(["web", "news"]);
  });

  test("a web search finds the cache entry that the first release wrote for it", async () => {
    const { key, entry } = JSON.parse(readFileSync("test/stores/fixtures/search-v1.json", "utf8"));
    const saved = { ...entry, fetchedAt: new Date().toISOString() };
    const store = fileStore({ dir: tempDir() });
    await store.set(key, JSON.stringify(saved), 60_000, { warn() {} });
    const web = closing(
      new SearchClient({ store, stateDir: tempDir(), network: { allowHosts: ["127.0.0.1"] } }),
    );
    for (const category of [undefined, "web"] as const) {
      expect(await web.search(QUERY, { region: "DE", limit: 5, category })).toEqual({
        ...saved,
        cached: true,
      });
    }
  });

  test("an engine is asked only for the categories that it lists", async () => {
    const engine = (name: string, categories?: unknown) => {
      const search = vi.fn<ApiEngine["search"]>(async () => ({
        results: [{ title: name, url: "https://a.example/", snippet: "" }],
      }));
      return { name, search, categories: categories as ApiEngine["categories"] };
    };
    const [wire, old, odd] = [engine("wire", ["news"]), engine("old"), engine("odd", "general,news")];
    const { web } = await start({ ...plain(), engines: [wire, old, odd] });
    expect(triesOf(await web.search(QUERY, { category: "news", merge: true }))).toEqual(["wire ok"]);
    expect(wire.search).toHaveBeenCalledExactlyOnceWith(QUERY, expect.objectContaining({ category: "news" }));
    expect(triesOf(await web.search(QUERY, { merge: true })).sort()).toEqual(["odd ok", "old ok"]);
    for (const [options, message] of [
      [{ category: "news", engine: "old" }, "old cannot search for news. Use wire."],
      [{ category: "images" }, "None of this client's engines can search for images."],
      [{ category: "nwes" as "news" }, "news"],
    ] as const) {
      expect(await failure(web.search(QUERY, options))).toMatchObject({
        code: "invalid_input",
        message: expect.stringContaining(message),
      });
    }
  });

  test.each([
    ["news", { l: "de-de", p: "1", df: "w" }],
    ["images", { l: "de-de", p: "1", f: "time:Week" }],
    ["videos", { l: "de-de", p: "1", f: "publishedAfter:w" }],
  ] as const)("every page of %s has the filters", async (category, params) => {
    const { mock, web } = await start(plain());
    const filters = { category, region: "DE", safeSearch: "strict", freshness: "week", limit: 15 } as const;
    await web.search(QUERY, { ...filters, engine: "duckduckgo" });
    expect(mock.requests.filter(({ path }) => path.endsWith(".js"))).toMatchObject([{ params }, { params }]);
    await web.search(QUERY, { ...filters, engine: "bing" });
    const [first, second] = mock.searches("bing");
    expect(first?.params).toMatchObject({ mkt: "de-DE", adlt: "strict", qft: expect.any(String) });
    expect(second?.params).toMatchObject(first?.params ?? {});
  });
});
