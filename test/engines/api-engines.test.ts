import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { inspect } from "node:util";
import { brave, SearchClient, type SearchClientOptions, searxng, serper, tavily } from "searchwright";
import { describe, expect, test } from "vitest";
import { codesOf, triesOf } from "../support/client.js";
import { closing, failure, LOOPBACK, serve, tempDir } from "../support/resources.js";

const KEY = "key/0123456789abcdef";
const ENGINES = { tavily, brave, serper, searxng };
type Reply = [status: number, body: unknown, headers?: Record<string, string>];

/** A client on one API engine, whose server gives `replies` in turn and then repeats the last. */
async function start(name: keyof typeof ENGINES, replies: Reply[], options: SearchClientOptions = {}) {
  const requests = [];
  const { url } = await serve(async (request, response) => {
    const { pathname, searchParams } = new URL(request.url ?? "", "http://api");
    const posted = await text(request);
    const sent = posted ? JSON.parse(posted) : Object.fromEntries(searchParams);
    requests.push({ path: pathname, sent, headers: request.headers });
    const [status, body, headers] = replies[requests.length - 1] ?? replies.at(-1);
    response.writeHead(status, headers).end(typeof body === "string" ? body : JSON.stringify(body));
  });
  const stateDir = tempDir();
  const engines = [ENGINES[name]({ apiKey: KEY, baseUrl: url })];
  const web = closing(new SearchClient({ engines, stateDir, network: LOOPBACK, pacing: false, ...options }));
  return { web, requests, stateDir };
}

const FILTERS = { region: "de", language: "ja", freshness: "week", includeDomains: ["example.org"] } as const;
const PAGE = "https://example.org/raft";

describe("requests and results", () => {
  test("tavily", async () => {
    const row = {
      title: "Raft",
      url: PAGE,
      content: "A log.",
      published_date: "Tue, 11 Mar 2025 17:00:00 GMT",
    };
    const { web, requests } = await start("tavily", [[200, { results: [row] }]]);
    const answer = await web.search("raft", { ...FILTERS, limit: 30 });
    expect(requests).toMatchObject([{ path: "/search", headers: { authorization: `Bearer ${KEY}` } }]);
    expect(requests[0].sent).toEqual({
      query: "raft",
      topic: "general",
      max_results: 20,
      include_domains: ["example.org"],
      country: "germany",
      language: "ja",
      time_range: "week",
    });
    expect(answer.results).toEqual([
      {
        rank: 1,
        engine: "tavily",
        title: "Raft",
        url: PAGE,
        snippet: "A log.",
        date: "2025-03-11T17:00:00Z",
      },
    ]);
    expect(codesOf(answer)).toEqual(["unsupported_option"]);
    const news = await web.search("raft", { category: "news", freshness: { from: "2025-01-01" } });
    expect(requests[1].sent).toMatchObject({ topic: "news", start_date: "2025-01-01" });
    expect(news.results[0].source).toBe("example.org");
  });

  test("brave", async () => {
    const row = {
      title: "Vec<T> &amp; co",
      url: PAGE,
      description: "It&#x27;s <strong>raft</strong>",
      page_age: "2025-03-11T17:00:00",
    };
    const picture = {
      title: "Raft",
      url: PAGE,
      thumbnail: { src: `${PAGE}-s.png` },
      properties: { url: `${PAGE}.png`, width: 800, height: 600 },
    };
    const { web, requests } = await start("brave", [
      [200, { type: "search", query: { altered: "rafts" }, web: { results: [row] } }],
      [200, { type: "images", results: [picture] }],
      [200, { type: "videos", results: [{ ...row, video: { duration: "01:02:03" } }] }],
    ]);
    const answer = await web.search("raft", { ...FILTERS, safeSearch: "strict" });
    expect(requests).toMatchObject([
      { path: "/res/v1/web/search", headers: { "x-subscription-token": KEY } },
    ]);
    expect(requests[0].sent).toEqual({
      q: "raft site:example.org",
      count: "10",
      country: "DE",
      search_lang: "jp",
      safesearch: "strict",
      freshness: "pw",
    });
    expect(answer).toMatchObject({
      correctedQuery: "rafts",
      results: [{ title: "Vec<T> & co", snippet: "It's raft", date: "2025-03-11T17:00:00" }],
    });
    const images = await web.search("raft", { category: "images", region: "IS" });
    expect(images.results).toMatchObject([
      { url: PAGE, imageUrl: `${PAGE}.png`, thumbnailUrl: `${PAGE}-s.png`, width: 800, height: 600 },
    ]);
    expect(codesOf(images)).toEqual(["unsupported_option"]);
    expect((await web.search("raft", { category: "videos" })).results[0].durationSeconds).toBe(3723);
  });

  test("serper", async () => {
    const row = { title: "Raft", link: PAGE, snippet: "A log.", date: "Mar 11, 2025", source: "The Log" };
    const { web, requests } = await start("serper", [
      [200, { organic: [row], relatedSearches: [{ query: "paxos" }], peopleAlsoAsk: [{ question: "Why?" }] }],
      [200, { news: [row] }],
    ]);
    const answer = await web.search("raft", FILTERS);
    expect(requests).toMatchObject([{ path: "/search", headers: { "x-api-key": KEY } }]);
    expect(requests[0].sent).toEqual({
      q: "raft site:example.org",
      page: 1,
      gl: "de",
      hl: "ja",
      tbs: "qdr:w",
    });
    expect(answer).toMatchObject({ related: ["paxos"], questions: ["Why?"], results: [{ url: PAGE }] });
    const news = await web.search("raft", { category: "news" });
    expect(requests[1].path).toBe("/news");
    expect(news.results).toMatchObject([{ source: "The Log", date: "2025-03-11", dateText: "Mar 11, 2025" }]);
  });

  test("searxng", async () => {
    const row = {
      title: "Raft",
      url: PAGE,
      content: "A log.",
      img_src: `${PAGE}.png`,
      resolution: "800 x 600",
    };
    const { web, requests } = await start("searxng", [[200, { results: [row], suggestions: ["paxos"] }]]);
    const answer = await web.search("raft", { ...FILTERS, category: "images", safeSearch: "moderate" });
    expect(requests[0].sent).toEqual({
      q: "raft site:example.org",
      format: "json",
      categories: "images",
      pageno: "1",
      language: "ja-DE",
      safesearch: "1",
      time_range: "week",
    });
    expect(answer).toMatchObject({
      related: ["paxos"],
      results: [{ imageUrl: `${PAGE}.png`, width: 800, height: 600 }],
    });
  });

  test("a limit takes further pages, and a failed one keeps the results so far", async () => {
    const page = (from: number): Reply => [
      200,
      { organic: Array.from({ length: 10 }, (_, at) => ({ title: "Raft", link: `${PAGE}/${from + at}` })) },
    ];
    const { web, requests } = await start("serper", [page(0), page(10), [500, {}]]);
    const answer = await web.search("raft", { limit: 30 });
    expect(requests.map(({ sent }) => sent.page)).toEqual([1, 2, 3]);
    expect([answer.results.length, codesOf(answer)]).toEqual([20, ["partial"]]);
  });

  test("further pages keep the provider's rate limit", async () => {
    let allowedAt = 0;
    const { url } = await serve((request, response) => {
      if (Date.now() < allowedAt) return void response.writeHead(429).end();
      allowedAt = Date.now() + 900;
      const results = Array.from({ length: 20 }, (_, at) => ({
        title: "Raft",
        url: `${PAGE}${request.url}${at}`,
      }));
      response.end(JSON.stringify({ type: "search", web: { results } }));
    });
    const engines = [brave({ apiKey: KEY, baseUrl: url })];
    const web = closing(new SearchClient({ engines, stateDir: tempDir(), network: LOOPBACK }));
    const answer = await web.search("raft", { limit: 40 });
    expect([answer.results.length, codesOf(answer)]).toEqual([40, []]);
  });
});

describe("failures", () => {
  const quoted = `The key ${KEY} is no good`;
  test.each([
    ["tavily", 401, { detail: { error: quoted } }, "invalid_api_key"],
    ["tavily", 432, { detail: { error: quoted } }, "quota_exceeded"],
    ["tavily", 433, {}, "quota_exceeded"],
    ["tavily", 429, { detail: { error: quoted } }, "rate_limited"],
    ["tavily", 200, { answer: "none" }, "unrecognized_page"],
    ["brave", 422, { error: { code: "SUBSCRIPTION_TOKEN_INVALID", detail: quoted } }, "invalid_api_key"],
    ["brave", 422, { error: { code: "VALIDATION", detail: quoted } }, "http_error"],
    ["brave", 429, { error: { code: "QUOTA_LIMITED" } }, "quota_exceeded"],
    ["brave", 402, {}, "quota_exceeded"],
    ["brave", 429, { error: { code: "RATE_LIMITED" } }, "rate_limited"],
    ["brave", 200, "<html>Sign in to the Wi-Fi</html>", "unrecognized_page"],
    ["serper", 403, { message: "Unauthorized." }, "invalid_api_key"],
    ["serper", 400, { message: "Not enough credits" }, "quota_exceeded"],
    ["serper", 403, JSON.stringify({ message: quoted }).replaceAll("/", "\\/"), "invalid_api_key"],
    ["serper", 429, {}, "rate_limited"],
    ["serper", 200, {}, "unrecognized_page"],
    ["searxng", 403, "Forbidden", "http_error"],
    ["searxng", 429, "Too Many Requests", "rate_limited"],
    ["searxng", 200, { results: [], unresponsive_engines: [["google", "CAPTCHA"]] }, "blocked"],
  ] as const)("%s: %d %j is %s, without the key", async (name, status, body, code) => {
    const lines = [];
    const log = (...line) => void lines.push(line);
    const { web } = await start(name, [[status, body]], { logger: { debug: log, info: log, warn: log } });
    const error = await failure(web.search("raft"));
    expect(error).toMatchObject({ code, retryable: code === "rate_limited" || code === "blocked" });
    expect(lines).not.toEqual([]);
    expect(inspect([error, lines], { depth: null })).not.toContain(KEY);
  });

  test.each([
    ["tavily", { results: [] }],
    ["brave", { type: "search" }],
    ["serper", { organic: [] }],
    ["searxng", { results: [], unresponsive_engines: [] }],
  ] as const)("%s says that there are no results, and the cache entry has no key", async (name, body) => {
    const { web, stateDir } = await start(name, [[200, body]], { pacing: {} });
    expect(triesOf(await web.search("raft"))).toEqual([`${name} empty`]);
    const files = readdirSync(stateDir, { recursive: true, withFileTypes: true }).filter((entry) =>
      entry.isFile(),
    );
    const stored = files
      .map((file) => file.name + readFileSync(join(file.parentPath, file.name), "latin1"))
      .join();
    expect(stored).toContain("raft");
    expect(stored).not.toContain(KEY);
  });

  test("a rate limit starts a cooldown as long as Retry-After", async () => {
    const { web, requests } = await start("tavily", [[429, {}, { "retry-after": "120" }]], { pacing: {} });
    expect((await failure(web.search("raft"))).retryAfterMs).toBe(120_000);
    expect(await failure(web.search("paxos", { timeoutMs: 5000 }))).toMatchObject({ code: "rate_limited" });
    expect(requests).toHaveLength(1);
  });

  test("bad options are named, and a key is never quoted", () => {
    for (const options of [undefined, KEY, {}, { apiKey: "" }, { apiKey: `${KEY} 2` }, { key: KEY }]) {
      expect(() => tavily(options as never)).toThrow(/^tavily\(\) takes an object whose apiKey is [^0-9]+$/);
    }
    expect(() => searxng({} as never)).toThrow("searxng() needs baseUrl");
    expect(() => brave({ apiKey: KEY, fallbackonly: true } as never)).toThrow('"fallbackOnly"');
    expect(inspect(serper({ apiKey: KEY }), { depth: null })).not.toContain(KEY);
  });
});
