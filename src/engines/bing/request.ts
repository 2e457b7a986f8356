import type { EngineRequest, Freshness, RequestOptions } from "../../core/engine.js";
import { baseLanguage, buildRequest, isTraditionalChinese, today, withDomains } from "../request.js";

const DAY_MS = 86_400_000;
const PERIODS = { day: "ez1", week: "ez2", month: "ez3" };

/** Sends no parameter that was not asked for: extra ones can make Bing answer with unrelated results. */
export function request(base: string, query: string, options: RequestOptions): EngineRequest {
  const { language, region, safeSearch, freshness, scripts } = options;
  const period = freshness && periodOf(freshness);
  const needsScripts =
    "Bing applies freshness only in a browser, so it may be ignored. Use a browser driver.";
  return buildRequest(
    `${base}/search`,
    {
      q: withDomains(query, options),
      setlang: language && interfaceLanguage(language),
      mkt: region && `${language ? baseLanguage(language) : mainLanguage(region)}-${region.toUpperCase()}`,
      adlt: safeSearch,
      filters: period && `ex1:"${period}"`,
    },
    period && !scripts ? [needsScripts] : [],
  );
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
