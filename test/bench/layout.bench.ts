// How the time of a fetch through the browser grows with a page whose every row needs its layout read.
// A number as argument is the rows of the smaller page.
import assert from "node:assert/strict";
import { SearchClient } from "searchwright";
import { inTurns, report, scratchDir } from "./support/measure.js";
import { listen, network } from "./support/servers.js";

const ROWS = Number(process.argv[2] ?? 1000);
const SHAPES: Record<string, [start: string, row: string]> = {
  "white-text": ["", '<div>Row <span style="color:#fff">hidden</span> text</div>'],
  icons: ["<table><tr><th>A<th>B", '<tr><td>Row<td><svg class="check"></svg>'],
  exponents: ["<p>", "<span>Row</span><sup>2</sup> "],
  counters: ["<style>h2::before{counter-increment:h;content:counter(h)}</style>", "<h2>Row</h2><p>Text</p>"],
};

const origin = await listen((request, response) => {
  const [, shape = "", rows] = request.url?.split("/") ?? [];
  const [start = "", row = ""] = SHAPES[shape] ?? [];
  response.writeHead(200, { "content-type": "text/html" });
  response.end(`<!doctype html>${start}${row.repeat(Number(rows) || 0)}`);
});
await using web = new SearchClient({ stateDir: scratchDir(), network, pacing: false });
for (const shape of Object.keys(SHAPES)) {
  const fetching = (rows: number) => async () => {
    const { content } = await web.fetch(`${origin}/${shape}/${rows}`, {
      fullPage: true,
      maxTokens: 1_000_000,
    });
    assert.equal(content.match(/Row/g)?.length, rows);
  };
  const times = await inTurns([fetching(ROWS * 10), fetching(ROWS)], { rounds: 3, warmUp: 1 });
  report(`${shape}, ten times the rows`, times, 12);
}
