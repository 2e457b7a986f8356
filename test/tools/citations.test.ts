import { createTools } from "searchwright/ai";
import { SearchwrightRetriever } from "searchwright/langchain";
import { serveHttp } from "searchwright/server";
import { expect, test } from "vitest";
import { padding, pageOf, readingOf } from "../client/reading.js";
import { runCli } from "../support/cli.js";
import { closing } from "../support/resources.js";

const ZEBRAS =
  '<h2 id="zebras">Zebras</h2><p>A zebra sleeps standing up, says <a href="/vet">the vet</a>.</p>';
const PAGE = pageOf(`<h1>Zoo</h1>${padding("a")}${ZEBRAS}`, '<link rel="canonical" href="/zoo">');
const TEXT = "A zebra sleeps standing up, says the vet.";

async function served(page = PAGE) {
  const { web, url } = await readingOf({ "/": page });
  const server = closing(await serveHttp(web, { port: 0, drainMs: 0 }));
  const get = async (path: string) => (await fetch(`${server.url}/${path}`)).json();
  return { web, url, server, get };
}

test("a tool's text comes with the links to cite, and passages take its place when asked for", async () => {
  const { url, get } = await served();
  const ask = "query=zebra&max_tokens=100&link_urls=false";
  const cite = [{ from: "A zebra sleeps standing up,", url: `${url}/#zebras` }];
  const passages = [{ headings: ["Zoo", "Zebras"], text: TEXT, url: `${url}/#zebras` }];
  const plain = await get(`fetch?url=${url}&${ask}`);
  expect(plain).toMatchObject({ text: `# Zoo\n\n## Zebras\n\n${TEXT}`, cite });
  expect(plain).not.toHaveProperty("passages");
  const asked = await get(`fetch?url=${url}&${ask}&include=passages,outline,links,data`);
  expect(asked).toMatchObject({
    passages,
    links: [{ text: "the vet" }],
    data: { canonical_url: `${url}/zoo` },
  });
  expect(asked.outline).toHaveLength(14);
  expect(asked).not.toHaveProperty("text");
  expect((await get(`search_and_fetch?${ask}`)).results).toMatchObject([{ cite }]);
  expect((await get(`search_and_fetch?${ask}&include=passages`)).results).toMatchObject([{ passages }]);
  expect((await get("search_and_fetch?query=okapi")).results).toMatchObject([
    { warnings: [{ code: "no_match" }] },
  ]);
});

test("a tool bounds the links of a page, and says so", async () => {
  const { url, get } = await served(
    pageOf(Array.from({ length: 900 }, (_, n) => `<p><a href="/${n}">Page ${n}</a>`).join("")),
  );
  const { links, warnings } = await get(`fetch?url=${url}&max_tokens=50&include=links`);
  expect(warnings).toEqual([{ code: "partial", message: expect.stringContaining(`${links.length} of 900`) }]);
});

test("the AI SDK's tools and the LangChain retriever give passages", async () => {
  const { web, url } = await served();
  const input = { url, query: "zebra", max_tokens: 100, include: ["passages"] };
  const output = await createTools(web).fetch?.execute?.(input, { toolCallId: "1", messages: [] });
  expect(JSON.parse(String(output)).passages).toMatchObject([{ url: `${url}/#zebras` }]);
  const retriever = new SearchwrightRetriever(web, {
    maxTokens: 100,
    include: ["passages"],
    linkUrls: false,
  });
  expect(await retriever.invoke("zebra")).toMatchObject([
    {
      pageContent: `Zoo\nZebras\n${TEXT}`,
      metadata: { source: `${url}/#zebras`, url: `${url}/`, headings: "Zoo > Zebras", score: 1 },
    },
  ]);
});

test("the command line takes --include and --no-link-urls, also through a server", async () => {
  const { url, server } = await served();
  const flags = ["--max-tokens", "100", "--include", "passages,links", "--no-link-urls"];
  const page = { passages: [{ text: TEXT, url: `${url}/#zebras` }], links: [{ url: `${url}/vet` }] };
  const local = ["--driver", "http", "--allow-private", new URL(url).host];
  expect((await runCli(["fetch", url, "-q", "zebra", ...local, ...flags])).json).toMatchObject(page);
  expect(
    (await runCli(["zebra", "--read", "--port", new URL(server.url).port, "--json", ...flags])).json,
  ).toMatchObject([page]);
  expect((await runCli(["fetch", url, "--include", "tables"])).stderr).toContain("passages");
});
