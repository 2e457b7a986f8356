import type { ParsedPage } from "../../core/engine.js";
import type { Control } from "../../core/page.js";
import { isHidden, lineText, type Selection } from "../dom.js";
import { linkedQueries } from "../features.js";
import type { Serp } from "../page.js";
import { echoesQuery, errorPage, hasNotice, isOnly, linksOut, parsedAs, resultsPage } from "../page.js";
import { parseFeed } from "./feed.js";
import { firstFeedUrl, tokenOf } from "./feed-urls.js";
import { isNotOrganic, readDuckDuckGoResults } from "./results.js";

const CHALLENGE =
  '#challenge-form, [data-testid="anomaly-modal"], .anomaly-modal, .anomaly-modal__modal, .anomaly-modal__title';
const NO_RESULTS = '.result--no-result, #links .no-results, [data-testid="no-results"]';
/** Where the JavaScript site renders its results. */
const APP = '#react-layout, [data-testid="mainline"], .react-results--main';
const MORE = "#more-results:not([disabled])";

export function parse(page: Serp): ParsedPage {
  const { $, category } = page;
  const feed = category === "web" ? undefined : parseFeed(page, category);
  if (feed) return feed;
  // The challenge can cover earlier results, when it answers a request for more.
  const challenges = $(CHALLENGE).toArray();
  if (challenges.some((element) => !isHidden(element))) return parsedAs("captcha");
  const results = category === "web" ? readDuckDuckGoResults(page) : [];
  if (results.length > 0) {
    const related = linkedQueries(page, $('[data-layout="related_searches"] a'));
    return resultsPage(page, results, {
      next: nextControl(page),
      correctedQuery: correctedQuery(page),
      related,
    });
  }
  const feedUrl = category !== "web" && page.status === 200 && firstFeedUrl(page, category);
  if (feedUrl) return parsedAs("pending", { feedUrl });

  if (page.scripts.some((script) => /^\s*DDG\.deep\.anomalyDetectionBlock\(/.test(script))) {
    return parsedAs("captcha");
  }
  if (isRefusal(page)) return parsedAs("blocked");
  const error = errorPage(page);
  if (error) return error;
  // One way in which DuckDuckGo refuses a feed is to leave the token out of its page.
  if (category !== "web") return parsedAs(isShell(page) && !tokenOf(page) ? "blocked" : "unknown");
  const lists = $(`#links, table, ${APP}`).slice(0, 10);
  if (linksOut(page, lists, isNotOrganic)) return parsedAs("unknown");
  if (saysEmpty(page, lists)) return parsedAs("empty");
  return parsedAs(isShell(page) ? "pending" : "unknown");
}

/** The JavaScript site as it is served, before the script with its results has come. */
function isShell({ $, html, scripts, url, whole }: Serp): boolean {
  if ($(`${APP}, #deep_preload_link`).length > 0 || html.includes("/d.js?q=")) return true;
  return url.searchParams.has("q") && scripts.length > 0 && lineText(whole) === "";
}

/** The no-JS sites can refuse with one line of text that holds an email address. */
function isRefusal({ status, url, html }: Serp): boolean {
  const isBareLine = html.length < 1000 && /error-lite\S*@duckduckgo\.com/.test(html);
  return status === 202 || isBareLine || /\/static-pages\/(?:418|403)/.test(url.pathname);
}

function saysEmpty(page: Serp, lists: Selection): boolean {
  const app = page.$(APP).first();
  const hasTips = app.find("p ~ ul > li").length > 1 && echoesQuery(page, app.find("p").slice(0, 10));
  if (hasTips || page.$(NO_RESULTS).length > 0 || isOnly(page, ".no-results")) return true;
  const area = lists.length > 0 ? lists : page.whole;
  return hasNotice(area, /^No (?:more )?results(?: found|\.)/) && !linksOut(page, area, isNotOrganic);
}

/** The no-JS sites have a form for each direction, told apart by the offsets in them. */
function nextControl({ $ }: Serp): Control | undefined {
  if ($(MORE).length > 0) return { selector: MORE };
  const forms = $("form").toArray().slice(0, 20);
  const offsets = forms.flatMap((element) => {
    const form = $(element);
    const value = (selector: string): string => form.find(selector).attr("value") ?? "";
    const isBack =
      form.hasClass("prev_form") ||
      value('[name="dc"]').startsWith("-") ||
      /prev/i.test(value('[type="submit"]'));
    const offset = value('input[name="s"]');
    return !isBack && /^[1-9]\d{0,5}$/.test(offset) ? [Number(offset)] : [];
  });
  if (offsets.length === 0) return undefined;
  const form = `form:has(input[name="s"][value="${Math.max(...offsets)}"])`;
  return { selector: `${form} :is(input[type="submit"], button)` };
}

/** A correction has a second link, back to the original; a mere suggestion has only one. */
function correctedQuery({ $ }: Serp): string | undefined {
  const links = $("#did_you_mean a");
  return links.length > 1 ? lineText(links.first()) : undefined;
}
