// Measures how the time and memory of reading a PDF and a spreadsheet grow at ten times the size.
// --scale 0.1 makes both sizes a tenth, for a quick run.
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { ContentWorkers } from "../../src/client/workers/content-workers.js";
import { edited, withRows } from "../content/documents.js";
import { pdf, pdfLine, times } from "../content/support.js";
import { median, report, scratchDir } from "./support/measure.js";

/** Growth in proportion is ten times. The rest is allowed for noise and for the garbage collector. */
const LIMIT = 13;

const LINE = "The keeper climbs the tower at dusk, trims the wick, and writes the weather in the log of day";
const pdfPage = (page: number): string =>
  times(45, (line) => pdfLine(`${LINE} ${page + line}`, 740 - line * 14, 10));
const xlsxRow = (row: number): string =>
  `<row r="${row}"><c r="A${row}" t="s"><v>8</v></c><c r="B${row}" s="2"><v>${40_000 + row}</v></c>${times(8, (column) => `<c r="${"BCDEFGHIJ"[column]}${row}" s="4"><v>${row * column}.5</v></c>`)}</row>`;
const odsRow = (row: number): string =>
  `<table:table-row>${times(10, (column) => `<table:table-cell office:value-type="float" office:value="${row * column}"><text:p>${row * column}</text:p></table:table-cell>`)}</table:table-row>`;

const FILES: Record<string, { usual: number; unit: string; make(size: number): Buffer }> = {
  PDF: {
    usual: 30,
    unit: "pages",
    make: (pages) => pdf(Array.from({ length: pages }, (_, page) => pdfPage(page))),
  },
  xlsx: {
    usual: 2000,
    unit: "rows of 10 cells",
    make: (rows) => edited("ledger.xlsx", withRows(times(rows, xlsxRow))),
  },
  ods: {
    usual: 2000,
    unit: "rows of 10 cells",
    make: (rows) =>
      edited("ledger.ods", {
        "content.xml": (xml) => xml.replace("</table:table>", `${times(rows, odsRow)}$&`),
      }),
  },
};

interface Cost {
  ms: number;
  mb: number;
}

/** Runs in a process of its own, so that the peak memory is this file's alone. A tiny file loads the reader first. */
async function measureOne(tiny: string, file: string): Promise<Cost> {
  const workers = new ContentWorkers(fileURLToPath(new URL("../../dist/content-worker.js", import.meta.url)));
  const read = (path: string) =>
    workers.read({ url: "https://site.example/file", status: 200, bytes: readFileSync(path) });
  await read(tiny);
  const [rss, cpu] = [process.memoryUsage.rss(), process.cpuUsage()];
  await read(file);
  const { user, system } = process.cpuUsage(cpu);
  const mb = (process.resourceUsage().maxRSS * 1024 - rss) / 2 ** 20;
  await workers.close();
  return { ms: (user + system) / 1000, mb };
}

function measureGrowth(scale: number): void {
  const folder = scratchDir();
  for (const [name, { usual, unit, make }] of Object.entries(FILES)) {
    const size = Math.ceil(usual * scale);
    const [tiny = "", ...files] = [1, size, size * 10].map((count) => {
      const path = join(folder, `${name}-${count}`);
      writeFileSync(path, make(count));
      return path;
    });
    const runs = files.toReversed().map((file) =>
      Array.from({ length: scale < 1 ? 1 : 3 }, (): Cost => {
        const args = [...process.execArgv, fileURLToPath(import.meta.url), tiny, file];
        return JSON.parse(execFileSync(process.execPath, args, { encoding: "utf8" }));
      }),
    );
    const medians = (key: keyof Cost): number[] =>
      runs.map((costs) => median(costs.map((cost) => cost[key])));
    report(`${name}, ${size * 10} against ${size} ${unit}, CPU`, medians("ms"), LIMIT);
    report(`${name}, the same, added peak memory`, medians("mb"), LIMIT, "MB");
  }
}

const { values, positionals } = parseArgs({
  options: { scale: { type: "string", default: "1" } },
  allowPositionals: true,
});
const [tiny, file] = positionals;
if (tiny && file) console.log(JSON.stringify(await measureOne(tiny, file)));
else measureGrowth(Number(values.scale));
