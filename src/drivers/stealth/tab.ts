import { browserLost, type LaunchSettings, requireDisplay } from "../../browser/launch.js";
import { ignore, keepAlive, within } from "../../browser/lifetime.js";
import { incompleteContent } from "../../content/incomplete.js";
import { isXmlErrorPage } from "../../content/media.js";
import { createError } from "../../core/advice.js";
import type {
  Abortable,
  FrameRef,
  Navigation,
  ReadOptions,
  RemoteView,
  SettleOptions,
  Tab,
  TabRequestOptions,
} from "../../core/driver.js";
import { isSearchwrightError, messageOf } from "../../core/errors.js";
import type { AddressGuard } from "../../core/guard.js";
import { replyBytes } from "../../core/limits.js";
import type { Control, LinkReply, PageSnapshot } from "../../core/page.js";
import { abortable, linkedController, sleep } from "../../core/util/time.js";
import { stopEndlessScripts } from "./browser/endless-script.js";
import type { BrowserHost, HostedTab } from "./browser/host.js";
import type { PagePool } from "./browser/pool.js";
import { watchSize } from "./browser/watchdog.js";
import type { LoadPolicy } from "./load-policy.js";
import { PageLease } from "./page/page-lease.js";
import { readSubframe } from "./page/subframes.js";
import { Screencast, sendInput } from "./page/view.js";

/** How long a held tab may take to load its page again after a relaunch. */
const RESTORE_MS = 15_000;
const SCRIPT_STOPPED =
  "A script of the page did not end and was stopped, so what it would have added is missing.";

/** A call's tab. It leases a page from the pool, and after a relaunch leases another and reloads its URL. */
export class StealthTab implements Tab, HostedTab {
  readonly #host: BrowserHost;
  readonly #settings: LaunchSettings;
  readonly #guard: AddressGuard;
  readonly #policy: LoadPolicy;
  readonly #onClose: () => void;
  readonly #closed = new AbortController();
  readonly #screencast = new Screencast();
  #pool?: PagePool;
  #lease?: PageLease;
  #leasing?: Promise<PageLease>;
  /** Where the tab was when its browser was replaced. */
  #restoreUrl?: string;
  /** Operations in flight, the wait for a pooled page included. */
  #operations = 0;
  #isHeld = false;
  /** The watchdog stopped its page, which is then not reused. */
  #isOversized = false;
  /** A script was stopped since the last `navigate`. */
  #stoppedScript = false;
  isShown = false;

  constructor(
    host: BrowserHost,
    settings: LaunchSettings,
    guard: AddressGuard,
    policy: LoadPolicy,
    onClose: () => void,
  ) {
    this.#host = host;
    this.#settings = settings;
    this.#guard = guard;
    this.#policy = policy;
    this.#onClose = onClose;
    host.addTab(this);
  }

  readonly view: RemoteView = {
    watch: (onFrame, { signal }) =>
      this.#run(signal, (lease) => {
        lease.makeInteractive();
        this.#screencast.add(onFrame, signal);
        return this.#screencast.start(lease.page);
      }),
    send: (input, { signal }) => this.#run(signal, (lease) => sendInput(lease.page, input)),
  };

  /** Leases a page, starting the browser if need be. */
  start(signal: AbortSignal): Promise<void> {
    return this.#run(signal, async () => {});
  }

  navigate(url: string, { signal }: Abortable): Promise<Navigation> {
    this.#restoreUrl = undefined;
    this.#stoppedScript = false;
    return this.#run(signal, (lease, stop) => lease.navigate(url, stop));
  }

  read(options: ReadOptions): Promise<PageSnapshot> {
    return this.#run(options.signal, async (lease, signal) => {
      const page = await lease.read({ ...options, signal });
      const { contentType, html: source, warnings: known = [] } = lease.frame.content?.navigation ?? {};
      const html = source !== undefined && isXmlErrorPage(contentType, page.html) ? source : page.html;
      const warnings = this.#stoppedScript ? [...known, incompleteContent(SCRIPT_STOPPED)] : known;
      return { ...page, html, ...(warnings.length > 0 && { warnings }) };
    });
  }

  press({ selector }: Control, { signal }: Abortable): Promise<boolean> {
    return this.#run(signal, (lease, stop) => lease.press(selector, stop));
  }

  settle(options: SettleOptions): Promise<void> {
    return this.#run(options.signal, (lease, signal) => lease.settle({ ...options, signal }));
  }

  readFrame(frame: FrameRef, { signal }: Abortable): Promise<PageSnapshot | undefined> {
    return this.#run(signal, (lease, stop) => readSubframe(lease, frame, stop));
  }

  request(url: string, { signal, feed }: TabRequestOptions): Promise<LinkReply> {
    return this.#run(signal, (lease, stop) => lease.request(url, replyBytes(feed), stop));
  }

  hold(): void {
    this.#isHeld = true;
    this.#lease?.makeInteractive();
  }

  async show({ signal }: Abortable): Promise<void> {
    if (this.#host.isRemote) {
      const fact = "A browser that runs elsewhere (cdpUrl) cannot show a window here.";
      throw createError("browser_unavailable", fact, ["use handOff(), and open its solveUrl"]);
    }
    requireDisplay();
    await this.start(signal);
    this.hold();
    this.isShown = true;
    try {
      await keepAlive(abortable(this.#host.updateVisibility(this.#settings), signal));
      await this.#run(signal, ({ page }) => {
        page.allowsPopups = true;
        // Hide the browser if the person closes the window. It keeps running, and would open a new one.
        page.lost.addEventListener("abort", () => this.#lease?.page === page && void this.#hide());
        return page.native.bringToFront();
      });
    } catch (error) {
      void this.#hide();
      throw error;
    }
  }

  hide({ signal }: Abortable): Promise<void> {
    return keepAlive(abortable(this.#hide(), signal));
  }

  async #hide(): Promise<void> {
    if (!this.isShown) return;
    this.isShown = false;
    await this.#host.updateVisibility(this.#settings).catch(ignore);
  }

  get isBusy(): boolean {
    return this.#operations > 0 || (this.#lease !== undefined && !this.#isHeld);
  }

  evict(): void {
    const lease = this.#lease;
    if (!lease || !this.#isHeld || lease.page.lost.aborted) return;
    this.#restoreUrl = lease.frame.hasPage ? lease.page.native.url() : lease.frame.content?.url;
    this.#lease = this.#leasing = undefined;
    this.#screencast.stop();
    // Otherwise the page is loaded again only if it is used again, which spares the site a request.
    if (this.#screencast.isWatched) this.start(this.#closed.signal).catch(ignore);
  }

  async close(): Promise<void> {
    if (this.#closed.signal.aborted) return;
    this.#closed.abort(browserLost("The tab was closed"));
    this.#screencast.stop();
    const { saveCookies } = this.#policy;
    const mustSave =
      saveCookies === "always" || (saveCookies === "on-windows" && process.platform === "win32");
    if (this.#isHeld || mustSave) this.#host.saveCookies();
    if (this.#lease) this.#releasePage(this.#lease);
    this.#lease = undefined;
    this.#host.removeTab(this);
    this.#onClose();
    void this.#hide();
  }

  #releasePage({ frame, page, subresources }: PageLease): void {
    frame.blockNavigation();
    subresources.dropDeferred();
    // A held tab may have keys down, and a shown one has to disappear from the screen.
    if (this.#isHeld || page.lost.aborted || this.#isOversized) this.#pool?.release(page, "discard");
    else this.#pool?.release(page, frame.failure === undefined ? this.#policy.afterUse : "clear");
  }

  async #acquireLease(): Promise<PageLease> {
    const pool = await this.#host.pool(this.#settings);
    this.#operations++;
    try {
      const page = await pool.acquire(this.#guard, this.#policy);
      if (this.#closed.signal.aborted) {
        pool.release(page, "clear");
        throw this.#closed.signal.reason;
      }
      const lease = new PageLease(page, this.#guard, this.#policy);
      this.#pool = pool;
      this.#lease = lease;
      if (this.#isHeld || this.#policy.interactive) lease.makeInteractive();
      if (this.#restoreUrl) await within(RESTORE_MS, lease.navigate(this.#restoreUrl, page.lost));
      await this.#screencast.start(page);
      return lease;
    } finally {
      this.#operations--;
    }
  }

  /** Runs an operation, which ends with `signal`, the tab's closing, its page's loss, or the page growing too large. */
  async #run<T>(signal: AbortSignal, work: (lease: PageLease, stop: AbortSignal) => Promise<T>): Promise<T> {
    const closed = this.#closed.signal;
    signal.throwIfAborted();
    closed.throwIfAborted();
    this.#leasing ??= this.#acquireLease();
    const reportTimeout = (error: unknown): never => {
      if (isSearchwrightError(error, "timeout")) this.#host.onCallTimeout();
      throw error;
    };
    const lease = await keepAlive(abortable(abortable(this.#leasing, closed), signal)).catch(reportTimeout);
    const stop = linkedController(signal, closed, lease.page.lost);
    const unwatch = watchSize(lease, (error) => {
      this.#isOversized = true;
      lease.stop(error);
      lease.page.session.send("Runtime.terminateExecution").catch(ignore);
      stop.abort(error);
    });
    const onStopped = (): void => {
      this.#stoppedScript = true;
    };
    const unwatchScripts = this.#policy.textOnly ? stopEndlessScripts(lease, onStopped) : ignore;
    this.#operations++;
    try {
      stop.signal.throwIfAborted();
      return await keepAlive(abortable(work(lease, stop.signal), stop.signal)).catch(reportTimeout);
    } catch (error) {
      if (stop.signal.aborted || isSearchwrightError(error)) throw error;
      // A dying browser's commands fail just before the backend reports the crash, so wait for that report.
      await sleep(100, stop.signal);
      throw browserLost(`The browser failed (${messageOf(error).split("\n")[0]})`);
    } finally {
      this.#operations--;
      unwatch();
      unwatchScripts();
      stop.release();
    }
  }
}
