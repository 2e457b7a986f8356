import type { EngineResult } from "../../core/engine.js";
import type { DomElement, Selection } from "../dom.js";
import { findIn, hasClass, hidesItself, isBlock, isTag, lineage, lineText, nextElement } from "../dom.js";
import { type Destination, destinationOf } from "../links.js";
import { MAX_ROWS, type Serp } from "../page.js";
import { inlineLinks } from "./inline-data.js";
import { isMarkedSnippet, readSnippet } from "./snippet.js";

// Google renames its generated classes and `js…` values without notice, so nothing here depends on one.

/** The ids, attributes and tags of ads, people-also-ask, AI overviews, carousels and side panels. */
const NOT_ORGANIC = {
  id: /^(?:tads|tadsb|bottomads|tvcap|rhs|bres)$/,
  attributes: ["text-ad", "ta-slot", "rw", "pcu", "agch", "pla", "initq", "q", "ullb", "mcpr", "aim"].map(
    (name) => `data-${name}`,
  ),
  name: /^(?:g-(?:accordion-expander|scrolling-carousel|section-with-header|inner-card)|footer|header)$/,
};
const BASIC_TITLE = "div:first-child > a:first-child > :is(div, span):first-child:nth-last-child(2)";
const WRAPPED = /\/(?:url|goto)\?/;
const DISPLAY_URL = /^(?:https?:\/\/)?[\w-]+\.\S+$| › /;

interface Hit {
  heading: DomElement;
  title: string;
  link: DomElement;
  isLinkInside: boolean;
  destination: Destination;
}

/** The organic results in `column`, in page order, optionally only those with redirect links. */
export function readGoogleResults(page: Serp, column: Selection, links: "any" | "wrapped"): EngineResult[] {
  const headings = titlesIn(column);
  const titleCounts = new Map<DomElement, number>();
  for (const element of headings.flatMap(lineage))
    titleCounts.set(element, (titleCounts.get(element) ?? 0) + 1);

  const inlineLink = inlineLinks(page);
  const hits = headings
    .flatMap((heading) => organicHit(heading, page, titleCounts) ?? [])
    .filter(({ link }) => links === "any" || WRAPPED.test(link.attribs.href ?? ""));
  const columnHas = (test: (element: DomElement) => boolean): boolean =>
    column.toArray().some((part) => findIn(part, test));
  const mayHaveSitelinks = hits.some((hit) => !hit.isLinkInside) || columnHas(({ name }) => name === "cite");
  const marksSnippets = columnHas(isMarkedSnippet);
  const rows = hits.slice(0, MAX_ROWS).flatMap((hit) => {
    const levels = whatFollows(hit, titleCounts);
    // A sitelink has its link inside its heading, as results once had, but shows no URL.
    if (hit.isLinkInside && mayHaveSitelinks && !levels.flat().some(showsUrl)) return [];
    const destination = hit.destination.unresolved
      ? (inlineLink(headerOf(hit, levels, page)) ??
        inlineLink(wrappersOf(hit, titleCounts)) ??
        videoLink(hit, titleCounts, page) ??
        hit.destination)
      : hit.destination;
    const answer = featuredAnswer(hit, titleCounts);
    const result = {
      title: hit.title,
      ...destination,
      ...(answer ? { snippet: answer } : readSnippet(snippetAreas(hit, levels, page), page, marksSnippets)),
    };
    return [{ result, isFeatured: answer !== undefined }];
  });
  // A featured page that is also listed keeps its place in the list.
  const listed = new Set(rows.filter((row) => !row.isFeatured).map((row) => row.result.url));
  return rows.filter((row) => !row.isFeatured || !listed.has(row.result.url)).map((row) => row.result);
}

function titlesIn(column: Selection): DomElement[] {
  const headings = column
    .find('h3, [role="heading"][aria-level="3"]')
    .toArray()
    .slice(0, MAX_ROWS * 4);
  const isLinked = (heading: DomElement): boolean => heading.name === "h3" && lineage(heading).some(isLink);
  if (column.is("#search, #rso, #ires") || headings.some(isLinked)) return headings;
  // Some basic pages have no headings. A card begins with a link that holds a title and a displayed URL.
  const titles = column
    .find(BASIC_TITLE)
    .toArray()
    .filter((title) => {
      const displayUrl = nextElement(title);
      // An answer's source has the same two parts, but as blocks inside spans.
      return displayUrl && DISPLAY_URL.test(lineText([displayUrl])) && !title.children.some(isBlock);
    });
  return titles.length > 0 ? titles.slice(0, MAX_ROWS) : headings;
}

/** The parts of `levels` that may hold the snippet. */
function snippetAreas({ heading, link }: Hit, levels: DomElement[][], { $ }: Serp): DomElement[][] {
  // The page for simple browsers lays its text out in tables, which elsewhere hold sitelinks.
  if (heading.name === "span") return levels.map((level) => [...level, ...$(level).find("td")]);
  if (!showsUrl(link)) return levels;
  // The site's name and URL are repeated beside a link that shows them.
  return levels.map((level) => level.filter((part) => !showsUrl(part) || findIn(part, isMarkedSnippet)));
}

function isLink({ name }: DomElement): boolean {
  return name === "a";
}

function showsUrl(element: DomElement): boolean {
  return findIn(element, ({ name }) => name === "cite") !== undefined;
}

/** Whether `element` itself is an ad, or a feature that is told by its id or attributes. */
export function isAdOrAside({ attribs }: DomElement): boolean {
  return NOT_ORGANIC.id.test(attribs.id ?? "") || NOT_ORGANIC.attributes.some((name) => name in attribs);
}

/** Whether `element` is in an ad or another feature, or in a part of the column that is folded away. */
export function isOutsideResults(element: DomElement): boolean {
  const around = lineage(element);
  const isFeature = (outer: DomElement): boolean =>
    isAdOrAside(outer) || NOT_ORGANIC.name.test(outer.name) || hasClass(outer, "related-question-pair");
  return around.some(isFeature) || around.slice(0, around.findIndex(isColumn)).some(hidesItself);
}

function organicHit(heading: DomElement, page: Serp, titleCounts: Map<DomElement, number>): Hit | undefined {
  const around = lineage(heading);
  const link = around.find(isLink) ?? findIn(heading, isLink);
  if (!link || isOutsideResults(link) || (titleCounts.get(link) ?? 0) > 1) return undefined;
  // Cards for news, videos and places have headings too; such a heading is a result only inside `data-snhf`.
  const isCard = heading.name !== "h3" && heading.attribs.role === "heading";
  if (isCard && !around.some(({ attribs }) => "data-snhf" in attribs)) return undefined;
  if (around.some(({ name, attribs }) => name === "table" && attribs.role === "group")) return undefined;
  const destination = destinationOf(link.attribs.href, page);
  const title = lineText([heading]);
  return destination && title !== ""
    ? { heading, title, link, isLinkInside: !around.includes(link), destination }
    : undefined;
}

/**
 * The elements after a result's title, level by level outwards, up to the edge of the result or the next
 * title. Nothing that belongs to another result, or to an ad, is among them.
 */
function whatFollows(
  { heading, link, isLinkInside }: Hit,
  titleCounts: Map<DomElement, number>,
): DomElement[][] {
  const levels: DomElement[][] = [];
  for (const element of lineage(isLinkInside ? heading : link)) {
    const isWholeRow = levels.length > 0 && (!isTag(element.parent) || isColumn(element.parent));
    if (isEdge(element) || isWholeRow || isColumn(element)) break;
    const level: DomElement[] = [];
    levels.push(level);
    for (let next = nextElement(element); next; next = nextElement(next)) {
      if (titleCounts.has(next)) return levels;
      level.push(next);
    }
  }
  return levels;
}

function isEdge({ attribs }: DomElement): boolean {
  return "data-snc" in attribs || "data-rpos" in attribs || "data-sokoban-container" in attribs;
}

function isColumn({ name, attribs }: DomElement): boolean {
  return name === "body" || /^(?:rso|search|ires|main|center_col)$/.test(attribs.id ?? "");
}

/** The elements beside a result's title. They hold its "About this result" menu, which has the `jsdata` key. */
function headerOf({ link }: Hit, levels: DomElement[][], { $ }: Serp): DomElement[] {
  const named = lineage(link).find(({ attribs }) => "data-snhf" in attribs);
  const parts = named ? [named] : (levels.find((level) => level.length > 0) ?? []);
  return [...parts, ...$(parts).find("[jsdata]")];
}

/** A result's link and the elements around it that hold no other title. */
function wrappersOf({ link }: Hit, titleCounts: Map<DomElement, number>): DomElement[] {
  return lineage(link).filter((outer) => (titleCounts.get(outer) ?? 1) === 1);
}

/** A video result keeps its real URL in `data-curl`, on an element around its link. */
function videoLink(hit: Hit, titleCounts: Map<DomElement, number>, page: Serp): Destination | undefined {
  const video = wrappersOf(hit, titleCounts).find(({ attribs }) => attribs["data-curl"]);
  const destination = video && destinationOf(video.attribs["data-curl"], page);
  return destination?.unresolved ? undefined : destination;
}

/** The passage of a featured snippet, which stands above its title. */
function featuredAnswer({ link }: Hit, titleCounts: Map<DomElement, number>): string | undefined {
  const box = lineage(link).find((outer) => outer.name === "block-component" || hasClass(outer, "xpdopen"));
  // A knowledge panel is such a box too, and can hold the whole list.
  if (!box || (titleCounts.get(box) ?? 0) > 2) return undefined;
  const passage = findIn(box, ({ attribs }) => attribs["data-attrid"] === "wa:/description");
  return passage ? lineText([passage]) : "";
}
