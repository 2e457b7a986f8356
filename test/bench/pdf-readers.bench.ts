// Compares the PDF reader with @firecrawl/pdf-inspector-wasm, on the PDF cases of the fidelity corpus and on
// manuals that Debian ships both as PDF and as HTML. The HTML says what the PDF holds, so no labels are needed.
// --misses prints the paragraphs and rows that our reader does not give whole.
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { basename, dirname, join } from "node:path";
import { Worker } from "node:worker_threads";
import { gunzipSync } from "node:zlib";
import { initSync, processPdf } from "@firecrawl/pdf-inspector-wasm";
import { load } from "cheerio/slim";
import { debianPackage } from "../corpus/debian-docs.js";
import { type FidelityCase, failedChecks } from "../support/fidelity.js";

const FIDELITY = new URL("../../../shared/corpus/fidelity/", import.meta.url);
/** A package, its PDF, and the names of its HTML pages from the PDF's folder. */
const MANUALS: [string, string, RegExp][] = [
  ["debian-reference-en", "usr/share/debian-reference/debian-reference.en.pdf", /^ch\d+\.en\.html$/],
  ["debian-policy", "usr/share/doc/debian-policy/policy.pdf.gz", /^policy\.html.ch-.*html$/],
  ["debian-policy", "usr/share/doc/debian-policy/fhs/fhs-3.0.pdf.gz", /^fhs-3\.0\.html$/],
  ["bzip2-doc", "usr/share/doc/bzip2/manual.pdf.gz", /^manual\.html$/],
];

const wasm = createRequire(import.meta.url).resolve("@firecrawl/pdf-inspector-wasm");
initSync({ module: readFileSync(join(dirname(wasm), "pdf_inspector_wasm_bg.wasm")) });
// The worker alone has no deadline, which a busy machine could miss.
const worker = new Worker(new URL("../../dist/content-worker.js", import.meta.url), { execArgv: [] });

type Read = (bytes: Uint8Array) => Promise<{ markdown: string; warns: boolean }>;
const READERS: Record<string, Read> = {
  searchwright: async (bytes) => {
    worker.postMessage({ name: "read", input: { url: "https://site.example/file", status: 200, bytes } });
    const [{ output }] = await once(worker, "message");
    return { markdown: output.document.markdown, warns: output.warnings.length > 0 };
  },
  "pdf-inspector": async (bytes) => {
    const { markdown = "", pagesNeedingOcr, hasEncodingIssues } = processPdf(bytes);
    return { markdown, warns: pagesNeedingOcr.length > 0 || hasEncodingIssues };
  },
};

/** Only words are compared, so that neither reader gains by its Markdown. */
const wordsOf = (text: string): string =>
  text
    .normalize("NFKC")
    .match(/[\p{L}\p{N}]+/gu)
    ?.join(" ") ?? "";
const withoutMarkup = (markdown: string): string =>
  markdown.replace(/\]\(\w+:[^)\s]*\)|<\/?(u|sup|sub|br)>/g, " ");

function expectedIn(folder: string, pages: RegExp) {
  const files = readdirSync(folder, { recursive: true, encoding: "utf8" }).filter((name) => pages.test(name));
  const $ = load(files.map((name) => readFileSync(join(folder, name), "utf8")).join(""));
  $(".navheader, .navfooter, .sphinxsidebar").remove();
  const paragraphs = $("p")
    .toArray()
    .filter((p) => $(p).closest("table").length === 0);
  const rows = $("tr")
    .toArray()
    .map((row) =>
      $(row)
        .children()
        .toArray()
        .map((cell) => wordsOf($(cell).text())),
    );
  return {
    paragraphs: paragraphs.map((p) => wordsOf($(p).text())).filter((text) => text.length >= 60),
    rows: rows
      .map((cells) => cells.filter(Boolean))
      .filter((cells) => cells.length > 1)
      .map((cells) => cells.join("|")),
  };
}

function rowsIn(markdown: string): Set<string> {
  const lines = markdown.split("\n").filter((line) => line.startsWith("|"));
  return new Set(
    lines.map((line) =>
      line
        .split(/(?<!\\)\|/)
        .map(wordsOf)
        .filter(Boolean)
        .join("|"),
    ),
  );
}

const cases: FidelityCase[] = JSON.parse(readFileSync(new URL("cases.json", FIDELITY), "utf8"));
const pdfCases = cases.filter(({ file }) => file.endsWith(".pdf"));
for (const [name, read] of Object.entries(READERS)) {
  console.log(name);
  const failed: string[] = [];
  for (const expected of pdfCases) {
    const { markdown, warns } = await read(readFileSync(new URL(expected.file, FIDELITY)));
    if (!(expected.orWarning && warns) && failedChecks(expected, markdown).length > 0)
      failed.push(expected.id);
  }
  console.log(`  fidelity: ${pdfCases.length - failed.length} of ${pdfCases.length}`, ...failed);
  for (const [debian, file, pages] of MANUALS) {
    const path = join(debianPackage(debian), file);
    const bytes = file.endsWith(".gz") ? gunzipSync(readFileSync(path)) : readFileSync(path);
    const before = process.cpuUsage();
    const markdown = withoutMarkup((await read(bytes)).markdown);
    const seconds = (process.cpuUsage(before).user / 1e6).toFixed(1);
    const { paragraphs, rows } = expectedIn(dirname(path), pages);
    const [words, foundRows] = [wordsOf(markdown), rowsIn(markdown)];
    const lostParagraphs = paragraphs.filter((text) => !words.includes(text));
    const lostRows = rows.filter((row) => !foundRows.has(row));
    const whole = (all: string[], lost: string[]): string => `${all.length - lost.length} of ${all.length}`;
    console.log(
      `  ${basename(file)}: ${whole(paragraphs, lostParagraphs)} paragraphs, ${whole(rows, lostRows)} table rows, ${seconds} s of CPU`,
    );
    if (name === "searchwright" && process.argv.includes("--misses"))
      console.log([...lostParagraphs, ...lostRows].join("\n"));
  }
}
await worker.terminate();
