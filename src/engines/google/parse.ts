import type { PageFeatures, ParsedPage } from "../../core/engine.js";
import type { Control } from "../../core/page.js";
import { webUrl } from "../../core/util/urls.js";
import { type DomElement, findIn, isHidden, lineText, type Selection } from "../dom.js";
import { distinctTexts, linkedQueries } from "../features.js";
import type { Serp } from "../page.js";
import { echoesQuery, errorPage, hasNotice, isOnly, linksOut, parsedAs, resultsPage } from "../page.js";
import { WAIT_SCRIPT, wallAt } from "./links.js";
import { readGoogleNews } from "./news.js";
import { isOutsideResults, readGoogleResults } from "./results.js";
import { isSignInStep, isSignInWall } from "./sign-in.js";

const WIDGET = ".g-recaptcha, #recaptcha";
const CAPTCHA_FRAME = /<iframe\s[^<>]*?src=["']?[^\s<>"'?]{0,100}\/sorry\//;
const DECLINE_FORM = 'form:has(input[name="set_eom"][value="true"]) :is(button, input[type="submit"])';
const CONSENT_FORM = 'form[action*="//consent.google."]';
const DECLINE_DIALOG = "#W0wltc";
const SCRIPT_HELP = 'a[href*="support.google.com/chrome/answer/114662"]';
const PROCEED = '[role="button"]:not([disabled], [aria-disabled="true"])';
const PAGE_LINK = ':is(footer, table) a[href*="search?"]';
const NO_MATCH = /did not match any documents|aren.t (?:any|many) great matches/;

export function parse(page: Serp): ParsedPage {
  const { $ } = page;
  // Results that were loaded by scrolling lie below the first ones, outside their container.
  const desktop = $('#search, #rso, #ires, #botstuff [id^="arc-srp"]');
  const named = desktop.length > 0 ? outermost(desktop) : $("#main, #center_col").first();
  const column = named.length > 0 ? named : page.whole;
  // Any site may have a `#main` with linked headings, but only Google wraps its links.
  const isCertain = desktop.length > 0 || (named.length > 0 && page.url.pathname.endsWith("/search"));
  const results =
    page.category === "news"
      ? readGoogleNews(page, column)
      : readGoogleResults(page, column, isCertain ? "any" : "wrapped");
  const dialog = $(DECLINE_DIALOG)[0];
  const decline = dialog && !isHidden(dialog) ? { selector: DECLINE_DIALOG } : undefined;
  const incomplete = awaitsResults(page, named);
  const captchaDialog = hasCaptchaDialog(page);
  if (results.length > 0) {
    const correctedQuery = lineText($("#fprsl, #scl").first());
    return resultsPage(page, results, {
      ...nextPage(page),
      ...features(page),
      decline,
      correctedQuery,
      incomplete,
      captchaDialog,
    });
  }

  const wall = wallAt(page.url, page);
  if (isSignInStep(page.url.href, page)) return parsedAs("login");
  if ($("#captcha-form").length > 0 || isOnly(page, WIDGET)) return parsedAs("captcha");
  if ($(DECLINE_FORM).length > 0) return parsedAs("consent", { decline: { selector: DECLINE_FORM } });
  const isEmpty = !incomplete && saysEmpty(page, column, desktop.length > 0);
  const asksConsent = wall === "consent" || (named.length === 0 && $(CONSENT_FORM).length > 0);
  if (!isEmpty && captchaDialog) return parsedAs("captcha");
  // Consent pages have a sign-in link too.
  if (!isEmpty && !incomplete && !decline && !asksConsent && isSignInWall(page)) return parsedAs("login");
  if (desktop.length === 0 && isWaitPage(page)) {
    return parsedAs("pending", { proceed: { selector: PROCEED } });
  }
  const error = errorPage(page);
  if (error) return error;
  // Google's other refusal is a page of text at the same URL, with no form.
  if (wall === "sorry")
    return parsedAs($("form").length === 0 && $("h1, p").length > 0 ? "blocked" : "captcha");
  if (isEmpty) return parsedAs("empty", { decline });
  if (decline || asksConsent) return parsedAs("consent", { decline });
  const isBlank = desktop.is("#rso") && lineText(column) === "";
  return parsedAs(incomplete || isBlank || wall === "scripts" || isScriptGate(page) ? "pending" : "unknown");
}

/** `data-q` alone also marks AI overviews, and links with `mrq` promote advertisers. */
function features(page: Serp): PageFeatures {
  if (page.category !== "web") return {};
  const questions = page.$("[data-initq] [data-q]").toArray();
  return {
    related: linkedQueries(page, page.$('#bres a[href*="/search?"]').not('[href*="mrq=1"]')),
    questions: distinctTexts(questions.map(({ attribs }) => attribs["data-q"])),
  };
}

/** Google can challenge a background request in a dialog. Frames are not in the parsed tree, only in `html`. */
function hasCaptchaDialog({ $, html }: Serp): boolean {
  const isShown = (dialog: DomElement): boolean => !isHidden(dialog);
  return CAPTCHA_FRAME.test(html) && $('[role="dialog"]').toArray().some(isShown);
}

function outermost(elements: Selection): Selection {
  const some = elements.slice(0, 20);
  return some.filter((_, element) => some.has(element).length === 0);
}

/** Whether results are still to be rendered: a result's wrapper is empty, or a script has yet to fill an element. */
function awaitsResults({ scripts }: Serp, column: Selection): boolean {
  // Each such call fills the element that it names with the markup that it is given.
  const calls = scripts.flatMap((script) => (script.includes("data-snhf") ? script.split("jsl.dh(") : []));
  const slots = new Set(
    calls.flatMap((call) => (call.includes("data-snhf") && /^['"]([\w-]+)/.exec(call)?.[1]) || []),
  );
  const isAwaited = (element: DomElement): boolean => {
    const { attribs } = element;
    const isWrapper = "data-snc" in attribs || ("data-hveid" in attribs && "lang" in attribs);
    if (!isWrapper && !slots.has(attribs.id ?? "")) return false;
    return !findIn(element, hasTextChild) && !isOutsideResults(element);
  };
  return column.toArray().some((part) => findIn(part, isAwaited));
}

function hasTextChild({ children }: DomElement): boolean {
  return children.some((node) => node.type === "text" && /\S/.test(node.data));
}

/** The link to the next page, and the query that it carries. */
function nextPage({ $, url }: Serp): { next?: Control; linkedQuery?: string } {
  const parameters = (link: DomElement): URLSearchParams | undefined =>
    webUrl(link.attribs.href ?? "", url)?.searchParams;
  const desktop = $("#pnnext")[0];
  if (desktop) return { next: { selector: "#pnnext" }, linkedQuery: parameters(desktop)?.get("q") ?? "" };
  // The basic pages link backwards too, and name their links only in the visitor's language.
  const start = Number(url.searchParams.get("start")) || 0;
  for (const link of $(`${PAGE_LINK}[href*="start="]`)) {
    const offset = Number(parameters(link)?.get("start"));
    if (!Number.isInteger(offset) || offset <= start) continue;
    const selector = `${PAGE_LINK}:is([href*="start=${offset}&"], [href$="start=${offset}"])`;
    return { next: { selector }, linkedQuery: parameters(link)?.get("q") ?? "" };
  }
  return {};
}

/**
 * The notice of no results repeats the query and gives tips, in any language. It counts only
 * where nothing links out, since Google also shows it above loosely matching results.
 */
function saysEmpty(page: Serp, column: Selection, isDesktop: boolean): boolean {
  const { $ } = page;
  const notices = $("#topstuff, #botstuff").slice(0, 2);
  if (!isDesktop && notices.length === 0) {
    const cards = column.is("#main") ? column.children().not("footer") : column;
    if (linksOut(page, cards)) return false;
    const plain = cards.filter((_, card) => $(card).find("a, form").length === 0);
    return hasNotice(cards, NO_MATCH) || (column.is("#main") && echoesQuery(page, plain.filter("div")));
  }
  if (linksOut(page, $("#search, #rso, #botstuff").slice(0, 3))) return false;
  const hasTips = notices.find("li:not(:has(a))").length > 1 && notices.find("em, b").length > 0;
  const countsNone = /^\D*0(?![\d.,])/.test(lineText($("#result-stats, #resultStats")));
  return hasTips || countsNone || hasNotice(notices, NO_MATCH) || hasNotice(column, NO_MATCH);
}

function isWaitPage({ $, scripts, whole }: Serp): boolean {
  if ($('input[name="q"]:not([type="hidden"])').length > 0) return false;
  return scripts.some((script) => WAIT_SCRIPT.test(script)) || hasNotice(whole, /^Verifying your request/);
}

/** Whether this is the JavaScript check. Every page has its `noscript` redirect, but only this one lacks a search box. */
function isScriptGate({ $, html }: Serp): boolean {
  if ($("form").length > 0 || lineText($("#search, #main")) !== "") return false;
  const isMarked = html.includes("/httpservice/retry/enablejs") || html.includes("emsg=SG_REL");
  return (isMarked && $("a").length <= 3) || $(SCRIPT_HELP).length > 0;
}
