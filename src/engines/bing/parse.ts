import type { Category, ParsedPage } from "../../core/engine.js";
import type { Control } from "../../core/page.js";
import { webUrl } from "../../core/util/urls.js";
import { hasClass, isHidden, lineage, lineText, type Selection } from "../dom.js";
import { distinctTexts, linkedQueries } from "../features.js";
import {
  errorPage,
  hasNotice,
  isOnly,
  linksOut,
  type PageResults,
  parsedAs,
  resultsPage,
  type Serp,
} from "../page.js";
import { metaRefresh } from "../refresh.js";
import { readBingImages, readBingVideos } from "./media.js";
import { readBingNews } from "./news.js";
import { offsetOf } from "./request.js";
import { readBingResults } from "./results.js";

/** Ordinary pages load Turnstile's script too, so only the widget itself counts. */
const CAPTCHA = "#turnstile-widget, #b_captcha";
const WIDGET = "#turnstile-wrapper, .cf-turnstile, div.captcha";
const NEXT = "a.sb_pagN[href]";
const DECLINE = "#bnp_btn_reject";
const HIDES_CONTENT = /getElementById\(["']b_content["']\).{0,80}?\.visibility\s?=\s?["']hidden/s;
/** How long a provisional page gets to reload: before its script has hidden the results, and after. */
const RELOAD_WAIT_MS = { shown: 4000, hidden: 10_000 };
const NO_RESULTS = /^(?:There are no results for|We (?:did|could) ?n.t find any results)/;
const READERS: Record<Category, (page: Serp) => PageResults> = {
  web: readWeb,
  news: readBingNews,
  images: readBingImages,
  videos: readBingVideos,
};

export function parse(page: Serp): ParsedPage {
  const { $, category } = page;
  // A web page has news, pictures and videos among its results, in the same markup.
  if (category !== "web" && $("#b_results > .b_algo").length > 0) return parsedAs("unknown");
  const { results, ...details } = READERS[category](page);
  const decline = declineControl(page);
  const reloadWaitMs = reloadWait(page);
  if (results.length > 0) {
    const correctedQuery = lineText($("#sp_requery a").first());
    return resultsPage(page, results, { ...details, decline, correctedQuery, reloadWaitMs });
  }

  if ($(CAPTCHA).length > 0 || isOnly(page, WIDGET)) return parsedAs("captcha");
  const error = errorPage(page);
  if (error) return error;
  // An endless list can end with an empty part.
  if (category !== "web" && offsetOf(page.url) > 0 && lineText(page.whole) === "") return parsedAs("empty");
  const list = $(category === "web" ? "#b_results" : "#b_content, #news").first();
  if (willReload(page)) return parsedAs("pending");
  if (saysEmpty(page, list)) return parsedAs("empty", { decline, reloadWaitMs });
  if (decline && !linksOut(page, list)) return parsedAs("consent", { decline });
  if (reloadWaitMs && !linksOut(page, list)) return parsedAs("pending");
  // The challenge can be rendered late, into a page whose list is blank.
  return parsedAs(
    list.length > 0 && lineText(list) === "" && page.scripts.length > 0 ? "pending" : "unknown",
  );
}

function readWeb(page: Serp): PageResults {
  const questions = page.$('[data-tag="RelatedQnA.Item"]').toArray();
  return {
    results: readBingResults(page),
    next: nextControl(page),
    related: linkedQueries(page, page.$(".b_rs a, #brsv3 a")),
    questions: distinctTexts(questions.map(({ attribs }) => attribs["data-query"])),
  };
}

function saysEmpty(page: Serp, list: Selection): boolean {
  if (page.$(".b_no").length > 0) return !linksOut(page, list.children().not(".b_no, .b_ad, .b_ans"));
  const area = list.length > 0 ? list : page.whole;
  return hasNotice(area, NO_RESULTS) && !linksOut(page, area);
}

/** Past the last page, the next link can point backwards. */
function nextControl({ $, url }: Serp): Control | undefined {
  const href = $(NEXT).attr("href");
  const previous = $("a.sb_pagP[href]").attr("href");
  const reached = Math.max(offsetOf(url), previous ? offsetOf(webUrl(previous, url)) : 0);
  return href && (offsetOf(webUrl(href, url)) > reached || (reached === 0 && !href.includes("first=")))
    ? { selector: NEXT }
    : undefined;
}

/** The banner is in many pages that do not show it. */
function declineControl({ $ }: Serp): Control | undefined {
  const button = $(DECLINE)[0];
  if (!button || isHidden(button) || lineage(button).some((outer) => hasClass(outer, "b_hide")))
    return undefined;
  return { selector: $(button).find("a").length > 0 ? `${DECLINE} a` : DECLINE };
}

/**
 * Bing's first answer can be a page without results that loads itself again with `rdr=1`. The second
 * answer has that parameter in its links, so only a script or a refresh counts.
 */
function willReload({ url, html, scripts }: Serp): boolean {
  if (url.searchParams.has("rdr") || url.searchParams.get("q")?.includes("rdr=1")) return false;
  const reloads = (script: string): boolean => script.includes("rdr=1") && script.includes("location");
  return scripts.some(reloads) || (metaRefresh(html)?.target.includes("rdr=1") ?? false);
}

/**
 * Bing's first answer to an unknown browser is provisional, and often off topic. An inline script sets a cookie
 * and hides `#b_content`; an external one then reloads the page with `rdr=1`, or shows the content again.
 */
function reloadWait({ $, url, scripts }: Serp): number | undefined {
  if (url.searchParams.has("rdr") || !scripts.some((script) => HIDES_CONTENT.test(script))) return undefined;
  const visibility = /visibility:\s*(\w+)/.exec($("#b_content").attr("style") ?? "")?.[1];
  if (visibility === "visible") return undefined;
  return visibility === "hidden" ? RELOAD_WAIT_MS.hidden : RELOAD_WAIT_MS.shown;
}
