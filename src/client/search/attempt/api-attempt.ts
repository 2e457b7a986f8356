import type { ApiEngine } from "../../../core/engine.js";
import { isSearchwrightError } from "../../../core/errors.js";
import type { AddressGuard } from "../../../core/guard.js";
import type { CooldownScope } from "../../../pacing/pacer.js";
import { type EngineResults, type SearchContext, withPageTimeout } from "../context.js";
import { answerFields, checkRows } from "../fields.js";
import { OUTSIDE_DOMAINS, Rows } from "../rows.js";

/** One attempt with an API engine. A block or a rate limit starts its cooldown. */
export async function askApi(
  context: SearchContext,
  engine: ApiEngine,
  scope: CooldownScope,
  guard: AddressGuard,
): Promise<EngineResults> {
  const { query, filters, limit } = context.request;
  const answer = await withPageTimeout(context, engine.name, async (signal) => {
    const fetch: typeof guard.fetch = (input, init) =>
      guard.fetch(input, { ...init, signal: init?.signal ? AbortSignal.any([init.signal, signal]) : signal });
    return engine.search(query, { ...filters, limit, fetch, signal });
  }).catch(async (error: unknown) => {
    if (isSearchwrightError(error, "blocked") || isSearchwrightError(error, "rate_limited")) {
      await context.coolDown(scope, { reason: "blocked", atLeastMs: error.retryAfterMs });
    }
    throw error;
  });
  const results = checkRows(engine.name, answer?.results);
  const rows = new Rows(filters, limit);
  rows.add(results);
  return {
    engine,
    driver: scope.driver,
    results: rows.kept,
    fields: answerFields(answer),
    warnings: answer.warnings ?? [],
    offTopic: results.length > 0 && rows.kept.length === 0 ? OUTSIDE_DOMAINS : undefined,
  };
}
