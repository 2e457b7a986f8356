import type { CDPSession, Dialog, Page } from "patchright";
import { browserLost, type ProfileBrowser } from "../../../browser/launch.js";
import { ignore, within } from "../../../browser/lifetime.js";
import { hushPatchright } from "../../../browser/patchright/disable-instrumentation.js";
import type { OpenOptions } from "../../../core/driver.js";
import { SearchwrightError } from "../../../core/errors.js";
import type { AddressGuard } from "../../../core/guard.js";
import { abortable, linkedController, sleep } from "../../../core/util/time.js";
import { callInPage } from "../../../in-page/index.js";
import { blockListOf } from "../../../network/guard.js";
import type { InterceptedTab } from "../browser/request-interceptor.js";
import type { MainFrame } from "./main-frame.js";
import type { PausedRequest } from "./paused.js";
import type { Subresources } from "./subresources.js";

/** The call that has a page, and gets its requests and events. */
export interface LeaseHandlers {
  readonly guard: AddressGuard;
  readonly purpose: OpenOptions["purpose"];
  readonly frame: MainFrame;
  readonly traffic: Subresources;
  handle(request: PausedRequest): void;
  onChange(): void;
}

/** A page that takes longer than this to answer is taken for hung. A wrong guess only costs a new tab. */
const ANSWER_MS = 1500;
/** Bot detection times `alert()`. Only a page's first dialog stays open this long, so that many cannot stall it. */
const FIRST_DIALOG_MS = 300;

/**
 * One of the browser's tabs, used by call after call. It is driven over CDP directly: that works alike on
 * both backends, never touches the page's own JavaScript world, and gets at a response before it is drawn.
 */
export class BrowserPage implements InterceptedTab {
  readonly #browser: ProfileBrowser;
  readonly #lost: ReturnType<typeof linkedController>;
  readonly #wake: () => void;
  readonly #frames = new Set<string>();
  readonly #popups = new Set<Page>();
  #occupant?: LeaseHandlers;
  #release?: () => void;
  /** The key of the guard whose block list the page has. */
  #blockingKey?: string;
  #world?: Promise<number>;
  #freedAtUses = 0;
  #dialogs = 0;
  /** The backend's own handle, of which `hushPatchright` leaves only a part working. */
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
    wake: () => void,
  ) {
    this.#wake = wake;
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
    const session = await browser.context.newCDPSession(native);
    const [{ targetInfo }, wake] = await Promise.all([
      session.send("Target.getTargetInfo"),
      hushPatchright(native),
      session.send("Page.enable"),
      session.send("Performance.enable"),
      session.send("Network.enable", { maxTotalBufferSize: 0, maxResourceBufferSize: 0 }),
      // A service worker would answer navigations out of the gate's sight.
      session.send("Network.setBypassServiceWorker", { bypass: true }),
      browser.preparePage?.(session),
    ]);
    return new BrowserPage(browser, native, session, targetInfo.targetId, wake);
  }

  async #closeDialog(dialog: Dialog): Promise<void> {
    if (dialog.type() === "beforeunload") return dialog.accept();
    if (this.#dialogs++ === 0) await sleep(FIRST_DIALOG_MS);
    return dialog.dismiss();
  }

  #listen(): void {
    const { session } = this;
    const tell = (frameId: string, update: (occupant: LeaseHandlers) => void): void => {
      if (frameId !== this.id || !this.#occupant) return;
      update(this.#occupant);
      this.#occupant.onChange();
    };
    session.on("Page.frameAttached", ({ frameId }) => this.#frames.add(frameId));
    session.on("Page.frameRequestedNavigation", ({ frameId, disposition }) => {
      if (disposition === "currentTab") tell(frameId, ({ frame }) => frame.onIntent());
    });
    session.on("Page.navigatedWithinDocument", ({ frameId }) =>
      tell(frameId, ({ frame }) => frame.onIntentDropped()),
    );
    session.on("Page.frameNavigated", ({ frame: { id, loaderId, url, urlFragment = "" } }) => {
      if (id !== this.id) return;
      this.#world = undefined;
      this.#frames.clear();
      this.#dialogs = 0;
      tell(id, ({ frame, traffic, purpose }) => {
        traffic.onNewPage();
        frame.onCommit(loaderId, url + urlFragment);
        // Once the page is parsed, each round trip has to wait behind its drawing.
        if (purpose === "fetch") this.#enterWorld().catch(ignore);
      });
    });
    session.on("Page.domContentEventFired", () => tell(this.id, ({ frame }) => frame.onParsed()));
    session.on("Page.frameStoppedLoading", ({ frameId }) => tell(frameId, ({ frame }) => frame.onParsed()));
    session.on("Network.requestWillBeSent", ({ requestId, request, type }) =>
      this.#occupant?.traffic.onStart(requestId, request.url, type),
    );
    session.on("Network.dataReceived", ({ requestId, dataLength }) => {
      this.#occupant?.traffic.onData(requestId, dataLength);
      this.#occupant?.frame.onData(requestId, dataLength);
    });
    session.on("Network.loadingFinished", ({ requestId }) =>
      tell(this.id, ({ frame, traffic }) => {
        traffic.onEnd(requestId);
        frame.onEnd(requestId);
      }),
    );
    session.on("Network.loadingFailed", ({ requestId, errorText }) =>
      tell(this.id, ({ frame, traffic }) => {
        traffic.onEnd(requestId);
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
    this.#wake();
    return this.native;
  }

  get guard(): AddressGuard | undefined {
    return this.#occupant?.guard;
  }

  hasFrame(frameId: string): boolean {
    return frameId === this.id || this.#frames.has(frameId);
  }

  handle(request: PausedRequest): void {
    if (this.#occupant) this.#occupant.handle(request);
    else request.drop();
  }

  /** Puts the tab under a call's guard. With no occupant it can reach nothing. */
  occupy(occupant: LeaseHandlers | undefined): void {
    const release = occupant && this.#browser.admit(occupant.guard);
    this.#release?.();
    this.#release = release;
    this.#occupant = occupant;
    this.allowsPopups = false;
    this.#closePopups();
    if (occupant) this.#blockFor(occupant.guard);
  }

  /** A parser waits for the refusal of each script in turn, and is spared the round trips to Node. */
  #blockFor(guard: AddressGuard): void {
    if (guard.key === this.#blockingKey) return;
    this.#blockingKey = guard.key;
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

  /** Runs a self-contained function in a world that the page cannot see. Rejects if the page is left meanwhile. */
  async evaluate<A, R>(
    run: (argument: A) => R,
    argument: A,
    { userGesture = false } = {},
  ): Promise<Awaited<R>> {
    const reply = await this.#enterWorld()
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
    throw new SearchwrightError(
      "unrecognized_page",
      `The page could not be worked on: ${reason.slice(0, 300)}`,
    );
  }

  /** The id of our world in the present page, which is made on first use. */
  #enterWorld(): Promise<number> {
    this.#world ??= this.session
      .send("Page.createIsolatedWorld", { frameId: this.id })
      .then((world) => world.executionContextId);
    return this.#world;
  }

  /** Whether the page's scripts leave it time to answer. */
  isResponsive(): Promise<boolean> {
    return this.#answers(this.session.send("Page.getFrameTree"));
  }

  /** Leaves the page, with no chance for it to act on the way out or to come back. False if that failed. */
  async clear(): Promise<boolean> {
    const { session } = this;
    this.occupy(undefined);
    const steps = async (): Promise<void> => {
      await session.send("Page.stopLoading").catch(ignore);
      await session.send("Emulation.setScriptExecutionDisabled", { value: true });
      await session.send("Page.navigate", { url: "about:blank" });
      await session.send("Emulation.setScriptExecutionDisabled", { value: false });
      await session.send("Page.resetNavigationHistory");
    };
    return this.#answers(steps());
  }

  /** Collects the garbage of the pages that it has had since the last time. */
  freeMemory(): void {
    if (this.#freedAtUses === this.uses) return;
    this.#freedAtUses = this.uses;
    this.session.send("HeapProfiler.collectGarbage").catch(ignore);
  }

  async #answers(command: Promise<unknown>): Promise<boolean> {
    const answered = abortable(command, this.lost).then(() => true);
    return (await within(ANSWER_MS, answered)) ?? false;
  }

  async close(): Promise<void> {
    this.occupy(undefined);
    await within(2000, this.native.close());
  }
}
