import type { ApiEngine, Category, EngineResult } from "../../core/engine.js";
import { SearchwrightError } from "../../core/errors.js";
import { distinctTexts } from "../features.js";
import { type JsonObject, pixelsOf, secondsOf, textOf } from "../fields.js";
import { buildRequest, withDomains } from "../request.js";
import { type ApiEngineOptions, type ApiProvider, createApiEngine } from "./api-engine.js";
import { dateOf, hostOf, listOf, rowOf } from "./rows.js";

/** The options of `searxng()`. */
export interface SearxngOptions extends Omit<ApiEngineOptions, "apiKey" | "baseUrl"> {
  /** The URL of your instance, which must have `json` among its `search.formats`. */
  baseUrl: string;
  /** Sent as `X-API-Key`, for an instance behind a proxy that asks for one. Default: none. */
  apiKey?: string | undefined;
}

/** An instance does not say how long its pages are. This is the least that is usual. */
const PAGE_SIZE = 10;
const SAFE_SEARCH = { off: "0", moderate: "1", strict: "2" };

const provider: ApiProvider = {
  name: "searxng",
  categories: ["web", "news", "images", "videos"],
  // Each search reaches the instance's own engines, which block bursts as they would block ours.
  pacing: { minGapMs: 0, burst: 10, refillMs: 3000, cooldownMs: 30_000 },
  keyHeader: (apiKey) => ({ "x-api-key": apiKey }),
  pages: ({ limit }) => Math.ceil(limit / PAGE_SIZE),
  request(options, page) {
    const { query, category, language, region, safeSearch, freshness } = options;
    const parameters = {
      q: withDomains(query, options),
      format: "json",
      categories: category === "web" ? "general" : category,
      pageno: String(page + 1),
      language: language && region && !language.includes("-") ? `${language}-${region}` : language,
      safesearch: safeSearch && SAFE_SEARCH[safeSearch],
      time_range: typeof freshness === "string" ? freshness : undefined,
    };
    return {
      path: buildRequest("/search", parameters, []).url,
      unsupported: [
        region && !language && "SearXNG takes a region only together with a language, so it was ignored.",
        typeof freshness === "object" && "SearXNG has no date ranges, so the range was ignored.",
      ],
    };
  },
  read(body, { category }) {
    const results = listOf(body.results)?.map((row) => resultOf(row, category));
    const failed = Array.isArray(body.unresponsive_engines) ? body.unresponsive_engines : [];
    // An instance whose engines are blocked answers 200 with no results.
    if (results?.length === 0 && failed.length > 0) {
      const reasons = textOf(
        failed
          .slice(0, 5)
          .map((entry) => [entry].flat().join(": "))
          .join("; "),
      ).slice(0, 300);
      throw new SearchwrightError(
        "blocked",
        `searxng has no results because its engines failed (${reasons}).`,
      );
    }
    const suggestions = Array.isArray(body.suggestions) ? body.suggestions.map(textOf) : [];
    return results && { results, related: distinctTexts(suggestions) };
  },
  readFailure: ({ error }, status) => ({
    detail: status === 403 ? "add json to search.formats in the instance's settings.yml" : error,
  }),
};

/** A SearXNG instance of your own, for web, news, images and videos. */
export function searxng(options: SearxngOptions): ApiEngine {
  return createApiEngine(provider, options);
}

function resultOf(row: JsonObject, category: Category): EngineResult {
  const [, width, height] = /^(\d+) ?[x×] ?(\d+)/.exec(textOf(row.resolution)) ?? [];
  return rowOf(
    { title: row.title, url: row.url, snippet: row.content },
    {
      ...dateOf(row.publishedDate),
      ...(category !== "web" && {
        source: hostOf(row.url),
        thumbnailUrl: textOf(row.thumbnail_src || row.thumbnail),
      }),
      ...(category === "images" && {
        imageUrl: textOf(row.img_src),
        width: pixelsOf(width),
        height: pixelsOf(height),
      }),
      durationSeconds: typeof row.length === "number" ? row.length : secondsOf(row.length),
    },
  );
}
