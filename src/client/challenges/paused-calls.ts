import { randomBytes } from "node:crypto";
import type { Answer, Attempt } from "../../core/answers.js";
import type { CaptchaStrategy } from "../../core/captcha.js";
import { isSearchwrightError, SearchwrightError } from "../../core/errors.js";
import { abortable, linkedController, MAX_TIMER_MS, waitUpTo } from "../../core/util/time.js";
import type { Call } from "../call.js";
import type { HeldTab } from "./held-tab.js";

/** A token's whole life, as a multiple of its life from one round. */
const LIFETIME_ROUNDS = 3;
const MAX_TOKENS = 1000;
/** A page that challenges again after every solve is not worth more of a person's time in one call. */
const MAX_SOLVES = 5;
/** Even a call that will not wait gives the strategy a moment to say that it gives up, or to fail. */
const VERDICT_GRACE_MS = 1000;
/** The time that a call needs to finish its work after a solve. */
const FINISHING_MS = 8000;

/** A call that has come to a page that needs a person. */
interface Pause<A> {
  kind: "pause";
  held: HeldTab;
  attempts?: Attempt[];
  /** Goes on once the page is cleared. */
  proceed(call: Call): Promise<Step<A>>;
  /** Goes on without a person, if the flow has a way to. */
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

/** What a resume token stands for. */
interface Paused {
  readonly token: string;
  readonly strategy: CaptchaStrategy;
  readonly timeoutMs: number;
  readonly diesAt: number;
  /** Aborts when the token is cancelled or expires, which ends a `resume` that waits on it. */
  readonly life: AbortController;
  pause: Pause<Answer>;
  release(): void;
  timer?: NodeJS.Timeout;
}

/** Waits for people on behalf of calls, and keeps the calls that could not wait under resume tokens. */
export class PausedCalls {
  readonly #ttlMs: number;
  readonly #byToken = new Map<string, Paused>();

  constructor(ttlMs: number) {
    this.#ttlMs = Math.min(ttlMs, MAX_TIMER_MS);
  }

  /** Takes a step to its answer, or rejects with `action_required` once the call has waited its time. */
  async finish<A extends Answer | undefined>(
    first: Step<A>,
    call: Call,
    waitMs?: number,
    paused?: Paused,
  ): Promise<A> {
    // A token's life begins when it is given out, so it bounds a `resume` but not the wait before it.
    const ownWaitMs = Math.min(waitMs ?? call.strategy.waitMs ?? 0, MAX_TIMER_MS);
    const diesAt = paused?.diesAt ?? Date.now() + ownWaitMs + this.#ttlMs * LIFETIME_ROUNDS;
    let waitLeftMs = waitMs;
    let step = first;
    for (let solves = 0; isPause(step); solves++) {
      const pause = step;
      const release = pause.held.claim();
      try {
        const began = Date.now();
        const verdict = await this.#await(
          pause.held,
          call,
          solves < MAX_SOLVES ? waitLeftMs : 0,
          diesAt,
        ).catch(asBlock);
        if (waitLeftMs !== undefined) waitLeftMs = Math.max(0, waitLeftMs - (Date.now() - began));
        if (verdict === "cleared") call.onEvent(pause.held.solvedEvent);
        if (verdict === "paused") throw this.#suspend(pause as Pause<Answer>, call, paused);
        if (verdict === "cleared" && solves < MAX_SOLVES)
          call.leftMs = Math.max(call.leftMs, Math.min(call.timeoutMs, FINISHING_MS));
        step = await (verdict === "cleared" ? pause.proceed(call) : giveUp(pause, call, verdict));
      } finally {
        release();
      }
    }
    return step;
  }

  find(token: unknown): Paused {
    const paused = typeof token === "string" ? this.#byToken.get(token) : undefined;
    if (!paused) throw expired();
    return paused;
  }

  /** Looks at the held tab again and goes on. The token is spent unless the call pauses again or is aborted. */
  async resume(paused: Paused, call: Call, waitMs?: number): Promise<Answer> {
    const controller = linkedController(call.signal, paused.life.signal);
    this.#expireAt(paused, paused.diesAt);
    try {
      const look = paused.pause.held.isCleared();
      await waitUpTo(lastMomentOf(call) - Date.now(), look, controller.signal).catch(asBlock);
      const answer = await this.finish(paused.pause, { ...call, signal: controller.signal }, waitMs, paused);
      this.cancel(paused.token);
      return answer;
    } catch (error) {
      if (call.signal.aborted) this.#expireAt(paused, Math.min(Date.now() + this.#ttlMs, paused.diesAt));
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
    paused.life.abort(expired());
    paused.release();
  }

  close(): void {
    for (const token of this.#byToken.keys()) this.cancel(token);
  }

  /** Without a `waitMs` of its own, a call waits for the strategy's verdict and then for the strategy's `waitMs`. */
  async #await(
    held: HeldTab,
    call: Call,
    waitMs: number | undefined,
    diesAt: number,
  ): Promise<"cleared" | "paused" | "given_up"> {
    const began = Date.now();
    const { strategy, signal, onEvent } = call;
    const latest = Math.min(diesAt, lastMomentOf(call));
    const expiresAt = Math.min(began + (waitMs ?? strategy.waitMs ?? 0) + this.#ttlMs, diesAt);
    const asked = held.ask(strategy, expiresAt);
    const cleared = held.cleared.then(() => "cleared" as const);
    held.announce(strategy).then(
      () => held.isPending && onEvent({ type: "challenge", ...held.request }),
      () => {},
    );
    const verdictBy = Math.max(
      Math.min(began + (waitMs ?? Number.POSITIVE_INFINITY), latest),
      began + VERDICT_GRACE_MS,
    );
    const verdict = await waitUpTo(verdictBy - Date.now(), Promise.race([cleared, asked]), signal);
    if (verdict === "given_up") return verdict;
    if (verdict === "cleared" && (await abortable(held.isCleared(), signal))) return verdict;
    const waitUntil = waitMs === undefined ? Date.now() + (strategy.waitMs ?? 0) : began + waitMs;
    return (await waitUpTo(Math.min(waitUntil, latest) - Date.now(), cleared, signal)) ?? "paused";
  }

  #suspend(pause: Pause<Answer>, call: Call, known?: Paused): SearchwrightError {
    const diesAt = known?.diesAt ?? Date.now() + this.#ttlMs * LIFETIME_ROUNDS;
    if (Date.now() >= diesAt) return expired();
    const { strategy, timeoutMs } = call;
    const release = pause.held.claim();
    known?.release();
    const token = known?.token ?? randomBytes(16).toString("hex");
    const fresh = { token, strategy, timeoutMs, diesAt, life: new AbortController() };
    const paused: Paused = Object.assign(known ?? fresh, { pause, release });
    this.#byToken.set(token, paused);
    const [oldest] = this.#byToken.keys();
    if (oldest && this.#byToken.size > MAX_TOKENS) this.cancel(oldest);
    const expiresAt = Math.min(Date.now() + this.#ttlMs, diesAt);
    this.#expireAt(paused, expiresAt);
    const { action, solveUrl, message } = pause.held.request;
    return new SearchwrightError("action_required", `${message} Then call resume with the resumeToken.`, {
      action,
      resumeToken: token,
      solveUrl,
      expiresAt: new Date(expiresAt).toISOString(),
      attempts: pause.attempts,
    });
  }

  #expireAt(paused: Paused, time: number): void {
    clearTimeout(paused.timer);
    if (paused.life.signal.aborted) return;
    paused.timer = setTimeout(
      () => this.cancel(paused.token),
      Math.min(time - Date.now(), MAX_TIMER_MS),
    ).unref();
  }
}

/** A call with a bound stops waiting early enough to finish its work after a late solve. */
function lastMomentOf({ endsAt, withinMs }: Call): number {
  return endsAt - Math.min(withinMs / 5, FINISHING_MS);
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

function givenUp({ request, need }: HeldTab): SearchwrightError {
  const { action, engine, url } = request;
  const how = `Clear it once with web.login() or \`searchwright login ${engine ?? new URL(url).origin}\`.`;
  return new SearchwrightError("blocked", `${need} The CAPTCHA strategy gave up. ${how}`, { action });
}

function expired(): SearchwrightError {
  return new SearchwrightError(
    "token_expired",
    "This resume token has expired, was already used, or belongs to another client. Make the original call again.",
  );
}
