import type { Attempt, SearchwrightError } from "../../core/errors.js";
import type { Call } from "../call.js";
import type { HeldTab } from "./held-tab.js";

/** A flow that has stopped at a page that needs a person. */
export interface Pause<A> {
  kind: "pause";
  held: HeldTab;
  attempts?: Attempt[];
  /** Continues the flow once the page is cleared. */
  proceed(call: Call): Promise<Step<A>>;
  /** Continues it without a person, if the flow has a way to. */
  giveUp?(call: Call, reason: SearchwrightError): Promise<Step<A>>;
}

/** How far a flow got: to its answer, or to a pause. */
export type Step<A> = A | Pause<A>;

export function isPause<A>(step: Step<A>): step is Pause<A> {
  return (step as Pause<A> | undefined)?.kind === "pause";
}

/** The same step, with `next` run on its answer whenever that comes. */
export async function andThen<A, B>(
  step: Step<A>,
  call: Call,
  next: (answer: A, call: Call) => Promise<B>,
): Promise<Step<B>> {
  if (!isPause(step)) return next(step, call);
  const { proceed, giveUp } = step;
  return {
    ...step,
    proceed: async (later) => andThen(await proceed(later), later, next),
    giveUp: giveUp && (async (later, reason) => andThen(await giveUp(later, reason), later, next)),
  };
}
