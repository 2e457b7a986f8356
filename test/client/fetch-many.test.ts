import { expect, test } from "vitest";
import { failure } from "../support/resources.js";
import { article, clientWith, HTML, site } from "./site.js";

const FILLER = "<p>Logs are compacted into snapshots so that they do not grow without bound.</p>".repeat(60);
const LOGIN = `<title>Sign in</title><h1>Sign in</h1><form><input name="user"><input type="password"><button>Sign in</button></form>`;

test("each URL gets its page or its own error, in order", async () => {
  const { url, paths } = await site({
    "/slow": (response) => setTimeout(() => response.writeHead(200, HTML).end(article("<p>Slow.</p>")), 100),
    "/quick": article("<p>Quick.</p>"),
    "/login": LOGIN,
  });
  const busy = await site({ "/": (response) => response.writeHead(429, { "retry-after": "99" }).end() });
  const urls = [
    `${url}/slow`,
    `${url}/none`,
    "no url",
    new URL("/quick", url),
    `${url}/login`,
    busy.url,
    `${url}/slow`,
  ];
  const web = clientWith();
  const { results } = await web.fetchMany(urls);
  expect(results.map((row) => row.url)).toEqual(urls.map(String));
  expect(results).toMatchObject([
    { page: { content: expect.stringContaining("Slow.") } },
    { error: { code: "http_error", status: 404 } },
    { error: { code: "invalid_input" } },
    { page: { content: expect.stringContaining("Quick.") } },
    { error: { code: "action_required", action: "login" } },
    { error: { status: 429, retryAfterMs: 99_000 } },
    { page: { content: expect.stringContaining("Slow.") } },
  ]);
  expect(results.every((row) => "page" in row !== "error" in row)).toBe(true);
  expect(paths).toHaveLength(4);
  expect((await web.health()).pendingActions).toEqual([]);
});

test("maxTokens is for each page, and with a query for all together", async () => {
  const pages = [1, 2, 3].map((n) => [
    `/${n}`,
    article(`${FILLER}<p>Candidate ${n} wins the election by votes.</p>`),
  ]);
  const { url } = await site(Object.fromEntries(pages));
  const urls = pages.map(([path]) => url + path);
  const web = clientWith();
  const tokens = async (query?: string) => {
    const { results } = await web.fetchMany(urls, { maxTokens: 600, query });
    if (query) expect(results.every(({ page }) => page?.content.includes("election"))).toBe(true);
    return results.reduce((sum, { page }) => sum + (page?.tokens ?? Number.NaN), 0);
  };
  expect(await tokens()).toBeGreaterThan(1500);
  expect(await tokens("election")).toBeLessThanOrEqual(600);
});

test.for([{ timeoutMs: 3000 }, { withinMs: 3000, query: "quorum" }])(
  "a page that stalls past %o fails alone",
  async (options) => {
    const { url } = await site({ "/stall": () => {}, "/": article() });
    const web = clientWith();
    // Starts the worker and loads its ranking code, which would otherwise count against the limit.
    await web.fetch(url, { query: "quorum" });
    const { results } = await web.fetchMany([`${url}/stall`, url], options);
    expect(results).toMatchObject([{ error: { code: "timeout" } }, { page: { status: 200 } }]);
  },
);

test("an abort rejects the call, and no further page is requested", async () => {
  const controller = new AbortController();
  const { url, paths } = await site({ "*": () => controller.abort() });
  const urls = Array.from({ length: 20 }, (_, page) => `${url}/${page}`);
  const error = await failure(clientWith().fetchMany(urls, { signal: controller.signal }));
  expect(error.name).toBe("AbortError");
  expect(paths.length).toBeLessThanOrEqual(3);
});

test("bad input fails the call and names the cause", async () => {
  const web = clientWith();
  const message = async (urls: unknown, options = {}) =>
    (await failure(web.fetchMany(urls as [], options))).message;
  expect(await web.fetchMany([])).toEqual({ results: [] });
  expect(await message("http://127.0.0.1/")).toMatch(/must be a list/);
  expect(await message([7])).toMatch(/got 7 in it/);
  expect(await message(Array(1001).fill("a"))).toMatch(/the limit is 1000/);
  expect(await message(["a"], { driver: "htp" })).toMatch(/no driver "htp"/);
  expect(await message(["a"], { maxAgeMs: -1 })).toMatch(/maxAgeMs.*at least 0/);
  expect(await message(["a"], { cursor: "x" })).toMatch(/cursor/);
});
