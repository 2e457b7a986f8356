import type { EngineResult } from "../../core/engine.js";
import { type DatedSnippet, isoDate, withDate } from "../dates.js";
import { type Element, type Elements, isElement, textOf } from "../dom.js";
import { destinationOf } from "../links.js";
import { MAX_ROWS, type Page } from "../page.js";

/** One of DuckDuckGo's sites: what its title links are, and how to get from one to its snippet. */
interface Layout {
  titles: string;
  snippet(link: Elements, page: Page): DatedSnippet;
}

const ADS = '[data-layout="ad"], [data-testid="ad"], .result--ad, .result-sponsored, #ads';

const LAYOUTS: Layout[] = [
  { titles: 'article a[data-testid="result-title-a"]', snippet: scriptSnippet },
  { titles: "a.result__a", snippet: htmlSnippet },
  { titles: "a.result-link", snippet: liteSnippet },
];

/** The organic results of whichever site the page is from. */
export function readResults(page: Page): EngineResult[] {
  for (const { titles, snippet } of LAYOUTS) {
    const links = page.$.root().find(titles).toArray().slice(0, MAX_ROWS);
    const results = links.flatMap((element) => {
      const link = page.$(element);
      const title = textOf(link);
      const destination = destinationOf(element.attribs.href, page);
      if (!destination || title === "" || link.closest(ADS).length > 0) return [];
      // The last page can end with a row that only hands the query on to Google.
      if (title === "EOF" && destination.url.includes("google.com/search?")) return [];
      return [{ title, ...destination, ...snippet(link, page) }];
    });
    if (results.length > 0) return results;
  }
  return [];
}

/** The date is a span of its own before the text, with nothing between them. */
function scriptSnippet(link: Elements, page: Page): DatedSnippet {
  const named = link.closest("article").find('[data-result="snippet"]').first();
  const box = named.length > 0 ? named : link.closest("h2").parent().not("article").next();
  const isLeading = (span: Element): boolean => !span.prev && isElement(span.next);
  const lead = box.find("span").toArray().find(isLeading);
  const leadText = lead ? textOf([lead]) : "";
  const dateText = isoDate(leadText, page) ? leadText : "";
  const text = textOf(box, (element) => dateText !== "" && element === lead);
  return withDate(text, dateText, page);
}

function htmlSnippet(link: Elements, page: Page): DatedSnippet {
  const item = link.closest(".result, .web-result, .result__body");
  const stamps = item.find(".result__extras__url > span, .result__timestamp").toArray();
  const dateText = stamps.map((stamp) => textOf([stamp])).find((text) => isoDate(text, page));
  return withDate(textOf(item.find(".result__snippet").first()), dateText ?? "", page);
}

/** A result is a run of table rows, any of which but the title's may be missing. */
function liteSnippet(link: Elements, page: Page): DatedSnippet {
  const rows: Element[] = [];
  let row = link.closest("tr").next();
  for (; row[0] && rows.length < 3 && row.find("a.result-link").length === 0; row = row.next())
    rows.push(row[0]);
  const part = (selector: string): string => textOf(page.$(rows).find(selector).first());
  return withDate(part(".result-snippet"), part(".timestamp"), page);
}
