// Opens the URLs of passages from real manuals in Chromium, and exits 1 if too few scroll to their passage.
// npm run corpus -- citations [--each N]: N passages of each page.
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { chromium } from "patchright";
import { http, SearchClient } from "searchwright";
import { findBrowser } from "../../src/browser/find.js";
import { debianSite } from "./debian-docs.js";

const TARGET = 0.9;
const CONFINED = ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--no-proxy-server"];
const each = Number(parseArgs({ options: { each: { type: "string", default: "10" } } }).values.each);
const sphinx = readFileSync(join(debianSite("python3.11-doc"), "library/functools.html"), "utf8");
const docbook = readFileSync(join(debianSite("postgresql-doc-15"), "datatype-numeric.html"), "utf8");
const withoutIds = (html: string) => html.replace(/ (id|name)="[^"]*"/g, "");
const PAGES: Record<string, string> = {
  "/sphinx": sphinx,
  "/sphinx-without-ids": withoutIds(sphinx),
  "/docbook-without-ids": withoutIds(docbook),
};

const server = createServer(({ url = "" }, response) =>
  response.writeHead(PAGES[url] ? 200 : 404, { "content-type": "text/html; charset=utf-8" }).end(PAGES[url]),
);
await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
const origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
const stateDir = mkdtempSync(join(tmpdir(), "searchwright-corpus-"));
const network = { allowHosts: ["127.0.0.1"], allowPrivate: true };
const web = new SearchClient({ drivers: [http()], network, stateDir, pacing: false });
const browser = await chromium.launch({ executablePath: await findBrowser(), args: CONFINED });

/** Runs in the page: whether the text in the viewport has these letters and digits. */
function shows(letters: string): boolean {
  const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  const range = document.createRange();
  let shown = "";
  while (walker.nextNode()) {
    range.selectNode(walker.currentNode);
    const { top, bottom } = range.getBoundingClientRect();
    if (bottom > 0 && top < innerHeight) shown += walker.currentNode.textContent;
  }
  return shown.replace(/[^\p{L}\p{N}]/gu, "").includes(letters);
}

async function scrollsTo(url: string, text: string): Promise<boolean> {
  const tab = await browser.newPage();
  await tab.goto(url);
  const letters = text.replace(/[^\p{L}\p{N}]/gu, "").slice(0, 25);
  const isShown = await tab
    .waitForFunction(shows, letters, { timeout: 5000, polling: 100 })
    .then(Boolean, () => false);
  await tab.close();
  return isShown;
}

try {
  for (const path of Object.keys(PAGES)) {
    const options = { format: "text", maxTokens: 1e6, include: ["passages"] } as const;
    const { passages = [] } = await web.fetch(origin + path, options);
    const sample = passages
      .filter((_, index) => (index + 1) % Math.floor(passages.length / each) === 0)
      .slice(0, each);
    let right = 0;
    for (const { url, text } of sample) {
      if (await scrollsTo(url, text)) right++;
      else console.log(`  ${url}`);
    }
    const passes = sample.length > 0 && right >= sample.length * TARGET;
    console.log(`${path}: ${right} of ${sample.length} passages${passes ? "" : ", FAILED"}`);
    if (!passes) process.exitCode = 1;
  }
} finally {
  await Promise.all([browser.close(), web.close()]);
  server.close();
  rmSync(stateDir, { recursive: true, force: true, maxRetries: 10 });
}
