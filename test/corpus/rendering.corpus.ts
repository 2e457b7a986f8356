// Compares what `fetch` gives for real pages with what Chromium shows of them. It needs no labels.
// npm run corpus -- rendering [--only PART] [--offset N]: pages with PART in their name; other Debian pages.
import { parseArgs } from "node:util";
import { chromium } from "patchright";
import { isSearchwrightError, SearchClient } from "searchwright";
import { scratchDir } from "../bench/support/measure.js";
import { CONFINED, executablePath, network } from "../bench/support/servers.js";
import { type ServedPage, servePages } from "./rendering-pages.js";
import { foreignNumbers, KINDS, missing, renderingOf } from "./rendering-reference.js";

const TARGETS = { headings: 0.995, cells: 0.995, "code lines": 0.995, numbers: 1 };
const PAGES_PER_SITE = 30;

const { only = "", offset = "0" } = parseArgs({
  options: { only: { type: "string" }, offset: { type: "string" } },
}).values;
const labelOf = ({ set, name }: ServedPage) => `${set}/${name}`;
const pages = (await servePages(PAGES_PER_SITE, Number(offset))).filter((page) =>
  labelOf(page).includes(only),
);

await using web = new SearchClient({ stateDir: scratchDir(), network, pacing: false });
await using browser = await chromium.launch({ executablePath, args: CONFINED });
const tab = await browser.newPage();

const scores: { kind: string; total: number; misses: string[] }[] = [];
let unread = 0;
for (const page of pages) {
  try {
    const shown = renderingOf(tab, page.url, page.main);
    const read = web.fetch(page.url, { format: "text", maxTokens: 1_000_000 }).catch(async (error) => {
      // The error is the right answer for a page in which Chromium shows no text.
      if (!isSearchwrightError(error, "unrecognized_page") || !(await shown).isBlank) throw error;
      console.log(`  ${labelOf(page)}: shows no text without its scripts`);
      return { title: "", content: "" };
    });
    const [rendering, { title, content: text }] = await Promise.all([shown, read]);
    // A headline that repeats the title is left out of the content.
    const own = KINDS.map((kind) => ({ kind, ...missing(rendering, kind, `${title}\n${text}`) }));
    for (const score of [...own, { kind: "numbers", ...foreignNumbers(rendering, text) }]) {
      scores.push(score);
      const { kind, total, misses } = score;
      const samples = JSON.stringify(misses.slice(0, 3).map((miss) => miss.slice(0, 60)));
      if (misses.length > 0)
        console.log(`  ${labelOf(page)}: ${misses.length} of ${total} ${kind} ${samples}`);
    }
  } catch (error) {
    unread++;
    console.log(`  ${labelOf(page)}: ${error}`);
  }
}

console.log(
  `rendering: ${pages.length - unread} of ${pages.length} pages read${unread > 0 ? ", FAILED" : ""}`,
);
if (unread > 0 || pages.length === 0) process.exitCode = 1;
for (const [kind, target] of Object.entries(TARGETS)) {
  const own = scores.filter((score) => score.kind === kind);
  const total = own.reduce((sum, score) => sum + score.total, 0);
  const right = own.reduce((rest, { misses }) => rest - misses.length, total);
  const passes = right >= total * target;
  const share = ((right / total) * 100).toFixed(2);
  console.log(
    `  ${kind.padEnd(11)} ${right} of ${total}, ${share}%, target ${target * 100}%${passes ? "" : ", FAILED"}`,
  );
  if (!passes) process.exitCode = 1;
}
