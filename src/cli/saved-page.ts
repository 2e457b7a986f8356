import { gunzipSync } from "node:zlib";
import { decodeText } from "../content/charset.js";
import { categoriesOf } from "../core/categories.js";
import type { Category, EngineResult, PageEngine, PageKind, ParsedPage } from "../core/engine.js";
import { messageOf } from "../core/errors.js";
import { PAGE_LIMITS } from "../core/limits.js";
import { BUILT_IN_ENGINES } from "../engines/index.js";
import { usageError } from "./errors.js";
import { readBytes } from "./settings/text-file.js";

/** Page kinds from the most specific to the least. */
const CERTAINTY: PageKind[] = ["results", "empty", "captcha", "login", "consent", "blocked", "pending"];

/** Reads a saved page with the engine that is named, or else with the one that recognises it best. */
export async function parseSavedPage(
  file: string,
  given: { engine?: string; category?: Category; url?: string; status?: number },
): Promise<ParsedPage & { engine?: string }> {
  const html = await readHtml(file);
  // Chrome and Edge record the URL in the pages that they save, and so does `doctor`.
  const noted = /<!-- saved from url=\(\d+\)(https?:\S+) -->/.exec(html.slice(0, 4000))?.[1];
  const url = given.url ?? (noted && URL.canParse(noted) ? noted : undefined);
  const all = Object.values(BUILT_IN_ENGINES).map((create) => create());
  const owners = all.filter(({ name }) =>
    given.engine ? name === given.engine : url && new URL(url).hostname.split(".").includes(name),
  );
  const readAs = (engine: PageEngine, category: Category | undefined): ParsedPage => {
    const home = new URL("/", engine.request("q", { scripts: true }).url).href;
    const page = engine.parse({ html, url: url ?? home, status: given.status, category });
    return url ? page : { ...page, results: page.results.map((row) => markIfWrapped(row, engine)) };
  };
  const read = (engine: PageEngine): ParsedPage & { engine: string } => {
    // A page's URL tells its category. Without one, it is the first category in which the page has results.
    const categories = url || given.category ? [given.category] : categoriesOf(engine);
    const pages = categories.map((category) => readAs(engine, category));
    return {
      engine: engine.name,
      ...pages.reduce((a, b) => (a.kind !== "results" && b.kind === "results" ? b : a)),
    };
  };
  if (owners[0]) return read(owners[0]);

  const mentions = (name: string): number => html.toLowerCase().split(`${name}.com`).length;
  const [best] = all
    .filter((engine) => categoriesOf(engine).includes(given.category ?? "web"))
    .map(read)
    .filter(({ kind }) => kind !== "unknown")
    .sort(
      (a, b) =>
        CERTAINTY.indexOf(a.kind) - CERTAINTY.indexOf(b.kind) || mentions(b.engine) - mentions(a.engine),
    );
  return best ?? { kind: "unknown", results: [] };
}

/**
 * A page of unknown URL may be from a mirror or the mock, whose wrappers are on a host of their own.
 * Any site can make a link of that shape, so the target that it names is not taken for the real one.
 */
function markIfWrapped(row: EngineResult, engine: PageEngine): EngineResult {
  const { pathname, search } = new URL(row.url);
  const { origin } = new URL(engine.request("q", { scripts: true }).url);
  // A mirror may have a path of its own before the engine's.
  const paths = [...pathname.matchAll(/\//g)].map(({ index }) => pathname.slice(index));
  return paths.some((path) => engine.isLink?.(origin + path + search)) ? { ...row, unresolved: true } : row;
}

async function readHtml(file: string): Promise<string> {
  let bytes = await readBytes(file, PAGE_LIMITS.documentBytes);
  if (bytes[0] === 0x1f && bytes[1] === 0x8b) {
    try {
      bytes = gunzipSync(bytes, { maxOutputLength: PAGE_LIMITS.documentBytes });
    } catch (error) {
      const reason = error instanceof RangeError ? "it is larger than a page may be" : messageOf(error);
      throw usageError(`Cannot unpack ${file}: ${reason}.`);
    }
  }
  const html = await decodeText(bytes, "text/html");
  if (!html.trim()) throw usageError(`${file} is empty.`);
  if (/^(From: <Saved by|MIME-Version:|bplist00)/.test(html)) {
    throw usageError(`${file} is a web archive. Save the page again as "HTML only" or "complete".`);
  }
  return html;
}
