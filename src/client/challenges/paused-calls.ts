import { randomBytes } from "node:crypto";
import { createError } from "../../core/advice.js";
import type { Answer } from "../../core/answers.js";
import type { CaptchaStrategy } from "../../core/captcha.js";
import { isSearchwrightError, SearchwrightError } from "../../core/errors.js";
import { linkedController, MAX_TIMER_MS, waitUpTo } from "../../core/util/time.js";
import type { Call } from "../call.js";
import type { HeldTab } from "./held-tab.js";
import { isPause, type Pause, type Step } from "./step.js";
import { FINISHING_MS, maxPersonWaitMs, waitForPerson } from "./wait-for-person.js";

/** Each `resume` that pauses again renews the token, up to this many times `tokenTtlMs` in all. */
const MAX_RENEWALS = 3;
const MAX_PAUSED_CALLS = 1000;
/** A page that challenges again after every solve is not worth more of a person's time in one call. */
const MAX_SOLVES = 5;

/** What a resume token stands for. */
interface PausedCall {
  readonly token: string;
  readonly strategy: CaptchaStrategy;
  readonly timeoutMs: number;
  readonly maxExpiry: number;
  /** Aborts when the token is cancelled or expires, which ends a `resume` that waits on it. */
  readonly controller: AbortController;
  pause: Pause<Answer>;
  release(): void;
  timer?: NodeJS.Timeout;
}

/** Takes flows through their pauses, and keeps those that cannot wait for a person under resume tokens. */
export class PausedCalls {
  readonly #ttlMs: number;
  readonly #byToken = new Map<string, PausedCall>();

  constructor(ttlMs: number) {
    this.#ttlMs = Math.min(ttlMs, MAX_TIMER_MS);
  }

  /** Takes a step to its answer, or rejects with `action_required` once the call has waited its time. */
  async finish<A extends Answer | undefined>(
    first: Step<A>,
    call: Call,
    waitMs?: number,
    paused?: PausedCall,
  ): Promise<A> {
    // A token's lifetime starts when it is issued, so it limits a `resume` but not the first call's wait.
    const ownWaitMs = Math.min(waitMs ?? call.strategy.waitMs ?? 0, MAX_TIMER_MS);
    const maxExpiry = paused?.maxExpiry ?? Date.now() + ownWaitMs + this.#ttlMs * MAX_RENEWALS;
    let waitLeftMs = waitMs;
    let step = first;
    for (let solves = 0; isPause(step); solves++) {
      const pause = step;
      const release = pause.held.claim();
      try {
        const began = Date.now();
        const limits = { waitMs: solves < MAX_SOLVES ? waitLeftMs : 0, ttlMs: this.#ttlMs, maxExpiry };
        const verdict = await waitForPerson(pause.held, call, limits).catch(asBlock);
        if (waitLeftMs !== undefined) waitLeftMs = Math.max(0, waitLeftMs - (Date.now() - began));
        if (verdict === "cleared") call.onEvent(pause.held.solvedEvent);
        if (verdict === "paused") throw this.#suspend(pause as Pause<Answer>, call, paused);
        if (verdict === "cleared" && solves < MAX_SOLVES) call.budget.extendTo(FINISHING_MS);
        step = await (verdict === "cleared" ? pause.proceed(call) : giveUp(pause, call, verdict));
      } finally {
        release();
      }
    }
    return step;
  }

  find(token: unknown): PausedCall {
    const paused = typeof token === "string" ? this.#byToken.get(token) : undefined;
    if (!paused) throw expired();
    return paused;
  }

  /** Checks the held tab again and continues. The token is spent unless the call pauses again or is aborted. */
  async resume(paused: PausedCall, call: Call, waitMs?: number): Promise<Answer> {
    const controller = linkedController(call.signal, paused.controller.signal);
    this.#expireAt(paused, paused.maxExpiry);
    try {
      await waitUpTo(maxPersonWaitMs(call), paused.pause.held.isCleared(), controller.signal).catch(asBlock);
      const answer = await this.finish(paused.pause, { ...call, signal: controller.signal }, waitMs, paused);
      this.cancel(paused.token);
      return answer;
    } catch (error) {
      if (call.signal.aborted) this.#expireAt(paused, Math.min(Date.now() + this.#ttlMs, paused.maxExpiry));
      else if (!isSearchwrightError(error, "action_required")) this.cancel(paused.token);
      throw error;
    } finally {
      controller.release();
    }
  }

  cancel(token: string): void {
    const paused = this.#byToken.get(token);
    if (!paused) return;
    this.#byToken.delete(token);
    clearTimeout(paused.timer);
    paused.controller.abort(expired());
    paused.release();
  }

  close(): void {
    for (const token of this.#byToken.keys()) this.cancel(token);
  }

  #suspend(pause: Pause<Answer>, call: Call, known?: PausedCall): SearchwrightError {
    const maxExpiry = known?.maxExpiry ?? Date.now() + this.#ttlMs * MAX_RENEWALS;
    if (Date.now() >= maxExpiry) return expired();
    const { strategy, budget } = call;
    const release = pause.held.claim();
    known?.release();
    const token = known?.token ?? randomBytes(16).toString("hex");
    const fresh = {
      token,
      strategy,
      timeoutMs: budget.timeoutMs,
      maxExpiry,
      controller: new AbortController(),
    };
    const paused: PausedCall = Object.assign(known ?? fresh, { pause, release });
    this.#byToken.set(token, paused);
    const [oldest] = this.#byToken.keys();
    if (oldest && this.#byToken.size > MAX_PAUSED_CALLS) this.cancel(oldest);
    const expiresAt = Math.min(Date.now() + this.#ttlMs, maxExpiry);
    this.#expireAt(paused, expiresAt);
    const { action, solveUrl, message } = pause.held.request;
    const fact = `${message} Then call resume with the resumeToken.`;
    return createError("action_required", fact, pause.held.site.advice ?? [], {
      action,
      resumeToken: token,
      solveUrl,
      expiresAt: new Date(expiresAt).toISOString(),
      attempts: pause.attempts,
    });
  }

  #expireAt(paused: PausedCall, time: number): void {
    clearTimeout(paused.timer);
    if (paused.controller.signal.aborted) return;
    paused.timer = setTimeout(
      () => this.cancel(paused.token),
      Math.min(time - Date.now(), MAX_TIMER_MS),
    ).unref();
  }
}

/** A challenge that turns into a block ends the wait for a person, but need not end the call. */
function asBlock(error: unknown): SearchwrightError {
  if (isSearchwrightError(error, "blocked")) return error;
  throw error;
}

function giveUp<A>(pause: Pause<A>, call: Call, why: "given_up" | SearchwrightError): Promise<Step<A>> {
  const reason = why === "given_up" ? givenUp(pause.held) : why;
  return pause.giveUp ? pause.giveUp(call, reason) : Promise.reject(reason);
}

function givenUp({ request, need, site }: HeldTab): SearchwrightError {
  const { action, engine, url } = request;
  if (site.advice) return createError("blocked", need, site.advice, { action });
  const advice = `clear it once with web.login() or \`searchwright login ${engine ?? new URL(url).origin}\``;
  return createError("blocked", `${need} The CAPTCHA strategy gave up.`, [advice], { action });
}

function expired(): SearchwrightError {
  return new SearchwrightError(
    "token_expired",
    "This resume token has expired, was already used, or belongs to another client. Make the original call again.",
  );
}
