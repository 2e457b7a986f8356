import type { EngineResult } from "../../core/engine.js";
import { type DateContext, isoDate } from "../dates.js";
import { lineText, type Selection } from "../dom.js";
import { definedOnly, pictureUrl, textOf } from "../fields.js";
import { destinationOf } from "../links.js";
import { MAX_ROWS, type PageResults, type Serp } from "../page.js";
import { continuationUrl } from "./request.js";
import { isAd } from "./results.js";

const CARD = ".newsitem, .newscard, .news-card, [data-url][data-title][data-author]";
/** The offsets that Bing's own script asks for are this far apart, even after a page with more cards. */
const PAGE_SIZE = 10;
/** The units of ages such as "2d", which the compact cards have in place of a date. */
const SHORT_UNITS = new Map([
  ["m", "minutes"],
  ["h", "hours"],
  ["d", "days"],
  ["mon", "months"],
  ["y", "years"],
]);

/** The cards of the news page, or of a further part of its list. */
export function readBingNews(page: Serp): PageResults {
  const { $, url } = page;
  const cards = $(CARD)
    .toArray()
    .slice(0, MAX_ROWS)
    .map((card) => $(card));
  const dates = { now: page.now, language: marketOf(page, cards.map(dateTextOf)) };
  const results = cards.flatMap((card) => readCard(card, page, dates) ?? []);
  const extra = { InfiniteScroll: "1", SFX: String((Number(url.searchParams.get("SFX")) || 0) + 1) };
  return {
    results,
    nextUrl: continuationUrl(url, "infinitescrollajax", Math.min(results.length, PAGE_SIZE), extra),
  };
}

function readCard(card: Selection, page: Serp, dates: DateContext): EngineResult | undefined {
  const link = card.find("a.title").first();
  const title = textOf(card.attr("data-title")) || lineText(link);
  const destination = destinationOf(card.attr("data-url") ?? link.attr("href"), page);
  if (!destination || title === "" || isAd(card)) return undefined;
  const dateText = dateTextOf(card);
  const [, amount, unit = ""] = /^(\d+)([a-z]+)$/.exec(dateText) ?? [];
  const picture = card.find(".imagelink img, .image img").first();
  const thumbnail = picture.attr("data-src-hq") ?? picture.attr("data-src") ?? picture.attr("src");
  return {
    title,
    ...destination,
    snippet: lineText(card.find(".snippet").first()),
    ...definedOnly({
      date: isoDate(SHORT_UNITS.has(unit) ? `${amount} ${SHORT_UNITS.get(unit)} ago` : dateText, dates),
      dateText,
      source: textOf(card.attr("data-author") ?? link.attr("data-author")),
      // A picture that Bing does not serve through `/th` is its placeholder.
      thumbnailUrl: /\/th[?/]/.test(thumbnail ?? "") ? pictureUrl(thumbnail, page.url) : undefined,
    }),
  };
}

/** The link beside the date has a label too, so only a span's counts. */
function dateTextOf(card: Selection): string {
  return (
    textOf(card.find(".source span[aria-label]").attr("aria-label")) ||
    lineText(card.find(".timestamp").first())
  );
}

/** The locale that says whether 3/4/2026 is in March. A part of the list names none, but its other dates can tell. */
function marketOf({ url, scripts, language }: Serp, dateTexts: string[]): string | undefined {
  if (dateTexts.some((text) => /^\d\d?\/(?:1[3-9]|[23]\d)\//.test(text))) return "en-US";
  if (dateTexts.some((text) => /^(?:1[3-9]|[23]\d)\/\d\d?\//.test(text)) && !language) return "en-GB";
  if (language && language !== "en") return language;
  const declared = scripts.map((script) => /\bMkt:"(en-\w\w)"/.exec(script)?.[1]).find(Boolean);
  return declared ?? url.searchParams.get("mkt") ?? language;
}
