/** Loads and scores the search page corpus, by the rules in its README. */
import { readFileSync } from "node:fs";
import { gunzipSync } from "node:zlib";
import { bing, type Category, duckduckgo, type EngineResult, google, yahoo } from "searchwright";

export const ENGINES = { google, bing, duckduckgo, yahoo };

export interface CorpusPage {
  id: string;
  engine: keyof typeof ENGINES;
  url: string;
  query: string;
  html: string;
  /** In the library's terms, so `pending` for the corpus's `js_required`. */
  kind: string;
  results: { title: string; url: string; snippetStart?: string; imageUrl?: string }[];
  optional: string[];
  ads: string[];
  offTopic?: "yes" | "unclear";
}

const FOLDER = new URL("../../../shared/corpus/serp/", import.meta.url);

/** The engines' pages. The corpus's other pages are for `detectWall`. */
export function loadPages(): CorpusPage[] {
  const entries: CorpusPage[] = JSON.parse(readFileSync(new URL("expected.json", FOLDER), "utf8"));
  return entries
    .filter(({ engine }) => engine in ENGINES)
    .map((entry) => ({
      ...entry,
      kind: entry.kind === "js_required" ? "pending" : entry.kind,
      query: new URL(entry.url).searchParams.get("q") ?? "",
      html: gunzipSync(readFileSync(new URL(`${entry.id}.html.gz`, FOLDER))).toString(),
    }));
}

export interface VerticalPage extends CorpusPage {
  category: Category;
  results: (CorpusPage["results"][number] &
    Partial<EngineResult> & { timestamp?: number; duration?: string })[];
}

/** The news, image, video and Yahoo pages, and the recent web pages that are kept with them. */
export function loadVerticalPages(): VerticalPage[] {
  const folder = new URL("../verticals/", FOLDER);
  const entries: (VerticalPage & { file: string })[] = JSON.parse(
    readFileSync(new URL("expected.json", folder), "utf8"),
  );
  return entries.map((entry) => ({
    ...entry,
    optional: entry.optional ?? [],
    ads: entry.ads ?? [],
    html: gunzipSync(readFileSync(new URL(entry.file, folder))).toString(),
  }));
}

const squeezed = (text: string) => text.replace(/\s/g, "");
const address = (url: string) => squeezed(url).replace(/#?:~:text=.*/, "");
/** Several pictures can be on one page. */
const identity = ({ url, imageUrl = "" }: { url: string; imageUrl?: string }) => address(url) + imageUrl;

/** Adds up the readings of pages, and prints each fault as it is met. */
export class Score {
  readonly counts = { pages: 0, kinds: 0, expected: 0, found: 0, snippets: 0, wrong: 0, ads: 0 };

  constructor(readonly name: string) {}

  add(page: CorpusPage, { kind, results }: { kind: string; results: EngineResult[] }) {
    const { counts } = this;
    const fault = (text: string) => console.log(`  ${this.name}, ${page.id}: ${text}`);
    counts.pages++;
    counts.expected += page.results.length;
    if (kind === page.kind) counts.kinds++;
    else fault(`is ${page.kind}, read as ${kind}`);

    const seen = new Set<string>();
    let next = 0;
    for (const row of results) {
      const url = identity(row);
      const index = page.results.findIndex(
        (wanted, at) =>
          at >= next && identity(wanted) === url && squeezed(wanted.title) === squeezed(row.title),
      );
      const wanted = page.results[index];
      if (wanted && !seen.has(url)) {
        next = index + 1;
        counts.found++;
        if (row.snippet.startsWith(wanted.snippetStart?.trim() ?? "")) counts.snippets++;
        else fault(`snippet "${row.snippet.slice(0, 50)}" should begin "${wanted.snippetStart}"`);
      } else if (seen.has(url) || !page.optional.some((optional) => address(optional) === url)) {
        counts[page.ads.includes(row.title) ? "ads" : "wrong"]++;
        fault(`wrong row "${row.title}" ${row.url}`);
      }
      seen.add(url);
    }
    for (const wanted of page.results) if (!seen.has(identity(wanted))) fault(`missed "${wanted.title}"`);
  }

  /** Prints the figures, and fails the script if one is below its target. */
  report() {
    const { pages, kinds, expected, found, snippets, wrong, ads } = this.counts;
    verdict(
      kinds === pages && found >= expected * 0.99 && snippets >= expected * 0.97 && wrong + ads === 0,
      `${this.name}: kinds ${kinds}/${pages}, results ${found}/${expected}, snippets ${snippets}/${expected}, wrong rows ${wrong}, ads ${ads}`,
    );
  }
}

/** Prints one line of figures. A failed one makes the script exit with 1. */
export function verdict(passed: boolean, figures: string) {
  console.log(`${passed ? "ok  " : "FAIL"} ${figures}`);
  if (!passed) process.exitCode = 1;
}
