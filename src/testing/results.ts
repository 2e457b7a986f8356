import type { Category } from "../core/engine.js";
import { type Html, html, page } from "./html.js";
import { PICTURE_SIZE, pictureUrl } from "./pictures.js";
import type { MockResult } from "./types.js";

export const PAGE_SIZE = 10;

/** What one page of results shows. */
export interface Listing {
  query: string;
  /** The query that the page's own links carry. */
  linkedQuery: string;
  page: number;
  results: MockResult[];
  hasNext: boolean;
}

const ANGLES = ["An introduction", "Field notes", "A closer look", "Common mistakes", "Lessons learned"];
const PUBLISHERS = ["The Mock Gazette", "Made-up Times", "Daily Example"];
const DAY_MS = 86_400_000;
const SITE_FILTER = /(?<=^|[\s(])(-?)site:([^\s)]+)/gi;

/** What a query is about, without its operators. */
export function topicOf(query: string): string {
  const words = query.replace(SITE_FILTER, "").split(/\s+/);
  return words.filter((word) => !/^(OR|[()|]*|-\p{L}.*)$/u.test(word)).join(" ") || "everything";
}

/** The same results for the same query. They link to the mock's site unless `site:` names another. */
export function makeResults(query: string, count: number, siteUrl: string): MockResult[] {
  const filters = [...query.matchAll(SITE_FILTER)];
  const sites = (sign: string): string[] =>
    filters.filter((match) => match[1] === sign).map((match) => match[2]?.toLowerCase() ?? "");
  const siteHost = new URL(siteUrl).hostname;
  const excluded = sites("-");
  const origins = (sites("").length > 0 ? sites("") : [siteHost])
    .filter((site) => !excluded.some((domain) => `.${site}`.endsWith(`.${domain}`)))
    .map((site) => (site === siteHost ? siteUrl : `https://${site.replace(/^https?:\/\/|^\*?\.|\/$/g, "")}`))
    .filter((origin) => URL.canParse(origin));
  const topic = topicOf(query);
  const words = topic.toLowerCase().match(/[\p{L}\p{M}\p{N}]+/gu) ?? ["untitled"];
  const slug = encodeURIComponent([...words.join("-")].slice(0, 100).join(""));
  return Array.from({ length: origins.length > 0 ? count : 0 }, (_, index) => ({
    title: resultTitle(topic, index + 1),
    url: new URL(`${origins[index % origins.length]}/articles/${slug}/${index + 1}`).href,
    snippet: `A made-up result about ${topic}, number ${index + 1} from the mock engine. Nothing in it is real.`,
    ...(index % 3 === 1 && { date: new Date(Date.UTC(2025, 2, 15 - index)).toISOString().slice(0, 10) }),
  }));
}

/** Gives web results the fields of a category. News is from yesterday and before, and two pictures share a page. */
export function inCategory(results: MockResult[], category: Category, siteUrl: string): MockResult[] {
  return results.map((result, index) => {
    const { title, url, snippet } = result;
    const date = new Date(Date.now() - (index + 1) * DAY_MS).toISOString().slice(0, 10);
    const page = index === 1 ? (results[0]?.url ?? url) : url;
    return {
      web: result,
      news: { title, url, snippet, date, source: PUBLISHERS[index % PUBLISHERS.length] },
      images: { title, url: page, snippet: "", imageUrl: pictureUrl(siteUrl, url), ...PICTURE_SIZE },
      videos: { title, url, snippet, date, source: "MockTube", durationSeconds: 95 + index * 600 },
    }[category];
  });
}

/** The searches that an engine suggests for a query. */
export function relatedTo(query: string): string[] {
  return ["for beginners", "examples"].map((ending) => `${topicOf(query)} ${ending}`);
}

/** The question under "People also ask". */
export function questionAbout(query: string): string {
  return `What is ${topicOf(query)}?`;
}

export function resultTitle(topic: string, rank: number): string {
  return `${ANGLES[(rank - 1) % ANGLES.length]}: ${topic} (made up, no. ${rank})`;
}

/** What an off-topic page is about: the first word of `query`, or another subject if it has only one. */
export function offTopicQuery(query: string): string {
  const [first = "", ...rest] = topicOf(query).split(" ");
  return rest.length > 0 ? first : "knitting patterns";
}

/** "Mar 14, 2025", as engines write dates. */
export function dateText(date: string): string {
  return new Date(date).toLocaleDateString("en-US", { dateStyle: "medium", timeZone: "UTC" });
}

/** "3 days ago", as engines date news. A day that is not past is written out. */
export function ageText(date: string): string {
  const days = Math.floor((Date.now() - Date.parse(date)) / DAY_MS);
  return days > 0 ? new Intl.RelativeTimeFormat("en").format(-days, "day") : dateText(date);
}

/** "1:35" or "1:01:35", as engines write a video's length. */
export function durationText(seconds: number): string {
  return new Date(seconds * 1000)
    .toISOString()
    .slice(11, 19)
    .replace(/^(?:00:)?0?/, "");
}

/** A result's URL as engines display it, which is too short to rebuild the URL from. */
export function breadcrumb(url: string): string {
  return URL.canParse(url) ? `${new URL(url).origin} › …` : url;
}

/** Puts an ad above the results and another among them. */
export function withAds(rows: Html[], ad: () => Html): Html[] {
  return [ad(), ...rows.slice(0, 3), ad(), ...rows.slice(3)];
}

/** A redesign that no parser knows. */
export function changedMarkup(listing: Listing): Html {
  const cards = listing.results.map(
    (result) =>
      html`<x-card data-target="${result.url}"><b>${result.title}</b> ${result.snippet}</x-card><br>`,
  );
  return page(listing.query, html`<x-feed>${cards}</x-feed>`);
}
