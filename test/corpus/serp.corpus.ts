/** Scores the parsers on real search pages. Build first, then: npx tsx test/corpus/serp.corpus.ts */
import { createHash } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import { google } from "searchwright";
import { offTopicReason } from "../../src/engines/relevance.js";
import { ENGINES, loadPages, Score, verdict } from "./serp-pages.js";

const now = Date.now();
const pages = loadPages().map((page) => ({
  ...page,
  parsed: ENGINES[page.engine]().parse({ ...page, now }),
}));
const googlePages = pages.filter(({ engine }) => engine === "google");
const scrambled = (text: string) => `x${createHash("sha1").update(text).digest("hex").slice(0, 12)}`;

function scoreAsSaved() {
  const score = new Score("as saved");
  for (const page of pages) score.add(page, page.parsed);
  score.report();
  const dialogs = googlePages.filter(({ parsed }) => parsed.captchaDialog);
  verdict(dialogs.length === 0, `CAPTCHA dialogs: ${dialogs.length}`);
}

/** Renames every class, generated or not, and every value of Google's script attributes. */
function checkRenamed() {
  const changed = googlePages.filter(({ url, html, parsed }) => {
    const renamed = html.replace(
      /(\s(?:class|jsname|jscontroller|jsaction|jsmodel|data-snf|data-snc)=)(["'])(.*?)\2/g,
      (_, name, quote, value) => name + quote + value.replace(/\S+/g, scrambled) + quote,
    );
    return !isDeepStrictEqual(google().parse({ url, html: renamed, now }), parsed);
  });
  const same = `${googlePages.length - changed.length}/${googlePages.length}`;
  verdict(
    changed.length === 0,
    `Google's classes renamed: ${same} pages the same ${changed.map(({ id }) => id)}`,
  );
}

/** The corpus predates `/goto`, so this wraps its links. A row then has its own URL or is unresolved. */
function checkOpaqueLinks() {
  const counts = { rows: 0, inline: 0, wrong: 0 };
  for (const { url, html, parsed } of googlePages) {
    const wrapped = html.replace(
      /(<a\s[^<>]*?href=")((?:https?:|\/url\?q=http)[^"]*)/g,
      (_, start, href) => `${start}/goto?url=CAES${scrambled(href)}`,
    );
    const { results } = google().parse({ url, html: wrapped, now });
    counts.wrong += Math.abs(results.length - parsed.results.length);
    for (const [index, row] of results.entries()) {
      const original = parsed.results[index];
      counts.rows++;
      if (!row.unresolved) counts.inline++;
      if (row.title !== original?.title || (!row.unresolved && row.url !== original.url)) counts.wrong++;
    }
  }
  const { rows, inline, wrong } = counts;
  verdict(
    wrong === 0,
    `Google's links made opaque: ${inline}/${rows} resolved from inline data, ${wrong} wrong`,
  );
}

function checkOffTopic() {
  const judged = pages.filter(({ kind, offTopic }) => kind === "results" && offTopic !== "unclear");
  const flagged = judged.filter(({ query, parsed }) => offTopicReason(query, parsed));
  const marked = judged.filter(({ offTopic }) => offTopic === "yes");
  const missed = marked.filter((page) => !flagged.includes(page));
  const alarms = flagged.filter((page) => !marked.includes(page));
  verdict(
    missed.length + alarms.length === 0,
    `off topic: flagged ${marked.length - missed.length}/${marked.length} marked pages and ${alarms.length}/${judged.length - marked.length} sound ones ${[...missed, ...alarms].map(({ id }) => id)}`,
  );

  // Each sound page is also a decoy for every other page's query. This shows the rate of misses.
  const sound = judged.filter(({ offTopic }) => !offTopic);
  const decoys = sound.flatMap(({ query }) =>
    sound
      .filter((page) => page.query !== query)
      .map(({ parsed }) => offTopicReason(query, { results: parsed.results })),
  );
  console.log(
    `     off topic: flagged ${decoys.filter(Boolean).length}/${decoys.length} pages given another's query`,
  );
}

scoreAsSaved();
checkRenamed();
checkOpaqueLinks();
checkOffTopic();
