// Compares the CPU time of `extract` with defuddle's and Readability's on the corpus pages, then measures how
// time and memory grow with a page's size. A number as argument takes only every nth page.
import { execFileSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { detectWall, extract } from "searchwright";
import { type LabelledPage, readSet } from "../corpus/extraction-sets.js";

const URL_OF_PAGE = "https://site.example/threads/1";
/** About the median size of a corpus page. */
const USUAL_BYTES = 200_000;
const SENTENCE =
  'The keeper <a href="/tower">climbs the tower</a> at dusk and writes the <em>weather</em> in the log. ';
const SHAPES: Record<string, (n: number) => string> = {
  article: (n) =>
    `<h2>Part ${n}</h2><p>${SENTENCE.repeat(4)}</p><pre>log(${n})</pre><ul><li>${SENTENCE}</ul>`,
  thread: (n) =>
    `<div class="post"><a class="author" href="/u/${n}">u${n}</a><div class="post-body"><p>${SENTENCE}</div></div>`,
  table: (n) => `${n === 0 ? "<table>" : ""}<tr><th>${n}<td>${SENTENCE}<td>12.5`,
};

function pageOf(shape: string, bytes: number): string {
  let html = "<title>Log</title><main><h1>Log</h1>";
  for (let n = 0; html.length < bytes; n++) html += SHAPES[shape]?.(n);
  return html;
}

async function cpuMs(work: () => unknown): Promise<number> {
  const before = process.cpuUsage();
  await work();
  const { user, system } = process.cpuUsage(before);
  return (user + system) / 1000;
}

function quantile(values: number[], share: number): number {
  return values.toSorted((a, b) => a - b)[Math.floor(values.length * share)] ?? Number.NaN;
}

async function compare(step: number): Promise<void> {
  const { parseHTML } = await import("linkedom");
  const { default: Defuddle } = await import("defuddle");
  const { Readability } = await import("@mozilla/readability");
  const rivals: Record<string, (page: LabelledPage) => unknown> = {
    extract: ({ html, url }) => extract(html, { url }),
    detectWall: ({ html, url }) => detectWall({ html, url }),
    // Neither rival is charged for writing Markdown. Without `useAsync: false`, defuddle makes requests.
    defuddle: ({ html, url }) => new Defuddle(parseHTML(html).document, { url, useAsync: false }).parse(),
    Readability: ({ html }) => new Readability(parseHTML(html).document).parse(),
  };
  for (const set of ["articles", "pages"] as const) {
    const pages = readSet(set).filter((_, index) => index % step === 0);
    console.log(`${set}: CPU ms a page on ${pages.length} pages, median / p95`);
    const medians = new Map<string, number>();
    for (const [name, read] of Object.entries(rivals)) {
      const times: number[] = [];
      for (const page of pages) times.push(await cpuMs(() => read(page)));
      medians.set(name, quantile(times, 0.5));
      console.log(
        `  ${name.padEnd(12)} ${quantile(times, 0.5).toFixed(1)} / ${quantile(times, 0.95).toFixed(1)}`,
      );
    }
    const ratio = (rival: string): string =>
      (Number(medians.get("extract")) / Number(medians.get(rival))).toFixed(2);
    console.log(
      `  extract takes ${ratio("defuddle")}x of defuddle's median and ${ratio("Readability")}x of Readability's`,
    );
  }
}

/** Runs in a process of its own, so that the peak memory is this page's alone. */
async function measureOne(shape: string, bytes: number): Promise<void> {
  const html = pageOf(shape, bytes);
  const run = (): Promise<number> => cpuMs(() => extract(html, { url: URL_OF_PAGE }));
  await extract("<p>Loads the code.", { url: URL_OF_PAGE });
  const before = process.memoryUsage.rss();
  await run();
  const mb = (process.resourceUsage().maxRSS * 1024 - before) / 2 ** 20;
  const times: number[] = [];
  for (let round = 0; round < 7; round++) times.push(await run());
  console.log(JSON.stringify({ ms: quantile(times, 0.5), mb }));
}

function measureGrowth(): void {
  console.log(`growth from ${USUAL_BYTES / 1000} kB to ten times that`);
  const measure = (shape: string, bytes: number): { ms: number; mb: number } => {
    const args = [...process.execArgv, fileURLToPath(import.meta.url), shape, String(bytes)];
    return JSON.parse(execFileSync(process.execPath, args, { encoding: "utf8" }));
  };
  for (const shape of Object.keys(SHAPES)) {
    const [usual, large] = [measure(shape, USUAL_BYTES), measure(shape, USUAL_BYTES * 10)];
    const growth = (key: "ms" | "mb"): string =>
      `${usual[key].toFixed(0)} to ${large[key].toFixed(0)} (${(large[key] / usual[key]).toFixed(1)}x)`;
    console.log(`  ${shape.padEnd(12)} CPU ms ${growth("ms")}, peak MB ${growth("mb")}`);
  }
}

const [first = "1", bytes] = process.argv.slice(2);
if (bytes) await measureOne(first, Number(bytes));
else {
  // defuddle reports the pages' faults on the console.
  console.error = console.warn = () => {};
  await compare(Number(first));
  measureGrowth();
}
