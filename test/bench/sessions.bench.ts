// Navigate plus snapshot beside @playwright/mcp, both over stdio with the same browser, on the same pages.
// Ours must be no slower and its answer no larger. Usage: sessions.bench.ts [pages] [rounds]
import { readHtml, readLabels } from "../corpus/extraction-sets.js";
import { median } from "./support/measure.js";
import { listen, startOurs, startPlaywrightMcp } from "./support/servers.js";

const [count = 15, rounds = 3] = process.argv.slice(2).map(Number);
const FORM =
  "<title>Sign in</title><label>User <input></label><label>Password <input type=password></label><button>Go</button>";
const pages = [
  FORM,
  ...Object.keys(readLabels<object>("pages"))
    .slice(0, count)
    .map((id) => readHtml("pages", id)),
];

const origin = await listen((request, response) => {
  const html = pages[Number(/^\/page\/(\d+)$/.exec(request.url ?? "")?.[1])];
  response.writeHead(html ? 200 : 404, { "content-type": "text/html; charset=utf-8" }).end(html);
});
const ours = await startOurs("--tools", "browser");
const rival = await startPlaywrightMcp();

try {
  const session = JSON.parse(await ours.call("browser_start_session", {}));
  const visit = async (server: typeof ours, url: string) => {
    const extra = server === ours ? session : {};
    const began = performance.now();
    const answer =
      (await server.call("browser_navigate", { ...extra, url })) +
      (await server.call("browser_snapshot", extra));
    const ms = performance.now() - began;
    // A page left running would take time from the other side.
    await server.call("browser_navigate", { ...extra, url: "about:blank" });
    return { ms, bytes: Buffer.byteLength(answer) };
  };
  for (const server of [ours, rival]) await visit(server, `${origin}/page/0`);

  const rows = [];
  for (const index of pages.keys()) {
    const runs = [[], []] as { ms: number; bytes: number }[][];
    for (let round = 0; round < rounds; round++) {
      for (const side of (round + index) % 2 ? [0, 1] : [1, 0]) {
        runs[side]?.push(await visit(side ? rival : ours, `${origin}/page/${index}`));
      }
    }
    const [ms = 0, rivalMs = 0] = runs.map((side) => Math.round(median(side.map((run) => run.ms))));
    const [bytes = 0, rivalBytes = 0] = runs.map((side) => median(side.map((run) => run.bytes)));
    rows.push({ ms, rivalMs, bytes, rivalBytes });
  }
  console.table(rows);
  const time = median(rows.map((row) => row.ms / row.rivalMs));
  const sizes = rows.map((row) => row.bytes / row.rivalBytes);
  console.log(`Time, ours over @playwright/mcp's: median ${time.toFixed(2)} (target: at most 1)`);
  console.log(
    `Answer size: median ${median(sizes).toFixed(2)}, worst ${Math.max(...sizes).toFixed(2)} (target: at most 1)`,
  );
} finally {
  await Promise.all([ours.client.close(), rival.client.close()]);
}
