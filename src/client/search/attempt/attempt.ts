import type PQueue from "p-queue";
import { isPageEngine } from "../../../core/engine-kind.js";
import type { Reservation } from "../../../pacing/pacer.js";
import { inQueue } from "../../queues.js";
import { openTab } from "../../tabs.js";
import { type AttemptResult, engineGuard, type SearchContext } from "../context.js";
import { firstRequest } from "../request.js";
import type { ChosenEngine } from "../routing.js";
import { askApi } from "./api-attempt.js";
import { PageAttempt } from "./page-attempt.js";

/** Where a client's searches wait: for their rate-limit slot, then for a tab. */
export interface SearchQueues {
  reservations: Set<Reservation>;
  tabs: PQueue;
}

/** Asks one engine when its reserved slot is due. */
export async function attempt(
  context: SearchContext,
  { engine, scope, reservation }: ChosenEngine,
  { tabs, reservations }: SearchQueues,
): Promise<AttemptResult> {
  const { options, request } = context;
  const { signal } = context.deadline;
  const waitForSlot = (): Promise<void> => {
    reservations.add(reservation);
    return reservation.nearTurn(signal).finally(() => reservations.delete(reservation));
  };
  try {
    const guard = engineGuard(options, engine);
    if (!isPageEngine(engine)) {
      await waitForSlot();
      const results = await reservation.send(signal, () => askApi(context, engine, scope, guard));
      return { kind: "results", results };
    }
    const first = firstRequest(request, engine);
    await waitForSlot();
    return await inQueue(tabs, signal, async () => {
      const tab = await openTab(request.driver, {
        purpose: "search",
        guard,
        stateDir: options.stateDir,
        signal,
      });
      return new PageAttempt(context, { engine, scope, tab, first }).send(reservation);
    });
  } finally {
    await reservation.cancel();
  }
}
