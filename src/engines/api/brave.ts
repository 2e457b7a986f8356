import { load } from "cheerio/slim";
import type { ApiEngine, Category, EngineResult, Freshness } from "../../core/engine.js";
import { type JsonObject, objectOf, pixelsOf, secondsOf, textOf } from "../fields.js";
import { baseLanguage, buildRequest, isTraditionalChinese, today, withDomains } from "../request.js";
import { type ApiEngineOptions, type ApiProvider, createApiEngine } from "./api-engine.js";
import { dateOf, hostOf, listOf, rowOf } from "./rows.js";

/** The most results of one request. Images have no further pages. */
const PAGE_SIZES: Record<Category, number> = { web: 20, news: 50, images: 100, videos: 50 };
/** Brave refuses a request with any other country or language. */
const COUNTRIES =
  "AR AT AU BE BR CA CH CL CN DE DK ES FI FR GB HK ID IN IT JP KR MX MY NL NO NZ PH PL PT RU SA SE TR TW US ZA".split(
    " ",
  );
const LANGUAGES =
  "ar bg bn ca cs da de en es et eu fi fr gl gu he hi hr hu is it kn ko lt lv ml mr ms nb nl pa pl ro ru sk sl sr sv ta te th tr uk vi".split(
    " ",
  );

const provider: ApiProvider = {
  name: "brave",
  origin: "https://api.search.brave.com",
  categories: ["web", "news", "images", "videos"],
  pacing: { minGapMs: 0, burst: 1, refillMs: 1000, cooldownMs: 5000 },
  keyHeader: (apiKey) => ({ "x-subscription-token": apiKey }),
  pages: ({ limit, category }) => Math.ceil(limit / PAGE_SIZES[category]),
  request(options, page) {
    const { query, category, limit, region, language, safeSearch, freshness } = options;
    const isImages = category === "images";
    const parameters = {
      q: withDomains(query, options),
      count: String(Math.min(limit, PAGE_SIZES[category])),
      offset: page > 0 ? String(page) : undefined,
      country: COUNTRIES.find((code) => code === region),
      search_lang: language && languageCode(language),
      safesearch: isImages && safeSearch === "moderate" ? "strict" : safeSearch,
      freshness: freshness && !isImages ? period(freshness) : undefined,
    };
    return {
      path: buildRequest(`/res/v1/${category}/search`, parameters, []).url,
      unsupported: [
        region && !parameters.country && `Brave has no region ${region}, so it was ignored.`,
        language && !parameters.search_lang && `Brave has no language ${language}, so it was ignored.`,
        freshness && isImages && "Brave has no date filter for images, so it was ignored.",
      ],
    };
  },
  read(body, { category }) {
    // A web answer with no results has no `web` section.
    const rows =
      category === "web" && body.type === "search" ? (objectOf(body.web).results ?? []) : body.results;
    const results = listOf(rows)?.map((row) => resultOf(row, category));
    return results && { results, correctedQuery: textOf(objectOf(body.query).altered) };
  },
  readFailure(body) {
    const { code, detail } = objectOf(body.error);
    if (code === "SUBSCRIPTION_TOKEN_INVALID") return { detail, code: "invalid_api_key" };
    return { detail, code: code === "QUOTA_LIMITED" ? "quota_exceeded" : undefined };
  },
};

/** Brave's search API, for web, news, images and videos. */
export function brave(options: ApiEngineOptions): ApiEngine {
  return createApiEngine(provider, options);
}

function resultOf(row: JsonObject, category: Category): EngineResult {
  const picture = category === "images" ? objectOf(row.properties) : {};
  return rowOf(
    { title: withoutMarkup(row.title), url: row.url, snippet: withoutMarkup(row.description) },
    {
      ...dateOf(row.page_age, row.age),
      ...(category !== "web" && {
        source: hostOf(row.url),
        thumbnailUrl: textOf(objectOf(row.thumbnail).src),
      }),
      imageUrl: textOf(picture.url),
      width: pixelsOf(picture.width),
      height: pixelsOf(picture.height),
      durationSeconds: category === "videos" ? secondsOf(objectOf(row.video).duration) : undefined,
    },
  );
}

/** Brave highlights with `<strong>` and writes entities. Any other angle bracket is text, as in `Vec<T>`. */
function withoutMarkup(value: unknown): string {
  return load(
    textOf(value)
      .replace(/<\/?strong>/g, "")
      .replaceAll("<", "&lt;"),
  ).text();
}

function languageCode(tag: string): string | undefined {
  const base = baseLanguage(tag);
  if (base === "zh") return isTraditionalChinese(tag) ? "zh-hant" : "zh-hans";
  if (base === "pt") return tag.endsWith("PT") ? "pt-pt" : "pt-br";
  return { ja: "jp", no: "nb" }[base] ?? LANGUAGES.find((code) => code === base);
}

function period(freshness: Freshness): string {
  if (typeof freshness === "string") return `p${freshness[0]}`;
  return `${freshness.from ?? "1970-01-01"}to${freshness.to ?? today()}`;
}
