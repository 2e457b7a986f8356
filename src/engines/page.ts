import { type CheerioAPI, load } from "cheerio/slim";
import type { Category, EngineResult, ParsedPage, ParseInput } from "../core/engine.js";
import { SearchwrightError } from "../core/errors.js";
import { webUrl } from "../core/util/urls.js";
import type { DateContext } from "./dates.js";
import { collapseSpaces, type DomElement, findIn, isTag, lineage, lineText, type Selection } from "./dom.js";
import { definedOnly } from "./fields.js";
import { destinationOf, type LinkContext, type Site } from "./links.js";
import { type KeptElement, trimMarkup } from "./markup.js";
import { identifyingUrl } from "./urls.js";

/** An engine's page, parsed into a DOM. */
export interface Serp extends LinkContext, DateContext {
  $: CheerioAPI;
  /** The top-level elements. A fragment can have several. */
  whole: Selection;
  /** The original markup, including the scripts and frames that `$` leaves out. */
  html: string;
  /** The text of each inline script. */
  scripts: string[];
  status: number;
  category: Category;
}

/** A page's results, with what else its reader found. */
export type PageResults = Omit<ParsedPage, "kind">;

/** No engine shows more on one page, even after its list was extended to the greatest `limit`. */
export const MAX_ROWS = 300;
/** Twice the text length of the longest known challenge or notice page. */
const MAX_CHALLENGE_TEXT = 2500;

export function openPage(input: ParseInput, site: Site, category: Category, keep?: KeptElement): Serp {
  const now = new Date(input?.now ?? Date.now());
  if (typeof input?.html !== "string" || Number.isNaN(now.getTime())) {
    throw new SearchwrightError(
      "invalid_input",
      "parse() takes { url, html, status?, now? }, where html is a string and now is a valid date.",
    );
  }
  const { html, scripts } = trimMarkup(input.html, keep);
  const $ = load(html);
  return {
    $,
    whole: $.root().children(),
    html: input.html,
    scripts,
    site,
    now,
    category,
    url: webUrl(input.url) ?? new URL(site.baseUrl ?? site.home),
    status: input.status ?? 200,
    language: $.root().children("html").attr("lang"),
  };
}

/** A parse result for a page without results. */
export function parsedAs(kind: ParsedPage["kind"], controls?: Partial<ParsedPage>): ParsedPage {
  return { kind, results: [], ...definedOnly(controls ?? {}) };
}

/** A parse result for a page of results. Duplicates are dropped. */
export function resultsPage(
  { category }: Serp,
  rows: EngineResult[],
  details: Partial<ParsedPage>,
): ParsedPage {
  const seen = new Set<string>();
  const results = rows.filter((row) => {
    const url = identifyingUrl(row, category);
    return !seen.has(url) && seen.add(url);
  });
  return { kind: "results", results, ...definedOnly(details) };
}

/** Classifies a page by its error status. Call it once results and challenges are ruled out. */
export function errorPage({ status }: Serp): ParsedPage | undefined {
  if (status < 400) return undefined;
  return parsedAs([403, 418, 429].includes(status) ? "blocked" : "unknown");
}

/**
 * Whether `area` links to other sites. If it does and no result was read, the markup has changed, and
 * the page is neither empty nor still to be rendered, whatever else it shows.
 */
export function linksOut(page: Serp, area: Selection, isAside?: (element: DomElement) => boolean): boolean {
  const leadsOut = (element: DomElement): boolean => {
    const link = element.name === "a" ? destinationOf(element.attribs.href, page) : undefined;
    if (!link || (isAside && lineage(element).some(isAside))) return false;
    return link.unresolved ?? !page.site.hosts.test(new URL(link.url).hostname);
  };
  return area.toArray().some((part) => findIn(part, leadsOut));
}

/** Whether the page has a CAPTCHA `widget` and little else. Any site may show one under an article. */
export function isOnly({ $, whole }: Serp, widget: string): boolean {
  return $(widget).length > 0 && lineText(whole).length < MAX_CHALLENGE_TEXT;
}

/** Whether `area` has `wording` as the engine's own text, and not in a link or a highlighted copy of the query. */
export function hasNotice(area: Selection, wording: RegExp): boolean {
  const says = (element: DomElement): boolean =>
    element.children.some((node) => node.type === "text" && wording.test(collapseSpaces(node.data))) &&
    !lineage(element).some(({ name }) => /^(?:a|em|b|strong)$/.test(name));
  return area.toArray().some((part) => findIn(part, says));
}

/** Whether `area` repeats the query in a sentence of its own, as a notice of no results does. */
export function echoesQuery({ $, url }: Serp, area: Selection): boolean {
  const queries = [url.searchParams.get("q"), $('input[name="q"]').attr("value")].map((q) =>
    collapseSpaces(q ?? ""),
  );
  const isEcho = (element: DomElement): boolean => {
    const isLeaf = /^(?:em|b|strong|span)$/.test(element.name) && !element.children.some(isTag);
    const text = isLeaf ? lineText([element]) : "";
    return text !== "" && queries.includes(text) && !lineage(element).some(({ name }) => name === "a");
  };
  return area.toArray().some((part) => findIn(part, isEcho));
}
