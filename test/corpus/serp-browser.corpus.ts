/**
 * Serves the real search pages on loopback and reads them through Chromium, which must give the same
 * results as reading the files. Build first, then: npx tsx test/corpus/serp-browser.corpus.ts
 */
import { mkdtempSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { type EngineResult, failFast, SearchClient, stealth } from "searchwright";
import { createGuard } from "../../src/network/guard.js";
import { type CorpusPage, ENGINES, loadPages, Score, verdict } from "./serp-pages.js";

const pages = loadPages();
const stateDir = mkdtempSync(join(tmpdir(), "searchwright-corpus-"));
const network = { allowHosts: ["127.0.0.1"] };

/** Served once, under /<id>/. A page that reloads itself then gets no content, and so stays as it is. */
let due: CorpusPage | undefined;
const server = createServer((request, response) => {
  const page = request.url?.startsWith(`/${due?.id}/`) ? due : undefined;
  if (page) due = undefined;
  response.writeHead(page ? 200 : 204, { "content-type": "text/html; charset=utf-8" }).end(page?.html);
});
await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
const origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;

const engineFor = (page: CorpusPage) => ({
  ...ENGINES[page.engine]({ baseUrl: `${origin}/${page.id}` }),
  name: page.id,
});
const fromFile = (page: CorpusPage) => ENGINES[page.engine]().parse(page).results;
const rowsOf = (results: EngineResult[]) =>
  JSON.stringify(results.map(({ title, url, snippet, dateText }) => [title, url, snippet, dateText]));

async function compare(
  name: string,
  chosen: CorpusPage[],
  read: (page: CorpusPage) => Promise<{ kind: string; results: EngineResult[] }>,
) {
  const score = new Score(name);
  const different: string[] = [];
  for (const page of chosen) {
    due = page;
    const reading = await read(page).catch((error) => ({ kind: String(error), results: [] }));
    score.add(page, reading);
    if (rowsOf(reading.results) !== rowsOf(fromFile(page))) different.push(page.id);
  }
  score.report();
  verdict(
    different.length === 0,
    `${name}: ${chosen.length - different.length}/${chosen.length} pages the same as from the file ${different}`,
  );
}

async function throughClient() {
  const answered = pages.filter(({ kind }) => kind === "results" || kind === "empty");
  const web = new SearchClient({
    engines: answered.map(engineFor),
    captcha: failFast(),
    pacing: false,
    stateDir,
    network,
  });
  try {
    await compare("SearchClient", answered, async (page) => {
      const { results } = await web.search(page.query, {
        engine: page.id,
        limit: fromFile(page).length || 1,
      });
      return { kind: results.length > 0 ? "results" : "empty", results };
    });
  } finally {
    await web.close();
  }
}

async function fromDrawnPage() {
  const driver = stealth();
  const guard = createGuard(network, { admit: [origin] });
  try {
    await compare("drawn DOM", pages, async (page) => {
      const signal = AbortSignal.timeout(60_000);
      const tab = await driver.open({ purpose: "search", stateDir, guard, signal });
      try {
        const { pathname, search } = new URL(page.url);
        await tab.navigate(`${origin}/${page.id}${pathname}${search}`, { signal });
        return engineFor(page).parse(await tab.read({ signal }));
      } finally {
        await tab.close();
      }
    });
  } finally {
    await driver.close?.();
  }
}

try {
  await throughClient();
  await fromDrawnPage();
} finally {
  server.closeAllConnections();
  server.close();
  rmSync(stateDir, { recursive: true, force: true, maxRetries: 10 });
}
