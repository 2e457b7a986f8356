import type { Category, EngineRequest, Freshness, RequestOptions } from "../../core/engine.js";
import { webUrl } from "../../core/util/urls.js";
import { baseLanguage, buildRequest, isTraditionalChinese, withDomains } from "../request.js";

const MAX_WORDS = 32;
const SAFE_SEARCH = { off: "off", moderate: "medium", strict: "active" };
/** The languages that Google knows by another code. */
const LANGUAGE_CODES = new Map([
  ["he", "iw"],
  ["nb", "no"],
  ["nn", "no"],
  ["fil", "tl"],
  ["zh", "zh-CN"],
]);

export function request(base: string, query: string, options: RequestOptions): EngineRequest {
  const { category, language, region, safeSearch, freshness } = options;
  const q = withDomains(query, options);
  const tooLong = `Google ignores all but the first ${MAX_WORDS} words of a query, counting domain filters. Shorten it, or use another engine.`;
  return buildRequest(
    `${base}/search`,
    {
      q,
      tbm: category === "news" ? "nws" : undefined,
      hl: language && (baseLanguage(language) === "zh" ? languageCode(language) : language),
      lr: language && `lang_${languageCode(language)}`,
      gl: region?.toLowerCase(),
      safe: safeSearch && SAFE_SEARCH[safeSearch],
      tbs: freshness && timeFilter(freshness),
    },
    q.trim().split(/\s+/).length > MAX_WORDS ? [tooLong] : [],
  );
}

/** The category that a page's URL asks for. */
export function categoryAt(url: string): Category {
  return webUrl(url)?.searchParams.get("tbm") === "nws" ? "news" : "web";
}

export function languageCode(tag: string): string {
  if (isTraditionalChinese(tag)) return "zh-TW";
  return LANGUAGE_CODES.get(baseLanguage(tag)) ?? baseLanguage(tag);
}

export function timeFilter(freshness: Freshness): string | undefined {
  if (typeof freshness === "string") return `qdr:${freshness[0]}`;
  const { from, to } = freshness;
  if (!from && !to) return undefined;
  return `cdr:1${from ? `,cd_min:${americanDay(from)}` : ""}${to ? `,cd_max:${americanDay(to)}` : ""}`;
}

function americanDay(day: string): string {
  const [year, month, date] = day.split("-").map(Number);
  return `${month}/${date}/${year}`;
}
