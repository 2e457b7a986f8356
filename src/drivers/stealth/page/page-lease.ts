import { ignore } from "../../../browser/lifetime.js";
import { loadFailure } from "../../../browser/net-errors.js";
import { tooLarge } from "../../../content/media.js";
import type { Navigation, OpenOptions, ReadOptions } from "../../../core/driver.js";
import { isSearchwrightError } from "../../../core/errors.js";
import type { AddressGuard } from "../../../core/guard.js";
import { PAGE_LIMITS } from "../../../core/limits.js";
import { HIDDEN_ATTRIBUTE, type LinkReply, type PageSnapshot } from "../../../core/page.js";
import { abortable, sleep } from "../../../core/util/time.js";
import type { Point } from "../../../in-page/control.js";
import {
  aimAtControl,
  type ContentProbe,
  probeContent,
  serializePage,
  settlePage,
} from "../../../in-page/index.js";
import { LinkRequests } from "./links.js";
import { MainFrame } from "./main-frame.js";
import { clickAt } from "./mouse.js";
import type { BrowserPage, LeaseHandlers } from "./page.js";
import type { PausedRequest } from "./paused.js";
import { Subresources } from "./subresources.js";

/** A refresh, by meta tag or header, that comes no later than this is a redirect. */
const REDIRECT_SECONDS = 5;
/** How long a press may take to start a navigation, and how long if it has sent a request of its own first. */
const PRESS_MS = 400;
const PRESS_FETCHING_MS = 3000;
const STYLESHEET_MS = 3000;
/** How long a fetched page may be held up by a script or stylesheet whose server says nothing. */
const STALL_MS = 8000;
/** How long a link waits for its page to be parsed. Starting a navigation stops the parser. */
const PARSE_MS = 2000;
const FRESH_LOOK_MS = 5;

/** One call's use of one page. Its operations end only with their signal, which the tab ties to the page's loss. */
export class PageLease implements LeaseHandlers {
  readonly #links: LinkRequests;
  readonly #waiters = new Set<() => void>();
  #lastLook?: { probe: ContentProbe | undefined; at: number };
  readonly page: BrowserPage;
  readonly purpose: OpenOptions["purpose"];
  readonly guard: AddressGuard;
  readonly frame: MainFrame;
  readonly traffic: Subresources;

  constructor(page: BrowserPage, { guard, purpose }: Pick<OpenOptions, "guard" | "purpose">) {
    this.page = page;
    this.purpose = purpose;
    this.guard = guard;
    this.traffic = new Subresources(guard, purpose === "fetch");
    this.frame = new MainFrame({
      guard,
      purpose,
      failureFor: (url) => page.failureFor(url),
      onChange: () => this.onChange(),
    });
    this.#links = new LinkRequests(page, this.frame);
    page.occupy(this);
  }

  handle(request: PausedRequest): void {
    const { frameId, resourceType } = request.event;
    if (frameId === this.page.id && resourceType === "Document") {
      if (!this.#links.claim(request)) void this.frame.onPaused(request);
    } else if (request.wasSent) request.drop();
    else this.traffic.handle(request);
  }

  onChange(): void {
    for (const waiter of this.#waiters) waiter();
  }

  /** From now on a person may look at the page and work it. */
  attend(): void {
    this.frame.isAttended = true;
    this.traffic.loadEverything();
  }

  async navigate(url: string, signal: AbortSignal): Promise<Navigation> {
    try {
      return await this.#links.exclusively(signal, () => this.#load(url, signal));
    } catch (error) {
      this.stop(error);
      throw error;
    } finally {
      this.frame.isAwaited = false;
    }
  }

  async #load(url: string, signal: AbortSignal): Promise<Navigation> {
    const { frame, page } = this;
    await this.guard.check(url, signal);
    signal.throwIfAborted();
    this.#links.forgetAbandoned();
    frame.expect(url);
    const { count } = frame;
    // Once the request has been seen, its own events tell how it ends, and sooner.
    const onRejected = (errorText: string): void => {
      if (frame.count === count) frame.fail(loadFailure(url, errorText));
    };
    page.session
      .send("Page.navigate", { url })
      .then(async ({ loaderId, errorText }) => {
        if (errorText) onRejected(errorText);
        // Only the fragment differed, so the browser has kept the page that it had.
        else if (!loaderId) await page.session.send("Page.reload");
      })
      .catch(() => page.lost.aborted || onRejected("ERR_FAILED"));
    if (this.purpose === "fetch") await this.#outlastStalls(signal);
    await this.#until(
      () => frame.isSettled || (this.purpose === "search" && frame.early !== undefined),
      signal,
    );
    if (this.purpose === "search" && frame.early) return frame.early;
    await this.#followRefreshes(signal);
    // A challenge may judge a browser by what it loads.
    if ((frame.content?.navigation.status ?? 0) >= 400 && frame.hasPage) this.traffic.loadEverything();
    return frame.content?.navigation ?? { url, status: 0 };
  }

  /** A request that was sent cannot be taken back, so the page is loaded once more, without the silent ones. */
  async #outlastStalls(signal: AbortSignal): Promise<void> {
    const { frame, traffic } = this;
    await this.#until(() => frame.isSettled || (frame.hasPage && traffic.hasStalled(STALL_MS)), signal);
    if (frame.isSettled) return;
    traffic.banUnanswered();
    frame.onIntent();
    await this.page.session.send("Page.reload");
  }

  async #followRefreshes(signal: AbortSignal): Promise<void> {
    for (let from: string | undefined; ; ) {
      const probe = await this.#inPage(probeContent, undefined, signal);
      this.#lastLook = { probe, at: performance.now() };
      // A page that refreshes to itself would do so for ever.
      if (from && from === this.frame.content?.url) return;
      from = this.frame.content?.url;
      const seconds = probe?.refreshSeconds ?? this.frame.content?.refreshSeconds ?? Number.POSITIVE_INFINITY;
      if (this.purpose !== "fetch" || seconds > REDIRECT_SECONDS) return;
      // The refresh's clock starts when the page has loaded.
      this.traffic.loadEverything();
      const { count } = this.frame;
      if (!(await this.#until(() => this.frame.count > count, signal, (seconds + 2) * 1000))) return;
    }
  }

  async read({ markHidden, omitCode, signal }: ReadOptions): Promise<PageSnapshot> {
    if (markHidden) {
      await this.#until(() => this.frame.isSettled, signal);
      await this.#until(() => !this.traffic.awaits("Stylesheet"), signal, STYLESHEET_MS);
    }
    const maxLength = PAGE_LIMITS.documentBytes;
    const hiddenAttribute = markHidden ? HIDDEN_ATTRIBUTE : undefined;
    const drawn = await this.#inPage(serializePage, { hiddenAttribute, omitCode, maxLength }, signal);
    const { url = "about:blank", html = "", status } = this.frame.content?.navigation ?? {};
    if (!drawn) return { url, html, status };
    if (drawn.html === undefined) throw tooLarge(drawn.url, maxLength);
    return { url: drawn.url, html: drawn.html, status };
  }

  async settle(timeoutMs: number, signal: AbortSignal): Promise<void> {
    const { traffic } = this;
    await settlePage(
      {
        probe: () => this.#probe(signal),
        isFetching: () => traffic.awaits("XHR", "Fetch", "Script"),
        // Some pages draw on `load`, which waits for their pictures.
        onWait: () => traffic.loadEverything(),
      },
      timeoutMs,
      signal,
    );
  }

  /** `navigate` ends with a look at the page, which serves a `settle` that follows at once. */
  async #probe(signal: AbortSignal): Promise<ContentProbe | undefined> {
    const look = this.#lastLook;
    this.#lastLook = undefined;
    const isFresh = look && performance.now() - look.at < FRESH_LOOK_MS && this.frame.isSettled;
    return isFresh ? look.probe : this.#inPage(probeContent, undefined, signal);
  }

  press(selector: string, signal: AbortSignal): Promise<boolean> {
    return this.#links.exclusively(signal, () => this.#press(selector, signal));
  }

  async #press(selector: string, signal: AbortSignal): Promise<boolean> {
    const { frame, page } = this;
    await this.#until(() => frame.isSettled, signal);
    const { count } = frame;
    frame.startChain();
    const aim = await this.#inPage(aimAtControl, { selector }, signal, { once: true });
    if (!aim || aim === "missing") return frame.count > count;
    const hasStarted = (): boolean => frame.count > count || !frame.isSettled;
    const track = async (last: Point): Promise<Point | undefined> => {
      if (hasStarted()) return undefined;
      const now = await abortable(page.evaluate(aimAtControl, { selector, last }).catch(ignore), signal);
      return typeof now === "object" ? now : undefined;
    };
    if (aim !== "clicked") await clickAt(page.session, aim, track, signal);
    await this.#until(hasStarted, signal, PRESS_MS);
    if (!hasStarted() && this.traffic.awaits("XHR", "Fetch")) {
      await this.#until(
        () => hasStarted() || !this.traffic.awaits("XHR", "Fetch"),
        signal,
        PRESS_FETCHING_MS,
      );
      await this.#until(hasStarted, signal, PRESS_MS);
    }
    await this.#until(() => frame.isSettled, signal);
    if (frame.failure !== undefined) throw frame.failure;
    return true;
  }

  async request(url: string, signal: AbortSignal): Promise<LinkReply> {
    const { frame } = this;
    await this.guard.check(url, signal);
    return this.#links.request(url, signal, async () => {
      await this.#until(() => frame.isSettled, signal, PARSE_MS);
      await this.#until(() => frame.isSettled || (frame.hasPage && !frame.isNavigating), signal);
    });
  }

  /** Ends whatever is loading, after a call has given up on it. */
  stop(reason: unknown): void {
    this.frame.fail(reason);
    this.page.session.send("Page.stopLoading").catch(ignore);
  }

  /**
   * Runs a function in the page that the frame settles on; undefined if it has none. If the page is left
   * meanwhile, it runs again in the next one, unless it may run only `once`.
   */
  async #inPage<A, R>(
    run: (argument: A) => R,
    argument: A,
    signal: AbortSignal,
    { once = false } = {},
  ): Promise<Awaited<R> | undefined> {
    const { frame } = this;
    for (;;) {
      await this.#until(() => frame.isSettled, signal);
      if (frame.failure !== undefined) throw frame.failure;
      if (!frame.hasPage) return undefined;
      const { content } = frame;
      try {
        const result = await abortable(this.page.evaluate(run, argument), signal);
        if (once || (frame.content === content && frame.isSettled && frame.hasPage)) return result;
      } catch (error) {
        if (isSearchwrightError(error)) throw error;
        await sleep(20, signal);
      }
    }
  }

  /** Waits until `isMet`, and says whether it is after at most `timeoutMs`. */
  async #until(
    isMet: () => boolean,
    signal: AbortSignal,
    timeoutMs = Number.POSITIVE_INFINITY,
  ): Promise<boolean> {
    if (isMet()) return true;
    const deadline = performance.now() + timeoutMs;
    let waiter!: () => void;
    const outcome = new Promise<boolean>((resolve) => {
      waiter = () => {
        if (isMet()) resolve(true);
        else if (performance.now() >= deadline) resolve(false);
      };
    });
    // Some conditions come true by time alone.
    const timer = setInterval(waiter, 50);
    this.#waiters.add(waiter);
    try {
      return await abortable(outcome, signal);
    } finally {
      clearInterval(timer);
      this.#waiters.delete(waiter);
    }
  }
}
