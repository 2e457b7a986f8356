import type { EngineResult } from "../../core/engine.js";
import { type Element, type Elements, hasClass, isElement, lineage, textOf } from "../dom.js";
import { type Destination, destinationOf } from "../links.js";
import { MAX_ROWS, type Page } from "../page.js";
import { inlineLinks } from "./inline-data.js";
import { readSnippet } from "./snippet.js";

// Google renames its generated classes and `js…` values without notice, so nothing here depends on one.

/** The ids, attributes and tags of ads, people-also-ask, AI overviews, carousels and side panels. */
const NOT_ORGANIC = {
  id: /^(?:tads|tadsb|bottomads|tvcap|rhs|bres)$/,
  attributes: ["text-ad", "ta-slot", "rw", "pcu", "agch", "pla", "initq", "q", "mcpr", "aim"].map(
    (name) => `data-${name}`,
  ),
  name: /^(?:g-(?:accordion-expander|scrolling-carousel|section-with-header|inner-card)|footer|header)$/,
};
const TITLES = 'h3, [role="heading"][aria-level="3"]';

interface Hit {
  heading: Element;
  link: Element;
  destination: Destination;
}

/** The organic results in `column`, in page order. */
export function readResults(page: Page, column: Elements): EngineResult[] {
  const headings = column
    .find(TITLES)
    .toArray()
    .slice(0, MAX_ROWS * 4);
  const titleCounts = new Map<Element, number>();
  for (const element of headings.flatMap(lineage))
    titleCounts.set(element, (titleCounts.get(element) ?? 0) + 1);

  const inlineLink = inlineLinks(page);
  const rows = headings.flatMap((heading) => {
    const hit = organicHit(heading, page, titleCounts);
    const title = textOf([heading]);
    if (!hit || title === "") return [];
    const levels = whatFollows(hit, titleCounts);
    // A sitelink has its link inside its heading, as results once had, but shows no address.
    if (hit.link.parent === heading && page.$(levels.flat()).find("cite").length === 0) return [];
    const destination = (hit.destination.unresolved && inlineLink(headerOf(hit, levels))) || hit.destination;
    const answer = featuredAnswer(hit, page);
    const result = { title, ...destination, ...(answer ? { snippet: answer } : readSnippet(levels, page)) };
    return [{ result, isFeatured: answer !== undefined }];
  });
  // A featured page that is also listed keeps its place in the list.
  const listed = new Set(rows.filter((row) => !row.isFeatured).map((row) => row.result.url));
  return rows.filter((row) => !row.isFeatured || !listed.has(row.result.url)).map((row) => row.result);
}

export function isOutsideResults(element: Element): boolean {
  return lineage(element).some(
    (outer) =>
      NOT_ORGANIC.id.test(outer.attribs.id ?? "") ||
      NOT_ORGANIC.name.test(outer.name) ||
      NOT_ORGANIC.attributes.some((name) => name in outer.attribs) ||
      hasClass(outer, "related-question-pair"),
  );
}

function organicHit(heading: Element, page: Page, titleCounts: Map<Element, number>): Hit | undefined {
  const around = lineage(heading);
  const link = [...around, ...heading.children.filter(isElement)].find(({ name }) => name === "a");
  if (!link || isOutsideResults(link) || (titleCounts.get(link) ?? 0) > 1) return undefined;
  // Cards for news, videos and places have headings too; only a named header makes one a result's.
  if (heading.name !== "h3" && !around.some(({ attribs }) => "data-snhf" in attribs)) return undefined;
  if (around.some(({ name, attribs }) => name === "table" && attribs.role === "group")) return undefined;
  const destination = destinationOf(link.attribs.href, page);
  return destination && { heading, link, destination };
}

/**
 * The elements after a result's title, level by level outwards, up to the edge of the result or the next
 * title. Nothing that belongs to another result, or to an ad, is among them.
 */
function whatFollows({ heading, link }: Hit, titleCounts: Map<Element, number>): Element[][] {
  const levels: Element[][] = [];
  for (const element of lineage(link.parent === heading ? heading : link)) {
    if (isEdge(element) || !isElement(element.parent) || isColumn(element.parent)) break;
    const level: Element[] = [];
    levels.push(level);
    for (let next = element.next; next; next = next.next) {
      if (!isElement(next)) continue;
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
  return name === "body" || /^(?:rso|search|ires|main)$/.test(attribs.id ?? "");
}

/** What stands beside a result's title, where its "About this result" menu is. */
function headerOf({ link }: Hit, levels: Element[][]): Element[] {
  const named = lineage(link).find(({ attribs }) => "data-snhf" in attribs);
  return named ? [named] : (levels.find((level) => level.length > 0) ?? []);
}

/** The passage of a featured snippet, which stands above its title. */
function featuredAnswer({ link }: Hit, { $ }: Page): string | undefined {
  const box = lineage(link).find(
    (element) => element.name === "block-component" || hasClass(element, "xpdopen"),
  );
  if (!box || $(box).find("a h3").length > 1) return undefined;
  return textOf($(box).find('[data-attrid="wa:/description"]').first());
}
