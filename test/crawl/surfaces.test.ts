import { SearchwrightLoader } from "searchwright/langchain";
import { serveHttp } from "searchwright/server";
import { createTools } from "searchwright/tools";
import { expect, test, vi } from "vitest";
import { estimateTokens } from "../../src/content/budget/tokens.js";
import { closing, failure } from "../support/resources.js";
import { connect } from "../tools/support.js";
import { client, flatSite, page, pathsOf, redirect, site, status } from "./support.js";

const start = async (timeoutMs?: number) =>
  closing(await serveHttp(client(), { port: 0, drainMs: 0, tools: ["site"], timeoutMs }));

test("the site tools answer over MCP, with progress", async () => {
  const { url } = await site({ ...flatSite(12), "/robots.txt": "User-agent: *\nDisallow: /3" });
  const { call } = await connect("v2", { url: (await start()).url });
  const onprogress = vi.fn();
  const crawled = await call("crawl", { url, limit: "3", exclude_paths: "/2" }, { onprogress });
  expect(crawled).toMatchObject({
    status: "ok",
    count: 3,
    skipped: { robots: 1 },
    warnings: [{ code: "partial" }],
  });
  expect(pathsOf(crawled.pages)).toEqual(["/", "/1", "/4"]);
  expect(crawled.pages[1]).toMatchObject({
    depth: 1,
    title: "Page 1",
    text: expect.stringContaining("about Page 1"),
  });
  expect(onprogress).toHaveBeenCalledWith(
    expect.objectContaining({ message: `1 loaded, 0 queued: ${url}/` }),
  );
  expect(await call("map", { url })).toMatchObject({ status: "ok", count: 12, warnings: [] });
  expect(await call("crawl", { url: `${url}/3` })).toMatchObject({ status: "error", code: "blocked" });
});

test("/map and /crawl give bounded answers, whatever the site", async () => {
  const links = Array.from({ length: 3000 }, (_, index) => `/${"long-".repeat(60)}${index}`);
  const text = "<p>One more sentence of a long page.</p>".repeat(500);
  const { url } = await site((path) =>
    path.includes(".")
      ? undefined
      : page(path, path === "/" ? links : []).replace("</main>", `${text}</main>`),
  );
  const server = await start();
  for (const route of [`map?url=${url}&limit=2000`, `crawl?url=${url}&limit=40`]) {
    const body = await (await fetch(`${server.url}/${route}`)).text();
    expect(estimateTokens(body)).toBeLessThan(16_000);
    expect(JSON.parse(body)).toMatchObject({
      status: "ok",
      warnings: expect.arrayContaining([
        { code: "partial", message: expect.stringContaining("fit in one answer") },
      ]),
    });
  }
  const bad = await fetch(`${server.url}/crawl`, {
    method: "POST",
    body: JSON.stringify({ url, include_paths: ["docs"] }),
  });
  expect([bad.status, (await bad.json()).error]).toEqual([
    400,
    expect.stringContaining("include_paths[0] must begin with /"),
  ]);
});

test("a crawl that runs out of time answers with the pages that it has", async () => {
  const { url } = await site({ ...flatSite(2), "/2": () => {} });
  // Starts the process's worker, which would otherwise count against the limit.
  await client().fetch(url);
  const answer = await (await fetch(`${(await start(5000)).url}/crawl?url=${url}`)).json();
  expect(answer).toMatchObject({
    status: "ok",
    count: 2,
    warnings: [{ message: expect.stringContaining("time limit") }],
  });
});

test("the owner's fixed options bind map and crawl, as tools and on every route", async () => {
  const { port, paths } = await site((path) => (response, { headers }) => {
    if (path === "/moved") return redirect(`//other.localhost:${port}/`)(response);
    if (path.includes(".")) return status(404)(response);
    const links = ["a", "private"].map((name) => `//${name}.docs.localhost:${port}/${name}`);
    return response.end(page(`${headers.host}`, links));
  });
  const at = (host: string, path = "/") => `http://${host}.localhost:${port}${path}`;
  const web = client({ network: { allowHosts: ["*.localhost"], allowPrivate: ["*.localhost"] } });
  const fixed = {
    includeDomains: ["docs.localhost"],
    excludeDomains: ["private.docs.localhost"],
    maxTokens: 100,
    driver: "http",
  };
  const tools = createTools(web, { tools: ["site"], fixed });
  expect(JSON.stringify(tools)).not.toMatch(/"max_tokens"|"driver"/);
  const server = closing(await serveHttp(web, { port: 0, drainMs: 0, fixed }));
  const routes = ["map", "crawl", "tavily/map", "tavily/crawl"].map(
    (route) => async (args: object) =>
      (await fetch(`${server.url}/${route}`, { method: "POST", body: JSON.stringify(args) })).json(),
  );
  for (const call of [...tools.map(({ execute }) => execute), ...routes]) {
    const args = {
      include_subdomains: true,
      select_domains: ["localhost"],
      driver: "relay",
      max_tokens: 9000,
    };
    const answer = await call({ ...args, url: at("docs") });
    const rows = answer.urls ?? answer.pages ?? answer.results;
    expect(rows.map((row) => row.url ?? row).sort()).toEqual([at("a.docs", "/a"), at("docs")]);
    for (const row of rows)
      expect(estimateTokens(row.text ?? row.raw_content ?? "")).toBeLessThanOrEqual(100);
    for (const url of [at("other", "/never"), at("docs", "/moved")])
      expect(JSON.stringify(await call({ url }))).toContain("other.localhost is outside the domains");
  }
  expect(paths.filter((path) => /private|never/.test(path))).toEqual([]);
});

test("the LangChain loader gives a document for each page, and never an empty list for a failure", async () => {
  const { url } = await site({ ...flatSite(1), "/": page("Home", ["1", "gone"]) });
  const [web, onError] = [client(), vi.fn()];
  const loader = new SearchwrightLoader(web, url, { onError });
  const documents = await loader.load();
  expect(documents.map(({ id }) => id)).toEqual([`${url}/`, `${url}/1`]);
  expect(documents[1]?.metadata).toEqual({
    source: `${url}/1`,
    title: "Page 1",
    depth: 1,
    contentType: "text/html",
  });
  expect(documents[1]?.pageContent).toContain("about Page 1");
  expect(onError.mock.calls).toMatchObject([[{ url: `${url}/gone` }]]);
  expect(loader.summary).toMatchObject({ pages: 2, errors: 1 });
  expect(await failure(new SearchwrightLoader(web, `${url}/gone`).load())).toMatchObject({
    code: "http_error",
    status: 404,
  });
});
