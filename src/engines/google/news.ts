import type { EngineResult } from "../../core/engine.js";
import { isoDate, isoTime } from "../dates.js";
import { type DomElement, findIn, isTag, lineage, lineText, type Selection } from "../dom.js";
import { definedOnly } from "../fields.js";
import { destinationOf } from "../links.js";
import { MAX_ROWS, type Serp } from "../page.js";
import { isAdOrAside } from "./results.js";

/** The cards of the news tab, in page order. A card is one link that holds a heading. */
export function readGoogleNews(page: Serp, column: Selection): EngineResult[] {
  // The top stories of a web page are the same cards, but only a web page has results with an `h3` beside them.
  const isWebPage = column.find("a h3").not("[data-news-cluster-id] h3").length > 0;
  if (isWebPage || !column.is("#search, #rso")) return [];
  const headings = column.find('a :is([role="heading"], h3)').toArray().slice(0, MAX_ROWS);
  return headings.flatMap((heading) => readCard(heading, page) ?? []);
}

function readCard(heading: DomElement, page: Serp): EngineResult | undefined {
  const around = lineage(heading);
  const link = around.find(({ name }) => name === "a");
  const destination = destinationOf(link?.attribs.href, page);
  const title = lineText([heading]);
  if (!link || !destination || title === "" || around.some(isAdOrAside)) return undefined;
  const siblings = heading.parent?.children.filter(isTag) ?? [];
  const place = siblings.indexOf(heading);
  const stamp = findIn(link, ({ attribs }) => "data-ts" in attribs);
  // The snippet can be missing, and a hidden span with a full stop stands between it and the date.
  const lines = siblings.slice(place + 1).filter((part) => part.name === "div" && lineText([part]) !== "");
  const isDateLine = (line: DomElement): boolean =>
    stamp ? lineage(stamp).includes(line) : isoDate(lineText([line]), page) !== undefined;
  const dateLine = stamp ?? lines.findLast(isDateLine);
  const dateText = dateLine ? lineText([dateLine]) : "";
  return {
    title,
    ...destination,
    snippet: lineText(lines.filter((line) => !isDateLine(line)).slice(0, 1)),
    ...definedOnly({
      date: isoTime(stamp?.attribs["data-ts"]) ?? isoDate(dateText, page),
      dateText,
      source: lineText(siblings.slice(0, place).slice(-1)),
    }),
  };
}
