import PQueue from "p-queue";
import type { SolveServer } from "../../captcha/solve-server.js";
import type { ActionRequest, CaptchaStrategy, Challenge, ChallengeVerdict } from "../../core/captcha.js";
import type { Tab } from "../../core/driver.js";
import { isSearchwrightError, messageOf, SearchwrightError } from "../../core/errors.js";
import { abortable, withTimeout } from "../../core/util/time.js";
import type { ClientEvent } from "../types.js";
import { actionOf, type ChallengeSite } from "./site.js";

const POLL_MS = 1000;
const POLL_TIMEOUT_MS = 15_000;
const WINDOW_TIMEOUT_MS = 90_000;

/** What a held tab needs from `HeldTabs`. */
export interface HeldTabOwner {
  /** How long a tab that nobody was asked about is kept for a later call. */
  readonly unclaimedTtlMs: number;
  solveServer(strategy: CaptchaStrategy): SolveServer | undefined;
  emit(event: ClientEvent): void;
  forget(held: HeldTab): void;
}

/** Ends a claim. With `handOver` the tab stays open for one more tick, for a call that is about to claim it. */
export type Release = (options?: { handOver: boolean }) => void;

/** A tab held for a person, shared by every call that meets its challenge. It stays open while it is claimed. */
export class HeldTab {
  readonly site: ChallengeSite;
  /** Resolves when the challenge is cleared; rejects if the tab is lost or released first. */
  readonly cleared: Promise<void>;
  #state: "waiting" | "cleared" | "ended" = "waiting";
  #tab: Tab | undefined;
  #claims = 0;
  #inHandOver = false;
  #shown = false;
  #expiresAt = 0;
  #announced?: Promise<void>;
  #page?: Awaited<ReturnType<SolveServer["publish"]>>;
  #pollTimer?: NodeJS.Timeout;
  #unclaimedTimer?: NodeJS.Timeout;
  #settle!: { resolve(): void; reject(reason: unknown): void };
  readonly #owner: HeldTabOwner;
  readonly #controller = new AbortController();
  readonly #verdicts = new WeakMap<CaptchaStrategy, Promise<ChallengeVerdict>>();
  /** Showing or hiding may relaunch the browser, so nothing else may touch the tab meanwhile. */
  readonly #queue = new PQueue({ concurrency: 1 });

  constructor(site: ChallengeSite, owner: HeldTabOwner) {
    this.site = site;
    this.#owner = owner;
    this.#tab = site.tab;
    this.cleared = new Promise((resolve, reject) => {
      this.#settle = { resolve, reject };
    });
    this.cleared.catch(() => {});
    site.tab.hold?.();
    this.#closeIfUnclaimed();
  }

  get isWaiting(): boolean {
    return this.#state === "waiting";
  }

  /** Whether a person has been asked and has yet to act. */
  get isPending(): boolean {
    return this.isWaiting && this.#announced !== undefined;
  }

  get isClaimed(): boolean {
    return this.#claims > 0 || this.#inHandOver;
  }

  get request(): ActionRequest {
    const { url, engine, driver } = this.site;
    const solveUrl = this.#page?.url;
    const where = solveUrl ? `Open ${solveUrl} to do it.` : "Do it in the browser tab that shows the page.";
    return {
      action: actionOf(this.site),
      url,
      ...(engine && { engine }),
      driver: driver.name,
      ...(solveUrl && { solveUrl }),
      expiresAt: new Date(this.#expiresAt).toISOString(),
      message: `${this.need} ${where}`,
    };
  }

  get solvedEvent(): ClientEvent {
    const { action, url, engine, driver } = this.request;
    return { type: "solved", action, url, ...(engine && { engine }), driver };
  }

  /** What is wanted of the person, as a sentence. */
  get need(): string {
    const { kind, engine, url } = this.site;
    return `${engine ?? new URL(url).host} needs a person to ${kind === "login" ? "sign in" : "solve a CAPTCHA"}.`;
  }

  /** Keeps the tab until the returned function is called. */
  claim(): Release {
    let released = false;
    this.#claims++;
    this.#inHandOver = false;
    clearTimeout(this.#unclaimedTimer);
    return (options) => {
      if (released) return;
      released = true;
      if (--this.#claims > 0) return;
      if (this.#announced && !options?.handOver) this.end();
      else this.#closeIfUnclaimed();
    };
  }

  /** Gives the challenge to `strategy`, unless it already has it. The caller keeps the tab until `expiresAt`. */
  async ask(strategy: CaptchaStrategy, expiresAt: number): Promise<ChallengeVerdict> {
    this.#expiresAt = Math.max(this.#expiresAt, expiresAt);
    if (!this.isWaiting) return "cleared";
    await this.announce(strategy);
    let verdict = this.#verdicts.get(strategy);
    if (!verdict) {
      verdict = (async () => strategy.handle(this.#challenge()))();
      this.#verdicts.set(strategy, verdict);
      const forget = (): void => void this.#verdicts.delete(strategy);
      verdict.then(() => strategy.askAgain && forget(), forget);
    }
    return verdict;
  }

  /** Opens the solve page, tells listeners and begins to poll the tab, all once. */
  announce(strategy: CaptchaStrategy): Promise<void> {
    this.#announced ??= (async () => {
      const { tab, url, onDone } = this.site;
      const server = this.#owner.solveServer(strategy);
      if (tab.view) this.#page = await server?.publish({ view: tab.view, message: this.need, url, onDone });
      if (!this.isWaiting) return this.#page?.end("cancelled");
      this.#owner.emit({ type: "challenge", ...this.request });
      this.#schedulePoll();
    })();
    return this.#announced;
  }

  /** Checks the tab now. Rejects if it is lost. */
  async isCleared(): Promise<boolean> {
    await this.#queue.add(async () => {
      if (!this.isWaiting) return;
      try {
        if (await this.#timed(POLL_TIMEOUT_MS, (signal) => this.site.isCleared(signal))) await this.#clear();
      } catch (error) {
        if (!isSearchwrightError(error, "timeout")) this.end(lost(error));
      }
    });
    if (this.isWaiting) return false;
    await this.cleared;
    return true;
  }

  /** Counts the challenge as cleared by something that happened outside the tab. */
  async clearElsewhere(): Promise<void> {
    await this.#queue.add(async () => {
      if (this.isWaiting) await this.#clear();
    });
    this.dropTab();
  }

  /** Hands the cleared tab over, if it shows the answer to `owner`'s request. */
  take(owner: string): Tab | undefined {
    if (this.#state !== "cleared" || owner !== this.site.owner) return undefined;
    const tab = this.#tab;
    this.#tab = undefined;
    this.#owner.forget(this);
    return tab;
  }

  /** Closes the tab. Calls that go on after a solve then load their page again. */
  dropTab(): void {
    this.#tab?.close().catch(() => {});
    this.#tab = undefined;
    this.#owner.forget(this);
  }

  end(
    reason: unknown = new SearchwrightError("token_expired", "The held tab was let go. Make the call again."),
  ): void {
    if (this.isWaiting) {
      this.#state = "ended";
      this.#page?.end(Date.now() >= this.#expiresAt ? "expired" : "cancelled");
      this.#settle.reject(reason);
    }
    clearTimeout(this.#pollTimer);
    clearTimeout(this.#unclaimedTimer);
    this.#controller.abort(reason);
    this.dropTab();
  }

  async #clear(): Promise<void> {
    this.#page?.end("cleared");
    // Errors are ignored, since the solve stands. A stuck window or a failing store is reported by the next step.
    await Promise.allSettled([this.site.onCleared?.(), this.#setShown(false)]);
    if (!this.isWaiting) return;
    this.#state = "cleared";
    if (this.#announced) this.#owner.emit(this.solvedEvent);
    this.#settle.resolve();
  }

  #challenge(): Challenge {
    const turn = (shown: boolean) => (): Promise<void> =>
      this.#queue.add(async () => {
        if (this.isWaiting) await this.#setShown(shown);
      });
    return {
      ...this.request,
      kind: this.site.kind,
      ...(this.site.tab.show && { show: turn(true), hide: turn(false) }),
      isCleared: () => abortable(this.isCleared(), this.#controller.signal),
      signal: this.#controller.signal,
    };
  }

  async #setShown(shown: boolean): Promise<void> {
    if (!shown && !this.#shown) return;
    const { tab } = this.site;
    await this.#timed(WINDOW_TIMEOUT_MS, async (signal) =>
      shown ? tab.show?.({ signal }) : tab.hide?.({ signal }),
    );
    this.#shown = shown;
  }

  #timed<T>(ms: number, work: (signal: AbortSignal) => Promise<T>): Promise<T> {
    const onTimeout = (): Error => new SearchwrightError("timeout", "The held tab does not answer.");
    return withTimeout({ ms, signal: this.#controller.signal, onTimeout }, work);
  }

  #schedulePoll(): void {
    if (!this.isWaiting) return;
    const poll = (): unknown =>
      this.isCleared().then(
        () => this.#schedulePoll(),
        () => {},
      );
    this.#pollTimer = setTimeout(poll, POLL_MS).unref();
  }

  /**
   * Waits one tick first, because the call that opened the tab has yet to claim it. An engine's CAPTCHA that
   * nobody was asked about then stays open for a while, so that a later search can offer it without a new request.
   */
  #closeIfUnclaimed(): void {
    this.#inHandOver = true;
    this.#unclaimedTimer = setTimeout(() => {
      const { engine, tab } = this.site;
      this.#inHandOver = false;
      if (this.#announced || !engine || !tab.view) this.end();
      else this.#unclaimedTimer = setTimeout(() => this.end(), this.#owner.unclaimedTtlMs).unref();
    }).unref();
  }
}

function lost(error: unknown): SearchwrightError {
  if (isSearchwrightError(error) && error.code !== "browser_unavailable") return error;
  const message = `The held tab is gone, so make the call again. ${messageOf(error)}`;
  return new SearchwrightError("browser_unavailable", message, { retryable: true, cause: error });
}
