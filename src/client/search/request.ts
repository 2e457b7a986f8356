import { hash } from "node:crypto";
import { categoriesOf } from "../../core/categories.js";
import type { Driver } from "../../core/driver.js";
import type { Category, EngineRequest, PageEngine, QueryFilters, SearchEngine } from "../../core/engine.js";
import { SearchwrightError } from "../../core/errors.js";
import { SEARCH_LIMITS } from "../../core/limits.js";
import { describeValue } from "../../core/util/describe-value.js";
import { driverFor, named, type ResolvedOptions } from "../resolved-options.js";
import type { SearchOptions } from "../types.js";

const DEFAULT_LIMIT = 10;

/** A search, checked and complete. */
export interface SearchRequest {
  query: string;
  filters: QueryFilters;
  limit: number;
  /** Whether further pages may be loaded to reach `limit`. */
  paging: boolean;
  /** In order of preference. */
  engines: SearchEngine[];
  /** The engines to ask at once; empty without `merge`. */
  merged: SearchEngine[];
  driver: Driver;
  cache: boolean;
  /** Equal for searches that would get the same answer. */
  key: string;
}

export function searchRequest(client: ResolvedOptions, text: unknown, options: SearchOptions): SearchRequest {
  const query = checkQuery(text);
  const { limit, engine, merge, language, region, safeSearch, freshness, includeDomains, excludeDomains } =
    options;
  if (merge && engine !== undefined) {
    throw new SearchwrightError(
      "invalid_input",
      "Give either engine or merge. To merge some engines, list them in merge.",
    );
  }
  const names = Array.isArray(merge) ? [...new Set(merge)] : engine === undefined ? undefined : [engine];
  const allowed =
    options.engines && [...new Set(options.engines)].map((name) => named(client.engines, name, "engine"));
  const engines = enginesFor(allowed ?? client.engines, names, options.category ?? "web");
  const merged = merge ? engines.filter((each) => names || !each.fallbackOnly) : [];
  const driver = driverFor(client, options.driver);
  // A web search has no category among its filters, so its cache key is that of earlier releases.
  const category = options.category === "web" ? undefined : options.category;
  const given = { category, language, region, safeSearch, freshness, includeDomains, excludeDomains };
  const filters: QueryFilters = Object.fromEntries(
    Object.entries(given).filter(
      ([, value]) => value !== undefined && !(Array.isArray(value) && value.length === 0),
    ),
  );
  const sources = engines.map(({ name, baseUrl }) => [name, baseUrl]);
  const identity = [query, filters, limit, sources, merged.length, driver.name, client.network];
  return {
    query,
    filters,
    limit: limit ?? DEFAULT_LIMIT,
    paging: limit !== undefined,
    engines,
    merged,
    driver,
    cache: options.cache !== false,
    key: hash("sha256", JSON.stringify(identity)),
  };
}

/** The engines that are named, each of which must have the category, or else all of the client's that have it. */
function enginesFor(
  engines: SearchEngine[],
  names: string[] | undefined,
  category: Category,
): SearchEngine[] {
  const able = engines.filter((engine) => categoriesOf(engine).includes(category));
  const chosen = names?.map((name) => named(engines, name, "engine")) ?? able;
  if (able.length === 0) {
    const message = `None of this client's engines can search for ${category}. Add one that can, such as bing().`;
    throw new SearchwrightError("invalid_input", message);
  }
  const unable = chosen.find((engine) => !able.includes(engine));
  if (!unable) return chosen;
  const others = able.map(({ name }) => name).join(" or ");
  throw new SearchwrightError(
    "invalid_input",
    `${unable.name} cannot search for ${category}. Use ${others}.`,
  );
}

export function firstRequest({ query, filters, driver }: SearchRequest, engine: PageEngine): EngineRequest {
  return engine.request(query, { ...filters, scripts: driver.scripts });
}

/** The query on one line, as it would be typed into a search box. */
function checkQuery(text: unknown): string {
  if (typeof text !== "string") {
    throw new SearchwrightError("invalid_input", `The query must be a string; got ${describeValue(text)}.`);
  }
  const query = text
    .replace(/[\s\p{Cc}]+/gu, " ")
    .replace(/\p{Cs}/gu, "\uFFFD")
    .trim();
  if (!/[^\s\p{Cf}]/u.test(query)) {
    throw new SearchwrightError("invalid_input", "The query is blank. Give the words to search for.");
  }
  if (query.length > SEARCH_LIMITS.queryLength) {
    const message = `The query is too long: ${query.length} characters, and the limit is ${SEARCH_LIMITS.queryLength}.`;
    throw new SearchwrightError("invalid_input", message);
  }
  return query;
}
