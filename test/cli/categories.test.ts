import { http, SearchClient } from "searchwright";
import { createTools, SearchwrightRetriever } from "searchwright/langchain";
import { serveHttp } from "searchwright/server";
import { startMockEngine } from "searchwright/testing";
import { expect, test } from "vitest";
import { NO_TERMINAL, runCli } from "../support/cli.js";
import { closing, tempDir } from "../support/resources.js";

async function start() {
  const mock = closing(await startMockEngine());
  const options = { ...mock.clientOptions, drivers: [http()], stateDir: tempDir() };
  return { mock, web: closing(new SearchClient({ ...options, pacing: false })) };
}

test("--demo --category news gives dated articles with their publishers", async () => {
  const { code, json } = await runCli(["--demo", "--category", "news", "solar power"]);
  expect([code, json.results.length]).toEqual([0, 10]);
  expect(json.results[0].source).toBe("The Mock Gazette");
  expect(Date.now() - Date.parse(json.results[0].date)).toBeLessThan(3 * 86_400_000);
});

test("--engine yahoo needs no other setting", async () => {
  const { json } = await runCli(["--demo", "--driver", "http", "--engine", "yahoo", "tides"]);
  expect(json).toMatchObject({ engine: "yahoo", related: ["tides for beginners", "tides examples"] });
});

test.skipIf(NO_TERMINAL).each([
  ["images", /Picture: http\S+\.svg\s+640×480/],
  ["videos", /MockTube · \d{4}-\d\d-\d\d · 1:35 · /],
])("a terminal shows the fields of %s", async (category, shown) => {
  const args = ["--demo", "--driver", "http", "--category", category, "tides"];
  expect((await runCli(args, { terminal: 100, env: { NO_COLOR: "1" } })).stdout).toMatch(shown);
});

test("parse detects a saved answer's category, or is told it", async () => {
  const { mock } = await start();
  const input = await (await fetch(`${mock.baseUrls.bing}/videos/search?q=tides`)).text();
  const { json } = await runCli(["parse", "-"], { input });
  expect([json.engine, json.results[0].durationSeconds]).toEqual(["bing", 95]);
  const feed = JSON.stringify({
    results: [{ title: "Tides", url: "https://a.example/", excerpt: "", source: "The Post" }],
  });
  expect((await runCli(["parse", "-", "--category", "news"], { input: feed })).json).toMatchObject({
    engine: "duckduckgo",
    results: [{ source: "The Post" }],
  });
  expect((await runCli(["parse", "-", "--category", "images"], { input: feed })).code).toBe(2);
});

test("the server, its command line client, the tools and the retriever take a category", async () => {
  const { mock, web } = await start();
  const [picture] = mock.resultsFor("tides", "images");
  const row = { url: picture?.url, image_url: picture?.imageUrl, width: 640 };
  const server = closing(await serveHttp(web, { port: 0, drainMs: 0 }));
  expect(await (await fetch(`${server.url}/search?q=tides&category=images&k=1`)).json()).toMatchObject({
    results: [row],
  });
  const remote = await runCli([
    "tides",
    "--category",
    "images",
    "-n",
    "1",
    "--port",
    new URL(server.url).port,
  ]);
  expect(remote.json).toMatchObject([row]);

  const output = await createTools(web)[0]?.invoke({ query: "tides", category: "Images", k: 1 });
  expect(JSON.parse(output)).toMatchObject({ results: [row] });
  const [article] = await new SearchwrightRetriever(web, { category: "news", limit: 1 }).invoke("tides");
  expect(article?.metadata).toMatchObject({ source: picture?.url, publisher: "The Mock Gazette" });
});
