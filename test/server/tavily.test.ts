import { TavilyCrawl, TavilyExtract, TavilyMap, TavilySearch } from "@langchain/tavily";
import { tavily } from "@tavily/core";
import { serveHttp } from "searchwright/server";
import { describe, expect, test, vi } from "vitest";
import { closing, failure, LOOPBACK, serve } from "../support/resources.js";
import { echoClient, useWeb } from "../tools/support.js";

const TOKEN = "the-server-token";
const web = useWeb({ network: { ...LOOPBACK, allowPrivate: ["127.0.0.1"] } });

async function start(client = web.client) {
  const { url } = closing(await serveHttp(client, { port: 0, drainMs: 0, token: TOKEN }));
  const base = `${url}/tavily`;
  const post = async (path: string, body: unknown, token = TOKEN) => {
    const headers = { authorization: `Bearer ${token}` };
    const response = await fetch(`${base}/${path}`, {
      method: "POST",
      headers,
      body: typeof body === "string" ? body : JSON.stringify(body),
    });
    return { http: response.status, ...(await response.json()) };
  };
  return {
    post,
    core: tavily({ apiKey: TOKEN, apiBaseURL: base }),
    fields: { tavilyApiKey: TOKEN, apiBaseUrl: base },
  };
}

function startSite() {
  const filler = Array.from(
    { length: 40 },
    (_, at) => `<p>Paragraph ${at} says the usual things about clusters, at some length.</p>`,
  ).join("");
  const pages = {
    "/": '<a href="/docs/a">A</a> <a href="/blog/b">B</a>',
    "/docs/a": `${filler}<p>The quorum is three of five.</p><p><img src="/raft.png" alt="A raft" width="400" height="300"></p><a href="/docs/c">C</a>`,
    "/docs/c": "",
    "/blog/b": "",
  };
  return serve(({ url = "" }, response) => {
    response.writeHead(url in pages ? 200 : 404, { "content-type": "text/html" });
    response.end(
      `<title>Page ${url}</title><main><h1>Page ${url}</h1><p>This is the text of the page at ${url}, and it is long enough to read.</p>${pages[url] ?? ""}</main>`,
    );
  });
}

describe("@tavily/core", () => {
  test("searches the web, with snippets and a score that falls", async () => {
    const { results, answer, images, responseTime } = await (await start()).core.search("raft", {
      includeAnswer: true,
    });
    const expected = web.mock.resultsFor("raft").slice(0, 5);
    expect(results).toMatchObject(expected.map(({ url, title }) => ({ url, title, rawContent: null })));
    expect(results.every(({ content }) => content.length > 20)).toBe(true);
    expect(results.map(({ score }) => score)).toEqual([1, 0.95, 0.9025, 0.8574, 0.8145]);
    expect([answer, images, typeof responseTime]).toEqual([null, [], "number"]);
  });

  test("reads the pages for raw content and passages, and finds news and images", async () => {
    const { core } = await start();
    const { results } = await core.search("raft practice", {
      maxResults: 2,
      includeRawContent: "markdown",
      chunksPerSource: 1,
    });
    for (const { content, rawContent } of results) {
      expect(rawContent).toMatch(/## Background.+## Summary/s);
      expect(rawContent).toContain(content);
      expect(content.length).toBeLessThan(rawContent.length / 2);
    }
    const news = await core.search("raft", { topic: "news", includeImages: true });
    expect(news.results.map(({ publishedDate }) => publishedDate)).toEqual(
      Array(5).fill(expect.stringMatching(/^\w{3}, \d\d \w{3} \d{4} .* GMT$/)),
    );
    expect(news.images).toHaveLength(5);
  });

  test("extracts, with a failure for each page that cannot be read", async () => {
    const [{ core }, { url }] = await Promise.all([start(), startSite()]);
    const { results, failedResults } = await core.extract([`${url}/docs/a`, `${url}/gone`, "ftp://x"], {
      includeImages: true,
    });
    expect(results).toMatchObject([
      {
        url: `${url}/docs/a`,
        rawContent: expect.stringContaining("Paragraph 39"),
        images: [`${url}/raft.png`],
      },
    ]);
    expect(failedResults).toMatchObject([
      { url: `${url}/gone`, error: expect.stringContaining("404") },
      { url: "ftp://x" },
    ]);
    const asked = await core.extract([`${url}/docs/a`], { query: "quorum", chunksPerSource: 1 });
    expect(asked.results[0].rawContent).toContain("The quorum is three of five.");
    expect(asked.results[0].rawContent).not.toContain("Paragraph 1 ");
  });

  test("maps and crawls", async () => {
    const [{ core }, { url }] = await Promise.all([start(), startSite()]);
    expect((await core.map(url)).results.sort()).toEqual([`${url}/`, `${url}/blog/b`, `${url}/docs/a`]);
    const { results } = await core.crawl(url, { maxDepth: 2, limit: 2, selectPaths: ["/docs/.*"] });
    expect(results.map((row) => row.url).sort()).toEqual([`${url}/docs/a`, `${url}/docs/c`]);
    expect(results.every((row) => row.rawContent.includes(`the page at ${new URL(row.url).pathname}`))).toBe(
      true,
    );
  });

  test("gets a block as an error, never as no results", async () => {
    web.mock.setMode("all", "blocked");
    expect((await failure((await start()).core.search("raft"))).message).toMatch(
      /^google refused the search/,
    );
  });
});

test("@langchain/tavily searches, extracts, maps and crawls", async () => {
  const [{ fields }, { url }] = await Promise.all([start(), startSite()]);
  const search = new TavilySearch({ ...fields, maxResults: 3 });
  expect((await search.invoke({ query: "raft" })).results).toHaveLength(3);
  expect((await search.invoke({ query: "raft", topic: "news" })).results[0]).toHaveProperty("published_date");
  expect(
    (await new TavilyExtract(fields).invoke({ urls: [`${url}/docs/c`] })).results[0].raw_content,
  ).toContain("/docs/c");
  expect((await new TavilyMap(fields).invoke({ url })).results).toContain(`${url}/blog/b`);
  const crawled = await new TavilyCrawl(fields).invoke({ url, excludePaths: ["^/blog"] });
  expect(crawled.results.map((row) => row.url).sort()).toEqual([`${url}/`, `${url}/docs/a`]);
});

test("parameters become the search's filters, and what is not offered is named", async () => {
  const search = vi.fn(async () => ({
    results: [{ title: "raft", url: "https://example.com/", snippet: "raft", date: "2025-03" }],
  }));
  const { post } = await start(echoClient(search).client);
  const sent = {
    country: "Germany",
    language: "french",
    time_range: "w",
    include_domains: ["example.com"],
    max_results: 7,
  };
  const answer = await post("search", {
    query: "raft",
    ...sent,
    include_answer: "advanced",
    topic: "finance",
    include_raw_content: false,
  });
  const filters = {
    region: "DE",
    language: "fr",
    freshness: "week",
    includeDomains: ["example.com"],
    limit: 7,
  };
  expect(search).toHaveBeenLastCalledWith("raft", expect.objectContaining(filters));
  expect(answer.warnings.map(({ message }) => message).join()).toMatch(
    /no finance topic.*No answer is generated/,
  );
  expect(answer.results[0]).not.toHaveProperty("published_date");
  await post("search", { query: "raft", start_date: "2025-01-01", end_date: "2025-02-01" });
  expect(search).toHaveBeenLastCalledWith(
    "raft",
    expect.objectContaining({ freshness: { from: "2025-01-01", to: "2025-02-01" } }),
  );
});

test("every error has Tavily's shape", async () => {
  const { post } = await start();
  const { url } = await serve((_, response) =>
    response
      .setHeader("content-type", "text/html")
      .end(`<p>A page with a link.</p><a href="/${"a".repeat(60)}!">Long</a>`),
  );
  const cases = [
    [401, "token", await post("search", { query: "raft" }, "wrong")],
    [400, "query", await post("search", {})],
    [400, "JSON", await post("search", "{")],
    [400, "Atlantis", await post("search", { query: "raft", country: "Atlantis" })],
    [400, "urls", await post("extract", { urls: [] })],
    [400, "not a valid regular", await post("map", { url, select_paths: ["("] })],
    [400, "too long to match", await post("map", { url, select_paths: ["^/(a+)+$"] })],
    [404, "nothing here", await post("research", {})],
  ];
  for (const [http, words, answer] of cases) {
    expect(answer).toMatchObject({ http, detail: { error: expect.stringContaining(words) } });
  }
});
