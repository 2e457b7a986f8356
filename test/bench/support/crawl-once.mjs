// One crawl for crawl.bench.ts: SIDE URL LIMIT DIR. The time leaves out imports, and includes starting any browser.
const [side, url, limitText, stateDir] = process.argv.slice(2);
const limit = Number(limitText);
const CONCURRENCY = 5;
const result = { pages: 0, memory: [] };

function count(markdown) {
  if (markdown) result.pages++;
}

async function ours() {
  const { SearchClient } = await import("searchwright");
  const network = { allowHosts: ["127.0.0.1"], allowPrivate: ["127.0.0.1"] };
  const tabs = { maxFetchTabs: CONCURRENCY, maxFetchTabsPerHost: CONCURRENCY };
  const began = performance.now();
  const web = new SearchClient({ network, stateDir, pacing: false, ...tabs });
  for await (const { page } of web.crawl(url, { driver: side, limit, timeoutMs: 120_000 })) {
    count(page?.content);
    if (result.pages !== limit / 10 && result.pages !== limit) continue;
    globalThis.gc();
    const { rss, heapUsed } = process.memoryUsage();
    result.memory.push({ rss: rss / 2 ** 20, heap: heapUsed / 2 ** 20 });
  }
  result.ms = performance.now() - began;
  await web.close();
}

async function crawlee() {
  const { CheerioCrawler, Configuration, log } = await import("@crawlee/cheerio");
  const { Readability } = await import("@mozilla/readability");
  const { parseHTML } = await import("linkedom");
  const { default: Turndown } = await import("turndown");
  log.setLevel(log.LEVELS.OFF);
  const turndown = new Turndown();
  const options = {
    minConcurrency: CONCURRENCY,
    maxConcurrency: CONCURRENCY,
    maxRequestsPerCrawl: limit,
    respectRobotsTxtFile: true,
    async requestHandler({ body, enqueueLinks }) {
      await enqueueLinks({ globs: [`${url}**`] });
      const article = new Readability(parseHTML(String(body)).document).parse();
      count(turndown.turndown(article?.content ?? String(body)));
    },
  };
  const began = performance.now();
  await new CheerioCrawler(options, new Configuration({ persistStorage: false })).run([url]);
  result.ms = performance.now() - began;
}

await (side === "crawlee" ? crawlee() : ours());
console.log(JSON.stringify(result));
