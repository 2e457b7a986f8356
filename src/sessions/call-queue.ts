import { ignore, keepAlive, within } from "../browser/lifetime.js";
import { createError } from "../core/advice.js";
import { isSearchwrightError, type SearchwrightError } from "../core/errors.js";
import {
  abortable,
  describeDuration,
  linkedController,
  MAX_TIMER_MS,
  onAbort,
  withTimeout,
} from "../core/util/time.js";
import { browserGone, redactedError, sessionGone } from "./failures.js";
import type { SessionCallOptions } from "./types.js";
import type { Workspace } from "./workspace.js";

export const CALL_TIMEOUT_MS = 30_000;
const LAST_CALLS_MS = 2000;
const MAX_WAITING = 100;

/** Runs a session's calls one at a time, each with a deadline, until the session is closed, idle or crashed. */
export class CallQueue {
  /** Aborts with the error that later calls get. */
  readonly ended: AbortSignal;
  readonly #life: ReturnType<typeof linkedController>;
  readonly #workspace: Workspace;
  readonly #idle: NodeJS.Timeout;
  #last: Promise<unknown> = Promise.resolve();
  #waiting = 0;

  constructor(workspace: Workspace, idleTimeoutMs: number, closed: AbortSignal) {
    const life = linkedController(closed);
    this.#life = life;
    this.ended = life.signal;
    this.#workspace = workspace;
    const evict = (): void => {
      if (this.#waiting > 0) return;
      life.abort(sessionGone(`That session expired after ${describeDuration(idleTimeoutMs)} without a call`));
    };
    this.#idle = setTimeout(evict, Math.min(idleTimeoutMs, MAX_TIMER_MS)).unref();
    const detach = onAbort(workspace.browser.lost, () => life.abort(browserGone()));
    onAbort(life.signal, () => {
      clearTimeout(this.#idle);
      detach();
      life.release();
      void workspace.close();
    });
  }

  /** Runs `work` after the calls before it. */
  async run<T>(
    name: string,
    { timeoutMs: ms = CALL_TIMEOUT_MS, signal }: SessionCallOptions,
    work: (signal: AbortSignal) => Promise<T>,
  ): Promise<T> {
    if (this.#waiting >= MAX_WAITING) {
      throw createError("rate_limited", `${MAX_WAITING} calls wait in this session.`, ["await them first"]);
    }
    const stop = linkedController(signal, this.ended);
    const onTimeout = (): SearchwrightError =>
      createError("timeout", `${name} timed out after ${describeDuration(ms)}, and was stopped.`, [
        "the session is still open: take a new snapshot to see its state",
      ]);
    let running: AbortSignal | undefined;
    const result = this.#last.then(() =>
      withTimeout({ ms, signal: stop.signal, onTimeout }, (limited) => {
        running = limited;
        return work(limited);
      }),
    );
    this.#waiting++;
    // An aborted call may have left a script running, so unblock the page before the next call starts.
    const recover = async (error: unknown): Promise<void> => {
      const isGivenUp = running?.aborted || (running && !isSearchwrightError(error));
      if (isGivenUp && !this.ended.aborted) await this.#workspace.revive();
    };
    this.#last = result
      .catch(recover)
      .catch(ignore)
      .then(() => {
        if (--this.#waiting === 0 && !this.ended.aborted) this.#idle.refresh();
      });
    try {
      return await keepAlive(abortable(result, stop.signal));
    } catch (error) {
      if (isSearchwrightError(error, "timeout")) this.#workspace.browser.heartbeat.onCallTimeout();
      // Playwright rejects a call just before it reports a crash, so wait to learn whether this was one.
      if (!isSearchwrightError(error) && !stop.signal.aborted) await this.#workspace.ping();
      stop.signal.throwIfAborted();
      throw redactedError(error, this.#workspace.rules.secrets);
    } finally {
      stop.release();
    }
  }

  async close(): Promise<void> {
    await within(LAST_CALLS_MS, this.#last);
    this.#life.abort(sessionGone("That session was closed"));
    await within(LAST_CALLS_MS, this.#workspace.close());
  }
}
