import * as z from "zod/mini";
import { failFast } from "../../../captcha/fail-fast.js";
import { passesDomainFilters } from "../../../client/search/rows.js";
import type { SearchOptions } from "../../../client/types.js";
import type { FetchAnswer, SearchResult, Warning } from "../../../core/answers.js";
import { isSearchwrightError, messageOf } from "../../../core/errors.js";
import { whole } from "../../../core/util/schemas.js";
import { searchInput, searchOptions } from "../../../tools/search/set.js";
import type { ToolCall } from "../../../tools/tool.js";
import {
  bestChunks,
  chunkCount,
  defineEndpoint,
  pageWarnings,
  RAW_TOKENS,
  seconds,
  unsupported,
} from "./answer.js";
import { extractInput, pageOptions, readPage } from "./extract.js";
import { filterInput, filtersOf } from "./filters.js";

const DEFAULT_RESULTS = 5;
const IMAGES = 5;
/** How long the results' pages get, so that one slow site does not hold up the search. */
const READ_SECONDS = 15;

const input = z.extend(z.pick(searchInput, { query: true, include_domains: true, exclude_domains: true }), {
  max_results: z.optional(whole(0, 100)),
  topic: z.optional(z.enum(["general", "news", "finance"])),
  search_depth: z.optional(z.enum(["basic", "advanced", "fast", "ultra-fast"])),
  include_raw_content: z.optional(z.enum(["true", "false", "markdown", "text"])),
  include_domains_mode: z.optional(z.enum(["restrict", "prefer"])),
  include_images: z.optional(z.boolean()),
  include_image_descriptions: z.optional(z.boolean()),
  chunks_per_source: chunkCount,
  ...filterInput.shape,
  fetch_timeout: seconds,
  max_tokens: extractInput.shape.max_tokens,
});
type SearchArguments = z.output<typeof input>;

export const search = defineEndpoint("search", input, async (args, call) => {
  const { query, max_results: count = DEFAULT_RESULTS } = args;
  const client = await call.client();
  const began = performance.now();
  const options = searchOptions(
    {
      query,
      k: count || 1,
      category: args.topic === "news" ? "news" : undefined,
      include_domains: args.include_domains_mode === "prefer" ? undefined : args.include_domains,
      exclude_domains: args.exclude_domains,
      ...filtersOf(args, args.topic === "news"),
    },
    client,
    call,
  );
  const warnings = [
    ...(args.topic === "finance"
      ? [unsupported("There is no finance topic, so these are general results.")]
      : []),
    ...(args.include_domains_mode === "prefer"
      ? [unsupported("Domains cannot be preferred, so include_domains was ignored.")]
      : []),
  ];
  const [answer, images] = await Promise.all([
    client.search(query, options),
    args.include_images ? findImages(args, options, call, warnings) : [],
  ]);
  const timeLeft = { ...call, timeoutMs: call.timeoutMs - (performance.now() - began) };
  const rows = await Promise.all(
    answer.results
      .slice(0, count)
      .map(async (row) => ({ row, page: await readResult(row, args, timeLeft, warnings) })),
  );
  // A redirect link shows where it leads only when it is read.
  const kept = rows.filter(
    ({ row, page }) => !row.unresolved || !page || passesDomainFilters(page.url, options),
  );
  const results = kept.map(({ row, page }) => resultOf(row, page, args));
  return {
    query,
    answer: null,
    follow_up_questions: null,
    images,
    results,
    warnings: [...answer.warnings, ...warnings],
  };
});

function isRaw({ include_raw_content: raw }: SearchArguments): boolean {
  return raw !== undefined && raw !== "false";
}

/** Reads a result's page, if its passages or its text were asked for. A failure leaves the row its snippet. */
async function readResult(
  { url }: SearchResult,
  args: SearchArguments,
  call: ToolCall,
  warnings: Warning[],
): Promise<FetchAnswer | undefined> {
  if (!isRaw(args) && args.search_depth !== "advanced") return undefined;
  const reading = {
    chunks_per_source: args.chunks_per_source,
    format: args.include_raw_content === "text" ? "text" : "markdown",
    timeout: args.fetch_timeout ?? READ_SECONDS,
    max_tokens: isRaw(args) ? (call.fixed.maxTokens ?? RAW_TOKENS) : undefined,
  } as const;
  const page = await readPage(url, pageOptions(reading, args.query, call), call);
  const isFailure = isSearchwrightError(page);
  warnings.push(
    ...(isFailure
      ? [{ code: "partial", message: `${url}: ${page.message}` }]
      : pageWarnings(page, isRaw(args))),
  );
  return isFailure ? undefined : page;
}

function resultOf(row: SearchResult, page: FetchAnswer | undefined, args: SearchArguments): object {
  // Tavily's dates are in HTTP's format, which cannot say that only the month or the year is known.
  const date = [row.date, page?.date].find((each) => each && each.length >= "YYYY-MM-DD".length);
  return {
    title: row.title,
    url: row.unresolved && page ? page.url : row.url,
    content: (page && bestChunks(page, args.chunks_per_source)) ?? row.snippet,
    score: Number((0.95 ** (row.rank - 1)).toFixed(4)),
    raw_content: page && isRaw(args) ? page.content : null,
    ...(date && { published_date: new Date(date).toUTCString() }),
    ...(row.unresolved && !page && { unresolved: true }),
    favicon: null,
  };
}

async function findImages(
  args: SearchArguments,
  options: SearchOptions,
  call: ToolCall,
  warnings: Warning[],
): Promise<unknown[]> {
  const client = await call.client();
  try {
    const { results } = await client.search(args.query, {
      ...options,
      category: "images",
      limit: IMAGES,
      captcha: failFast(),
    });
    return results.flatMap(({ imageUrl: url, title }): unknown[] =>
      !url ? [] : [args.include_image_descriptions ? { url, description: title } : url],
    );
  } catch (error) {
    warnings.push({ code: "partial", message: `The search for images failed. ${messageOf(error)}` });
    return [];
  }
}
