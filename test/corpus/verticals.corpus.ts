/**
 * Scores the parsers on real news, image, video, Yahoo and recent Google pages, and the related searches and
 * questions of web pages. Build first, then: npx tsx test/corpus/verticals.corpus.ts
 */
import { isDeepStrictEqual } from "node:util";
import type { EngineResult, ParsedPage } from "searchwright";
import { ENGINES, loadPages, loadVerticalPages, Score, type VerticalPage, verdict } from "./serp-pages.js";

const now = Date.now();
const pages = loadVerticalPages().map((page) => ({
  ...page,
  parsed: ENGINES[page.engine]().parse({ ...page, now }),
}));
const idsOf = (some: { id: string }[]) => some.map(({ id }) => id).join();

/** The labels give a video's redirect link, so its URL from `data-curl` is checked against the page itself. */
function asLabelled({ html, results }: VerticalPage, row: EngineResult): EngineResult {
  if (!html.includes(`data-curl="${row.url}"`)) return row;
  return { ...row, url: results.find(({ title }) => title === row.title)?.url ?? row.url };
}

function scoreResults() {
  const total = new Score("all pages");
  const groupOf = ({ engine, category }: VerticalPage) => `${engine} ${category}`;
  for (const name of new Set(pages.map(groupOf))) {
    const score = new Score(name);
    for (const { parsed, ...page } of pages.filter((each) => groupOf(each) === name)) {
      const read = { kind: parsed.kind, results: parsed.results.map((row) => asLabelled(page, row)) };
      score.add(page, read);
      total.add(page, read);
    }
    score.report();
  }
  total.report();
}

function scoreFields() {
  const counts = { labelled: 0, right: 0, dateTexts: 0, dates: 0 };
  for (const { id, results, parsed } of pages) {
    for (const [index, label] of results.entries()) {
      const { source, dateText, imageUrl, thumbnailUrl, width, height, timestamp, duration } = label;
      const row = parsed.results[index];
      const wanted = {
        ...{ source, dateText, imageUrl, thumbnailUrl, width, height },
        date: timestamp && new Date(timestamp * 1000).toISOString().replace(".000", ""),
        durationSeconds: duration?.split(":").reduce((seconds, part) => seconds * 60 + Number(part), 0),
      };
      for (const [field, value] of Object.entries(wanted).filter(([, value]) => value !== undefined)) {
        const got = row?.[field as keyof EngineResult];
        counts.labelled++;
        if (got === value) counts.right++;
        else console.log(`  ${id}, row ${index + 1}: ${field} is ${got}, should be ${value}`);
      }
      if (dateText) counts.dateTexts++;
      if (dateText && row?.date) counts.dates++;
    }
  }
  const { labelled, right, dateTexts, dates } = counts;
  verdict(
    right === labelled && dates === dateTexts,
    `fields ${right}/${labelled}, dates understood ${dates}/${dateTexts}`,
  );
}

function checkMarks() {
  const having = (field: keyof ParsedPage) => idsOf(pages.filter(({ parsed }) => parsed[field]));
  const decoys = idsOf(pages.filter(({ offTopic }) => offTopic === "yes"));
  verdict(having("offTopic") === decoys, `marked off topic: ${having("offTopic")}`);
  verdict(
    having("captchaDialog") === "google-web-captcha-dialog",
    `CAPTCHA dialog on: ${having("captchaDialog")}`,
  );
  const videos = pages.flatMap((page) => page.parsed.results.filter((row) => asLabelled(page, row) !== row));
  verdict(videos.length === 1, `video URLs from data-curl: ${videos.length}`);
  const same = pages.filter(({ engine, url, html, parsed }) =>
    isDeepStrictEqual(ENGINES[engine]().parse({ url, html, now }), parsed),
  );
  verdict(
    same.length === pages.length,
    `category told from the URL: ${same.length}/${pages.length} pages the same`,
  );
}

/** A page that is read as a category that it is not must give no results. Web pages have blocks of each. */
function checkOtherCategories() {
  const all = [...pages, ...loadPages().map((page) => ({ ...page, category: "web" }))];
  const readings = all.flatMap(({ id, engine, category, url, html }) => {
    const { categories = [], parse } = ENGINES[engine]();
    return categories
      .filter((other) => other !== category)
      .map((other) => ({ id: `${id} as ${other}`, ...parse({ url, html, category: other }) }));
  });
  const wrong = readings.filter(({ kind }) => kind === "results");
  verdict(
    wrong.length === 0,
    `read as another category: results in ${wrong.length}/${readings.length} ${idsOf(wrong)}`,
  );
}

/** The web pages that show each feature, by the end of their ids. */
const FEATURES = {
  related: `pt-ai-tools ads-automation-agency python-scraping sitelinks-github sky-blue stuff jobs trump
    google-desktop-results-test ads-miami answer-box wiki-card recaptcha-snippet bing-desktop-results-github
    page3-ads-2020 react-results-hospital ad-fetch open-serp yahoo-web-rust`,
  questions: `pt-ai-tools ads-automation-agency python-scraping sitelinks-github sky-blue stuff results-jobs goto-vpn
    ads-miami answer-box bing-desktop-results-github`,
};

function checkFeatures() {
  const all = [
    ...pages,
    ...loadPages().map((page) => ({ ...page, parsed: ENGINES[page.engine]().parse(page) })),
  ];
  for (const feature of ["related", "questions"] as const) {
    const ends = FEATURES[feature].split(/\s+/);
    const shows = ({ id, kind }: { id: string; kind: string }) =>
      kind === "results" && ends.some((end) => id.endsWith(end));
    const wrong = all.filter((page) => shows(page) !== Boolean(page.parsed[feature]));
    const found = all.filter((page) => shows(page) && page.parsed[feature]);
    verdict(
      wrong.length === 0,
      `${feature}: found on ${found.length}/${ends.length} pages, wrong on ${wrong.length} ${idsOf(wrong)}`,
    );
  }
}

scoreResults();
scoreFields();
checkMarks();
checkOtherCategories();
checkFeatures();
