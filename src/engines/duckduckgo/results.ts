import type { EngineResult } from "../../core/engine.js";
import { type DatedSnippet, isoDate, withDate } from "../dates.js";
import { type DomElement, findIn, hasClass, isTag, lineage, lineText, nextElement } from "../dom.js";
import { destinationOf } from "../links.js";
import { MAX_ROWS, type Serp } from "../page.js";

/** The organic results, whichever of the three sites the page is from. */
export function readDuckDuckGoResults(page: Serp): EngineResult[] {
  const links = page.$("a").toArray().filter(snippetReader).slice(0, MAX_ROWS);
  return links.flatMap((link) => {
    const title = lineText([link]);
    const destination = destinationOf(link.attribs.href, page);
    if (!destination || title === "" || lineage(link).some(isNotOrganic)) return [];
    // The last page can end with a row that only links to the same query on Google.
    if (title === "EOF" && destination.url.includes("google.com/search?")) return [];
    return [{ title, ...destination, snippet: "", ...snippetReader(link)?.(link, page) }];
  });
}

/** How to read the snippet that goes with `link`, if it is a result's title. */
function snippetReader(link: DomElement): ((link: DomElement, page: Serp) => DatedSnippet) | undefined {
  if (link.attribs["data-testid"] === "result-title-a") return scriptSnippet;
  if (hasClass(link, "result__a")) return htmlSnippet;
  if (hasClass(link, "result-link")) return liteSnippet;
  const isHeading = isTag(link.parent) && link.parent.name === "h2";
  return isHeading && lineage(link).some(({ attribs }) => attribs["data-testid"] === "result")
    ? scriptSnippet
    : undefined;
}

/** Ads, and what the JavaScript site shows among and beside its results: news, maps, answers. */
export function isNotOrganic(element: DomElement): boolean {
  const { id, "data-layout": layout = "organic", "data-testid": testId } = element.attribs;
  const isAd = id === "ads" || hasClass(element, "result--ad") || hasClass(element, "result-sponsored");
  return isAd || layout !== "organic" || testId === "ad" || testId === "sidebar";
}

function withClass(parts: (DomElement | undefined)[], name: string): DomElement[] {
  return parts.flatMap((part) => (part && findIn(part, (element) => hasClass(element, name))) ?? []);
}

/** The date is a span of its own before the text, with nothing between them. */
function scriptSnippet(link: DomElement, page: Serp): DatedSnippet {
  const around = lineage(link);
  const article = around.findIndex(({ name }) => name === "article");
  const [header = link, item = link] = around.slice(Math.max(article - 1, 0));
  const box = findIn(item, ({ attribs }) => attribs["data-result"] === "snippet") ?? nextElement(header);
  if (!box || findIn(box, ({ name }) => name === "h3")) return { snippet: "" };
  const text = lineText([box]);
  const isLeadingDate = (element: DomElement): boolean => {
    const isLeaf = element.name === "span" && !element.children.some(isTag);
    const part = isLeaf && element.next ? lineText([element]) : "";
    return part.length > "YYYY".length && text.startsWith(part) && isoDate(part, page) !== undefined;
  };
  const lead = findIn(box, isLeadingDate);
  const dateText = lead ? lineText([lead]) : "";
  return withDate(text.slice(dateText.length).replace(/^[ ·]+/, ""), dateText, page);
}

function htmlSnippet(link: DomElement, page: Serp): DatedSnippet {
  const item = lineage(link).find((outer) => hasClass(outer, "result") || hasClass(outer, "web-result"));
  const extras = withClass([item], "result__extras__url").flatMap(({ children }) => children);
  const spans = extras.filter((node) => isTag(node) && node.name === "span");
  const stamps = [...spans, ...withClass([item], "result__timestamp")].map((stamp) => lineText([stamp]));
  const dateText = stamps.find((text) => isoDate(text, page)) ?? "";
  return withDate(lineText(withClass([item], "result__snippet")), dateText, page);
}

/** A result is a run of table rows, any of which but the title's may be missing. */
function liteSnippet(link: DomElement, page: Serp): DatedSnippet {
  const rows: DomElement[] = [];
  const titleRow = lineage(link).find(({ name }) => name === "tr");
  for (let row = titleRow && nextElement(titleRow); row && rows.length < 3; row = nextElement(row)) {
    if (withClass([row], "result-link").length > 0) break;
    rows.push(row);
  }
  return withDate(lineText(withClass(rows, "result-snippet")), lineText(withClass(rows, "timestamp")), page);
}
