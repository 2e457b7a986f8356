// Our side and another, in turns, on real corpus pages over loopback with pacing off. Every answer is checked.
// `npm run bench -- speed --warm --cold` runs only those parts.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import type { RequestListener } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { SearchClient, type SearchClientOptions } from "searchwright";
import { loadBackend } from "../../src/browser/backend.js";
import { estimateTokens } from "../../src/content/budget/tokens.js";
import { SCORING } from "../corpus/extraction-scores.js";
import { readSet } from "../corpus/extraction-sets.js";
import { type CorpusPage, ENGINES, loadPages } from "../corpus/serp-pages.js";
import { inTurns, median, report, scratchDir } from "./support/measure.js";
import {
  CONFINED,
  executablePath,
  listen,
  network,
  startOurs,
  startPlaywrightMcp,
} from "./support/servers.js";

const chromium = await loadBackend("patchright");
const HTML = { "content-type": "text/html; charset=utf-8" };
// Away from its own site, an engine's page would reload itself or leave.
const NO_SCRIPTS = { "content-security-policy": "script-src 'none'" };

// Bing sends the script that hides its results and reloads only on a first visit, and these are repeat visits.
const serps = loadPages()
  .filter(({ kind, offTopic }) => kind === "results" && !offTopic)
  .map((page) => ({ ...page, html: page.html.replace('t=document.getElementById("b_content"),', "") }));
const engines = new Set(serps.map(({ engine }) => engine));
const articles = readSet("articles").filter((_, index) => index % 6 === 0);
const serveCorpus: RequestListener = (request, response) => {
  const [, id, path] = /^\/([^/]+)\/(search\?|\?|$)/.exec(request.url ?? "") ?? [];
  const html = path === undefined ? undefined : [...serps, ...articles].find((page) => page.id === id)?.html;
  const isSearch = serps.some((page) => page.id === id);
  response.writeHead(html ? 200 : 404, { ...HTML, ...(isSearch && NO_SCRIPTS) }).end(html);
};
const origin = await listen(serveCorpus);

const engineOf = (page: CorpusPage) => ({
  ...ENGINES[page.engine]({ baseUrl: `${origin}/${page.id}` }),
  name: page.id,
});
const addressOf = (page: CorpusPage) => engineOf(page).request(page.query, { scripts: true }).url;
const newClient = (options: SearchClientOptions = {}) =>
  new SearchClient({
    engines: serps.map(engineOf),
    network,
    stateDir: scratchDir(),
    pacing: false,
    cache: false,
    ...options,
  });
const launchBare = (profile = scratchDir()) =>
  chromium.launchPersistentContext(profile, { executablePath, args: CONFINED });
const pick = <T>(list: T[], round: number) => list[round % list.length] as T;

async function search(web: SearchClient, page: CorpusPage) {
  const { results } = await web.search(page.query, { engine: page.id });
  assert.ok(
    results.some(({ title }) => title === page.results[0]?.title),
    page.id,
  );
}

async function loadBare(context: Awaited<ReturnType<typeof launchBare>>, page: CorpusPage) {
  const [tab] = context.pages();
  await tab?.goto(addressOf(page), { waitUntil: "domcontentloaded" });
  assert.ok(((await tab?.content()) ?? "").length > page.html.length / 2, page.id);
}

const PARTS = {
  async warm() {
    await using web = newClient();
    await using cached = newClient({ cache: {} });
    await using bare = await launchBare();
    for (const engine of engines) {
      const pages = serps.filter((page) => page.engine === engine);
      const times = await inTurns(
        [(round) => search(web, pick(pages, round)), (round) => loadBare(bare, pick(pages, round))],
        { rounds: pages.length * 2, warmUp: 3 },
      );
      report(`Warm search, ${engine}, against a bare reused tab`, times, 0.3);
      const page = pick(pages, pages.length >> 1);
      report(
        `Cached search, ${engine}, against our warm search`,
        await inTurns([() => search(cached, page), () => search(web, page)], { rounds: 9 }),
        0.02,
      );
    }
  },

  async cold() {
    for (const engine of engines) {
      const page = pick(
        serps.filter((each) => each.engine === engine),
        4,
      );
      const [stateDir, profile] = [scratchDir(), scratchDir()];
      const ours = async () => {
        await using web = newClient({ stateDir });
        await search(web, page);
      };
      const theirs = async () => {
        await using bare = await launchBare(profile);
        await loadBare(bare, page);
      };
      report(
        `Cold search, ${engine}, against bare patchright`,
        await inTurns([ours, theirs], { rounds: 7, warmUp: 1 }),
        1.15,
      );
    }
  },

  async fetch() {
    const [ours, theirs] = [await startOurs(), await startPlaywrightMcp()];
    const tokens = [0, 0];
    const urlOf = (round: number) => `${origin}/${pick(articles, round).id}/`;
    const read = async (round: number) => {
      const began = performance.now();
      const answer = await ours.call("fetch", { url: urlOf(round) });
      const ms = performance.now() - began;
      const { overlap, expected } = SCORING.pages.match(
        JSON.parse(answer).text,
        pick(articles, round).content,
      );
      assert.ok(overlap > expected / 2, urlOf(round));
      tokens[0] += estimateTokens(answer);
      return ms;
    };
    const snapshot = async (round: number) => {
      const began = performance.now();
      const answers =
        (await theirs.call("browser_navigate", { url: urlOf(round) })) +
        (await theirs.call("browser_snapshot"));
      const ms = performance.now() - began;
      assert.match(answers, /\[ref=/);
      tokens[1] += estimateTokens(answers);
      return ms;
    };
    const rounds = articles.length * 3;
    await using bare = await launchBare();
    const loadOnly = async (round: number) => {
      const [tab] = bare.pages();
      const began = performance.now();
      await tab?.goto(urlOf(round), { waitUntil: "domcontentloaded" });
      assert.ok(await tab?.content());
      const ms = performance.now() - began;
      await tab?.goto("about:blank");
      return ms;
    };
    const [fetchMs, snapshotMs, bareMs] = await inTurns([read, snapshot, loadOnly], { rounds });
    report("Fetch of an article, against @playwright/mcp", [fetchMs, snapshotMs], 0.5);
    console.log(`     A bare tab, which only loads it, takes ${(bareMs / snapshotMs).toFixed(2)}×`);
    report(
      "Its size",
      tokens.map((sum) => sum / (rounds + 2)),
      0.16,
      "tokens",
    );
    await Promise.all([ours.client.close(), theirs.client.close()]);
  },

  async auto() {
    const [ours, theirs] = [await startOurs(), await startPlaywrightMcp()];
    const read = async ({ id, content }: (typeof articles)[number]) => {
      const began = performance.now();
      const answer = JSON.parse(
        await ours.call("fetch", { url: `${hostOf.get(id)}/${id}/`, driver: "auto" }),
      );
      const ms = performance.now() - began;
      const { overlap, expected } = SCORING.pages.match(answer.text, content);
      return { ms, isStatic: answer.driver === "http", isRight: overlap > expected / 2 };
    };
    // The articles come from different sites, so each gets a host of its own, which the first fetch learns.
    const hostOf = new Map<string, string>();
    const learnt: typeof articles = [];
    for (const article of articles) {
      hostOf.set(article.id, await listen(serveCorpus));
      if ((await read(article)).isStatic) learnt.push(article);
    }
    const timed = async (round: number) => {
      const { ms, isRight } = await read(pick(learnt, round));
      assert.ok(isRight, pick(learnt, round).id);
      return ms;
    };
    const snapshot = async (round: number) => {
      await theirs.call("browser_navigate", { url: `${origin}/${pick(learnt, round).id}/` });
      assert.match(await theirs.call("browser_snapshot"), /\[ref=/);
    };
    report(
      `A static article (${learnt.length} of ${articles.length}) with driver "auto", against @playwright/mcp`,
      await inTurns([timed, snapshot], { rounds: learnt.length * 3 }),
      0.15,
    );
    await Promise.all([ours.client.close(), theirs.client.close()]);
  },

  async cached() {
    await using web = newClient();
    const times: [number[], number[]] = [[], []];
    for (const [index, { id, content }] of [...articles.slice(0, 2), ...articles].entries()) {
      const words = content.split(/\s+/);
      for (const [turn, query] of [words.slice(0, 6), words.slice(-6)].entries()) {
        // The pause lets the browser fall idle, as it does while a model thinks.
        await sleep(400);
        const began = performance.now();
        const options = { query: query.join(" "), maxTokens: 500, maxAgeMs: 600_000 };
        const page = await web.fetch(`${origin}/${id}/?n=${index}`, options);
        if (index >= 2) times[turn]?.push(performance.now() - began);
        assert.ok(page.content && Boolean(page.cached) === (turn === 1), id);
      }
    }
    report("A second question to a cached page, against the first", times.map(median).reverse(), 0.05);
  },

  async parallel() {
    const slow = (html: string) =>
      listen((request, response) => {
        if (request.url !== "/") response.writeHead(404).end();
        else setTimeout(() => response.writeHead(200, HTML).end(html), 300);
      });
    const allSites = await Promise.all(articles.map(({ html }) => slow(html)));
    let sites: string[] = [];
    const page = pick(
      serps.filter(({ engine }) => engine === "duckduckgo"),
      0,
    );
    const engine = engineOf(page);
    const parse: typeof engine.parse = (input) => {
      const parsed = engine.parse(input);
      return {
        ...parsed,
        results: parsed.results.map((row, index) => ({ ...row, url: `${sites[index] ?? row.url}/` })),
      };
    };
    await using web = newClient({ engines: [{ ...engine, parse }] });
    const together = async () => {
      const { results } = await web.searchAndFetch(page.query, { limit: 5 });
      assert.equal(results.filter((row) => row.page?.content).length, 5);
    };
    const inTurn = async () => {
      for (const { url } of (await web.search(page.query, { limit: 5 })).results)
        assert.ok((await web.fetch(url)).content);
    };
    for (let first = 0; first + 5 <= allSites.length; first += 5) {
      sites = allSites.slice(first, first + 5);
      report(
        `searchAndFetch of articles ${first + 1}–${first + 5}, against a search and five fetches in turn`,
        await inTurns([together, inTurn], { rounds: 7 }),
        0.5,
      );
    }
  },

  async start() {
    const listing = (start: () => ReturnType<typeof startOurs>) => async () => {
      const began = performance.now();
      const { client } = await start();
      assert.ok((await client.listTools()).tools.length >= 5);
      const ms = performance.now() - began;
      await client.close();
      return ms;
    };
    report(
      "Start to tools/list, against @playwright/mcp",
      await inTurns([listing(startOurs), listing(startPlaywrightMcp)], { pauseMs: 100 }),
      0.55,
    );
  },

  async import() {
    const importing = (name: string) => async () => {
      const code = `const began = performance.now(); await import("${name}"); console.log(String(performance.now() - began));`;
      return Number(
        execFileSync(process.execPath, ["--input-type=module", "-e", code], { encoding: "utf8" }),
      );
    };
    report(
      "Import, against patchright's",
      await inTurns([importing("searchwright"), importing("patchright")], { pauseMs: 50 }),
      0.4,
    );
  },
};

const asked = process.argv.slice(2).map((flag) => flag.replace(/^--/, ""));
for (const [name, part] of Object.entries(PARTS))
  if (asked.length === 0 || asked.includes(name)) await part();
