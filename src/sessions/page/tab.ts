import type { CDPSession, Frame, Page } from "patchright";
import { ignore, within } from "../../browser/lifetime.js";
import { callInPage } from "../../in-page/index.js";
import { actionFailed, refusedScheme } from "../failures.js";
import { refuseOtherSchemes } from "../in-page/watch.js";
import type { ConsoleLog } from "../logs/console-log.js";
import { type LoadHost, Loads } from "./loads.js";
import { RefRegistry } from "./outline.js";

/** What a tab needs of its session. */
export interface TabHost extends LoadHost {
  readonly console: ConsoleLog;
  nextRef(): string;
  expectTab(): void;
}

/** A page that takes longer than this to answer counts as hung. */
const ANSWER_MS = 2000;
const MAY_SHOW = /^(https?:|about:blank|chrome-error:|$)/;

/** One tab of a session. */
export class SessionTab {
  readonly page: Page;
  readonly loads: Loads;
  readonly outline: RefRegistry;
  /** Aborts when the page's process has died. */
  readonly crashed: AbortSignal;
  /** Resolves once the CDP listeners are attached. */
  readonly ready: Promise<unknown>;
  readonly #host: TabHost;
  readonly #watchedFrames = new WeakSet<Frame>();
  #devtools?: CDPSession;
  #title = "";

  constructor(page: Page, host: TabHost) {
    const crash = new AbortController();
    this.page = page;
    this.#host = host;
    this.loads = new Loads(page, host);
    this.outline = new RefRegistry(page, () => host.nextRef());
    this.crashed = crash.signal;
    page.on("crash", () =>
      crash.abort(
        actionFailed("The page crashed.", "load it again with {browser_navigate}: cookies are kept"),
      ),
    );
    page.on("download", () => host.note("A download was refused: sessions keep no files."));
    page.on("filechooser", () => host.note("The page asked for a file, and sessions cannot upload any."));
    page.on("framenavigated", (frame) => {
      if (frame.parentFrame()) return void this.#listenToFrame(frame).catch(ignore);
      this.#title = "";
      this.#leaveOtherSchemes();
    });
    this.#leaveOtherSchemes();
    this.ready = this.#listen().catch(ignore);
  }

  /** The title, or the last one known if the page cannot be asked. */
  async title(mayAsk: boolean): Promise<string> {
    const title = mayAsk ? await within(ANSWER_MS, this.page.title()) : undefined;
    // Playwright returns a placeholder title during a navigation.
    if (title !== undefined && !/^Loading https?:\S+$/.test(title)) this.#title = title;
    return this.#title;
  }

  /** Unblocks a hung page by stopping its load and then its script. Resolves to whether it now responds. */
  async revive(): Promise<boolean> {
    const devtools = this.#devtools;
    if (this.crashed.aborted || !devtools) return false;
    // An error counts as a response: `terminateExecution` may hit this probe if the hung script just ended.
    const answers = async (ms: number): Promise<boolean> => {
      const probe = devtools.send("Runtime.evaluate", { expression: "0" }).catch(ignore);
      const responded = probe.then(() => !this.crashed.aborted);
      return (await within(ms, responded)) ?? false;
    };
    // Chromium holds back evaluation while a navigation is pending.
    if (this.loads.isNavigating) await within(ANSWER_MS, devtools.send("Page.stopLoading"));
    if (await answers(ANSWER_MS)) return true;
    await within(ANSWER_MS, devtools.send("Runtime.terminateExecution"));
    // Probe twice, because a timer may restart the endless loop.
    return (await answers(2 * ANSWER_MS)) && (await answers(2 * ANSWER_MS));
  }

  async #listen(): Promise<void> {
    const devtools = await this.page.context().newCDPSession(this.page);
    this.#devtools = devtools;
    devtools.on("Page.frameRequestedNavigation", ({ disposition }) => {
      if (disposition === "newTab" || disposition === "newWindow") this.#host.expectTab();
      else if (disposition === "currentTab") this.loads.expectPage(true);
    });
    devtools.on("Page.frameNavigated", () => this.loads.expectPage(false));
    devtools.on("Page.navigatedWithinDocument", () => this.loads.expectPage(false));
    await Promise.all([this.#watch(devtools, this.page.url()), this.#host.browser.preparePage?.(devtools)]);
  }

  /** A cross-site frame runs in a process of its own. For any other frame this rejects. */
  async #listenToFrame(frame: Frame): Promise<void> {
    const devtools = await this.page.context().newCDPSession(frame);
    if (this.#watchedFrames.has(frame)) return devtools.detach();
    this.#watchedFrames.add(frame);
    devtools.on("close", () => this.#watchedFrames.delete(frame));
    await this.#watch(devtools, frame.url());
  }

  #watch(devtools: CDPSession, url: string): Promise<unknown> {
    devtools.on("Page.windowOpen", () => this.#host.expectTab());
    return Promise.all([
      devtools.send("Page.enable"),
      devtools.send("Page.addScriptToEvaluateOnNewDocument", {
        source: callInPage(refuseOtherSchemes, null),
        worldName: "sessions",
        runImmediately: true,
      }),
      this.#host.console.listen(devtools, { isLate: url !== "about:blank" }),
    ]);
  }

  /** Chromium keeps pages away from `file:`, `data:` and its own pages, but would show a `blob:`. */
  #leaveOtherSchemes(): void {
    const url = this.page.url();
    if (MAY_SHOW.test(url)) return;
    this.#host.note(refusedScheme(url.slice(0, url.indexOf(":") + 1)).message);
    this.page.goto("about:blank").catch(() => this.page.close().catch(ignore));
  }
}
