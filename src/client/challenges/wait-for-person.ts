import type { ChallengeVerdict } from "../../core/captcha.js";
import { abortable, waitUpTo } from "../../core/util/time.js";
import type { Call } from "../call.js";
import type { HeldTab } from "./held-tab.js";

/** Even a call that will not wait gives the strategy this long to say that it gives up, or to fail. */
const VERDICT_GRACE_MS = 1000;
/** The time that a call needs to finish its work after a solve. */
export const FINISHING_MS = 8000;

interface WaitLimits {
  /** The call's own `waitMs`. Without one, it waits for the strategy's verdict and then the strategy's `waitMs`. */
  waitMs?: number;
  /** How long a resume token would live after the wait. */
  ttlMs: number;
  /** When the call's resume token expires at the latest, by `Date.now`. */
  maxExpiry: number;
}

/** Gives a challenge to the call's strategy, and waits for the person as long as the call allows. */
export async function waitForPerson(
  held: HeldTab,
  call: Call,
  { waitMs, ttlMs, maxExpiry }: WaitLimits,
): Promise<ChallengeVerdict> {
  const began = Date.now();
  const { strategy, signal, onEvent } = call;
  const latest = Math.min(maxExpiry, began + maxPersonWaitMs(call));
  const asked = held.ask(strategy, Math.min(began + (waitMs ?? strategy.waitMs ?? 0) + ttlMs, maxExpiry));
  const cleared = held.cleared.then(() => "cleared" as const);
  held.announce(strategy).then(
    () => held.isPending && onEvent({ type: "challenge", ...held.request }),
    () => {},
  );
  const verdictMs = Math.max(Math.min(waitMs ?? Number.POSITIVE_INFINITY, latest - began), VERDICT_GRACE_MS);
  const verdict = await waitUpTo(verdictMs, Promise.race([cleared, asked]), signal);
  if (verdict === "given_up") return verdict;
  if (verdict === "cleared" && (await abortable(held.isCleared(), signal))) return verdict;
  const waitUntil = waitMs === undefined ? Date.now() + (strategy.waitMs ?? 0) : began + waitMs;
  return (await waitUpTo(Math.min(waitUntil, latest) - Date.now(), cleared, signal)) ?? "paused";
}

/** A call with `withinMs` stops waiting early enough to finish its work after a late solve. */
export function maxPersonWaitMs({ budget }: Call): number {
  return budget.remainingWithinMs() - Math.min(budget.withinMs / 5, FINISHING_MS);
}
