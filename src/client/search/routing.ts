import type { SearchEngine } from "../../core/engine.js";
import { isPageEngine } from "../../core/engine-kind.js";
import type { CooldownScope, Reservation, ReserveResult, ScopeStatus } from "../../pacing/pacer.js";
import { unresolvedScope } from "../cooldown-scope.js";
import type { SearchContext } from "./context.js";

/** A slot this close to the deadline would leave no time for the page. */
const MIN_PAGE_TIME_MS = 1000;
const MAX_FALLBACK_TIME_MS = 4000;

export interface Candidate {
  engine: SearchEngine;
  scope: CooldownScope;
}

/** An engine, and the rate-limit slot in which it may be asked. */
export type ChosenEngine = Candidate & { reservation: Reservation };

/** An engine that could not be asked: it is in a cooldown, or its slot lies past the deadline. */
export type SkippedEngine = Candidate & ScopeStatus;

/** The part of a search's time that is kept for a fallback engine. */
export function fallbackTimeMs(totalMs: number): number {
  return Math.min(MAX_FALLBACK_TIME_MS, totalMs / 5);
}

/** How long `engine` may take, queueing included. It must end early if a fallback engine is still to try. */
export function timeForEngineMs(
  context: SearchContext,
  engine: SearchEngine,
  candidates: Candidate[],
): number {
  const hasFallback = !engine.fallbackOnly && candidates.some((each) => each.engine.fallbackOnly);
  return context.deadline.remainingMs() - (hasFallback ? context.fallbackTimeMs : 0);
}

/** The longest that a search with `leftMs` can wait for a slot and still use it. */
export function maxWaitMs(leftMs: number): number {
  return leftMs - Math.min(MIN_PAGE_TIME_MS, leftMs / 10);
}

/**
 * Reserves a slot with the best of `candidates`, and says which were skipped. `ageMs` is how long ago a call that
 * fails over first queued, which keeps its place ahead of younger calls.
 */
export async function chooseEngine(
  context: SearchContext,
  candidates: Candidate[],
  ageMs: number,
): Promise<{ chosen?: ChosenEngine; skipped: SkippedEngine[] }> {
  const { options } = context;
  const skipped = new Map<SearchEngine, SkippedEngine>();
  const reserve = async (among: Candidate[], mayWait: boolean): Promise<ChosenEngine | undefined> => {
    for (const { engine, scope } of among) {
      const leftMs = timeForEngineMs(context, engine, candidates);
      const slot = { maxWaitMs: mayWait ? maxWaitMs(leftMs) : 0, spendBurst: true, ageMs };
      const isOutOfTime = leftMs <= 0 && context.deadline.remainingMs() > 0;
      const reserved: ReserveResult = isOutOfTime
        ? { waitMs: 0 }
        : await options.pacer.reserve(scope, slot, context);
      if (reserved.reservation) return { engine, scope, reservation: reserved.reservation };
      skipped.set(engine, { engine, scope, waitMs: reserved.waitMs, cooldown: reserved.cooldown });
    }
    return undefined;
  };
  const waitOf = ({ engine }: Candidate): number => skipped.get(engine)?.waitMs ?? 0;

  for (const tier of await tiersOf(context, candidates)) {
    const ready = options.routing === "spread" && tier.length > 1 ? await reserve(tier, false) : undefined;
    const chosen =
      ready ??
      (await reserve(
        tier.toSorted((a, b) => waitOf(a) - waitOf(b)),
        true,
      ));
    if (chosen) {
      skipped.delete(chosen.engine);
      return { chosen, skipped: [...skipped.values()] };
    }
  }
  return { skipped: [...skipped.values()] };
}

/** The candidates in three groups: the usual ones, those that recently left their links unresolved, and the fallbacks. */
async function tiersOf(context: SearchContext, candidates: Candidate[]): Promise<Candidate[][]> {
  const { options, request } = context;
  const tierOf = async ({ engine, scope }: Candidate): Promise<number> => {
    if (engine.fallbackOnly) return 2;
    if (!isPageEngine(engine)) return 0;
    if (engine.needsScripts && !request.driver.scripts) return 2;
    if (!engine.readLink || candidates.length === 1) return 0;
    return (await options.pacer.status(unresolvedScope(scope), context)).cooldown ? 1 : 0;
  };
  const tiers = await Promise.all(candidates.map(tierOf));
  return [0, 1, 2].map((tier) => candidates.filter((_, index) => tiers[index] === tier));
}
