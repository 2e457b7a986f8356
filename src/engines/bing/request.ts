import type { Category, EngineRequest, Freshness, RequestOptions } from "../../core/engine.js";
import { webUrl } from "../../core/util/urls.js";
import {
  baseLanguage,
  buildRequest,
  fixedPeriod,
  isTraditionalChinese,
  today,
  withDomains,
} from "../request.js";

const DAY_MS = 86_400_000;
const PERIODS = { day: "ez1", week: "ez2", month: "ez3" };
const MINUTES = { day: 1440, week: 10_080, month: 43_200, year: 525_600 };
const ageFilters = (name: string): Record<string, string> =>
  Object.fromEntries(
    Object.entries(MINUTES).map(([period, minutes]) => [period, `filterui:${name}-lt${minutes}`]),
  );
/** The values of `qft`, which filters every category but the web. */
const CATEGORY_PERIODS = {
  news: { day: 'interval="7"', week: 'interval="8"', month: 'interval="9"' },
  images: ageFilters("age"),
  videos: ageFilters("videoage"),
};

/** Sends no parameter that was not asked for: extra ones can make Bing answer with unrelated results. */
export function request(base: string, query: string, options: RequestOptions): EngineRequest {
  const { category = "web", language, region, safeSearch, freshness, scripts } = options;
  const common = {
    q: withDomains(query, options),
    setlang: language && interfaceLanguage(language),
    mkt: region && `${language ? baseLanguage(language) : mainLanguage(region)}-${region.toUpperCase()}`,
    adlt: safeSearch,
  };
  if (category === "web") {
    const period = freshness && periodOf(freshness);
    return buildRequest(`${base}/search`, { ...common, filters: period && `ex1:"${period}"` }, [
      period &&
        !scripts &&
        "Bing applies freshness only in a browser, so it may be ignored. Use a browser driver.",
    ]);
  }
  const { period, unsupported } = fixedPeriod(
    `Bing's search for ${category}`,
    CATEGORY_PERIODS[category],
    freshness,
  );
  const isNews = category === "news";
  const lacksMarket = isNews && region?.toUpperCase() === "CN";
  return buildRequest(
    `${base}/${category}/search`,
    {
      ...common,
      mkt: lacksMarket ? undefined : common.mkt,
      qft: period,
      form: period && category === "videos" ? "VRFLTR" : undefined,
    },
    [
      unsupported,
      lacksMarket && "Bing has no news for the region CN, so region was not applied.",
      isNews && safeSearch && "Bing is not known to filter news, so safeSearch may be ignored.",
    ],
  );
}

/** The category that a page's URL asks for. */
export function categoryAt(url: string): Category {
  const folder = webUrl(url)?.pathname.split("/").at(-2);
  return folder === "news" || folder === "images" || folder === "videos" ? folder : "web";
}

/**
 * The URL of a further part of an endless list: `path` beside the page's own, with its query and filters.
 * It goes on after `count` results.
 */
export function continuationUrl(
  page: URL,
  path: string,
  count: number,
  extra: Record<string, string>,
): string | undefined {
  if (!page.searchParams.has("q")) return undefined;
  const next = new URL(path, page);
  const kept = [...page.searchParams].filter(([name]) => /^(?:q|setlang|mkt|adlt|qft|form)$/.test(name));
  const first = String(offsetOf(page) + count + 1);
  next.search = new URLSearchParams({ ...Object.fromEntries(kept), first, ...extra }).toString();
  return next.href;
}

/** How many results come before the page. */
export function offsetOf(page: URL | undefined): number {
  return (Number(page?.searchParams.get("first")) || 1) - 1;
}

function interfaceLanguage(tag: string): string {
  if (baseLanguage(tag) !== "zh") return tag;
  return isTraditionalChinese(tag) ? "zh-hant" : "zh-hans";
}

/** A market is a language and a country. A country alone (`cc`) is reported to give unrelated results. */
function mainLanguage(region: string): string {
  return /^[a-z]{2}$/i.test(region) ? new Intl.Locale("und", { region }).maximize().language : "en";
}

function periodOf(freshness: Freshness): string | undefined {
  const dayNumber = (day: string): number => Math.max(0, Math.floor(Date.parse(day) / DAY_MS));
  const present = dayNumber(today());
  if (freshness === "year") return `ez5_${present - 365}_${present}`;
  if (typeof freshness === "string") return PERIODS[freshness];
  const { from, to } = freshness;
  return from || to ? `ez5_${from ? dayNumber(from) : 0}_${to ? dayNumber(to) : present}` : undefined;
}
