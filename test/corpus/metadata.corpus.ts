// Scores content, title, author and date on trafilatura's labelled pages, and exits 1 if one misses its target.
// With --tuning, it reads only the tuning half and lists the misses. The held-out half's are never listed.
import { extract } from "searchwright";
import { decodeText } from "../../src/content/charset.js";
import { halfOf, readBytes, readLabels } from "./extraction-sets.js";

interface Label {
  url: string;
  title?: string;
  author?: string | string[];
  date?: string;
  with: string[];
  without: string[];
}

const TARGETS = { content: 0.92, title: 0.85, author: 0.7, date: 0.8 };
const MAX_WRONG_DATES = 0.1;
const isTuning = process.argv.includes("--tuning");

const normalise = (text: string) => text.replaceAll("\u00ad", "").replace(/\s+/g, " ").trim();
const wordsOf = (text: string) =>
  new Set(
    normalise(text)
      .toLowerCase()
      .match(/[\p{L}\p{N}]+/gu),
  );

function wordF1(found: string, expected: string): number {
  const [a, b] = [wordsOf(found), wordsOf(expected)];
  return (2 * [...a].filter((word) => b.has(word)).length) / (a.size + b.size || 1);
}

async function scorePage(id: string, label: Label) {
  const html = await decodeText(readBytes("metadata", id), "text/html");
  const page = await extract(html, { url: URL.canParse(label.url) ? label.url : `https://${label.url}` });
  const text = normalise(page.text);
  const author = [label.author ?? []].flat().join(", ");
  const score = {
    half: halfOf(id),
    hits: label.with.filter((part) => text.includes(normalise(part))).length,
    misses: label.with.filter((part) => !text.includes(normalise(part))),
    leaks: label.without.filter((part) => text.includes(normalise(part))),
    title: label.title ? wordF1(page.title, label.title) >= 0.8 : undefined,
    author: author ? wordF1(page.author ?? "", author) >= 0.6 : undefined,
    date: label.date ? page.date?.slice(0, 10) === label.date : undefined,
    hasDate: page.date !== undefined,
  };
  if (isTuning) {
    for (const part of score.misses) console.log(`miss ${id} ${JSON.stringify(part)}`);
    for (const part of score.leaks) console.log(`leak ${id} ${JSON.stringify(part)}`);
    for (const field of ["title", "author", "date"] as const) {
      if (score[field] === false)
        console.log(`${field} ${id} ${JSON.stringify([page[field], label[field]])}`);
    }
  }
  return score;
}

type Score = Awaited<ReturnType<typeof scorePage>>;

/** Each field's share is of the pages that have a label for it. */
function summarise(scores: Score[]) {
  const sum = (count: (score: Score) => number | boolean | undefined) =>
    scores.reduce((total, score) => total + Number(count(score) ?? 0), 0);
  const labelled = (field: "title" | "author" | "date") => sum((score) => score[field] !== undefined);
  const hits = sum((score) => score.hits);
  return {
    content: (2 * hits) / (2 * hits + sum(({ misses, leaks }) => misses.length + leaks.length)),
    title: sum(({ title }) => title) / labelled("title"),
    author: sum(({ author }) => author) / labelled("author"),
    date: sum(({ date }) => date) / labelled("date"),
    "wrong date": sum(({ date, hasDate }) => date === false && hasDate) / labelled("date"),
  };
}

function report(name: string, figures: Record<string, number>): void {
  const columns = Object.entries(figures).map(([field, value]) => `${field} ${value.toFixed(3)}`);
  console.log(`${name.padEnd(16)} ${columns.join("  ")}`);
}

const scores: Score[] = [];
for (const [id, label] of Object.entries(readLabels<Record<string, Label>>("metadata"))) {
  if (!isTuning || halfOf(id) === "tuning") scores.push(await scorePage(id, label));
}
for (const half of new Set(scores.map((score) => score.half).sort())) {
  const group = scores.filter((score) => score.half === half);
  report(`${half} (${group.length})`, summarise(group));
}
if (!isTuning) {
  const all = summarise(scores);
  report(`all (${scores.length})`, all);
  report("target", { ...TARGETS, "wrong date": MAX_WRONG_DATES });
  const failed = Object.entries(TARGETS)
    .filter(([field, target]) => all[field as keyof typeof TARGETS] < target)
    .map(([field]) => field);
  if (all["wrong date"] > MAX_WRONG_DATES) failed.push("wrong date");
  if (failed.length > 0) {
    console.log(`FAILED: ${failed.join(", ")}`);
    process.exitCode = 1;
  }
}
