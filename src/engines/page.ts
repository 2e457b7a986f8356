import { type CheerioAPI, load } from "cheerio/slim";
import type { EngineResult, ParsedPage, ParseInput } from "../core/engine.js";
import { SearchwrightError } from "../core/errors.js";
import { webUrl } from "../core/util/urls.js";
import type { DateContext } from "./dates.js";
import { type Element, type Elements, findIn, isElement, lineage, oneLine, textOf } from "./dom.js";
import { destinationOf, type LinkContext, type Site } from "./links.js";
import { trimMarkup } from "./markup.js";

/** A page of an engine, ready to be read. */
export interface Page extends LinkContext, DateContext {
  $: CheerioAPI;
  /** The outermost elements, which a fragment has several of. */
  whole: Elements;
  /** The whole markup, with what `$` leaves out. */
  html: string;
  /** The text of each inline script. */
  scripts: string[];
  status: number;
}

/** No engine shows more on one page, even after its list was extended to the greatest `limit`. */
export const MAX_ROWS = 300;
/** Twice the text of the wordiest challenge or notice. */
const MAX_CHALLENGE_TEXT = 2500;

export function openPage(input: ParseInput, site: Site): Page {
  const now = new Date(input?.now ?? Date.now());
  if (typeof input?.html !== "string" || Number.isNaN(now.getTime())) {
    throw new SearchwrightError(
      "invalid_input",
      "parse() takes { url, html, status?, now? }, where html is a string and now is a valid date.",
    );
  }
  const { html, scripts } = trimMarkup(input.html);
  const $ = load(html);
  return {
    $,
    whole: $.root().children(),
    html: input.html,
    scripts,
    site,
    now,
    url: webUrl(input.url) ?? new URL(site.baseUrl ?? site.home),
    status: input.status ?? 200,
    language: $.root().children("html").attr("lang"),
  };
}

/** A reading without results. */
export function pageOf(kind: ParsedPage["kind"], controls?: Partial<ParsedPage>): ParsedPage {
  return { kind, results: [], ...definedOnly(controls) };
}

/** A reading with results, of which repeats are dropped. */
export function resultsPage(rows: EngineResult[], details: Partial<ParsedPage>): ParsedPage {
  const seen = new Set<string>();
  const results = rows.filter(({ url }) => !seen.has(url) && seen.add(url));
  return { kind: "results", results, ...definedOnly(details) };
}

function definedOnly(details: Partial<ParsedPage> = {}): Partial<ParsedPage> {
  return Object.fromEntries(Object.entries(details).filter(([, value]) => value));
}

/** What a page with an error status is, once it is known to hold nothing to read or solve. */
export function errorPage({ status }: Page): ParsedPage | undefined {
  if (status < 400) return undefined;
  return pageOf([403, 418, 429].includes(status) ? "blocked" : "unknown");
}

/**
 * Whether `area` links to other sites. If it does and no result was read, the markup has changed, and
 * the page is neither empty nor still to be drawn, whatever else it shows.
 */
export function linksOut(page: Page, area: Elements, isAside?: (element: Element) => boolean): boolean {
  const leadsOut = (element: Element): boolean => {
    const link = element.name === "a" ? destinationOf(element.attribs.href, page) : undefined;
    if (!link || (isAside && lineage(element).some(isAside))) return false;
    return link.unresolved ?? !page.site.hosts.test(new URL(link.url).hostname);
  };
  return area.toArray().some((part) => findIn(part, leadsOut));
}

/** Whether the page is little more than a `widget` that any site may have, say under an article. */
export function isOnly({ $, whole }: Page, widget: string): boolean {
  return $(widget).length > 0 && textOf(whole).length < MAX_CHALLENGE_TEXT;
}

/** Whether `area` has `wording` in the engine's own voice: not in a link, nor in an echo of the query. */
export function hasNotice(area: Elements, wording: RegExp): boolean {
  const says = (element: Element): boolean =>
    element.children.some((node) => node.type === "text" && wording.test(oneLine(node.data))) &&
    !lineage(element).some(({ name }) => /^(?:a|em|b|strong)$/.test(name));
  return area.toArray().some((part) => findIn(part, says));
}

/** Whether `area` repeats the query in a sentence of its own, as a notice of no results does. */
export function echoesQuery({ $, url }: Page, area: Elements): boolean {
  const queries = [url.searchParams.get("q"), $('input[name="q"]').attr("value")].map((q) =>
    oneLine(q ?? ""),
  );
  const isEcho = (element: Element): boolean => {
    const isLeaf = /^(?:em|b|strong|span)$/.test(element.name) && !element.children.some(isElement);
    const text = isLeaf ? textOf([element]) : "";
    return text !== "" && queries.includes(text) && !lineage(element).some(({ name }) => name === "a");
  };
  return area.toArray().some((part) => findIn(part, isEcho));
}
