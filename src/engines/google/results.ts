import type { EngineResult } from "../../core/engine.js";
import {
  type Element,
  type Elements,
  findIn,
  hasClass,
  hidesItself,
  isBlock,
  isElement,
  lineage,
  nextElement,
  textOf,
} from "../dom.js";
import { type Destination, destinationOf } from "../links.js";
import { MAX_ROWS, type Page } from "../page.js";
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
const ADDRESS = /^(?:https?:\/\/)?[\w-]+\.\S+$| › /;

interface Hit {
  heading: Element;
  title: string;
  link: Element;
  isLinkInside: boolean;
  destination: Destination;
}

/** The organic results in `column`, in page order, of those with such `links`. */
export function readResults(page: Page, column: Elements, links: "any" | "wrapped"): EngineResult[] {
  const headings = titlesIn(column);
  const titleCounts = new Map<Element, number>();
  for (const element of headings.flatMap(lineage))
    titleCounts.set(element, (titleCounts.get(element) ?? 0) + 1);

  const inlineLink = inlineLinks(page);
  const hits = headings
    .flatMap((heading) => organicHit(heading, page, titleCounts) ?? [])
    .filter(({ link }) => links === "any" || WRAPPED.test(link.attribs.href ?? ""));
  const columnHas = (test: (element: Element) => boolean): boolean =>
    column.toArray().some((part) => findIn(part, test));
  const mayHaveSitelinks = hits.some((hit) => !hit.isLinkInside) || columnHas(({ name }) => name === "cite");
  const marksSnippets = columnHas(isMarkedSnippet);
  const rows = hits.slice(0, MAX_ROWS).flatMap((hit) => {
    const levels = whatFollows(hit, titleCounts);
    // A sitelink has its link inside its heading, as results once had, but shows no address.
    if (hit.isLinkInside && mayHaveSitelinks && !levels.flat().some(showsAddress)) return [];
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
      ...(answer ? { snippet: answer } : readSnippet(bodyOf(hit, levels, page), page, marksSnippets)),
    };
    return [{ result, isFeatured: answer !== undefined }];
  });
  // A featured page that is also listed keeps its place in the list.
  const listed = new Set(rows.filter((row) => !row.isFeatured).map((row) => row.result.url));
  return rows.filter((row) => !row.isFeatured || !listed.has(row.result.url)).map((row) => row.result);
}

function titlesIn(column: Elements): Element[] {
  const headings = column
    .find('h3, [role="heading"][aria-level="3"]')
    .toArray()
    .slice(0, MAX_ROWS * 4);
  const isLinked = (heading: Element): boolean => heading.name === "h3" && lineage(heading).some(isLink);
  if (column.is("#search, #rso, #ires") || headings.some(isLinked)) return headings;
  // Some basic pages have no headings. A card begins with a link that holds a title and an address.
  const titles = column
    .find(BASIC_TITLE)
    .toArray()
    .filter((title) => {
      const address = nextElement(title);
      // An answer's source has the same two parts, but as blocks inside spans.
      return address && ADDRESS.test(textOf([address])) && !title.children.some(isBlock);
    });
  return titles.length > 0 ? titles.slice(0, MAX_ROWS) : headings;
}

/** The parts of `levels` that may hold the snippet. */
function bodyOf({ heading, link }: Hit, levels: Element[][], { $ }: Page): Element[][] {
  // The page for simple browsers lays its text out in tables, which elsewhere hold sitelinks.
  if (heading.name === "span") return levels.map((level) => [...level, ...$(level).find("td")]);
  if (!showsAddress(link)) return levels;
  // The site's name and address are repeated beside a link that shows them.
  return levels.map((level) => level.filter((part) => !showsAddress(part) || findIn(part, isMarkedSnippet)));
}

function isLink({ name }: Element): boolean {
  return name === "a";
}

function showsAddress(element: Element): boolean {
  return findIn(element, ({ name }) => name === "cite") !== undefined;
}

/** Whether `element` is in an ad or another feature, or in a part of the column that is folded away. */
export function isOutsideResults(element: Element): boolean {
  const around = lineage(element);
  const isFeature = (outer: Element): boolean =>
    NOT_ORGANIC.id.test(outer.attribs.id ?? "") ||
    NOT_ORGANIC.name.test(outer.name) ||
    NOT_ORGANIC.attributes.some((name) => name in outer.attribs) ||
    hasClass(outer, "related-question-pair");
  return around.some(isFeature) || around.slice(0, around.findIndex(isColumn)).some(hidesItself);
}

function organicHit(heading: Element, page: Page, titleCounts: Map<Element, number>): Hit | undefined {
  const around = lineage(heading);
  const link = around.find(isLink) ?? findIn(heading, isLink);
  if (!link || isOutsideResults(link) || (titleCounts.get(link) ?? 0) > 1) return undefined;
  // Cards for news, videos and places have headings too; only a named header makes one a result's.
  const isCard = heading.name !== "h3" && heading.attribs.role === "heading";
  if (isCard && !around.some(({ attribs }) => "data-snhf" in attribs)) return undefined;
  if (around.some(({ name, attribs }) => name === "table" && attribs.role === "group")) return undefined;
  const destination = destinationOf(link.attribs.href, page);
  const title = textOf([heading]);
  return destination && title !== ""
    ? { heading, title, link, isLinkInside: !around.includes(link), destination }
    : undefined;
}

/**
 * The elements after a result's title, level by level outwards, up to the edge of the result or the next
 * title. Nothing that belongs to another result, or to an ad, is among them.
 */
function whatFollows({ heading, link, isLinkInside }: Hit, titleCounts: Map<Element, number>): Element[][] {
  const levels: Element[][] = [];
  for (const element of lineage(isLinkInside ? heading : link)) {
    const isWholeRow = levels.length > 0 && (!isElement(element.parent) || isColumn(element.parent));
    if (isEdge(element) || isWholeRow || isColumn(element)) break;
    const level: Element[] = [];
    levels.push(level);
    for (let next = nextElement(element); next; next = nextElement(next)) {
      if (titleCounts.has(next)) return levels;
      level.push(next);
    }
  }
  return levels;
}

function isEdge({ attribs }: Element): boolean {
  return "data-snc" in attribs || "data-rpos" in attribs || "data-sokoban-container" in attribs;
}

function isColumn({ name, attribs }: Element): boolean {
  return name === "body" || /^(?:rso|search|ires|main|center_col)$/.test(attribs.id ?? "");
}

/** What stands beside a result's title, where its "About this result" menu is. */
function headerOf({ link }: Hit, levels: Element[][], { $ }: Page): Element[] {
  const named = lineage(link).find(({ attribs }) => "data-snhf" in attribs);
  const parts = named ? [named] : (levels.find((level) => level.length > 0) ?? []);
  return [...parts, ...$(parts).find("[jsdata]")];
}

/** A result's link and the elements around it that hold no other title. */
function wrappersOf({ link }: Hit, titleCounts: Map<Element, number>): Element[] {
  return lineage(link).filter((outer) => (titleCounts.get(outer) ?? 1) === 1);
}

/** A video result keeps its real URL in `data-curl`, on an element around its link. */
function videoLink(hit: Hit, titleCounts: Map<Element, number>, page: Page): Destination | undefined {
  const video = wrappersOf(hit, titleCounts).find(({ attribs }) => attribs["data-curl"]);
  const destination = video && destinationOf(video.attribs["data-curl"], page);
  return destination?.unresolved ? undefined : destination;
}

/** The passage of a featured snippet, which stands above its title. */
function featuredAnswer({ link }: Hit, titleCounts: Map<Element, number>): string | undefined {
  const box = lineage(link).find((outer) => outer.name === "block-component" || hasClass(outer, "xpdopen"));
  // A knowledge panel is such a box too, and can hold the whole list.
  if (!box || (titleCounts.get(box) ?? 0) > 2) return undefined;
  const passage = findIn(box, ({ attribs }) => attribs["data-attrid"] === "wa:/description");
  return passage ? textOf([passage]) : "";
}
