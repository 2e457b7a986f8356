// Asks real manuals questions within a small budget, and exits 1 if too few answers are found.
// npm run corpus -- questions [--only given,own,unseen,lookups,five,five-unseen] [--each N] [--show]
// --each sets the look-ups for each page, and --show prints what a miss returned.
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { gunzipSync } from "node:zlib";
import { http, SearchClient } from "searchwright";
import { type DEBIAN_SITES, debianSite } from "./debian-docs.js";
import { isAnswered, lookupsOf } from "./lookups.js";

interface Question {
  /** A file of the shared corpus, or `PACKAGE/PATH` in one of Debian's manuals. */
  file: string;
  question: string;
  answer: string;
}

const SHARED = new URL("../../../shared/corpus/questions/", import.meta.url);
const LOOKUP_PAGES = [
  "postgresql-doc-15/runtime-config-wal.html",
  "postgresql-doc-15/runtime-config-logging.html",
  "postgresql-doc-15/app-pgdump.html",
  "postgresql-doc-15/libpq-connect.html",
  "git-doc/git-merge.html",
  "git-doc/git-log.html",
  "git-doc/git-config.html",
  "python3.11-doc/library/os.path.html",
  "python3.11-doc/library/os.html",
  "python3.11-doc/library/datetime.html",
  "python3.11-doc/using/cmdline.html",
  "apache2-doc/en/programs/ab.html",
];

const { only, show, each } = parseArgs({
  options: { only: { type: "string" }, show: { type: "boolean" }, each: { type: "string", default: "25" } },
}).values;
const readJson = (url: URL) => JSON.parse(readFileSync(url, "utf8"));
const given: Question[] = readJson(new URL("questions.json", SHARED));
const { own, unseen }: Record<"own" | "unseen", Question[]> = readJson(
  new URL("questions.json", import.meta.url),
);

function bytesOf(file: string): Buffer {
  if (file.endsWith(".gz")) return gunzipSync(readFileSync(new URL(file, SHARED)));
  const [site, ...path] = file.split("/");
  return readFileSync(join(debianSite(site as keyof typeof DEBIAN_SITES), ...path));
}

const files = new Set([...[...given, ...own, ...unseen].map(({ file }) => file), ...LOOKUP_PAGES]);
const server = createServer(({ url = "" }, response) => {
  const type = url.includes(".pdf") ? "application/pdf" : "text/html; charset=utf-8";
  if (files.has(url.slice(1))) response.writeHead(200, { "content-type": type }).end(bytesOf(url.slice(1)));
  else response.writeHead(404).end();
});
await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
const urlOf = (file: string) => `http://127.0.0.1:${(server.address() as AddressInfo).port}/${file}`;
let listed: string[] = [];
const search = async (query: string) => ({
  results: listed.map((file) => ({ title: query, url: urlOf(file), snippet: query })),
});
const stateDir = mkdtempSync(join(tmpdir(), "searchwright-corpus-"));
const web = new SearchClient({
  engines: [{ name: "listed", search }],
  drivers: [http()],
  network: { allowHosts: ["127.0.0.1"], allowPrivate: true },
  stateDir,
  pacing: false,
});

const maxAgeMs = 3_600_000;
const holds = (content: string, { answer }: Question) =>
  new RegExp(answer).test(content.replace(/\]\([^)\s]*\)/g, "]"));
const ask = async (file: string, query: string) =>
  (await web.fetch(urlOf(file), { query, maxTokens: 500, maxAgeMs })).content;

/** The right page is third among five. Pages of the same manual, which are the hardest to tell apart, come first. */
async function askFive({ file, question }: Question, among: Question[]): Promise<string> {
  const isSameManual = (other: string) => Number(other.slice(0, 3) === file.slice(0, 3));
  const others = [...new Set(among.map((other) => other.file))]
    .filter((other) => other !== file)
    .sort((a, b) => isSameManual(b) - isSameManual(a));
  listed = [...others.slice(0, 2), file, ...others.slice(2, 4)];
  const { results } = await web.searchAndFetch(question, { maxTokens: 1500, maxAgeMs });
  return results[2]?.page?.content ?? "";
}

async function score<Case extends { file: string; question: string }>(
  name: string,
  target: number,
  cases: () => Case[],
  answer: (each: Case) => Promise<string>,
  isRight: (content: string, each: Case) => boolean,
): Promise<void> {
  if (only && !only.split(",").includes(name)) return;
  const all = cases();
  let right = 0;
  for (const one of all) {
    const content = await answer(one);
    if (isRight(content, one)) right++;
    else console.log(`  ${one.file}: ${one.question}${show ? `\n${content}\n` : ""}`);
  }
  const passes = all.length > 0 && right / all.length >= target;
  console.log(
    `${name}: ${right} of ${all.length}, target ${Math.ceil(target * all.length)}${passes ? "" : ", FAILED"}`,
  );
  if (!passes) process.exitCode = 1;
}

try {
  const askOne = ({ file, question }: { file: string; question: string }) => ask(file, question);
  const lookups = () =>
    LOOKUP_PAGES.flatMap((file) => lookupsOf(file, bytesOf(file).toString(), Number(each)));
  await score("given", 13 / 15, () => given, askOne, holds);
  await score("own", 0.75, () => own, askOne, holds);
  await score("unseen", 0.75, () => unseen, askOne, holds);
  await score("lookups", 0.97, lookups, askOne, isAnswered);
  await score(
    "five",
    0.8,
    () => given,
    (one) => askFive(one, given),
    holds,
  );
  await score(
    "five-unseen",
    0.8,
    () => unseen,
    (one) => askFive(one, unseen),
    holds,
  );
} finally {
  await web.close();
  server.close();
  rmSync(stateDir, { recursive: true, force: true, maxRetries: 10 });
}
