import type { SearchAnswer, Warning } from "../../core/answers.js";
import { messageOf } from "../../core/errors.js";
import type { StoreContext } from "../../core/store.js";
import type { ResolvedOptions } from "../resolved-options.js";
import type { SearchRequest } from "./request.js";

/** An entry's format is named in its key, so a release never reads an entry that it does not know. */
const KEY_PREFIX = "search:v1:";
const FRESH_TTL_MS = 60_000;
const UNCACHEABLE = new Set([
  "partial",
  "off_topic",
  "unresolved_links",
  "unconfirmed_empty",
  "provisional_page",
]);
/** These describe the moment of the search, not its answer. */
const TRANSIENT = new Set(["engine_challenged", "secondary_profile", "state_reset"]);

/** The cached answer for a request, if it is young enough for this client. */
export async function cachedAnswer(
  options: ResolvedOptions,
  request: SearchRequest,
  context: StoreContext,
): Promise<SearchAnswer | undefined> {
  const ttlMs = ttlFor(options, request);
  const text = ttlMs > 0 ? await options.store.get(KEY_PREFIX + request.key, context) : undefined;
  const answer = text === undefined ? undefined : parseEntry(text);
  return answer && Date.now() - Date.parse(answer.fetchedAt) < ttlMs
    ? { ...answer, cached: true }
    : undefined;
}

/** Caches a complete, valid answer. A store that fails here gives only a warning, since the search has succeeded. */
export async function cacheAnswer(
  options: ResolvedOptions,
  request: SearchRequest,
  answer: SearchAnswer,
): Promise<void> {
  const ttlMs = ttlFor(options, request);
  if (ttlMs <= 0 || answer.warnings.some(({ code }) => UNCACHEABLE.has(code))) return;
  const entry = JSON.stringify({
    ...answer,
    warnings: answer.warnings.filter(({ code }) => !TRANSIENT.has(code)),
  });
  const warn = (warning: Warning): void => void answer.warnings.push(warning);
  try {
    await options.store.set(KEY_PREFIX + request.key, entry, ttlMs, { warn });
  } catch (error) {
    warn({ code: "not_cached", message: `The answer could not be cached. ${messageOf(error)}` });
  }
}

function ttlFor({ cacheTtlMs }: ResolvedOptions, { cache, filters }: SearchRequest): number {
  if (!cache) return 0;
  return filters.freshness === "day" ? Math.min(cacheTtlMs, FRESH_TTL_MS) : cacheTtlMs;
}

/** An entry that is not an answer is a miss. */
function parseEntry(text: string): SearchAnswer | undefined {
  try {
    const entry = JSON.parse(text) as SearchAnswer;
    const lists = [entry.results, entry.attempts, entry.warnings];
    return entry.kind === "search" && lists.every(Array.isArray) ? entry : undefined;
  } catch {
    return undefined;
  }
}
