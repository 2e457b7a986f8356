import type { SearchClient } from "searchwright";
import { createTools, type ToolOptions } from "searchwright/ai";
import { expect, test, vi } from "vitest";
import { estimateTokens } from "../../src/content/budget/tokens.js";
import { serve } from "../support/resources.js";
import { echoClient, useWeb } from "./support.js";

const web = useWeb({ network: { allowHosts: ["127.0.0.1", "localhost"], allowPrivate: true } });

async function call(name: string, args = {}, options: ToolOptions & { client?: SearchClient } = {}) {
  const { client = web.client, ...rest } = options;
  return JSON.parse(String(await createTools(client, rest)[name]?.execute(args)));
}

const article = (paragraphs: number) =>
  `<title>Long read</title><article>${Array.from({ length: paragraphs }, (_, n) => `<p class="x">Paragraph ${n} is about how replicated logs stay the same on every server.</p>`).join("")}</article>`;

test("search has localvily's fields, and takes what models send", async () => {
  const args = {
    query: "raft",
    k: "3",
    engine: "Bing",
    driver: "cloak",
    region: null,
    freshness: "",
    page: 2,
  };
  const results = web.mock.resultsFor("raft").map(({ title, url, snippet }) => ({ title, url, snippet }));
  expect(await call("search", args)).toMatchObject({
    status: "ok",
    query: "raft",
    engine: "bing",
    driver: "cloak",
    count: 3,
    results: results.slice(0, 3),
    warnings: [{ code: "unsupported_option", message: expect.stringContaining('"page"') }],
  });
});

test("filters reach the engine", async () => {
  const search = vi.fn(async () => ({ results: [] }));
  const filters = { language: "de", region: "at", safe_search: "Strict", freshness: "2024-01-01.." };
  const args = { query: "raft", k: 1000, include_domains: "a.com, b.org", exclude_domains: [], ...filters };
  expect(await call("search", args, echoOnly(search))).toMatchObject({ status: "ok", count: 0 });
  expect(search).toHaveBeenCalledWith(
    "raft",
    expect.objectContaining({
      limit: 100,
      language: "de",
      region: "AT",
      safeSearch: "strict",
      freshness: { from: "2024-01-01" },
      includeDomains: ["a.com", "b.org"],
    }),
  );
});

function echoOnly(search?: Parameters<typeof echoClient>[0]) {
  return { client: echoClient(search).client };
}

test.each([
  ["search", {}, /query must be a string/],
  ["search", { query: "a", k: "many" }, /k must be a .*number/],
  ["search", { query: "a", engine: "gogle" }, /google/],
  ["search", { query: "a", include_domains: ["not/a domain?"] }, /include_domains/],
  ["fetch", { url: "not a url" }, /URL/],
  ["resume", { resume_token: "old" }, /expired.*again/],
])("%s with %j says what to do", async (name, args, error) => {
  expect(await call(name, args)).toMatchObject({
    status: "error",
    driver: "stealth",
    error: expect.stringMatching(error),
  });
});

test("a block is an error that names the query and engine", async () => {
  web.mock.setMode("all", "blocked");
  const answer = await call("search", { query: "raft", engine: "google" });
  expect(answer).toMatchObject({ status: "error", query: "raft", engine: "google", code: "blocked" });
  expect(answer).not.toHaveProperty("results");
});

test("fetch keeps to its budget, html included, and reads on by cursor", async () => {
  const { url } = await serve((_, response) =>
    response.setHeader("content-type", "text/html").end(article(3000)),
  );
  const first = await call("fetch", { url, include_html: "true" });
  expect(first).toMatchObject({
    status: "ok",
    title: "Long read",
    length: first.text.length,
    driver: "stealth",
  });
  expect(first.html).toContain('<p class="x">');
  expect(first.warnings).toMatchObject([{ code: "partial" }]);
  expect(estimateTokens(JSON.stringify(first))).toBeLessThan(17_000);
  const second = await call("fetch", { url, cursor: first.next_cursor, max_tokens: 300 });
  expect(second.text).toMatch(/^Paragraph [1-9]/);
  expect(second).not.toHaveProperty("html");
});

test("search_and_fetch gives each row its text or the reason, and a wall pauses nothing", async () => {
  const [found] = web.mock.resultsFor("raft");
  const urls = [found?.url ?? "", `${web.mock.siteUrl}/members`, `${web.mock.siteUrl}/no/such/page`];
  const results = urls.map((url) => ({ title: "raft", url, snippet: "raft" }));
  const other = echoClient(async () => ({ results }), { network: web.mock.clientOptions.network }).client;
  const answer = await call("search_and_fetch", { query: "raft" }, { client: other });
  expect(answer.results).toMatchObject([
    { fetch_error: null, length: answer.results[0].text.length },
    { text: "", length: 0, fetch_error: "action_required: login" },
    { text: "", length: 0, fetch_error: expect.stringContaining("404") },
  ]);
  expect(answer.results[0].length).toBeGreaterThan(100);
  expect((await call("health", {}, { client: other })).pending_actions).toEqual([]);
});

test("a row's cursor reads on in its page", async () => {
  const [row] = (await call("search_and_fetch", { query: "raft", k: 1, max_tokens: 100 })).results;
  expect(await call("fetch", { url: row.url, cursor: row.next_cursor })).toMatchObject({ status: "ok" });
});

test("a hundred long results fit in one answer", async () => {
  const row = (_: unknown, n: number) => ({
    title: "合意".repeat(20),
    url: `https://example.com/${n}`,
    snippet: "合意形成".repeat(200),
  });
  const search = async () => ({ results: Array.from({ length: 100 }, row) });
  const answer = await call("search", { query: "合意", k: 100 }, echoOnly(search));
  expect(answer.count).toBe(100);
  expect(estimateTokens(JSON.stringify(answer))).toBeLessThan(17_000);
});

test("a call that runs out of time answers", async () => {
  const answer = await call("search", { query: "hold" }, { ...echoOnly(), timeoutMs: 1000 });
  expect(answer).toMatchObject({ status: "error", code: "timeout", retryable: true });
  expect(answer.error).not.toContain("timeoutMs");
});

test("a pause keeps its subject through resume, and names the prefixed tool", async () => {
  const url = `${web.mock.siteUrl}/captcha`;
  const paused = await call("web_fetch", { url }, { prefix: "web_" });
  const shape = { status: "action_required", action: "solve_captcha", url, driver: "stealth" };
  expect(paused).toMatchObject({ ...shape, message: expect.stringContaining("web_resume") });
  expect(paused.message).toContain(paused.solve_url);
  const { resume_token } = paused;
  expect(await call("resume", { resume_token })).toMatchObject({ ...shape, resume_token });
  expect((await call("health")).pending_actions).toMatchObject([{ solve_url: paused.solve_url }]);
  web.mock.solve("site");
  await expect
    .poll(async () => (await call("resume", { resume_token })).status, { timeout: 60_000 })
    .toBe("ok");
  expect(await call("resume", { resume_token })).toMatchObject({ status: "error", code: "token_expired" });
});

test("health has localvily's fields", async () => {
  expect(await call("health")).toMatchObject({
    status: "ok",
    version: expect.any(String),
    engine: "google",
    extension_connected: false,
    extension_status: "never_seen",
    last_poll_age_seconds: null,
    search_queued: 0,
    fetch_queued: 0,
    in_flight: 0,
    max_fetch_tabs: 5,
    drivers: {
      relay: { extension_connected: false, extension_status: "never_seen" },
      cloak: { available: true, profile_path: expect.any(String) },
    },
  });
});

test("Web_search gives plsearch's rows", async () => {
  const rows = await call("Web_search", { state: "raft", limit: "12" }, { tools: ["web-search"] });
  const expected = web.mock.resultsFor("raft").map(({ title, url, snippet }) => ({
    type: "web_search_result",
    title,
    url,
    page_content: snippet,
    page_age: expect.any(String),
  }));
  expect(rows).toEqual(expected.slice(0, 12));
});

test.each([
  [undefined, ["search", "fetch", "search_and_fetch", "resume", "health"]],
  [
    ["search", "fetch"],
    ["search", "fetch"],
  ],
  [["search/search"], ["search"]],
  [
    ["fetch", "web-search", "Web_search"],
    ["fetch", "Web_search"],
  ],
])("tools: %j chooses %j", (tools, names) => {
  expect(Object.keys(createTools(web.client, { tools }))).toEqual(names);
});

test("bad options fail at once", () => {
  expect(() => createTools(web.client, { tools: ["websearch"] })).toThrow('Did you mean "web-search"?');
  expect(() => createTools(web.client, { prefix: "my tools" })).toThrow("prefix must be");
  expect(() => createTools(undefined as never)).toThrow("must be a SearchClient");
});
