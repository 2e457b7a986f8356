import * as z from "zod/mini";
import type { SearchAnswer, SearchResult, Warning } from "../../core/answers.js";
import type { Category } from "../../core/engine.js";
import { isSearchwrightError } from "../../core/errors.js";
import { SEARCH_LIMITS } from "../../core/limits.js";
import { whole } from "../../core/util/schemas.js";
import { remembering } from "../../tools/search/paused.js";
import { searchInput, searchOptions, searchSet } from "../../tools/search/set.js";
import { defineTool } from "../../tools/tool.js";
import type { Dialect } from "./dialect.js";
import { sourcesOf } from "./searxng-sources.js";

const PAGE_SIZE = 10;
const SAFE_SEARCH = [undefined, "moderate", "strict"] as const;
/** LibreChat and Vane give up after 10 s. */
const FIRST_TRY_MS = 9000;
/** "all" and "auto" ask for no language. The second half of "en-US" is a country. */
const LOCALE = /^(?!all$)([a-z]{2,3})(?:[-_]([a-z]{2}))?$/i;

const text = z.catch(z.string(), "");
const list = z.catch(z.array(z.string()), []);

const search = defineTool({
  name: "search",
  description: "SearXNG's JSON search.",
  input: z.extend(z.pick(searchInput, { query: true, freshness: true }), {
    pageno: z.optional(whole(1, SEARCH_LIMITS.results / PAGE_SIZE)),
    language: text,
    safesearch: text,
    categories: list,
    engines: list,
  }),
  aliases: { q: "query", time_range: "freshness" },
  readOnly: true,
  async run({ query, freshness, pageno = 1, ...sent }, call) {
    const client = await call.client();
    const [locale, base, region] = LOCALE.exec(sent.language) ?? [];
    const k = pageno > 1 ? pageno * PAGE_SIZE : undefined;
    const { category, engines, includeDomains, warnings } = sourcesOf(sent, client.engines);
    const args = {
      query,
      freshness,
      category,
      k: call.fixed.maxResults ?? k,
      language: base === "zh" ? locale : base,
      region,
      include_domains: includeDomains,
      // Clients send safesearch=0 by default, so 0 leaves the engine's own default.
      safe_search: SAFE_SEARCH[Number(sent.safesearch)],
    };
    const options = {
      ...searchOptions(args, client, call),
      engines: call.fixed.engine ? undefined : engines,
    };
    const deadline = performance.now() + (options.withinMs ?? 0);
    const searchWithin = (ms: number): Promise<SearchAnswer> =>
      client.search(query, { ...options, withinMs: Math.ceil(Math.min(ms, deadline - performance.now())) });
    // A short deadline makes the client choose an engine that can answer in time. If none can, the search is
    // repeated with the remaining time, for the clients that wait longer.
    const answering = searchWithin(k ? Infinity : FIRST_TRY_MS).catch((error: unknown) => {
      if (k || !neededMoreTime(error) || deadline - performance.now() < FIRST_TRY_MS) throw error;
      return searchWithin(Infinity);
    });
    const answer = await remembering(client, { tool: "search", args }, answering);
    return { value: bodyOf(answer, options.category ?? "web", (pageno - 1) * PAGE_SIZE, warnings) };
  },
});

/** A failure has the search tool's error body, with no `results` that could be read as "nothing found". */
export const searxng: Dialect = {
  endpoints: { ...searchSet, tools: [search] },
  route(path, { pageno, ...parameters }) {
    const isSearch = path === "search" ? parameters.format === "json" : path === "" && "q" in parameters;
    const args = { ...parameters, pageno: typeof pageno === "object" ? undefined : pageno };
    return isSearch ? { name: "search", args } : undefined;
  },
  failureStatus: 503,
};

function neededMoreTime(error: unknown): boolean {
  if (!isSearchwrightError(error) || error.resumeToken) return false;
  const outcomes = [error.code, ...(error.attempts ?? []).map(({ outcome }) => outcome)];
  return outcomes.includes("rate_limited") || outcomes.includes("timeout");
}

function resultOf(result: SearchResult, category: Category): object {
  const { snippet, date, dateText, rank, imageUrl, thumbnailUrl, width, height, durationSeconds, ...fields } =
    result;
  const video =
    category === "videos" && /^https:\/\/(?:www\.|m\.)?youtube\.com\/watch\?v=([\w-]+)/.exec(fields.url)?.[1];
  return {
    ...fields,
    content: snippet,
    publishedDate: date ?? null,
    img_src: imageUrl,
    thumbnail: thumbnailUrl,
    thumbnail_src: category === "images" ? thumbnailUrl : undefined,
    resolution: width && height && `${width}x${height}`,
    length: durationSeconds,
    // Vane shows only the videos that it can embed.
    ...(video && { iframe_src: `https://www.youtube-nocookie.com/embed/${video}` }),
    engines: [fields.engine],
    positions: [rank],
    score: 1 / rank,
    category: category === "web" ? "general" : category,
    template: `${category === "images" || category === "videos" ? category : "default"}.html`,
  };
}

function bodyOf(answer: SearchAnswer, category: Category, skip: number, warnings: Warning[]): object {
  const failed = answer.attempts.filter(({ outcome }) => outcome !== "ok" && outcome !== "empty");
  return {
    query: answer.query,
    number_of_results: answer.results.length,
    results: answer.results.slice(skip).map((result) => resultOf(result, category)),
    answers: [],
    corrections: answer.correctedQuery ? [answer.correctedQuery] : [],
    infoboxes: [],
    suggestions: answer.related ?? [],
    unresponsive_engines: failed.map(({ engine, outcome }) => [engine, outcome]),
    warnings: [...answer.warnings, ...warnings],
  };
}
