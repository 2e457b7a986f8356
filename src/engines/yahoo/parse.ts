import type { EngineResult, ParsedPage } from "../../core/engine.js";
import { splitDate } from "../dates.js";
import { collapseSpaces, lineText, type Selection } from "../dom.js";
import { linkedQueries } from "../features.js";
import { destinationOf } from "../links.js";
import {
  errorPage,
  hasNotice,
  isOnly,
  linksOut,
  MAX_ROWS,
  parsedAs,
  resultsPage,
  type Serp,
} from "../page.js";

const NEXT = "a.next[href]";
const DECLINE = 'button[name="reject"]';
const ADS = '.ads, [class*="TopAds"], [class*="BottomAds"]';
const WIDGET = ".g-recaptcha, .h-captcha, .cf-turnstile";
/** The click token that Yahoo adds to direct links to its own sites. */
const CLICK_TOKEN = /;_ylt=[^?#]*/;

export function parse(page: Serp): ParsedPage {
  const { $, status, url } = page;
  const items = $("#web .algo").toArray().slice(0, MAX_ROWS);
  const results = items.flatMap((item) => readResult($(item), page) ?? []);
  if (results.length > 0) {
    const next = $(NEXT).length > 0 ? { selector: NEXT } : undefined;
    return resultsPage(page, results, { next, related: linkedQueries(page, $(".AlsoTry a"), "p") });
  }

  if (isOnly(page, WIDGET)) return parsedAs("captcha");
  const list = $("#web").first();
  // The notice of a failure has the form of the notice of no results.
  const hasFailed = hasNotice(list, /^We had temporary problems/);
  if (hasFailed || status === 999 || (status === 500 && lineText(page.whole) === ""))
    return parsedAs("blocked");
  const error = errorPage(page);
  if (error) return error;
  if ($(DECLINE).length > 0) return parsedAs("consent", { decline: { selector: DECLINE } });
  if (/^(?:consent|guce)\./.test(url.hostname)) return parsedAs("consent");
  const saysEmpty =
    hasNotice(list, /^We did not find results for/) || ($(".zrp").length > 0 && $(".zrp_yst").length === 0);
  return parsedAs(saysEmpty && !linksOut(page, list) ? "empty" : "unknown");
}

function readResult(item: Selection, page: Serp): EngineResult | undefined {
  const heading = item.find("h3").first();
  // On regional hosts the link is inside the heading, and its text begins with the displayed URL.
  const inner = heading.find("a[href]").first();
  const link = inner.length > 0 ? inner : heading.closest("a[href]");
  const title = collapseSpaces(inner.attr("aria-label") ?? "") || lineText(heading);
  const destination = destinationOf(link.attr("href"), page);
  if (!destination || title === "" || item.closest(ADS).length > 0) return undefined;
  const snippet = splitDate(lineText(item.find(".compText").first()), page);
  return { title, url: destination.url.replace(CLICK_TOKEN, ""), ...snippet };
}
