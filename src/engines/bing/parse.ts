import type { EngineResult, ParsedPage } from "../../core/engine.js";
import type { Control } from "../../core/page.js";
import { webUrl } from "../../core/util/urls.js";
import { type DatedSnippet, withDate } from "../dates.js";
import { type Element, type Elements, hasClass, isHidden, lineage, oneLine, textOf } from "../dom.js";
import { destinationOf } from "../links.js";
import { errorPage, hasNotice, isOnly, linksOut, MAX_ROWS, type Page, pageOf, resultsPage } from "../page.js";
import { metaRefresh } from "../refresh.js";

/** Ordinary pages load Turnstile's script too, so only the widget itself counts. */
const CAPTCHA = "#turnstile-widget, #b_captcha";
const WIDGET = "#turnstile-wrapper, .cf-turnstile, div.captcha";
/** Answers, people-also-ask and ads reuse the class of a result inside these. */
const NOT_ORGANIC = ["b_ans", "b_ad", "b_algo"];
const SNIPPETS = [
  '[class*="b_lineclamp"]',
  ".b_caption p, .b_snippet p, p.b_paractl, .b_algoSlug",
  "p",
  ".b_caption",
];
const LABELS = ["algoSlug_icon", "b_attribution"];
const NEXT = "a.sb_pagN[href]";
const DECLINE = "#bnp_btn_reject";
const HIDES_CONTENT = /getElementById\(["']b_content["']\).{0,80}?\.visibility\s?=\s?["']hidden/s;
/** How long a provisional page gets to reload: before its script has hidden the results, and after. */
const RELOAD_WAIT_MS = { shown: 4000, hidden: 10_000 };

export function parse(page: Page): ParsedPage {
  const { $ } = page;
  const items = $("li.b_algo, #b_results > .b_algo").toArray().slice(0, MAX_ROWS);
  const results = items.filter(isOrganic).flatMap((item) => readResult($(item), page) ?? []);
  const decline = declineControl(page);
  const reloadWaitMs = reloadWait(page);
  if (results.length > 0) {
    const correctedQuery = textOf($("#sp_requery a").first());
    return resultsPage(results, { next: nextControl(page), decline, correctedQuery, reloadWaitMs });
  }

  if ($(CAPTCHA).length > 0 || isOnly(page, WIDGET)) return pageOf("captcha");
  const error = errorPage(page);
  if (error) return error;
  const list = $("#b_results").first();
  if (willReload(page)) return pageOf("pending");
  if (saysEmpty(page, list)) return pageOf("empty", { decline, reloadWaitMs });
  if (decline && !linksOut(page, list)) return pageOf("consent", { decline });
  if (reloadWaitMs && !linksOut(page, list)) return pageOf("pending");
  // The challenge can be drawn late, into a page whose list is blank.
  return pageOf(list.length > 0 && textOf(list) === "" && page.scripts.length > 0 ? "pending" : "unknown");
}

function saysEmpty(page: Page, list: Elements): boolean {
  if (page.$(".b_no").length > 0) return !linksOut(page, list.children().not(".b_no, .b_ad, .b_ans"));
  const area = list.length > 0 ? list : page.whole;
  return hasNotice(area, /^There are no results for/) && !linksOut(page, area);
}

function isOrganic(item: Element): boolean {
  const [, ...around] = lineage(item);
  return !around.some(
    (outer) => outer.attribs.id === "b_context" || NOT_ORGANIC.some((name) => hasClass(outer, name)),
  );
}

function readResult(item: Elements, page: Page): EngineResult | undefined {
  const heading = item.find(item.has("h2").length > 0 ? "h2" : ".b_algoheader").first();
  const inner = heading.find("a[href]");
  const link = (inner.length > 0 ? inner : heading.closest("a[href]")).first();
  const title = textOf(inner.length > 0 ? link : heading) || oneLine(link.attr("aria-label") ?? "");
  const destination = destinationOf(link.attr("href"), page);
  if (!destination || title === "" || item.find(".b_adSlug").length > 0) return undefined;
  return { title, ...destination, ...readSnippet(item, page) };
}

function readSnippet(item: Elements, page: Page): DatedSnippet {
  const paragraph = SNIPPETS.flatMap((selector) => item.find(selector).toArray()).find(
    (element) => !lineage(element).some(isExtra) && textOf([element]) !== "",
  );
  if (!paragraph) return { snippet: "" };
  const date = page.$(paragraph).find(".news_dt").first();
  const isOmitted = (element: Element): boolean =>
    element === date[0] ||
    LABELS.some((name) => hasClass(element, name)) ||
    (element.name === "a" && element.prev !== null && !element.next);
  const text = textOf([paragraph], isOmitted).replace(/^(?:· ?)+/, "");
  return withDate(text, textOf(date), page);
}

/** Sitelinks and tabs, which have descriptions of their own. */
function isExtra(element: Element): boolean {
  return (
    element.name === "h2" || ["b_deep", "b_deepdesk", "tab-content"].some((name) => hasClass(element, name))
  );
}

/** Past the last page, the next link can point backwards. */
function nextControl({ $, url }: Page): Control | undefined {
  const offsetOf = (href = ""): number => Number(webUrl(href, url)?.searchParams.get("first")) || 1;
  const href = $(NEXT).attr("href");
  const previous = $("a.sb_pagP[href]").attr("href");
  const reached = Math.max(offsetOf(), previous ? offsetOf(previous) : 1);
  return href && (offsetOf(href) > reached || (reached === 1 && !href.includes("first=")))
    ? { selector: NEXT }
    : undefined;
}

/** The banner is in many pages that do not show it. */
function declineControl({ $ }: Page): Control | undefined {
  const button = $(DECLINE)[0];
  if (!button || isHidden(button) || lineage(button).some((outer) => hasClass(outer, "b_hide")))
    return undefined;
  return { selector: $(button).find("a").length > 0 ? `${DECLINE} a` : DECLINE };
}

/**
 * Bing's first answer can be a page without results that loads itself again with `rdr=1`. The second
 * answer has that parameter in its links, so only a script or a refresh counts.
 */
function willReload({ url, html, scripts }: Page): boolean {
  if (url.searchParams.has("rdr") || url.searchParams.get("q")?.includes("rdr=1")) return false;
  const reloads = (script: string): boolean => script.includes("rdr=1") && script.includes("location");
  return scripts.some(reloads) || (metaRefresh(html)?.target.includes("rdr=1") ?? false);
}

/**
 * Bing's first answer to an unknown browser is provisional, and often off topic. An inline script sets a cookie
 * and hides `#b_content`; an external one then reloads the page with `rdr=1`, or shows the content again.
 */
function reloadWait({ $, url, scripts }: Page): number | undefined {
  if (url.searchParams.has("rdr") || !scripts.some((script) => HIDES_CONTENT.test(script))) return undefined;
  const visibility = /visibility:\s*(\w+)/.exec($("#b_content").attr("style") ?? "")?.[1];
  if (visibility === "visible") return undefined;
  return visibility === "hidden" ? RELOAD_WAIT_MS.hidden : RELOAD_WAIT_MS.shown;
}
