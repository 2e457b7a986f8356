import type { ApiEngine } from "../../core/engine.js";
import { objectOf } from "../fields.js";
import { baseLanguage } from "../request.js";
import { type ApiEngineOptions, type ApiProvider, createApiEngine } from "./api-engine.js";
import { dateOf, hostOf, listOf, rowOf } from "./rows.js";
import { tavilyCountry } from "./tavily-countries.js";

const MAX_RESULTS = 20;

const provider: ApiProvider = {
  name: "tavily",
  origin: "https://api.tavily.com",
  categories: ["web", "news"],
  pacing: { minGapMs: 0, burst: 30, refillMs: 600, cooldownMs: 5000 },
  keyHeader: (apiKey) => ({ authorization: `Bearer ${apiKey}` }),
  pages: () => 1,
  request: ({ query, category, limit, freshness, region, language, safeSearch, ...domains }) => ({
    path: "/search",
    body: {
      query,
      topic: category === "news" ? "news" : "general",
      max_results: Math.min(limit, MAX_RESULTS),
      include_domains: domains.includeDomains,
      exclude_domains: domains.excludeDomains,
      country: region && category === "web" ? tavilyCountry(region) : undefined,
      language: language && baseLanguage(language),
      ...(typeof freshness === "object"
        ? { start_date: freshness.from, end_date: freshness.to }
        : { time_range: freshness }),
    },
    unsupported: [
      limit > MAX_RESULTS && `Tavily gives at most ${MAX_RESULTS} results.`,
      region && category === "news" && "Tavily has no region for news, so it was ignored.",
      safeSearch && safeSearch !== "off" && "Tavily's ordinary plans have no safe search, so it was ignored.",
    ],
  }),
  read(body, { category }) {
    const results = listOf(body.results)?.map(({ title, url, content, published_date }) =>
      rowOf(
        { title, url, snippet: content },
        { ...dateOf(published_date), ...(category === "news" && { source: hostOf(url) }) },
      ),
    );
    return results && { results };
  },
  // 432 is the plan's limit, and 433 the pay-as-you-go limit.
  readFailure: (body, status) => ({
    detail: objectOf(body.detail).error,
    code: status === 432 || status === 433 ? "quota_exceeded" : undefined,
  }),
};

/**
 * Tavily's search API, for web and news.
 *
 * @example
 * ```ts
 * import { bing, google, SearchClient, tavily } from "searchwright";
 *
 * const apiKey = process.env.TAVILY_API_KEY ?? "";
 * const web = new SearchClient({ engines: [google(), bing(), tavily({ apiKey, fallbackOnly: true })] });
 * ```
 */
export function tavily(options: ApiEngineOptions): ApiEngine {
  return createApiEngine(provider, options);
}
