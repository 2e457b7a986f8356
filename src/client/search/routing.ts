import type { SearchEngine } from "../../core/engine.js";
import type { CooldownScope, ScopeStatus } from "../../pacing/pacer.js";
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

/** Books a slot with the best of `candidates`, and says which were passed over on the way. */
export async function chooseEngine(
  context: SearchContext,
  candidates: Candidate[],
): Promise<{ turn?: Turn; passed: SkippedEngine[] }> {
  const { setup, request } = context;
  const passed = new Map<SearchEngine, SkippedEngine>();
  const book = async (among: Candidate[], waitMs: number): Promise<Turn | undefined> => {
    for (const { engine, lane } of among) {
      const booked = await setup.pacer.reserve(lane, { maxWaitMs: waitMs, spendBurst: true }, context);
      if (booked.ticket) return { engine, lane, ticket: booked.ticket };
      passed.set(engine, { engine, lane, waitMs: booked.waitMs, cooldown: booked.cooldown });
    }
    return undefined;
  };
  const isReserve = ({ engine }: Candidate): boolean =>
    Boolean(engine.fallbackOnly || (isPageEngine(engine) && engine.needsScripts && !request.driver.scripts));
  const waitOf = ({ engine }: Candidate): number => passed.get(engine)?.waitMs ?? 0;

  for (const tier of [candidates.filter((each) => !isReserve(each)), candidates.filter(isReserve)]) {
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
