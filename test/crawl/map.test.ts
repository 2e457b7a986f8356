import { gzipSync } from "node:zlib";
import fc from "fast-check";
import { expect, test } from "vitest";
import { readLlmsTxt, readSitemap } from "../../src/content/site/lists.js";
import { failure } from "../support/resources.js";
import { client, flatSite, messagesOf, page, pathsOf, type Route, rowsOf, site } from "./support.js";

const urlset = (paths: string[]) =>
  `<?xml version="1.0"?><urlset>${paths.map((path) => `<url><loc>${path}</loc></url>`).join("")}</urlset>`;
const index = (paths: string[]) =>
  `<sitemapindex>${paths.map((path) => `<sitemap><loc>${path}</loc></sitemap>`).join("")}</sitemapindex>`;

const LISTED: Record<string, Route> = {
  "/robots.txt": "User-agent: *\nDisallow: /docs/secret\nSitemap: ORIGIN/sitemap-index.xml",
  "/sitemap-index.xml": index([
    "ORIGIN/sitemap-1.xml",
    "ORIGIN/sitemap-2.xml.gz",
    "ORIGIN/sitemap-index.xml",
  ]),
  "/sitemap-1.xml": urlset(["ORIGIN/docs/a", "ORIGIN/docs/secret", "ORIGIN/shop"]).replace(
    "</loc>",
    "</loc><lastmod>2026-05-04</lastmod>",
  ),
  "/sitemap-2.xml.gz": (response, { headers }) =>
    response.end(gzipSync(urlset([`http://${headers.host}/docs/orphan`]))),
  "/llms.txt": "# Docs\n\n- [A, as Markdown](/docs/a.md): notes\n- [The guide](ORIGIN/docs/guide.md)",
  "/docs/": page("Docs", [["a", "Page A"], "unlisted", "gone"]),
  "/docs/a": page("A"),
  "/docs/orphan": page("Orphan"),
  "/docs/guide.md": "# The guide",
  "/docs/unlisted": page("Unlisted", ["a"]),
};

test("map joins sitemaps, llms.txt and links, and loads only pages that are not listed", async () => {
  const { url, paths, pagePaths } = await site(LISTED);
  expect(await client().map(`${url}/docs/`)).toEqual({
    kind: "map",
    url: `${url}/docs/`,
    urls: [
      { url: `${url}/docs/`, title: "Docs" },
      { url: `${url}/docs/a`, title: "Page A", lastModified: "2026-05-04" },
      { url: `${url}/docs/unlisted`, title: "Unlisted" },
      { url: `${url}/docs/orphan` },
      { url: `${url}/docs/guide.md`, title: "The guide" },
    ],
    skipped: [{ url: `${url}/docs/secret`, reason: "robots" }],
    skippedCounts: { robots: 1 },
    warnings: [],
  });
  expect(pagePaths().sort()).toEqual(["/docs/", "/docs/gone", "/docs/unlisted"]);
  expect(paths).toEqual([...new Set(paths)]);
});

test("a crawl reads listed pages that nothing links to, unless it has a maxDepth", async () => {
  const { url } = await site(LISTED);
  const web = client();
  const linked = ["/docs/", "/docs/a", "/docs/unlisted", "/docs/gone"];
  expect(pathsOf(await rowsOf(web.crawl(`${url}/docs/`)))).toEqual([
    ...linked,
    "/docs/orphan",
    "/docs/guide.md",
  ]);
  expect(pathsOf(await rowsOf(web.crawl(`${url}/docs/`, { maxDepth: 1 })))).toEqual(linked);
});

test("without a sitemap, map follows links until it has enough", async () => {
  const { url, paths, pagePaths } = await site({
    ...flatSite(30),
    "/30": page("Last", [["/deep", "Vector clocks"]]),
  });
  const web = client();
  const few = await web.map(url, { limit: 10 });
  expect([few.urls.length, pagePaths()]).toEqual([10, ["/"]]);
  expect(messagesOf(few)).toEqual(["Stopped at the limit of 10 URLs, and the site may have more."]);
  paths.length = 0;
  expect(messagesOf(await web.map(url, { maxLoads: 3 }))).toEqual([
    expect.stringContaining("after loading 3 pages"),
  ]);
  expect(pagePaths()).toHaveLength(3);
  expect(pathsOf((await web.map(url, { query: "vector clock", maxDepth: 2 })).urls)[0]).toBe("/deep");
});

test("a start page that fails is the error of a map with no URLs", async () => {
  const { url } = await site({});
  expect(await failure(client().map(url))).toMatchObject({ code: "http_error", status: 404 });
});

test("endless, huge, broken and refused sitemaps end with a warning", async () => {
  const other = await site({});
  const many = Array.from({ length: 50_010 }, (_, at) => `ORIGIN/p${at}`);
  const sitemaps: [(path: string) => Route, RegExp][] = [
    [(path) => index([`ORIGIN${path}x`]), /limit of 100 files/],
    [() => urlset(many), /too large/],
    [() => gzipSync(Buffer.alloc(60 * 2 ** 20, " ")), /too large/],
    [() => Buffer.from([0x1f, 0x8b, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10]), /not read: .*damaged/],
    [() => index([`${other.url}/sitemap.xml`]), /not read: .*127\.0\.0\.1/],
  ];
  for (const [sitemap, warning] of sitemaps) {
    const { url, host } = await site((path) =>
      path.startsWith("/sitemap") ? sitemap(path) : flatSite(0)[path],
    );
    const answer = await client({ network: { allowHosts: ["127.0.0.1"], allowPrivate: [host] } }).map(url, {
      limit: 5,
    });
    expect(messagesOf(answer)).toContainEqual(expect.stringMatching(warning));
    expect(answer.urls[0]?.title).toBe("Home");
  }
  expect(other.paths).toEqual([]);
});

const fileOf = (text: string | Buffer) => ({
  url: "https://a.test/map",
  bytes: Buffer.from(text),
  truncated: false,
});

test.each([
  ["XML", urlset(["\n  https://a.test/x?a&amp;b "])],
  [
    "CDATA and a prefix",
    "<s:urlset><s:url><image:image><image:loc>https://a.test/i</image:loc></image:image><s:loc><![CDATA[https://a.test/x?a&b]]></s:loc></s:url></s:urlset>",
  ],
  ["UTF-16", Buffer.from(`\ufeff${urlset(["https://a.test/x?a&amp;b"])}`, "utf16le")],
  ["broken off", urlset(["https://a.test/x?a&amp;b", "https://a.test/half"]).slice(0, -25)],
  [
    "RSS",
    "<rss><channel><link>https://a.test/</link><item><link>https://a.test/x?a&amp;b</link></item></channel></rss>",
  ],
  ["Atom", '<feed><entry><link rel="edit" href="/e"/><link href="/x?a&amp;b"/></entry></feed>'],
  ["text", "\ufeffhttps://a.test/x?a&b\r\nnot a URL\r\n"],
])("a sitemap as %s", async (_name, text) => {
  expect((await readSitemap(fileOf(text))).pages).toEqual([{ url: "https://a.test/x?a&b" }]);
});

test("any text gives only web URLs", async () => {
  const pieces = fc.constantFrom(
    "<url>",
    "</url>",
    "<loc>",
    "</loc>",
    "[a](",
    ")",
    "javascript:x",
    "https://",
    "/x",
    "\n",
    "&",
    "<",
  );
  const property = fc.asyncProperty(fc.array(pieces, { maxLength: 30 }), async (parts) => {
    for (const read of [readSitemap, readLlmsTxt]) {
      const { pages } = await read(fileOf(parts.join("")));
      expect(pages.filter(({ url }) => !/^https?:/.test(url) || !URL.canParse(url))).toEqual([]);
    }
  });
  await fc.assert(property, { seed: 16, numRuns: 300 });
});
