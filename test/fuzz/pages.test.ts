import fc from "fast-check";
import {
  bing,
  duckduckgo,
  extract,
  google,
  http,
  isSearchwrightError,
  SearchClient,
  yahoo,
} from "searchwright";
import { startMockEngine } from "searchwright/testing";
import { expect, test } from "vitest";
import { article, clientWith, site } from "../client/site.js";
import { fixture } from "../content/documents.js";
import { FROM_BROWSER, FROM_MARKUP } from "../content/layout-cases.js";
import { bingPage, bingRow, duckApp, duckAppRow, googlePage, googleRow } from "../engines/fixtures.js";
import { closing, tempDir } from "../support/resources.js";
import { fuzz, mutated, TIMEOUT } from "./mutate.js";

const LAYOUTS = Object.values({ ...FROM_MARKUP, ...FROM_BROWSER }).map(([html]) => html);
const FORMULAS = [
  ...LAYOUTS.filter((html) => /math|katex|mjx|\\[([]|\$\$/i.test(html)),
  '<math display="block"><mrow><munderover><mo>∑</mo><mi>i</mi><mn>9</mn></munderover><mfrac><msqrt><mi>x</mi></msqrt><mroot><mi>y</mi><mn>3</mn></mroot></mfrac><mfenced><mtable><mtr><mtd><mn>1</mn></mtd></mtr></mtable></mfenced><mmultiscripts><mi>C</mi><mprescripts/><mn>6</mn><none/></mmultiscripts></mrow></math>',
];
const JSON_LD = {
  "@graph": [
    {
      "@type": "Article",
      headline: "Consensus",
      author: [{ name: "A. Writer" }],
      datePublished: "2025-03-01",
    },
  ],
};
const HEAD = `<link rel="canonical" href="/a"><meta property="og:title" content="Consensus"><script type="application/ld+json">${JSON.stringify(JSON_LD)}</script>`;
const ARTICLE = article(
  '<h2 id="terms">Terms</h2><dl><dt id="quorum">Quorum</dt><dd>Most <a href="/b#c">servers</a>.</dd></dl>',
  HEAD,
);

/** What the engines' parsers are given when each category of the mock is searched. */
async function enginePages() {
  const mock = closing(await startMockEngine());
  const inputs = [];
  const engines = [google, bing, duckduckgo, yahoo].map((create) => {
    const engine = create({ baseUrl: mock.baseUrls[create().name] });
    const parse = (input) => {
      inputs.push({ engine, input });
      return engine.parse(input);
    };
    return { ...engine, parse };
  });
  const web = closing(
    new SearchClient({
      ...mock.clientOptions,
      engines,
      drivers: [http()],
      stateDir: tempDir(),
      pacing: false,
    }),
  );
  for (const { name, categories } of engines) {
    for (const category of categories) await web.search("raft", { engine: name, category }).catch(() => {});
  }
  const rendered = [
    [google(), googlePage(googleRow().repeat(3))],
    [bing(), bingPage(bingRow().repeat(3))],
    [duckduckgo(), duckApp(duckAppRow().repeat(3))],
  ] as const;
  return [
    ...inputs,
    ...rendered.map(([engine, html]) => ({
      engine,
      input: { html, url: engine.request("raft", { scripts: true }).url },
    })),
  ];
}

test("engine pages", TIMEOUT, async () => {
  const pages = await enginePages();
  expect(pages.filter(({ engine, input }) => engine.parse(input).kind === "results").length).toBeGreaterThan(
    10,
  );
  const inputs = fc.oneof(
    ...pages.map((page) => mutated([page.input.html]).map((html) => ({ ...page, html }))),
  );
  await fuzz(inputs, 300, ({ engine, input, html }) => {
    const { kind, results } = engine.parse({ ...input, html });
    expect(results.length > 0).toBe(kind === "results");
    for (const { url } of results) expect(new URL(url).protocol).toMatch(/^https?:$/);
  });
});

test.each([
  ["HTML to Markdown", [...LAYOUTS, ARTICLE]],
  ["formulas", FORMULAS],
])("%s", TIMEOUT, (_, seeds) =>
  fuzz(mutated(seeds), 400, async (html) => {
    expect((await extract(html, { url: "https://example.com/" })).markdown).toBeTypeOf("string");
  }),
);

async function fetcher() {
  let reply = { type: "", body: Buffer.from("") };
  const { url, host } = await site({
    "*": (response) => response.writeHead(200, { "content-type": reply.type }).end(reply.body),
  });
  const web = clientWith({ network: { allowHosts: ["127.0.0.1"], allowPrivate: [host] } });
  return (type: string, body: Buffer, options = {}) => {
    reply = { type, body };
    return web.fetch(url, options);
  };
}

test("pages that are ranked, cut and followed by cursor", TIMEOUT, async () => {
  const fetch = await fetcher();
  const options = {
    query: "quorum servers",
    maxTokens: 60,
    include: ["passages", "outline", "links", "data"],
  };
  await fuzz(fc.tuple(mutated([ARTICLE]), mutated(LAYOUTS)), 60, async (parts) => {
    const page = await fetch("text/html", Buffer.from(parts.join("")), options);
    expect(page.tokens).toBeLessThanOrEqual(60);
    if (page.nextCursor) await fetch("", Buffer.from(""), { cursor: page.nextCursor, maxTokens: 60 });
  });
});

test.each([
  ["text/csv", Buffer.from('Port;Ships;"Note"\r\nLisbon;12;"a ""b""\nc"\r\n')],
  [
    "application/rss+xml",
    Buffer.from(
      "<rss><channel><title>Log</title><item><title>A</title><link>/a</link><pubDate>Tue, 11 Mar 2025 17:00:00 GMT</pubDate><description>&lt;p&gt;B</description></item></channel></rss>",
    ),
  ],
  ["application/pdf", fixture("pdf-table.pdf")],
  ["application/rtf", fixture("minutes.rtf")],
])("files of the type %s", TIMEOUT, async (type, seed) => {
  const fetch = await fetcher();
  await fuzz(mutated([seed.toString("latin1")]), 20, (bytes) =>
    fetch(type, Buffer.from(bytes, "latin1"), { convert: true }),
  );
});

test("page ranges", TIMEOUT, async () => {
  const fetch = await fetcher();
  await fuzz(mutated(["1", "1-2", "2-", "1, 3-4"]), 100, (pages) =>
    fetch("application/pdf", fixture("pdf-running.pdf"), { pages }),
  );
});

test("cursors", TIMEOUT, async () => {
  const fetch = await fetcher();
  const { nextCursor } = await fetch("text/html", Buffer.from(ARTICLE), { maxTokens: 40 });
  await fuzz(mutated([nextCursor]), 300, (cursor) =>
    fetch("text/html", Buffer.from(ARTICLE), { cursor, maxTokens: 40 }).catch((error) => {
      if (isSearchwrightError(error)) expect(error.code).toMatch(/^(cursor_expired|invalid_input)$/);
      throw error;
    }),
  );
});
