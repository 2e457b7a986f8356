import { randomUUID } from "node:crypto";
import { LRUCache } from "lru-cache";
import { ignore } from "../browser/lifetime.js";
import { createError } from "../core/advice.js";
import { SearchwrightError } from "../core/errors.js";
import { check } from "../core/util/check.js";
import { describeDuration, linkedController, onAbort, withTimeout } from "../core/util/time.js";
import { createGuard } from "../network/guard.js";
import { CallQueue } from "./call-queue.js";
import { redactedError, sessionGone } from "./failures.js";
import { CALLS, sessionsSchema } from "./options.js";
import { Secrets } from "./secrets/secrets.js";
import { QueuedSession } from "./session.js";
import { SharedBrowser } from "./shared-browser.js";
import type { BrowserSession, BrowserSessionsOptions, SessionCallOptions } from "./types.js";
import { type SessionRules, Workspace } from "./workspace.js";

const START_TIMEOUT_MS = 60_000;

/**
 * General browser control: isolated sessions in one hidden browser, behind the address guard. Nothing starts
 * until the first session, and a script that forgets `close` still ends by itself.
 */
export class BrowserSessions {
  /** Why a secret was ignored. */
  readonly warnings: readonly string[];
  readonly #rules: SessionRules;
  readonly #maxSessions: number;
  readonly #idleTimeoutMs: number;
  readonly #browser: SharedBrowser;
  readonly #open = new Map<string, BrowserSession>();
  readonly #ended = new LRUCache<string, SearchwrightError>({ max: 1000 });
  readonly #life = new AbortController();
  /** Counts sessions that are still starting too. */
  #count = 0;

  constructor(options: BrowserSessionsOptions = {}) {
    const {
      network = {},
      executablePath,
      args,
      allowManagedProxy,
      ...rest
    } = check(sessionsSchema, options, "BrowserSessions");
    const guard = createGuard(network);
    this.#rules = { guard, secrets: new Secrets(rest.secrets), allowsScripts: rest.evaluate ?? true };
    this.#maxSessions = rest.maxSessions ?? 5;
    this.#idleTimeoutMs = rest.idleTimeoutMs ?? 600_000;
    this.#browser = new SharedBrowser(
      { executablePath, args, allowManagedProxy, signal: this.#life.signal },
      guard,
    );
    this.warnings = this.#rules.secrets.warnings;
  }

  /** Opens a session with one blank tab, within 60 s by default. At `maxSessions` it fails with `rate_limited`. */
  async start(options: SessionCallOptions = {}): Promise<BrowserSession> {
    const { timeoutMs: ms = START_TIMEOUT_MS, signal } = check(CALLS.start, options, "start()");
    this.#life.signal.throwIfAborted();
    signal?.throwIfAborted();
    if (this.#count >= this.#maxSessions) throw this.#full();
    this.#count++;
    const stop = linkedController(signal, this.#life.signal);
    const onTimeout = (): SearchwrightError =>
      createError("timeout", `No session was ready within ${describeDuration(ms)}.`, [{ retry: true }]);
    const opening = this.#browser.get().then((browser) => Workspace.open(browser, this.#rules));
    try {
      const workspace = await withTimeout({ ms, signal: stop.signal, onTimeout }, () => opening);
      return this.#adopt(workspace);
    } catch (error) {
      opening.then((workspace) => workspace.close()).catch(ignore);
      this.#release();
      stop.signal.throwIfAborted();
      throw redactedError(error, this.#rules.secrets);
    } finally {
      stop.release();
    }
  }

  /** The open session with this id. Throws `session_expired` if there is none. */
  get(id: string): BrowserSession {
    this.#life.signal.throwIfAborted();
    const session = this.#open.get(id);
    if (session) return session;
    throw this.#ended.get(id) ?? sessionGone("That session is unknown or has expired");
  }

  /** `text` with every stored password replaced by `[REDACTED]`, for your own output and logs. */
  readonly redact = (text: string): string => this.#rules.secrets.redact(text);

  /** Ends every session and the browser, within 5 s. Calls under way reject with `closed`. */
  async close(): Promise<void> {
    this.#life.abort(new SearchwrightError("closed", "These browser sessions were closed. Make new ones."));
    await this.#browser.stop();
  }

  /** Calls `close`, for `await using`. */
  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  #adopt(workspace: Workspace): BrowserSession {
    const id = randomUUID();
    const queue = new CallQueue(workspace, this.#idleTimeoutMs, this.#life.signal);
    const session = new QueuedSession(id, workspace, queue);
    this.#open.set(id, session);
    onAbort(queue.ended, () => {
      this.#open.delete(id);
      this.#ended.set(id, queue.ended.reason);
      this.#release();
    });
    return session;
  }

  #release(): void {
    if (--this.#count === 0 && !this.#life.signal.aborted) this.#browser.stopAfterIdle();
  }

  #full(): SearchwrightError {
    const fact = `The limit of ${this.#maxSessions} open sessions is reached (maxSessions, or MAX_SESSIONS).`;
    const wait = `wait: a session ends after ${describeDuration(this.#idleTimeoutMs)} without a call`;
    return createError("rate_limited", fact, ["close one with {browser_close}", wait]);
  }
}
