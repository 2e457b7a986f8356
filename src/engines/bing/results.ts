import type { EngineResult } from "../../core/engine.js";
import { type DatedSnippet, withDate } from "../dates.js";
import { collapseSpaces, type DomElement, hasClass, lineage, lineText, type Selection } from "../dom.js";
import { destinationOf } from "../links.js";
import { MAX_ROWS, type Serp } from "../page.js";

/** Answers, people-also-ask and ads reuse the class of a result inside these. */
const NOT_ORGANIC = ["b_ans", "b_ad", "b_algo"];
const SNIPPETS = [
  '[class*="b_lineclamp"]',
  ".b_caption p, .b_snippet p, p.b_paractl, .b_algoSlug",
  "p",
  ".b_caption",
];
const LABELS = ["algoSlug_icon", "b_attribution"];

/** The organic results, in page order. */
export function readBingResults(page: Serp): EngineResult[] {
  const items = page.$("li.b_algo, #b_results > .b_algo").toArray().slice(0, MAX_ROWS);
  return items.filter(isOrganic).flatMap((item) => readResult(page.$(item), page) ?? []);
}

function isOrganic(item: DomElement): boolean {
  const [, ...around] = lineage(item);
  return !around.some(
    (outer) => outer.attribs.id === "b_context" || NOT_ORGANIC.some((name) => hasClass(outer, name)),
  );
}

function readResult(item: Selection, page: Serp): EngineResult | undefined {
  const heading = item.find(item.has("h2").length > 0 ? "h2" : ".b_algoheader").first();
  const inner = heading.find("a[href]");
  const link = (inner.length > 0 ? inner : heading.closest("a[href]")).first();
  const title = lineText(inner.length > 0 ? link : heading) || collapseSpaces(link.attr("aria-label") ?? "");
  const destination = destinationOf(link.attr("href"), page);
  if (!destination || title === "" || item.find(".b_adSlug").length > 0) return undefined;
  return { title, ...destination, ...readCaption(item, page) };
}

function readCaption(item: Selection, page: Serp): DatedSnippet {
  const paragraph = SNIPPETS.flatMap((selector) => item.find(selector).toArray()).find(
    (element) => !lineage(element).some(isExtra) && lineText([element]) !== "",
  );
  if (!paragraph) return { snippet: "" };
  const date = page.$(paragraph).find(".news_dt").first();
  const isOmitted = (element: DomElement): boolean =>
    element === date[0] ||
    LABELS.some((name) => hasClass(element, name)) ||
    (element.name === "a" && element.prev !== null && !element.next);
  const text = lineText([paragraph], isOmitted).replace(/^(?:· ?)+/, "");
  return withDate(text, lineText(date), page);
}

/** Sitelinks and tabs, which have descriptions of their own. */
function isExtra(element: DomElement): boolean {
  return (
    element.name === "h2" || ["b_deep", "b_deepdesk", "tab-content"].some((name) => hasClass(element, name))
  );
}

/** Whether a news card or a tile is among ads, or has their label. */
export function isAd(item: Selection): boolean {
  return item.closest(".b_ad").length > 0 || item.find(".b_adSlug").length > 0;
}
