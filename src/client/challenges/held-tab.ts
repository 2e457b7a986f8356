import PQueue from "p-queue";
import type { SolveServer } from "../../captcha/solve-server.js";
import type { ActionRequest, CaptchaStrategy, Challenge, ChallengeVerdict } from "../../core/captcha.js";
import type { Tab } from "../../core/driver.js";
import { isSearchwrightError, messageOf, SearchwrightError } from "../../core/errors.js";
import { abortable, withTimeout } from "../../core/util/time.js";
import type { ClientEvent } from "../types.js";

const LOOK_EVERY_MS = 1000;
const LOOK_TIMEOUT_MS = 15_000;
const WINDOW_TIMEOUT_MS = 90_000;

/** A page that only a person can get past, and the tab that shows it. */
export interface ChallengeSite {
  /** Equal for obstacles that one solve clears. */
  key: string;
  /** Names the request whose answer the tab will show once it is cleared. */
  owner?: string;
  tab: Tab;
  kind: "captcha" | "login";
  url: string;
  engine?: string;
  driver: string;
  /** Whether the page has been passed. What it throws, a timeout apart, ends the wait. */
  look(signal: AbortSignal): Promise<boolean>;
  onCleared?(): Promise<void>;
  /** Gives the solve page a button by which the person says that they have finished. */
  onDone?(): void;
}

/** What a held tab needs from the desk that keeps it. */
export interface Keeper {
  /** How long a tab that nobody was asked about is kept for a later call. */
  readonly parkMs: number;
  solveServer(strategy: CaptchaStrategy): SolveServer | undefined;
  emit(event: ClientEvent): void;
  forget(held: HeldTab): void;
}

/** Ends a claim. With `handOver` the tab waits a turn of the event loop, for whoever is about to claim it. */
export type Release = (options?: { handOver: boolean }) => void;

/** A tab held for a person, shared by every call that meets its obstacle. It lives while it is claimed. */
export class HeldTab {
  readonly obstacle: ChallengeSite;
  /** Resolves when the obstacle is cleared; rejects if the tab is lost or let go first. */
  readonly cleared: Promise<void>;
  #state: "waiting" | "cleared" | "ended" = "waiting";
  #tab: Tab | undefined;
  #claims = 0;
  #inHandOver = false;
  #shown = false;
  #expiresAt = 0;
  #announced?: Promise<void>;
  #page?: Awaited<ReturnType<SolveServer["publish"]>>;
  #lookTimer?: NodeJS.Timeout;
  #parkTimer?: NodeJS.Timeout;
  #settle!: { resolve(): void; reject(reason: unknown): void };
  readonly #keeper: Keeper;
  readonly #life = new AbortController();
  readonly #verdicts = new WeakMap<CaptchaStrategy, Promise<ChallengeVerdict>>();
  /** Showing or hiding may relaunch the browser, so nothing else may touch the tab meanwhile. */
  readonly #turns = new PQueue({ concurrency: 1 });

  constructor(obstacle: ChallengeSite, keeper: Keeper) {
    this.obstacle = obstacle;
    this.#keeper = keeper;
    this.#tab = obstacle.tab;
    this.cleared = new Promise((resolve, reject) => {
      this.#settle = { resolve, reject };
    });
    this.cleared.catch(() => {});
    obstacle.tab.hold?.();
    this.#park();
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
    const { kind, url, engine, driver } = this.obstacle;
    const solveUrl = this.#page?.url;
    const where = solveUrl ? `Open ${solveUrl} to do it.` : "Do it in the browser tab that shows the page.";
    return {
      action: kind === "login" ? "login" : "solve_captcha",
      url,
      ...(engine && { engine }),
      driver,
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
    const { kind, engine, url } = this.obstacle;
    return `${engine ?? new URL(url).host} needs a person to ${kind === "login" ? "sign in" : "solve a CAPTCHA"}.`;
  }

  /** Keeps the tab until the returned function is called. */
  claim(): Release {
    let released = false;
    this.#claims++;
    this.#inHandOver = false;
    clearTimeout(this.#parkTimer);
    return (options) => {
      if (released) return;
      released = true;
      if (--this.#claims > 0) return;
      if (this.#announced && !options?.handOver) this.end();
      else this.#park();
    };
  }

  /** Puts the challenge to `strategy`, unless it already has it. `expiresAt` is how long the caller will hold on. */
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

  /** Opens the solve page, tells listeners and begins to watch the tab, all once. */
  announce(strategy: CaptchaStrategy): Promise<void> {
    this.#announced ??= (async () => {
      const { tab, url, onDone } = this.obstacle;
      const server = this.#keeper.solveServer(strategy);
      if (tab.view) this.#page = await server?.publish({ view: tab.view, message: this.need, url, onDone });
      if (!this.isWaiting) return this.#page?.end("cancelled");
      this.#keeper.emit({ type: "challenge", ...this.request });
      this.#lookLater();
    })();
    return this.#announced;
  }

  /** Looks at the tab now. Rejects if it is lost. */
  async isCleared(): Promise<boolean> {
    await this.#turns.add(async () => {
      if (!this.isWaiting) return;
      try {
        if (await this.#timed(LOOK_TIMEOUT_MS, (signal) => this.obstacle.look(signal))) await this.#clear();
      } catch (error) {
        if (!isSearchwrightError(error, "timeout")) this.end(lost(error));
      }
    });
    if (this.isWaiting) return false;
    await this.cleared;
    return true;
  }

  /** Counts the obstacle as cleared by something that happened outside the tab. */
  async clearElsewhere(): Promise<void> {
    await this.#turns.add(async () => {
      if (this.isWaiting) await this.#clear();
    });
    this.dropTab();
  }

  /** Hands the cleared tab over, if it shows the answer to `owner`'s request. */
  take(owner: string): Tab | undefined {
    if (this.#state !== "cleared" || owner !== this.obstacle.owner) return undefined;
    const tab = this.#tab;
    this.#tab = undefined;
    this.#keeper.forget(this);
    return tab;
  }

  /** Closes the tab. Calls that go on after a solve then load their page again. */
  dropTab(): void {
    this.#tab?.close().catch(() => {});
    this.#tab = undefined;
    this.#keeper.forget(this);
  }

  end(
    reason: unknown = new SearchwrightError("token_expired", "The held tab was let go. Make the call again."),
  ): void {
    if (this.isWaiting) {
      this.#state = "ended";
      this.#page?.end(Date.now() >= this.#expiresAt ? "expired" : "cancelled");
      this.#settle.reject(reason);
    }
    clearTimeout(this.#lookTimer);
    clearTimeout(this.#parkTimer);
    this.#life.abort(reason);
    this.dropTab();
  }

  async #clear(): Promise<void> {
    this.#page?.end("cleared");
    // A window that will not hide or a store that is down shows in the next step; the solve itself stands.
    await Promise.allSettled([this.obstacle.onCleared?.(), this.#setShown(false)]);
    if (!this.isWaiting) return;
    this.#state = "cleared";
    if (this.#announced) this.#keeper.emit(this.solvedEvent);
    this.#settle.resolve();
  }

  #challenge(): Challenge {
    const turn = (shown: boolean) => (): Promise<void> =>
      this.#turns.add(async () => {
        if (this.isWaiting) await this.#setShown(shown);
      });
    return {
      ...this.request,
      kind: this.obstacle.kind,
      ...(this.obstacle.tab.show && { show: turn(true), hide: turn(false) }),
      isCleared: () => abortable(this.isCleared(), this.#life.signal),
      signal: this.#life.signal,
    };
  }

  async #setShown(shown: boolean): Promise<void> {
    if (!shown && !this.#shown) return;
    const { tab } = this.obstacle;
    await this.#timed(WINDOW_TIMEOUT_MS, async (signal) =>
      shown ? tab.show?.({ signal }) : tab.hide?.({ signal }),
    );
    this.#shown = shown;
  }

  #timed<T>(ms: number, work: (signal: AbortSignal) => Promise<T>): Promise<T> {
    const onTimeout = (): Error => new SearchwrightError("timeout", "The held tab does not answer.");
    return withTimeout({ ms, signal: this.#life.signal, onTimeout }, work);
  }

  #lookLater(): void {
    if (!this.isWaiting) return;
    const look = (): unknown =>
      this.isCleared().then(
        () => this.#lookLater(),
        () => {},
      );
    this.#lookTimer = setTimeout(look, LOOK_EVERY_MS).unref();
  }

  /** Even a tab that is not worth parking waits a turn of the event loop, for the call that it was made for. */
  #park(): void {
    this.#inHandOver = true;
    this.#parkTimer = setTimeout(() => {
      const { engine, tab } = this.obstacle;
      this.#inHandOver = false;
      if (this.#announced || !engine || !tab.view) this.end();
      else this.#parkTimer = setTimeout(() => this.end(), this.#keeper.parkMs).unref();
    }).unref();
  }
}

function lost(error: unknown): SearchwrightError {
  if (isSearchwrightError(error) && error.code !== "browser_unavailable") return error;
  const message = `The held tab is gone, so make the call again. ${messageOf(error)}`;
  return new SearchwrightError("browser_unavailable", message, { retryable: true, cause: error });
}
