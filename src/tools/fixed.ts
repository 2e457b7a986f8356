import * as z from "zod/mini";
import { searchAndFetchOptionsSchema } from "../client/options.js";
import { passesDomainFilters } from "../client/search/rows.js";
import type { SearchOptions } from "../client/types.js";
import { SearchwrightError } from "../core/errors.js";
import { webUrl } from "../core/util/urls.js";
import { snakeCase } from "./search/wording.js";
import type { FixedOptions, Tool } from "./tool.js";

const SEARCH_OPTIONS = {
  includeDomains: true,
  excludeDomains: true,
  region: true,
  language: true,
  safeSearch: true,
  freshness: true,
  category: true,
  engine: true,
  driver: true,
} as const;

export const fixedOptionsSchema = z.extend(
  z.pick(searchAndFetchOptionsSchema, { ...SEARCH_OPTIONS, maxTokens: true }),
  {
    maxResults: searchAndFetchOptionsSchema.shape.limit,
  },
);

/** What every search of a tool gets, whether or not the tool has arguments for it. */
export function fixedSearchOptions({ maxResults, maxTokens, ...options }: FixedOptions): SearchOptions {
  return Object.fromEntries(Object.entries(options).filter(([, value]) => value !== undefined));
}

/** Throws if a map or crawl starts outside the fixed domains, or its start URL has redirected out of them. */
export function checkFixedDomains(url: string, fixed: FixedOptions): void {
  const host = webUrl(url)?.hostname;
  if (host === undefined || passesDomainFilters(url, fixed)) return;
  throw new SearchwrightError(
    "invalid_input",
    `${host} is outside the domains that these tools may list or crawl.`,
  );
}

/**
 * The arguments of `tool` that the owner has fixed. A budget or driver has its value. A filter has none, because
 * it is applied to the search itself.
 */
export function fixedArguments({ input, aliases = {} }: Tool, fixed: FixedOptions): Record<string, unknown> {
  const entries = Object.entries(fixed).flatMap(([option, value]) => {
    const argument = aliases[snakeCase(option)] ?? snakeCase(option);
    const isFilter = option in SEARCH_OPTIONS && option !== "driver";
    return value !== undefined && argument in input.shape ? [[argument, isFilter ? undefined : value]] : [];
  });
  return Object.fromEntries(entries);
}
