import { createContext, Script } from "node:vm";
import * as z from "zod/mini";
import type { SiteOptions } from "../../../client/crawl/types.js";
import { passesDomainFilters } from "../../../client/search/rows.js";
import { absoluteUrl } from "../../../client/urls.js";
import type { Warning } from "../../../core/answers.js";
import { SearchwrightError } from "../../../core/errors.js";
import { describeValue } from "../../../core/util/describe-value.js";
import { whole } from "../../../core/util/schemas.js";
import { completeUrl } from "../../../core/util/urls.js";
import { siteClient } from "../../../tools/client.js";
import { checkFixedDomains } from "../../../tools/fixed.js";
import type { ToolCall } from "../../../tools/tool.js";
import { defineEndpoint, pageWarnings, seconds } from "./answer.js";
import { extracted, extractInput, imageWarnings, pageOptions } from "./extract.js";

const DEFAULTS = { limit: 50, maxDepth: 1 };
const MAX_URLS = 5000;
const MAX_CRAWL_TOKENS = 5_000_000;
const MATCH_TIMEOUT_MS = 200;

const patterns = z.optional(z.array(z.string()).check(z.maxLength(100)));
const mapInput = z.object({
  url: z.string(),
  limit: z.optional(whole(1, MAX_URLS)),
  max_depth: z.optional(whole(0)),
  instructions: z.optional(z.string()),
  select_paths: patterns,
  exclude_paths: patterns,
  select_domains: patterns,
  exclude_domains: patterns,
  timeout: seconds,
});
type MapArguments = z.output<typeof mapInput>;

export const map = defineEndpoint("map", mapInput, async (args, call) => {
  const { withinMs, signal, onEvent, captcha, driver } = pageOptions(args, undefined, call);
  const scope = scopeOf(args, call);
  const client = siteClient(await call.client());
  const answer = await client.map(completeUrl(args.url), {
    ...scope,
    withinMs,
    signal,
    onEvent,
    captcha,
    driver,
  });
  checkFixedDomains(answer.url, call.fixed);
  const results = answer.urls.map(({ url }) => url).filter((url) => scope.filter({ url }));
  return { base_url: args.url, results, warnings: answer.warnings };
});

export const crawl = defineEndpoint(
  "crawl",
  z.extend(mapInput, extractInput.shape),
  async (args, call: ToolCall) => {
    const { url: base_url, instructions } = args;
    // Tavily's `instructions` choose pages. They also choose passages, if `chunks_per_source` is given.
    const query = args.chunks_per_source ? instructions : undefined;
    const scope = scopeOf(args, call);
    const options = { ...pageOptions(args, query, call), ...scope, redact: call.sessions?.redact };
    const rows = siteClient(await call.client()).crawl(completeUrl(args.url), options);
    const body = { base_url, results: [] as object[], failed_results: [] as object[] };
    const warnings: Warning[] = imageWarnings(args);
    let tokens = 0;
    for await (const { url, page, error } of rows) {
      checkFixedDomains(url, call.fixed);
      if (!page) body.failed_results.push({ url, error: error?.message });
      if (!page || !scope.filter({ url })) continue;
      body.results.push(extracted(url, page, args, query));
      warnings.push(...pageWarnings(page, !query));
      tokens += page.tokens;
      if (tokens < MAX_CRAWL_TOKENS) continue;
      warnings.push({
        code: "partial",
        message: `The crawl ended at ${MAX_CRAWL_TOKENS} tokens, the most in one answer.`,
      });
      break;
    }
    return { ...body, warnings: [...rows.summary.warnings, ...warnings] };
  },
);

/** Tavily's scope is the whole host, narrowed by regular expressions for paths and for domains. */
function scopeOf(
  args: MapArguments,
  { fixed }: ToolCall,
): SiteOptions & { filter(link: { url: string }): boolean } {
  const [selectsPath, excludesPath] = [matcher(args.select_paths), matcher(args.exclude_paths)];
  const [selectsHost, excludesHost] = [matcher(args.select_domains), matcher(args.exclude_domains)];
  const filter = ({ url }: { url: string }): boolean => {
    const { pathname, hostname } = new URL(url);
    const isSelected = (selectsPath?.(pathname) ?? true) && (selectsHost?.(hostname) ?? true);
    return (
      isSelected && !excludesPath?.(pathname) && !excludesHost?.(hostname) && passesDomainFilters(url, fixed)
    );
  };
  const start = absoluteUrl(completeUrl(args.url));
  checkFixedDomains(start, fixed);
  return {
    // A start page that is not selected is read only for its links.
    limit: (args.limit ?? DEFAULTS.limit) + (filter({ url: start }) ? 0 : 1),
    maxDepth: args.max_depth ?? DEFAULTS.maxDepth,
    query: args.instructions,
    includePaths: ["/"],
    includeSubdomains: selectsHost !== undefined,
    filter,
  };
}

/** Runs a caller's regular expressions under a time limit, since one that backtracks would stall the server. */
function matcher(sources: string[] | undefined): ((text: string) => boolean) | undefined {
  if (!sources?.length) return undefined;
  const refuse = (reason: string): SearchwrightError =>
    new SearchwrightError("invalid_input", `The pattern ${describeValue(sources.join("|"))} ${reason}.`);
  const context = createContext();
  try {
    context.patterns = sources.map((source) => new RegExp(source));
  } catch {
    throw refuse("is not a valid regular expression");
  }
  const script = new Script("patterns.some((pattern) => pattern.test(text))");
  return (text) => {
    context.text = text;
    try {
      return script.runInContext(context, { timeout: MATCH_TIMEOUT_MS }) === true;
    } catch {
      throw refuse("takes too long to match");
    }
  };
}
