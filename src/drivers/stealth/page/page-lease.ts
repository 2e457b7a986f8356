import { ignore } from "../../../browser/lifetime.js";
import { loadFailure } from "../../../browser/net-errors.js";
import { tooLarge } from "../../../content/media.js";
import type { Navigation, ReadOptions, SettleOptions } from "../../../core/driver.js";
import { isSearchwrightError } from "../../../core/errors.js";
import type { AddressGuard } from "../../../core/guard.js";
import { MAX_REFRESH_SECONDS, PAGE_LIMITS } from "../../../core/limits.js";
import { HIDDEN_ATTRIBUTE, type LinkReply, type PageSnapshot } from "../../../core/page.js";
import { abortable, sleep } from "../../../core/util/time.js";
import type { Point } from "../../../in-page/control.js";
import {
  aimAtControl,
  type ContentProbe,
  probeContent,
  scrollToGaps,
  serializePage,
  settlePage,
} from "../../../in-page/index.js";
import type { LoadPolicy } from "../load-policy.js";
import { exposeClosedRoots } from "./closed-roots.js";
import { LinkRequests } from "./links.js";
import { MainFrame } from "./main-frame.js";
import { clickAt } from "./mouse.js";
import type { BrowserPage, LeaseHandlers } from "./page.js";
import type { PausedRequest } from "./paused-request.js";
import { Subresources } from "./subresources.js";

/** How long a press may take to start a navigation, and how long if it has sent a request of its own first. */
const PRESS_MS = 400;
const PRESS_FETCHING_MS = 3000;
const STYLESHEET_MS = 3000;
/** How long a fetched page may be held up by a script or stylesheet whose server does not respond. */
const STALL_MS = 8000;
/** How long a link waits for its page to be parsed. Starting a navigation stops the parser. */
const PARSE_MS = 2000;
/** How long the content probe that ends `navigate` may be reused by `settle`. */
const PROBE_REUSE_MS = 5;

/** One call's use of one page. Its operations end only with their signal, which the tab ties to the page's loss. */
export class PageLease implements LeaseHandlers {
  readonly #policy: LoadPolicy;
  readonly #links: LinkRequests;
  readonly #waiters = new Set<() => void>();
  #lastProbe?: { probe: ContentProbe | undefined; at: number };
  readonly page: BrowserPage;
  readonly guard: AddressGuard;
  readonly frame: MainFrame;
  readonly subresources: Subresources;

  constructor(page: BrowserPage, guard: AddressGuard, policy: LoadPolicy) {
    this.page = page;
    this.#policy = policy;
    this.guard = guard;
    this.subresources = new Subresources(guard, policy.textOnly);
    this.frame = new MainFrame({
      guard,
      body: policy.body,
      failureFor: (url) => page.failureFor(url),
      wasDisconnected: (url, since) => page.wasDisconnected(url, since),
      onChange: () => this.onChange(),
    });
    this.#links = new LinkRequests(page, this.frame);
    page.setLease(this);
  }

  handle(request: PausedRequest): void {
    const { frameId, resourceType } = request.event;
    if (frameId === this.page.id && resourceType === "Document") {
      if (!this.#links.claim(request)) void this.frame.onPaused(request);
    } else if (request.wasSent) request.drop();
    else this.subresources.handle(request);
  }

  onCommit(loaderId: string, url: string): void {
    this.subresources.onNewPage();
    this.frame.onCommit(loaderId, url);
    // Create the isolated world early: once the page is parsed, each round trip waits behind its rendering.
    if (this.#policy.textOnly) this.page.isolatedWorld().catch(ignore);
  }

  onChange(): void {
    for (const waiter of this.#waiters) waiter();
  }

  /** From now on a person may see and use the page. */
  makeInteractive(): void {
    this.frame.isInteractive = true;
    this.subresources.loadEverything();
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
    frame.beginNavigation(url);
    const { count } = frame;
    // Only for a request that was never intercepted. The events of any other report its failure sooner.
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
    if (this.#policy.textOnly) await this.#reloadIfStalled(signal);
    const served = (): Navigation | undefined => (this.#policy.body === "peek" ? frame.served : undefined);
    await this.#until(() => frame.isSettled || served() !== undefined, signal);
    const navigation = served();
    if (navigation) return navigation;
    await this.#followRefreshes(signal);
    // An error page may be a bot check, which can notice images that are not loaded.
    if ((frame.content?.navigation.status ?? 0) >= 400 && frame.hasPage) this.subresources.loadEverything();
    return frame.content?.navigation ?? { url, status: 0 };
  }

  /** Reloads the page without its stalled scripts and stylesheets, because CDP cannot cancel a sent request. */
  async #reloadIfStalled(signal: AbortSignal): Promise<void> {
    const { frame, subresources } = this;
    await this.#until(() => frame.isSettled || (frame.hasPage && subresources.hasStalled(STALL_MS)), signal);
    if (frame.isSettled) return;
    subresources.blockStalled();
    frame.onNavigationRequested();
    await this.page.session.send("Page.reload");
  }

  async #followRefreshes(signal: AbortSignal): Promise<void> {
    for (let from: string | undefined; ; ) {
      const probe = await this.#inPage(probeContent, undefined, signal);
      this.#lastProbe = { probe, at: performance.now() };
      // A page that refreshes to itself would do so for ever.
      if (from && from === this.frame.content?.url) return;
      from = this.frame.content?.url;
      const seconds = probe?.refreshSeconds ?? this.frame.content?.refreshSeconds ?? Number.POSITIVE_INFINITY;
      if (!this.#policy.textOnly || seconds > MAX_REFRESH_SECONDS) return;
      // The refresh timer starts at the load event, which waits for deferred images.
      this.subresources.loadEverything();
      const { count } = this.frame;
      if (!(await this.#until(() => this.frame.count > count, signal, (seconds + 2) * 1000))) return;
    }
  }

  async read({ markHidden, omitCode, signal }: ReadOptions): Promise<PageSnapshot> {
    if (markHidden) {
      await this.#until(() => this.frame.isSettled, signal);
      await this.#until(() => !this.subresources.isLoading("Stylesheet"), signal, STYLESHEET_MS);
    }
    const maxLength = PAGE_LIMITS.documentBytes;
    const hiddenAttribute = markHidden ? HIDDEN_ATTRIBUTE : undefined;
    const serialize = () => this.#inPage(serializePage, { hiddenAttribute, omitCode, maxLength }, signal);
    // Few pages have closed shadow roots, so the search for them runs beside the first serialisation.
    const [first, hasClosedRoots] = await Promise.all([
      serialize(),
      markHidden && this.frame.hasPage && abortable(exposeClosedRoots(this.page), signal),
    ]);
    const rendered = hasClosedRoots ? await serialize() : first;
    const { url = "about:blank", html = "", status } = this.frame.content?.navigation ?? {};
    if (!rendered) return { url, html, status };
    if (rendered.html === undefined) throw tooLarge(rendered.url, maxLength);
    return { url: rendered.url, html: rendered.html, status };
  }

  async settle(options: SettleOptions): Promise<void> {
    const { signal } = options;
    const { subresources } = this;
    await settlePage(
      {
        probe: () => this.#probe(signal),
        isFetching: (since) => subresources.isFetching(since),
        scroll: () => this.#inPage(scrollToGaps, undefined, signal, { once: true }),
        // Some pages render on the load event, which waits for deferred images.
        onWait: () => subresources.loadEverything(),
      },
      options,
    );
  }

  async #probe(signal: AbortSignal): Promise<ContentProbe | undefined> {
    const cached = this.#lastProbe;
    this.#lastProbe = undefined;
    const isFresh = cached && performance.now() - cached.at < PROBE_REUSE_MS && this.frame.isSettled;
    return isFresh ? cached.probe : this.#inPage(probeContent, undefined, signal);
  }

  press(selector: string, signal: AbortSignal): Promise<boolean> {
    return this.#links.exclusively(signal, () => this.#press(selector, signal));
  }

  async #press(selector: string, signal: AbortSignal): Promise<boolean> {
    const { frame, page } = this;
    await this.#until(() => frame.isSettled, signal);
    const { count } = frame;
    frame.resetRedirects();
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
    if (!hasStarted() && this.subresources.isLoading("XHR", "Fetch")) {
      await this.#until(
        () => hasStarted() || !this.subresources.isLoading("XHR", "Fetch"),
        signal,
        PRESS_FETCHING_MS,
      );
      await this.#until(hasStarted, signal, PRESS_MS);
    }
    await this.#until(() => frame.isSettled, signal);
    if (frame.failure !== undefined) throw frame.failure;
    return true;
  }

  async request(url: string, maxBytes: number, signal: AbortSignal): Promise<LinkReply> {
    const { frame } = this;
    await this.guard.check(url, signal);
    return this.#links.request(url, maxBytes, signal, async () => {
      await this.#until(() => frame.isSettled, signal, PARSE_MS);
      await this.#until(() => frame.isSettled || (frame.hasPage && !frame.isNavigating), signal);
    });
  }

  /** Stops whatever is loading, after a call has given up on it. */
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
