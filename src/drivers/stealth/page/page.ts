import type { CDPSession, Dialog, Page } from "patchright";
import { browserLost, type ProfileBrowser } from "../../../browser/launch.js";
import { ignore, within } from "../../../browser/lifetime.js";
import { directSession } from "../../../browser/patchright/direct-session.js";
import { disableInstrumentation } from "../../../browser/patchright/disable-instrumentation.js";
import { SearchwrightError } from "../../../core/errors.js";
import type { AddressGuard } from "../../../core/guard.js";
import { abortable, linkedController, sleep } from "../../../core/util/time.js";
import { callInPage } from "../../../in-page/index.js";
import { blockListOf } from "../../../network/guard.js";
import type { InterceptedTab } from "../browser/request-interceptor.js";
import type { MainFrame } from "./main-frame.js";
import type { PausedRequest } from "./paused-request.js";
import type { Subresources } from "./subresources.js";

/** The call that has a page, and gets its requests and events. */
export interface LeaseHandlers {
  readonly guard: AddressGuard;
  readonly frame: MainFrame;
  readonly subresources: Subresources;
  handle(request: PausedRequest): void;
  onCommit(loaderId: string, url: string): void;
  onChange(): void;
}

/** A page that takes longer than this to answer counts as hung. A wrong guess only costs a new tab. */
const RESPONSE_MS = 1500;
/** Bot detection times `alert()`. Only a page's first dialog stays open this long, so that many cannot stall it. */
const FIRST_DIALOG_MS = 300;

/**
 * One of the browser's tabs, used by call after call. It is driven over CDP directly: that works alike on
 * both backends, never touches the page's own JavaScript world, and sees a response before it is rendered.
 */
export class BrowserPage implements InterceptedTab {
  readonly #browser: ProfileBrowser;
  readonly #lost: ReturnType<typeof linkedController>;
  readonly #enableInput: () => void;
  readonly #frames = new Set<string>();
  readonly #popups = new Set<Page>();
  #lease?: LeaseHandlers;
  #releaseGuard?: () => void;
  /** The key of the guard whose block list the page has. */
  #blockListKey?: string;
  #world?: Promise<number>;
  #freedAtUses = 0;
  #dialogs = 0;
  /** The backend's own handle, which only partly works after `disableInstrumentation`. */
  readonly native: Page;
  readonly session: CDPSession;
  /** The id of the tab, and of its main frame. */
  readonly id: string;
  uses = 0;
  /** A person who signs in through another site needs its pop-up. */
  allowsPopups = false;

  private constructor(
    browser: ProfileBrowser,
    native: Page,
    session: CDPSession,
    id: string,
    enableInput: () => void,
  ) {
    this.#enableInput = enableInput;
    this.#browser = browser;
    this.#lost = linkedController(browser.lost);
    this.native = native;
    this.session = session;
    this.id = id;
    native.on("crash", () => this.#lost.abort(browserLost("The browser's tab crashed")));
    native.on("close", () => {
      this.#lost.abort(browserLost("The browser's tab was closed"));
      this.#lost.release();
    });
    native.on("dialog", (dialog) => this.#closeDialog(dialog).catch(ignore));
    native.on("popup", (popup) => {
      this.#popups.add(popup);
      if (!this.allowsPopups) this.#closePopups();
    });
    this.#listen();
  }

  static async attach(browser: ProfileBrowser, native: Page): Promise<BrowserPage> {
    const session = directSession(await browser.context.newCDPSession(native));
    const [{ targetInfo }, enableInput] = await Promise.all([
      session.send("Target.getTargetInfo"),
      disableInstrumentation(native),
      session.send("Page.enable"),
      session.send("Performance.enable"),
      session.send("Network.enable", { maxTotalBufferSize: 0, maxResourceBufferSize: 0 }),
      // A service worker would answer navigations without the interceptor seeing them.
      session.send("Network.setBypassServiceWorker", { bypass: true }),
      browser.preparePage?.(session),
    ]);
    return new BrowserPage(browser, native, session, targetInfo.targetId, enableInput);
  }

  async #closeDialog(dialog: Dialog): Promise<void> {
    if (dialog.type() === "beforeunload") return dialog.accept();
    if (this.#dialogs++ === 0) await sleep(FIRST_DIALOG_MS);
    return dialog.dismiss();
  }

  #listen(): void {
    const { session } = this;
    const notify = (frameId: string, update: (lease: LeaseHandlers) => void): void => {
      if (frameId !== this.id || !this.#lease) return;
      update(this.#lease);
      this.#lease.onChange();
    };
    session.on("Page.frameAttached", ({ frameId }) => this.#frames.add(frameId));
    session.on("Page.frameRequestedNavigation", ({ frameId, disposition }) => {
      if (disposition === "currentTab") notify(frameId, ({ frame }) => frame.onNavigationRequested());
    });
    session.on("Page.navigatedWithinDocument", ({ frameId }) =>
      notify(frameId, ({ frame }) => frame.onNavigationCancelled()),
    );
    session.on("Page.frameNavigated", ({ frame: { id, loaderId, url, urlFragment = "" } }) => {
      if (id !== this.id) return;
      this.#world = undefined;
      this.#frames.clear();
      this.#dialogs = 0;
      notify(id, (lease) => lease.onCommit(loaderId, url + urlFragment));
    });
    session.on("Page.domContentEventFired", () => notify(this.id, ({ frame }) => frame.onParsed()));
    session.on("Page.frameStoppedLoading", ({ frameId }) => notify(frameId, ({ frame }) => frame.onParsed()));
    session.on("Network.requestWillBeSent", ({ requestId, request, type }) => {
      // A script's `fetch()` of preloaded data makes no request of its own, so the preload counts as one.
      const isData = request.isLinkPreload && type === "Other";
      this.#lease?.subresources.onStart(requestId, request.url, isData ? "Fetch" : type);
    });
    session.on("Network.webSocketCreated", ({ requestId, url }) =>
      this.#lease?.subresources.onStart(requestId, url, "WebSocket"),
    );
    // A stream stays open, so it counts as in flight only until its first message.
    const onMessage = ({ requestId }: { requestId: string }): void =>
      this.#lease?.subresources.onEnd(requestId);
    session.on("Network.eventSourceMessageReceived", onMessage);
    session.on("Network.webSocketFrameReceived", onMessage);
    session.on("Network.webSocketClosed", onMessage);
    session.on("Network.requestWillBeSentExtraInfo", ({ requestId }) => this.#lease?.frame.onSent(requestId));
    session.on("Network.dataReceived", ({ requestId, dataLength }) => {
      this.#lease?.subresources.onData(requestId, dataLength);
      this.#lease?.frame.onData(requestId, dataLength);
    });
    session.on("Network.loadingFinished", ({ requestId }) =>
      notify(this.id, ({ frame, subresources }) => {
        subresources.onEnd(requestId);
        frame.onEnd(requestId);
      }),
    );
    session.on("Network.loadingFailed", ({ requestId, errorText }) =>
      notify(this.id, ({ frame, subresources }) => {
        subresources.onEnd(requestId);
        frame.onFailed(requestId, errorText);
      }),
    );
  }

  /** Aborts once the tab has crashed or closed. */
  get lost(): AbortSignal {
    return this.#lost.signal;
  }

  /** The backend's mouse and keyboard, for a person's input. */
  devices(): Pick<Page, "mouse" | "keyboard"> {
    this.#enableInput();
    return this.native;
  }

  get guard(): AddressGuard | undefined {
    return this.#lease?.guard;
  }

  hasFrame(frameId: string): boolean {
    return frameId === this.id || this.#frames.has(frameId);
  }

  handle(request: PausedRequest): void {
    if (this.#lease) this.#lease.handle(request);
    else request.drop();
  }

  /** Puts the tab under a call's guard. With no lease it can reach nothing. */
  setLease(lease: LeaseHandlers | undefined): void {
    const release = lease && this.#browser.admit(lease.guard);
    this.#releaseGuard?.();
    this.#releaseGuard = release;
    this.#lease = lease;
    this.allowsPopups = false;
    this.#closePopups();
    if (lease) this.#setBlockList(lease.guard);
  }

  /** Blocks refused hosts inside the browser. The parser would otherwise wait on Node for each refused script. */
  #setBlockList(guard: AddressGuard): void {
    if (guard.key === this.#blockListKey) return;
    this.#blockListKey = guard.key;
    this.session.send("Network.setBlockedURLs", { urlPatterns: blockListOf(guard) }).catch(ignore);
  }

  #closePopups(): void {
    for (const popup of this.#popups) popup.close().catch(ignore);
    this.#popups.clear();
  }

  /** What the guard proxy knows of a failed connection to `url`. */
  failureFor(url: string): SearchwrightError | undefined {
    return this.#browser.failureFor(url);
  }

  /** Whether the guard proxy has seen the server of `url` end a connection since this `performance.now()`. */
  wasDisconnected(url: string, since: number): boolean {
    return this.#browser.wasDisconnected(url, since);
  }

  /** Runs a self-contained function in an isolated world, which the page cannot see. Rejects on navigation. */
  async evaluate<A, R>(
    run: (argument: A) => R,
    argument: A,
    { userGesture = false } = {},
  ): Promise<Awaited<R>> {
    const reply = await this.isolatedWorld()
      .then((contextId) =>
        this.session.send("Runtime.evaluate", {
          expression: callInPage(run, argument),
          contextId,
          returnByValue: true,
          awaitPromise: true,
          userGesture,
        }),
      )
      .catch((error) => {
        this.#world = undefined;
        throw error;
      });
    if (!reply.exceptionDetails) return reply.result.value;
    const reason =
      reply.exceptionDetails.exception?.description?.split("\n")[0] ?? reply.exceptionDetails.text;
    throw new SearchwrightError("unrecognized_page", `A script failed in the page: ${reason.slice(0, 300)}`);
  }

  /** The id of our isolated world in the current page, created on first use. */
  isolatedWorld(): Promise<number> {
    this.#world ??= this.session
      .send("Page.createIsolatedWorld", { frameId: this.id })
      .then((world) => world.executionContextId);
    return this.#world;
  }

  /** Chromium's performance counters for the page, by name. It gives them even while a script loops. */
  async metrics(): Promise<Record<string, number>> {
    const reply = await this.session.send("Performance.getMetrics").catch(ignore);
    return Object.fromEntries(reply?.metrics.map(({ name, value }) => [name, value]) ?? []);
  }

  /** Whether the page's scripts leave it time to answer. */
  isResponsive(): Promise<boolean> {
    return this.#finishesInTime(this.session.send("Page.getFrameTree"));
  }

  /** Navigates to about:blank with scripts off, so that no unload handler runs. False if that failed. */
  async clear(): Promise<boolean> {
    const { session } = this;
    this.setLease(undefined);
    const steps = async (): Promise<void> => {
      await session.send("Page.stopLoading").catch(ignore);
      await session.send("Emulation.setScriptExecutionDisabled", { value: true });
      await session.send("Page.navigate", { url: "about:blank" });
      await session.send("Emulation.setScriptExecutionDisabled", { value: false });
      await session.send("Page.resetNavigationHistory");
    };
    return this.#finishesInTime(steps());
  }

  /** Runs a garbage collection, if the tab was used since the last one. */
  freeMemory(): void {
    if (this.#freedAtUses === this.uses) return;
    this.#freedAtUses = this.uses;
    this.session.send("HeapProfiler.collectGarbage").catch(ignore);
  }

  async #finishesInTime(command: Promise<unknown>): Promise<boolean> {
    const answered = abortable(command, this.lost).then(() => true);
    return (await within(RESPONSE_MS, answered)) ?? false;
  }

  async close(): Promise<void> {
    this.setLease(undefined);
    await within(2000, this.native.close());
  }
}
