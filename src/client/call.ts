import type { CaptchaStrategy } from "../core/captcha.js";
import type { TimeBudget } from "./time-budget.js";
import type { ClientEvent } from "./types.js";

/** The default `timeoutMs` of a search, queueing included. */
export const SEARCH_TIMEOUT_MS = 240_000;
/** The default `timeoutMs` of a fetch, from when it has a tab. */
export const FETCH_TIMEOUT_MS = 30_000;

/** One call of the client's API, as the flows see it. */
export interface Call {
  /** Aborts with the caller's signal, and when the client closes. */
  readonly signal: AbortSignal;
  readonly strategy: CaptchaStrategy;
  readonly budget: TimeBudget;
  /** Calls the caller's own `onEvent`. */
  onEvent(event: ClientEvent): void;
}
