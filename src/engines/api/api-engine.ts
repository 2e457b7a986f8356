import * as z from "zod/mini";
import { createError } from "../../core/advice.js";
import type { ApiEngine, ApiSearchOptions, Category, EnginePacing, EngineResult } from "../../core/engine.js";
import { messageOf, SearchwrightError } from "../../core/errors.js";
import { check } from "../../core/util/check.js";
import { retryAfterMs } from "../../core/util/retry-after.js";
import { enginePacingSchema } from "../../core/util/schemas.js";
import { sleep } from "../../core/util/time.js";
import { offered } from "../categories.js";
import { type JsonObject, parseObject, textOf } from "../fields.js";
import { type EngineOptions, engineOptions, engineOptionsShape } from "../options.js";
import { unsupportedWarnings } from "../request.js";

/** The options of `tavily()`, `brave()` and `serper()`. */
export interface ApiEngineOptions extends EngineOptions {
  /** The provider's key. It is never read from the environment, and is in no error, log or cache entry. */
  apiKey: string;
  /** Replaces the engine's rate limit, whose default suits the provider's smallest plan. */
  pacing?: EnginePacing | undefined;
}

export type ApiAnswer = Awaited<ReturnType<ApiEngine["search"]>>;

/** One search, as a provider is given it. */
export type ApiQuery = ApiSearchOptions & { query: string; category: Category };

export interface ApiRequest {
  /** With its query string. */
  path: string;
  /** Sent as JSON in a POST. */
  body?: object;
  /** A message for each filter that the provider cannot honour. */
  unsupported?: (string | false | undefined)[];
}

/** What differs between search APIs. */
export interface ApiProvider {
  name: string;
  /** Undefined for a self-hosted provider, which needs `baseUrl` and no key. */
  origin?: string;
  categories: readonly Category[];
  pacing: EnginePacing;
  keyHeader(apiKey: string): Record<string, string>;
  /** How many requests the query's `limit` takes. Each may be billed. */
  pages(query: ApiQuery): number;
  /** `page` counts from 0. */
  request(query: ApiQuery, page: number): ApiRequest;
  /** Undefined if the body is not a list of results, which must never read as "no results". */
  read(body: JsonObject, query: ApiQuery): ApiAnswer | undefined;
  /** The provider's own words for a failure, and its kind if the status alone does not tell. */
  readFailure(
    body: JsonObject,
    status: number,
  ): { detail: unknown; code?: "invalid_api_key" | "quota_exceeded" };
}

const MAX_DETAIL_LENGTH = 300;

const schema = z.strictObject({
  ...engineOptionsShape,
  apiKey: z.optional(z.unknown()),
  pacing: z.optional(enginePacingSchema),
});

export function createApiEngine(provider: ApiProvider, options: Partial<ApiEngineOptions> = {}): ApiEngine {
  const { name, categories } = provider;
  const apiKey = checkKey(provider, options);
  const { apiKey: _key, pacing: ownPacing, ...common } = check(schema, options, `${name}()`);
  const checked = engineOptions(name, common);
  const baseUrl = checked.baseUrl ?? provider.origin;
  if (!baseUrl)
    throw new SearchwrightError("invalid_input", `${name}() needs baseUrl, the URL of your instance.`);
  const pacing = { ...provider.pacing, ...ownPacing };
  const headers = { accept: "application/json", ...(apiKey && provider.keyHeader(apiKey)) };

  async function ask(query: ApiQuery, page: number): Promise<ApiAnswer> {
    const { path, body, unsupported = [] } = provider.request(query, page);
    const response = await query.fetch(baseUrl + path, {
      headers: { ...headers, ...(body && { "content-type": "application/json" }) },
      signal: query.signal,
      ...(body && { method: "POST", body: JSON.stringify(body) }),
    });
    const text = await response.text();
    if (!response.ok) throw failure(provider, response, text, apiKey);
    const answer = provider.read(parseObject(text), query);
    if (answer)
      return { ...answer, warnings: [...(answer.warnings ?? []), ...unsupportedWarnings(unsupported)] };
    throw createError("unrecognized_page", `${name} sent an answer that was not understood.`, [
      "check its baseUrl",
    ]);
  }

  return {
    name,
    categories,
    pacing,
    ...checked,
    async search(text, given) {
      const query = { ...given, query: text, category: offered(name, categories, given.category) };
      const { results: first, warnings = [], ...features } = await ask(query, 0);
      const results: EngineResult[] = [...first];
      try {
        for (let page = 1, last = first; page < provider.pages(query) && last.length > 0; page++) {
          if (results.length >= query.limit) break;
          // The client reserves one slot for a search, and the provider's rate limit counts each request.
          if (page >= (pacing.burst ?? 1)) await sleep(pacing.refillMs ?? 0, query.signal);
          last = (await ask(query, page)).results;
          results.push(...last);
        }
      } catch (error) {
        const got = `Only ${results.length} of ${query.limit} results were read from ${name}`;
        warnings.push({ code: "partial", message: `${got}: ${messageOf(error)}` });
      }
      return { ...features, results, warnings };
    },
  };
}

/** Checked by hand, because a schema's error would quote the key. */
function checkKey({ name, origin }: ApiProvider, options: unknown): string | undefined {
  const apiKey: unknown = typeof options === "object" && options ? Reflect.get(options, "apiKey") : null;
  if (!origin && apiKey === undefined) return undefined;
  if (typeof apiKey === "string" && /^[!-~]+$/.test(apiKey.trim())) return apiKey.trim();
  const rule = "the provider's key, as printable ASCII with no spaces";
  throw new SearchwrightError("invalid_input", `${name}() takes an object whose apiKey is ${rule}.`);
}

function failure(
  provider: ApiProvider,
  { status, headers }: Response,
  text: string,
  apiKey?: string,
): SearchwrightError {
  const { name } = provider;
  const { detail, code } = provider.readFailure(parseObject(text), status);
  // Some providers quote the key. It is removed after parsing, because JSON may escape its characters.
  const redacted = apiKey ? textOf(detail).replaceAll(apiKey, "[REDACTED]") : textOf(detail);
  const words = redacted.slice(0, MAX_DETAIL_LENGTH).replace(/\.$/, "");
  const reason = `(HTTP ${status}${words && `: ${words}`})`;
  if (code === "quota_exceeded" || status === 402) {
    return createError(
      "quota_exceeded",
      `${name}'s quota is spent ${reason}.`,
      ["add credit to the account"],
      { status },
    );
  }
  if (code === "invalid_api_key" || status === 401) {
    return createError("invalid_api_key", `${name} refused the API key ${reason}.`, ["check its apiKey"], {
      status,
    });
  }
  if (status === 429) {
    const details = { status, retryAfterMs: retryAfterMs(headers.get("retry-after") ?? undefined) };
    return createError(
      "rate_limited",
      `${name}'s rate limit is reached ${reason}.`,
      [{ retry: "later" }],
      details,
    );
  }
  return new SearchwrightError("http_error", `${name} failed ${reason}.`, {
    status,
    retryable: status >= 500,
  });
}
