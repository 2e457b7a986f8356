const assert = require("node:assert/strict");
const { once } = require("node:events");
const { mkdtempSync, readFileSync, rmSync } = require("node:fs");
const { createServer } = require("node:http");
const { tmpdir } = require("node:os");
const { join } = require("node:path");

/** These readers need files that are not JavaScript: character maps, and a WebAssembly module. */
async function readDocuments(SearchClient, stateDir) {
  const expected = {
    "pdf-cjk.pdf": /日本語/,
    "report.docx": /# Dredging.*10\^6 litres/s,
    "ledger.xlsx": /5 Mar 2024/,
    "report.epub": /Dredging/,
  };
  const server = createServer(({ url }, response) =>
    response.end(readFileSync(join(__dirname, "files", url))),
  );
  await once(server.listen(0, "127.0.0.1"), "listening");
  const web = new SearchClient({ stateDir, network: { allowHosts: ["127.0.0.1"], allowPrivate: true } });
  try {
    for (const [name, content] of Object.entries(expected)) {
      const url = `http://127.0.0.1:${server.address().port}/${name}`;
      assert.match((await web.fetch(url, { driver: "http" })).content, content);
    }
  } finally {
    await web.close();
    server.close();
  }
}

/** The mock's manual has a page that a script renders, and one that robots.txt forbids. */
async function crawlManual(web, siteUrl) {
  const crawl = web.crawl(`${siteUrl}/docs/`);
  const drivers = [];
  for await (const { page, error } of crawl) {
    assert.ifError(error);
    assert.match(page.content, /made-up/);
    drivers.push(page.driver);
  }
  assert.equal(drivers.length, 8);
  assert.deepEqual(new Set(drivers), new Set(["http", "stealth"]));
  assert.deepEqual(crawl.summary.skippedCounts, { robots: 1 });
}

/** A query loads the ranking and its stemmers. */
async function citeWithTool(tools, url) {
  const tool = tools.find(({ name }) => name === "fetch");
  const { passages } = await tool.execute({ url, query: "measuring advice", include: ["passages"] });
  assert.ok(passages.some((each) => /Measure before/.test(each.text) && each.url.startsWith(`${url}#`)));
}

/** Searches, reads and crawls the mock, with the modules as the caller loaded them. */
module.exports = async function use(
  { SearchClient, google, isSearchwrightError },
  { startMockEngine },
  { createTools },
) {
  const stateDir = mkdtempSync(join(tmpdir(), "searchwright-consumer-"));
  const mock = await startMockEngine();
  const engines = [google({ baseUrl: mock.baseUrls.google })];
  const web = new SearchClient({ ...mock.clientOptions, engines, stateDir });
  try {
    // Before the search, whose cookies for 127.0.0.1 would send every page to the browser.
    await crawlManual(web, mock.siteUrl);
    const { results } = await web.search("raft vs paxos");
    const expected = mock.resultsFor("raft vs paxos").slice(0, 10);
    assert.deepEqual(
      results.map(({ url }) => url),
      expected.map(({ url }) => url),
    );
    for (const driver of ["stealth", "http"]) {
      assert.match((await web.fetch(results[0].url, { driver })).content, /made up/);
    }
    await readDocuments(SearchClient, stateDir);
    await citeWithTool(createTools(web), results[0].url);
    await assert.rejects(web.search(" "), (error) => isSearchwrightError(error, "invalid_input"));
  } finally {
    await web.close();
    await mock.close();
    rmSync(stateDir, { recursive: true, force: true, maxRetries: 10 });
  }
};
