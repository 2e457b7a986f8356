import * as z from "zod/mini";
import { failFast } from "../../../captcha/fail-fast.js";
import type { FetchOptions } from "../../../client/types.js";
import type { FetchAnswer, Warning } from "../../../core/answers.js";
import { isSearchwrightError, type SearchwrightError } from "../../../core/errors.js";
import { completeUrl } from "../../../core/util/urls.js";
import { callOptions } from "../../../tools/search/call-options.js";
import type { ToolCall } from "../../../tools/tool.js";
import {
  bestChunks,
  chunkCount,
  defineEndpoint,
  format,
  pageWarnings,
  RAW_TOKENS,
  seconds,
  tokensFor,
  unsupported,
} from "./answer.js";

const MAX_URLS = 20;

export const extractInput = z.object({
  extract_depth: z.optional(z.enum(["basic", "advanced"])),
  include_images: z.optional(z.boolean()),
  chunks_per_source: chunkCount,
  format,
  timeout: seconds,
  max_tokens: z.optional(z.int().check(z.gte(1))),
});
type ExtractArguments = z.output<typeof extractInput>;

export const extract = defineEndpoint(
  "extract",
  z.extend(extractInput, {
    urls: z.array(z.string()).check(z.minLength(1), z.maxLength(MAX_URLS)),
    query: z.optional(z.string()),
  }),
  async ({ urls, query, ...args }, call) => {
    const options = pageOptions(args, query, call);
    const rows = await Promise.all(
      urls.map(async (url) => ({ url, page: await readPage(url, options, call) })),
    );
    const read = rows.flatMap(({ url, page }) => (isSearchwrightError(page) ? [] : { url, page }));
    return {
      results: read.map(({ url, page }) => extracted(url, page, args, query)),
      failed_results: rows.flatMap(({ url, page }) =>
        isSearchwrightError(page) ? { url, error: page.message } : [],
      ),
      warnings: [...read.flatMap(({ page }) => pageWarnings(page, !query)), ...imageWarnings(args)],
    };
  },
);

/** `basic` uses plain HTTP where that gives the same content, and `advanced` always the client's first driver. */
export function pageOptions(args: ExtractArguments, query: string | undefined, call: ToolCall): FetchOptions {
  const options = callOptions(call);
  return {
    ...options,
    withinMs: Math.min(options.withinMs ?? Infinity, (args.timeout ?? Infinity) * 900),
    captcha: failFast(),
    driver: call.fixed.driver ?? (args.extract_depth === "advanced" ? undefined : "auto"),
    format: args.format,
    maxTokens: args.max_tokens ?? (query ? tokensFor(args.chunks_per_source) : RAW_TOKENS),
    ...(query && { query, include: ["passages"] }),
  };
}

/** A page, or the error that belongs in its row. */
export async function readPage(
  url: string,
  options: FetchOptions,
  call: ToolCall,
): Promise<FetchAnswer | SearchwrightError> {
  const client = await call.client();
  return client
    .fetch(completeUrl(url), { ...options, redact: call.sessions?.redact })
    .catch((error: unknown) => {
      if (call.signal.aborted || !isSearchwrightError(error)) throw error;
      return error;
    });
}

/** A row of `/extract` or `/crawl`. With a query, `raw_content` is the best passages. */
export function extracted(url: string, page: FetchAnswer, args: ExtractArguments, query?: string): object {
  const images = args.include_images
    ? page.content.matchAll(/!\[(?:\\.|[^\]\\]){0,2000}\]\((https?:[^\s)]+)/g)
    : [];
  return {
    url,
    title: page.title,
    raw_content: (query && bestChunks(page, args.chunks_per_source)) || page.content,
    images: [...new Set([...images].map(([, source]) => source))],
    favicon: null,
  };
}

export function imageWarnings({ include_images, format }: ExtractArguments): Warning[] {
  return include_images && format === "text"
    ? [unsupported("Images are listed only with the format markdown.")]
    : [];
}
