import { randomUUID } from "node:crypto";
import type { CDPSession, Page } from "patchright";
import { browserLost, type ProfileBrowser } from "../../../browser/launch.js";
import { ignore } from "../../../browser/lifetime.js";
import { directSession } from "../../../browser/patchright/direct-session.js";
import type { AddressGuard } from "../../../core/guard.js";
import { abortable } from "../../../core/util/time.js";
import type { LoadPolicy } from "../load-policy.js";
import { BrowserPage } from "../page/page.js";
import { RequestInterceptor } from "./request-interceptor.js";

/** How a pool's browser runs. */
export type BrowserMode = "hidden" | "visible" | "remote";

/** A tab's memory grows with each page that it loads, so it is replaced after this many calls. */
const MAX_USES = 25;
const MAX_BLANK = 5;
/** How long a results page goes on loading after its call, as it would for a person. */
const LINGER_MS = 1500;
/** After this long without a call, blank tabs run a garbage collection. V8 alone would wait up to 30 s. */
const IDLE_GC_MS = 1500;

/** The tabs of one running browser. A tab is blanked before it changes guard, so no page runs under another's. */
export class PagePool {
  readonly #interceptor = new RequestInterceptor();
  readonly #pages = new Set<BrowserPage>();
  readonly #opening = new Set<Promise<BrowserPage>>();
  readonly #blank: BrowserPage[] = [];
  /** Results pages that are still under their last call's guard, each with the timer that ends that. */
  readonly #lingering = new Map<BrowserPage, NodeJS.Timeout>();
  /** Tabs on their way to being blank or closed, each with the key of the guard that it was under. */
  readonly #clearing = new Map<Promise<void>, string | undefined>();
  /** A browser-wide CDP session. Absent for a remote browser, and where the backend offers none. */
  #browserSession?: CDPSession;
  #gcTimer?: NodeJS.Timeout;
  #isClosed = false;
  readonly browser: ProfileBrowser;
  readonly mode: BrowserMode;

  constructor(browser: ProfileBrowser, mode: BrowserMode) {
    this.browser = browser;
    this.mode = mode;
  }

  /** Starts intercepting the browser's requests, and adds its initial tab to the pool. */
  async start(): Promise<void> {
    if (this.mode === "remote") return;
    const { context } = this.browser;
    this.#browserSession = await context.browser()?.newBrowserCDPSession().then(directSession);
    const [first, ...restored] = context.pages();
    for (const page of restored) page.close().catch(ignore);
    const [page] = await Promise.all([
      first && this.#adopt(first),
      this.#browserSession && this.#interceptor.watch(this.#browserSession),
    ]);
    if (page) this.#blank.push(page);
  }

  /** A tab for a call, which must `release` it. Only a call that lingers itself reuses a lingering page. */
  async acquire(guard: AddressGuard, policy: LoadPolicy): Promise<BrowserPage> {
    clearTimeout(this.#gcTimer);
    for (const page of this.#lingering.keys()) if (page.guard?.key !== guard.key) this.#clear(page);
    await Promise.all([...this.#clearing].flatMap(([done, key]) => (key === guard.key ? [] : [done])));
    for (;;) {
      this.browser.lost.throwIfAborted();
      const lingering = [...this.#lingering.keys()].find((page) => page.guard?.key === guard.key);
      const page = lingering && policy.afterUse === "linger" ? lingering : this.#blank.pop();
      if (page) {
        this.#stopLingering(page);
        if (await page.isResponsive()) return page;
        this.#track(this.#discard(page));
      } else if (lingering) this.#clear(lingering);
      else if (this.#clearing.size > 0) await Promise.race(this.#clearing.keys());
      else return this.#create();
    }
  }

  /** Takes a tab back. One that is to `linger` stays on its page for a moment; one to `discard` is not reused. */
  release(page: BrowserPage, next: LoadPolicy["afterUse"] | "discard"): void {
    if (next === "discard" || ++page.uses >= MAX_USES) this.#track(this.#discard(page));
    else if (next === "clear") this.#clear(page);
    else this.#lingering.set(page, setTimeout(() => this.#clear(page), LINGER_MS).unref());
  }

  #stopLingering(page: BrowserPage): void {
    clearTimeout(this.#lingering.get(page));
    this.#lingering.delete(page);
  }

  #clear(page: BrowserPage): void {
    this.#stopLingering(page);
    const key = page.guard?.key;
    const cleared = page.clear().then(async (isClear) => {
      if (isClear && this.#blank.length < MAX_BLANK) this.#blank.push(page);
      else await this.#discard(page);
    });
    this.#track(cleared, key);
    clearTimeout(this.#gcTimer);
    this.#gcTimer = setTimeout(() => {
      for (const blank of this.#blank) blank.freeMemory();
    }, IDLE_GC_MS).unref();
  }

  #track(work: Promise<void>, key?: string): void {
    const done: Promise<void> = work.catch(ignore).then(() => void this.#clearing.delete(done));
    this.#clearing.set(done, key);
  }

  async #discard(page: BrowserPage): Promise<void> {
    page.setLease(undefined);
    this.#pages.delete(page);
    // Chromium exits when its last tab closes.
    const needsSpare = this.mode !== "remote" && this.#pages.size === 0 && !this.#isClosed;
    const spare = needsSpare ? await this.#create().catch(ignore) : undefined;
    await page.close();
    this.#interceptor.tabs.delete(page);
    if (spare) this.#blank.push(spare);
  }

  async #create(): Promise<BrowserPage> {
    const { context, lost } = this.browser;
    if (this.#isClosed) throw browserLost();
    const opened = this.#browserSession ? this.#openWindow(this.#browserSession) : context.newPage();
    const opening = opened.then((page) => this.#adopt(page));
    this.#opening.add(opening);
    try {
      return await abortable(opening, lost);
    } catch {
      throw browserLost("The browser could not open a tab");
    } finally {
      this.#opening.delete(opening);
    }
  }

  /**
   * Opens each hidden tab in its own window, because a page can detect a background tab by its throttled animation
   * frames. A visible tab opens in the background, so that it does not take a person's focus.
   */
  async #openWindow(session: CDPSession): Promise<Page> {
    const url = `about:blank#${randomUUID()}`;
    const isVisible = this.mode === "visible";
    const [page] = await Promise.all([
      this.browser.context.waitForEvent("page", (opened) => opened.url() === url),
      session.send("Target.createTarget", {
        url,
        ...(isVisible ? { background: true } : { newWindow: true }),
      }),
    ]);
    return page;
  }

  async #adopt(native: Page): Promise<BrowserPage> {
    const page = await BrowserPage.attach(this.browser, native);
    if (!this.#browserSession) await this.#interceptor.watch(page.session, page);
    this.#interceptor.tabs.add(page);
    this.#pages.add(page);
    native.once("close", () => this.#pages.delete(page));
    return page;
  }

  /** Cuts every tab off from the network. A remote browser keeps running, so our tabs in it are closed. */
  async close(): Promise<void> {
    this.#isClosed = true;
    clearTimeout(this.#gcTimer);
    for (const page of this.#lingering.keys()) this.#stopLingering(page);
    for (const page of this.#pages) page.setLease(undefined);
    if (this.mode !== "remote") return;
    await Promise.allSettled(this.#opening);
    await Promise.all([...this.#pages].map((page) => page.close()));
  }
}
