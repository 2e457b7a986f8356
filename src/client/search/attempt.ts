import type PQueue from "p-queue";
import type { ApiEngine, EngineRequest, PageEngine, SearchEngine } from "../../core/engine.js";
import { isSearchwrightError, messageOf, SearchwrightError } from "../../core/errors.js";
import type { CooldownScope, Reservation } from "../../pacing/pacer.js";
import { inQueue } from "../queues.js";
import { openTab } from "../tabs.js";
import { coolDown, type EngineResults, engineGuard, type SearchContext, withinPageTime } from "./context.js";
import { PageAttempt } from "./page-attempt.js";
import { checkRows, OUTSIDE_DOMAINS, Rows } from "./rows.js";

/** An engine, and the slot in which it may be asked. */
export interface Turn {
  engine: SearchEngine;
  lane: CooldownScope;
  ticket: Reservation;
}

/** Where a client's searches wait: for their slot, then for a tab. */
export interface Waiting {
  tickets: Set<Reservation>;
  tabs: PQueue;
}

export function isPageEngine(engine: SearchEngine): engine is PageEngine {
  return "parse" in engine && "request" in engine;
}

/** Asks one engine in its turn. */
export async function attempt(
  context: SearchContext,
  turn: Turn,
  { tabs, tickets }: Waiting,
): Promise<EngineResults> {
  const { engine, lane, ticket } = turn;
  const { setup, request, deadline } = context;
  const { signal } = deadline;
  const nearTurn = (): Promise<void> => {
    tickets.add(ticket);
    return ticket.nearTurn(signal).finally(() => tickets.delete(ticket));
  };
  try {
    if (!isPageEngine(engine)) {
      await nearTurn();
      return await ticket.send(signal, () => askApi(context, engine, lane));
    }
    const first = firstRequest(context, engine);
    const guard = engineGuard(setup, engine);
    await nearTurn();
    return await inQueue(tabs, signal, async () => {
      const tab = await openTab(request.driver, {
        purpose: "search",
        guard,
        stateDir: setup.stateDir,
        signal,
      });
      return new PageAttempt(context, { engine, lane, tab, first }).send(ticket);
    });
  } finally {
    await ticket.cancel();
  }
}

export function firstRequest({ request }: SearchContext, engine: PageEngine): EngineRequest {
  return engine.request(request.query, { ...request.filters, scripts: request.driver.scripts });
}

async function askApi(
  context: SearchContext,
  engine: ApiEngine,
  lane: CooldownScope,
): Promise<EngineResults> {
  const { query, filters, limit } = context.request;
  const guard = engineGuard(context.setup, engine);
  const answer = await withinPageTime(context, engine.name, async (signal) => {
    const fetch: typeof guard.fetch = (input, init) =>
      guard.fetch(input, { ...init, signal: init?.signal ? AbortSignal.any([init.signal, signal]) : signal });
    return engine.search(query, { ...filters, limit, fetch, signal });
  }).catch(async (error: unknown) => {
    if (isSearchwrightError(error, "blocked") || isSearchwrightError(error, "rate_limited")) {
      await coolDown(context, lane, { reason: "blocked", atLeastMs: error.retryAfterMs });
    }
    throw error;
  });
  const results = checkRows(engine.name, answer?.results);
  const rows = new Rows(filters, limit);
  rows.add(results);
  return {
    engine,
    driver: lane.driver,
    results: rows.kept,
    warnings: answer.warnings ?? [],
    offTopic: results.length > 0 && rows.kept.length === 0 ? OUTSIDE_DOMAINS : undefined,
  };
}

/** Anything thrown in an attempt, as a named failure. What is not ours comes from a user's engine or driver. */
export function asFailure(engine: string, error: unknown): SearchwrightError {
  if (isSearchwrightError(error)) return error;
  return new SearchwrightError("engine_error", `${engine} failed: ${messageOf(error)}`, { cause: error });
}
