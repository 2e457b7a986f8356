// Navigate plus snapshot beside @playwright/mcp, both over stdio with the same browser, on the same pages.
// Ours must be no slower and its answer no larger. Usage: sessions.bench.ts [pages] [rounds]
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { createRequire } from "node:module";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { findBrowser } from "../../src/browser/find.js";
import { readHtml, readLabels } from "../corpus/extraction-sets.js";

const [count = 15, rounds = 3] = process.argv.slice(2).map(Number);
const FORM =
  "<title>Sign in</title><label>User <input></label><label>Password <input type=password></label><button>Go</button>";
const pages = [
  FORM,
  ...Object.keys(readLabels<object>("pages"))
    .slice(0, count)
    .map((id) => readHtml("pages", id)),
];

const site = createServer((request, response) => {
  const html = pages[Number(/^\/page\/(\d+)$/.exec(request.url ?? "")?.[1])];
  response.writeHead(html ? 200 : 404, { "content-type": "text/html; charset=utf-8" }).end(html);
});
await new Promise<void>((resolve) => site.listen(0, "127.0.0.1", resolve));
const host = `127.0.0.1:${(site.address() as AddressInfo).port}`;
const dir = mkdtempSync(join(tmpdir(), "searchwright-bench-"));
const executablePath = await findBrowser();

async function start(script: string, args: string[], config: object) {
  const file = join(dir, "config.json");
  writeFileSync(file, JSON.stringify(config));
  const client = new Client({ name: "bench", version: "1" });
  const command = { command: process.execPath, args: [script, ...args, "--config", file] };
  await client.connect(
    new StdioClientTransport({ ...command, cwd: dir, env: { HOME: dir }, stderr: "ignore" }),
  );
  const call = async (name: string, given: Record<string, unknown>) => {
    const { content, isError } = await client.callTool({ name, arguments: given }, undefined, {
      timeout: 120_000,
    });
    const text = (content as { text: string }[]).map((part) => part.text).join("");
    if (isError || text.startsWith('{"error"')) throw new Error(`${name}: ${text}`);
    return text;
  };
  return { client, call };
}

const ours = await start(
  fileURLToPath(new URL("../../dist/cli.js", import.meta.url)),
  ["mcp", "--tools", "browser"],
  {
    stateDir: dir,
    network: { allowHosts: [host], allowPrivate: [host] },
    drivers: [{ name: "stealth", executablePath }],
  },
);
const rivalDir = dirname(createRequire(import.meta.url).resolve("@playwright/mcp/package.json"));
const confined = ["--no-proxy-server", `--host-resolver-rules=MAP ${host} ${host}, MAP * ~NOTFOUND`];
const rival = await start(join(rivalDir, "cli.js"), ["--headless", "--isolated", "--no-sandbox"], {
  browser: { browserName: "chromium", launchOptions: { executablePath, args: confined } },
});

const median = (values: number[]) => values.toSorted((a, b) => a - b)[values.length >> 1] ?? 0;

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
  for (const server of [ours, rival]) await visit(server, `http://${host}/page/0`);

  const rows = [];
  for (const index of pages.keys()) {
    const runs = [[], []] as { ms: number; bytes: number }[][];
    for (let round = 0; round < rounds; round++) {
      for (const side of (round + index) % 2 ? [0, 1] : [1, 0]) {
        runs[side]?.push(await visit(side ? rival : ours, `http://${host}/page/${index}`));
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
  site.close().closeAllConnections();
  rmSync(dir, { recursive: true, force: true, maxRetries: 10 });
}
