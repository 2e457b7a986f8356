import { createError } from "../core/advice.js";
import type { SearchwrightError } from "../core/errors.js";
import {
  describeDuration,
  linkedController,
  MAX_TIMER_MS,
  waitUpTo,
  withTimeout,
} from "../core/util/time.js";

/** How long past its deadline work may take to return partial results. A user's store or driver may hang. */
const GRACE_MS = 2000;

/** What work sees of the budget that it runs on. */
export interface Deadline {
  /** Aborts with the call, or with a `timeout` error when the time is up. */
  readonly signal: AbortSignal;
  remainingMs(): number;
  /** Throws if the call was aborted, but not if it ran out of time: partial results then still count. */
  throwIfCancelled(): void;
}

/**
 * The time that one call has, on the monotonic clock. `timeoutMs` is spent only while the call works, so that
 * waiting for a person is free. `withinMs` runs from the start of the call and never stops.
 */
export class TimeBudget {
  readonly #endsAt: number;
  #unspentMs: number;

  constructor(
    readonly timeoutMs: number,
    readonly withinMs = Number.POSITIVE_INFINITY,
    origin?: TimeBudget,
  ) {
    this.#endsAt = origin ? origin.#endsAt : performance.now() + withinMs;
    this.#unspentMs = origin ? origin.#unspentMs : timeoutMs;
  }

  /** Whether `timeoutMs` is used up. */
  get isSpent(): boolean {
    return this.#unspentMs <= 0;
  }

  /** How long the call may still work. */
  remainingMs(): number {
    return Math.max(0, Math.min(this.#unspentMs, this.remainingWithinMs()));
  }

  /** What is left of `withinMs`, which also limits waiting in a queue or for a person. */
  remainingWithinMs(): number {
    return Math.max(0, this.#endsAt - performance.now());
  }

  /** Gives the call at least `ms` of work again, but never more than `timeoutMs`. */
  extendTo(ms: number): void {
    this.#unspentMs = Math.max(this.#unspentMs, Math.min(this.timeoutMs, ms));
  }

  /** A budget with the same time left, which is spent separately. */
  fork(): TimeBudget {
    return new TimeBudget(this.timeoutMs, this.withinMs, this);
  }

  /** A budget for presenting the pages that have loaded. It is never empty, even if a stalled page spent this one. */
  withGrace(): TimeBudget {
    return new TimeBudget(Math.max(this.remainingMs(), GRACE_MS));
  }

  /** Runs `work` on the remaining time. It should end promptly once the deadline's signal aborts. */
  async run<T>(subject: string, signal: AbortSignal, work: (deadline: Deadline) => Promise<T>): Promise<T> {
    signal.throwIfAborted();
    const ms = this.remainingMs();
    const endsAt = performance.now() + ms;
    const controller = linkedController(signal);
    const deadline: Deadline = {
      signal: controller.signal,
      remainingMs: () => Math.max(0, endsAt - performance.now()),
      throwIfCancelled: () => signal.throwIfAborted(),
    };
    const timer = setTimeout(() => controller.abort(this.#timeout(subject)), Math.min(ms, MAX_TIMER_MS));
    try {
      const limit = { ms: ms + GRACE_MS, signal, onTimeout: () => controller.signal.reason };
      return await withTimeout(limit, () => work(deadline));
    } finally {
      clearTimeout(timer);
      controller.release();
      this.#unspentMs = controller.signal.aborted ? 0 : deadline.remainingMs();
    }
  }

  /** Like `run`, for a step that takes no signal. It creates no controller, which would slow a cache hit. */
  async race<T>(subject: string, signal: AbortSignal, step: Promise<T>): Promise<T> {
    const boxed = step.then((value) => ({ value }));
    const done = await this.charge(waitUpTo(this.remainingMs(), boxed, signal));
    if (!done) throw this.#timeout(subject);
    return done.value;
  }

  /** Spends the time that `step` takes, without limiting it. */
  charge<T>(step: Promise<T>): Promise<T> {
    const began = performance.now();
    return step.finally(() => {
      this.#unspentMs -= performance.now() - began;
    });
  }

  #timeout(subject: string): SearchwrightError {
    const time = describeDuration(Math.min(this.timeoutMs, this.withinMs));
    return createError("timeout", `${subject} did not finish within ${time}.`, [
      { retry: true },
      { raise: "timeoutMs" },
    ]);
  }
}
