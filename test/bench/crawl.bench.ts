// A crawl's time beside Crawlee's and beside our own browser's, and its memory as it goes on. Every crawl runs in a
// process of its own, with pacing off. Arguments: --pages N (1000), --rounds N (3), --memory-pages N (5000).
import { execFile } from "node:child_process";
import { fileURLToPath } from "node:url";
import { parseArgs, promisify } from "node:util";
import { debianSite } from "../corpus/debian-docs.js";
import { serveFolder } from "../corpus/serve-folder.js";
import { inTurns, report, scratchDir } from "./support/measure.js";
import { listen } from "./support/servers.js";

const count = (usual: number) => ({ type: "string", default: String(usual) }) as const;
const { values } = parseArgs({
  options: { pages: count(1000), rounds: count(3), "memory-pages": count(5000) },
});
const SCRIPT = fileURLToPath(new URL("support/crawl-once.mjs", import.meta.url));

async function crawlOnce(side: string, url: string, limit: string) {
  const args = ["--expose-gc", SCRIPT, side, url, limit, scratchDir()];
  const result = JSON.parse((await promisify(execFile)(process.execPath, args)).stdout);
  if (result.pages < Number(limit)) throw new Error(`${side} read ${result.pages} of ${limit} pages.`);
  return result as { ms: number; memory: { rss: number; heap: number }[] };
}

const manual = `${await listen(serveFolder(debianSite("postgresql-doc-15")))}/docs/`;
const sides = ["auto", "http", "crawlee", "stealth"].map(
  (side) => async () => (await crawlOnce(side, manual, values.pages)).ms,
);
const [auto = 0, http = 0, crawlee = 0, stealth = 0] = await inTurns(sides, {
  rounds: Number(values.rounds),
  warmUp: 0,
});
const work = `${values.pages} pages of PostgreSQL's manual`;
report(`${work}, against Crawlee with Readability and Turndown`, [auto, crawlee], 1);
report(`${work} with driver "http", against the same`, [http, crawlee], 1);
report(`${work}, against our crawl through the browser`, [auto, stealth], 0.25);

/** An endless tree of pages of about 20 kB, each with ten children. */
const tree = await listen(({ url = "" }, response) => {
  const id = /^\/(\d+)$/.exec(url)?.[1];
  if (!id) return void response.writeHead(404).end();
  const links = Array.from({ length: 10 }, (_, child) => `<a href="/${id}${child}">Part ${id}${child}</a>`);
  const paragraph = (_: unknown, index: number) =>
    `<p>${`Sentence ${index} of page ${id} says a little more. `.repeat(10)}</p>`;
  const main = `<main><h1>Page ${id}</h1>${Array.from({ length: 50 }, paragraph).join("")}</main>`;
  response
    .writeHead(200, { "content-type": "text/html" })
    .end(`<title>Page ${id}</title><nav>${links.join(" ")}</nav>${main}`);
});
const pages = values["memory-pages"];
const [early, late] = (await crawlOnce("auto", `${tree}/1`, pages)).memory;
const after = `after ${pages} pages, against after ${Number(pages) / 10}`;
report(`Resident memory ${after}`, [late?.rss ?? 0, early?.rss ?? 0], 1.3, "MB");
report(`Main thread's heap ${after}`, [late?.heap ?? 0, early?.heap ?? 0], 1.3, "MB");
