import type { EngineRequest, Freshness, RequestOptions } from "../../core/engine.js";
import { SearchwrightError } from "../../core/errors.js";
import { baseLanguage, buildRequest, fixedPeriod, today, withDomains } from "../request.js";
import { FEEDS, type FeedCategory } from "./feed-urls.js";

const MAX_LENGTH = 499;
const SAFE_SEARCH = { off: "-2", moderate: "-1", strict: "1" };
const NO_REGION = "wt-wt";
/** The values of `kl`: a country and a language. A country's usual one comes first. */
const REGIONS =
  `ar-es at-de au-en be-nl be-fr bg-bg br-pt ca-en ca-fr ch-de ch-fr cl-es cn-zh co-es cz-cs de-de
  dk-da ee-et es-es es-ca fi-fi fr-fr gr-el hk-tzh hr-hr hu-hu id-en ie-en il-en in-en is-is it-it jp-jp kr-kr
  lt-lt lv-lv mx-es my-en nl-nl no-no nz-en pe-es ph-en pk-en pl-pl pt-pt ro-ro ru-ru se-sv sg-en sk-sk sl-sl
  th-en tr-tr tw-tzh ua-uk uk-en us-en us-es vn-en xa-ar za-en`.split(/\s+/);
/** The countries that DuckDuckGo knows by another code. Its `sl` is Slovenia, not Sierra Leone. */
const COUNTRY_CODES = new Map([
  ["gb", "uk"],
  ["sa", "xa"],
  ["si", "sl"],
  ["sl", "none"],
]);

/** The parameters that choose a tab and its period. The html site has no tabs, so no `ia`. */
interface TabParameters {
  ia?: string;
  iar?: string;
  iaf?: string;
  df?: string;
  unsupported?: string;
}

export function request(baseUrl: string | undefined, query: string, options: RequestOptions): EngineRequest {
  const { category = "web", language, region, safeSearch, freshness, scripts } = options;
  const words = withoutRedirects(query);
  if (words.length > MAX_LENGTH) {
    throw new SearchwrightError(
      "invalid_input",
      `DuckDuckGo takes queries of up to ${MAX_LENGTH} characters; this one has ${words.length}. Shorten it, or use another engine.`,
    );
  }
  const filtered = withDomains(words, options);
  const fits = filtered.length <= MAX_LENGTH;
  const kl = region && regionCode(region, language);
  const tab = category === "web" ? webTab(freshness, scripts) : feedTab(category, freshness);
  const unsupported = [
    language && "DuckDuckGo has no language filter, so language was not applied. Set region, or use Google.",
    region && !kl && `DuckDuckGo has no region ${region}, so region was not applied.`,
    tab.unsupported,
    !fits &&
      `The domain filters do not fit in DuckDuckGo's ${MAX_LENGTH} characters, so few results may pass them.`,
  ];
  return buildRequest(
    tab.ia ? `${baseUrl ?? "https://duckduckgo.com"}/` : `${baseUrl ?? "https://html.duckduckgo.com"}/html/`,
    {
      q: fits ? filtered : words,
      ia: tab.ia,
      iar: tab.iar,
      iaf: tab.iaf,
      // Both are always sent, because DuckDuckGo otherwise takes the last search's from its cookies.
      kl: kl || NO_REGION,
      df: tab.df ?? "",
      kp: safeSearch && SAFE_SEARCH[safeSearch],
    },
    unsupported,
  );
}

function webTab(freshness: Freshness | undefined, scripts: boolean): TabParameters {
  const df = freshness && periodOf(freshness);
  if (scripts) return { ia: "web", df };
  const unsupported =
    "DuckDuckGo's html site has no date ranges, so freshness was not applied. Use a browser driver.";
  return df?.includes("..") ? { unsupported } : { df };
}

/** Only the JavaScript site has these tabs. It serves the token for their feed to any driver. */
function feedTab(category: FeedCategory, freshness: Freshness | undefined): TabParameters {
  const { period, unsupported } = fixedPeriod(
    `DuckDuckGo's search for ${category}`,
    FEEDS[category].periods,
    freshness,
  );
  return { ia: category, iar: category, [category === "news" ? "df" : "iaf"]: period, unsupported };
}

/** Escapes the bang syntax, which would redirect to another site: `!w`, `w!`, a lone `!` and a leading `\`. */
function withoutRedirects(query: string): string {
  let isQuoted = false;
  const escapeBang = (word: string): string => {
    const isPlain = !isQuoted && !word.includes('"');
    if (word.split('"').length % 2 === 0) isQuoted = !isQuoted;
    return isPlain && /^!+[^!]/.test(word) ? `"${word}"` : word.replace(/^![!\\]*|(?<!!)!+$/g, "");
  };
  const words = query
    .replace(/^(?:[\\\s]|!+(?![^\\\s]))+/, "")
    .split(/\s+/)
    .map(escapeBang);
  return words.filter((word) => word !== "").join(" ") || `"${query.replace(/\s/g, "")}"`;
}

function regionCode(region: string, language: string | undefined): string | undefined {
  const country = COUNTRY_CODES.get(region.toLowerCase()) ?? region.toLowerCase();
  const codes = REGIONS.filter((code) => code.startsWith(`${country}-`));
  return codes.find((code) => language && code.endsWith(`-${baseLanguage(language)}`)) ?? codes[0];
}

function periodOf(freshness: Freshness): string | undefined {
  if (typeof freshness === "string") return freshness[0];
  const { from, to } = freshness;
  return from || to ? `${from ?? "1970-01-01"}..${to ?? today()}` : undefined;
}
