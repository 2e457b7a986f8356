import type { SearchEngine } from "../../core/engine.js";
import type { CooldownScope, ScopeStatus } from "../../pacing/pacer.js";
import { unresolvedScope } from "../cooldown-scope.js";
import { isPageEngine, type Turn } from "./attempt.js";
import type { SearchContext } from "./context.js";

/** A slot this close to the deadline would leave no time for the page. */
const LAST_MOMENT_MS = 1000;

export interface Candidate {
  engine: SearchEngine;
  lane: CooldownScope;
}

/** An engine that could not be asked: it rests, or its slot lies past the deadline. */
export type SkippedEngine = Candidate & ScopeStatus;

/** The longest that a search can wait for a slot and still use it. */
export function maxWaitMs({ deadline }: SearchContext): number {
  const leftMs = deadline.remainingMs();
  return leftMs - Math.min(LAST_MOMENT_MS, leftMs / 10);
}

/**
 * Reserves a slot with the best of `candidates`, and says which were skipped. `ageMs` is how long ago a call that
 * fails over first queued, which keeps its place ahead of younger calls.
 */
export async function chooseEngine(
  context: SearchContext,
  candidates: Candidate[],
  ageMs: number,
): Promise<{ turn?: Turn; passed: SkippedEngine[] }> {
  const { setup } = context;
  const passed = new Map<SearchEngine, SkippedEngine>();
  const book = async (among: Candidate[], waitMs: number): Promise<Turn | undefined> => {
    for (const { engine, lane } of among) {
      const booked = await setup.pacer.reserve(lane, { maxWaitMs: waitMs, spendBurst: true, ageMs }, context);
      if (booked.reservation) return { engine, lane, ticket: booked.reservation };
      passed.set(engine, { engine, lane, waitMs: booked.waitMs, cooldown: booked.cooldown });
    }
    return undefined;
  };
  const waitOf = ({ engine }: Candidate): number => passed.get(engine)?.waitMs ?? 0;

  for (const tier of await tiersOf(context, candidates)) {
    const ready = setup.routing === "spread" && tier.length > 1 ? await book(tier, 0) : undefined;
    const turn =
      ready ??
      (await book(
        tier.toSorted((a, b) => waitOf(a) - waitOf(b)),
        maxWaitMs(context),
      ));
    if (turn) {
      passed.delete(turn.engine);
      return { turn, passed: [...passed.values()] };
    }
  }
  return { passed: [...passed.values()] };
}

/** The candidates in three groups: the usual ones, those that recently left their links unresolved, and the fallbacks. */
async function tiersOf(context: SearchContext, candidates: Candidate[]): Promise<Candidate[][]> {
  const { setup, request } = context;
  const tierOf = async ({ engine, lane }: Candidate): Promise<number> => {
    if (engine.fallbackOnly) return 2;
    if (!isPageEngine(engine)) return 0;
    if (engine.needsScripts && !request.driver.scripts) return 2;
    if (!engine.readLink || candidates.length === 1) return 0;
    return (await setup.pacer.status(unresolvedScope(lane), context)).cooldown ? 1 : 0;
  };
  const tiers = await Promise.all(candidates.map(tierOf));
  return [0, 1, 2].map((tier) => candidates.filter((_, index) => tiers[index] === tier));
}
