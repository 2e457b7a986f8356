import { isPageEngine, type SearchEngine } from "../../core/engine.js";
import type { CooldownScope, Reservation, ScopeStatus } from "../../pacing/pacer.js";
import { unresolvedScope } from "../cooldown-scope.js";
import type { SearchContext } from "./context.js";

/** A slot this close to the deadline would leave no time for the page. */
const MIN_PAGE_TIME_MS = 1000;

export interface Candidate {
  engine: SearchEngine;
  scope: CooldownScope;
}

/** An engine, and the rate-limit slot in which it may be asked. */
export type ChosenEngine = Candidate & { reservation: Reservation };

/** An engine that could not be asked: it is in a cooldown, or its slot lies past the deadline. */
export type SkippedEngine = Candidate & ScopeStatus;

/** The longest that a search can wait for a slot and still use it. */
export function maxWaitMs({ deadline }: SearchContext): number {
  const leftMs = deadline.remainingMs();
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
  const reserve = async (among: Candidate[], waitMs: number): Promise<ChosenEngine | undefined> => {
    for (const { engine, scope } of among) {
      const reserved = await options.pacer.reserve(
        scope,
        { maxWaitMs: waitMs, spendBurst: true, ageMs },
        context,
      );
      if (reserved.reservation) return { engine, scope, reservation: reserved.reservation };
      skipped.set(engine, { engine, scope, waitMs: reserved.waitMs, cooldown: reserved.cooldown });
    }
    return undefined;
  };
  const waitOf = ({ engine }: Candidate): number => skipped.get(engine)?.waitMs ?? 0;

  for (const tier of await tiersOf(context, candidates)) {
    const ready = options.routing === "spread" && tier.length > 1 ? await reserve(tier, 0) : undefined;
    const chosen =
      ready ??
      (await reserve(
        tier.toSorted((a, b) => waitOf(a) - waitOf(b)),
        maxWaitMs(context),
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
