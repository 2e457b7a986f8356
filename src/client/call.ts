import type { CaptchaStrategy } from "../core/captcha.js";
import { isSearchwrightError, SearchwrightError } from "../core/errors.js";
import {
  describeDuration,
  linkedController,
  MAX_TIMER_MS,
  waitUpTo,
  withTimeout,
} from "../core/util/time.js";
import type { ClientEvent } from "./types.js";

/** How long past its deadline work may take to give what it has. A user's store or driver may never end. */
const WINDING_UP_MS = 2000;

/** One call of the client's API, as the flows see it. */
export interface Call {
  /** Aborts with the caller's signal, and when the client closes. */
  readonly signal: AbortSignal;
  readonly strategy: CaptchaStrategy;
  /** The deadline as the caller gave it. */
  readonly timeoutMs: number;
  /** What is left of it. Only `withDeadline` spends it, so waiting for a person is free. */
  leftMs: number;
  /** The bound on the whole call, and the moment (by `Date.now`) at which it is reached. */
  readonly withinMs: number;
  readonly endsAt: number;
  /** Tells the caller's own listener. */
  onEvent(event: ClientEvent): void;
}

/** A stretch of a call during which its deadline runs. */
export interface Deadline {
  /** Aborts with the call, or with a `timeout` error when the time is up. */
  readonly signal: AbortSignal;
  leftMs(): number;
  /** Throws if the call itself was aborted. Running out of time is not that: what was found still counts. */
  throwIfCancelled(): void;
}

export function timeLeftMs({ leftMs, endsAt }: Call): number {
  return Math.max(0, Math.min(leftMs, endsAt - Date.now()));
}

/** Runs `work` on the call's remaining time. `work` should end promptly once the deadline's signal aborts. */
export async function withDeadline<T>(
  call: Call,
  subject: string,
  work: (deadline: Deadline) => Promise<T>,
): Promise<T> {
  call.signal.throwIfAborted();
  const ms = timeLeftMs(call);
  const endsAt = performance.now() + ms;
  const leftMs = (): number => Math.max(0, endsAt - performance.now());
  const controller = linkedController(call.signal);
  const timer = setTimeout(() => controller.abort(overdue(call, subject)), Math.min(ms, MAX_TIMER_MS));
  const { signal } = controller;
  try {
    return await withTimeout(
      { ms: ms + WINDING_UP_MS, signal: call.signal, onTimeout: () => signal.reason },
      () => work({ signal, leftMs, throwIfCancelled: () => call.signal.throwIfAborted() }),
    );
  } finally {
    clearTimeout(timer);
    controller.release();
    call.leftMs = signal.aborted ? 0 : leftMs();
  }
}

/** Bounds a step that has nothing to wind up. It costs a fraction of `withDeadline`, which a cache hit would feel. */
export async function withinTimeLeft<T>(call: Call, subject: string, step: Promise<T>): Promise<T> {
  const began = performance.now();
  const boxed = step.then((value) => ({ value }));
  const done = await waitUpTo(timeLeftMs(call), boxed, call.signal);
  call.leftMs -= performance.now() - began;
  if (!done) throw overdue(call, subject);
  return done.value;
}

function overdue({ timeoutMs, withinMs }: Call, subject: string): SearchwrightError {
  const time = describeDuration(Math.min(timeoutMs, withinMs));
  return new SearchwrightError(
    "timeout",
    `${subject} did not finish within ${time}. Try again, or raise timeoutMs.`,
  );
}

/** Whether a tab died under a call in a way that a fresh tab may cure. */
export function isLostTab(error: unknown): boolean {
  return isSearchwrightError(error, "browser_unavailable") && error.retryable;
}
