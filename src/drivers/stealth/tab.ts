import { browserLost, type LaunchSettings, requireDisplay } from "../../browser/launch.js";
import { ignore, keepAlive, within } from "../../browser/lifetime.js";
import type { Abortable, Navigation, OpenOptions, ReadOptions, RemoteView, Tab } from "../../core/driver.js";
import { isSearchwrightError, messageOf, SearchwrightError } from "../../core/errors.js";
import type { Control, LinkReply, PageSnapshot } from "../../core/page.js";
import { abortable, linkedController, sleep } from "../../core/util/time.js";
import type { BrowserHost, HostedTab } from "./browser/host.js";
import type { PagePool } from "./browser/pool.js";
import { watchSize } from "./browser/watchdog.js";
import { PageLease } from "./page/page-lease.js";
import { Screencast, sendInput } from "./page/view.js";

type Lease = { pool: PagePool; visit: PageLease };

/** A call's tab. It outlives the browser's own tab when a relaunch replaces that, and comes back at its URL. */
export class StealthTab implements Tab, HostedTab {
  readonly #host: BrowserHost;
  readonly #settings: LaunchSettings;
  readonly #options: Pick<OpenOptions, "guard" | "purpose">;
  readonly #onClose: () => void;
  readonly #closed = new AbortController();
  readonly #screencast = new Screencast();
  #seat?: Lease;
  #seating?: Promise<Lease>;
  /** Where the tab was when its browser was replaced. */
  #returnTo?: string;
  #operations = 0;
  #isSeating = false;
  #isHeld = false;
  /** Its page may be hung or huge. */
  #isSuspect = false;
  isShown = false;

  constructor(host: BrowserHost, settings: LaunchSettings, options: OpenOptions, onClose: () => void) {
    this.#host = host;
    this.#settings = settings;
    this.#options = { guard: options.guard, purpose: options.purpose };
    this.#onClose = onClose;
    host.admit(this);
  }

  readonly view: RemoteView = {
    watch: (onFrame, { signal }) =>
      this.#run(signal, (visit) => {
        visit.attend();
        this.#screencast.add(onFrame, signal);
        return this.#screencast.film(visit.page);
      }),
    send: (input, { signal }) => this.#run(signal, (visit) => sendInput(visit.page, input)),
  };

  /** Gets the tab its page, starting the browser if need be. */
  start(signal: AbortSignal): Promise<void> {
    return this.#run(signal, async () => {});
  }

  navigate(url: string, { signal }: Abortable): Promise<Navigation> {
    this.#returnTo = undefined;
    return this.#run(signal, (visit, stop) => visit.navigate(url, stop));
  }

  read(options: ReadOptions): Promise<PageSnapshot> {
    return this.#run(options.signal, (visit, signal) => visit.read({ ...options, signal }));
  }

  press({ selector }: Control, { signal }: Abortable): Promise<boolean> {
    return this.#run(signal, (visit, stop) => visit.press(selector, stop));
  }

  settle({ signal, timeoutMs }: Abortable & { timeoutMs: number }): Promise<void> {
    return this.#run(signal, (visit, stop) => visit.settle(timeoutMs, stop));
  }

  request(url: string, { signal }: Abortable): Promise<LinkReply> {
    return this.#run(signal, (visit, stop) => visit.request(url, stop));
  }

  hold(): void {
    this.#isHeld = true;
    this.#seat?.visit.attend();
  }

  async show({ signal }: Abortable): Promise<void> {
    if (this.#host.isRemote) {
      throw new SearchwrightError(
        "browser_unavailable",
        "A browser that runs elsewhere (cdpUrl) cannot show a window here. Use handOff(), and open its solveUrl.",
      );
    }
    requireDisplay();
    await this.start(signal);
    this.hold();
    this.isShown = true;
    try {
      await keepAlive(abortable(this.#host.fitWindow(this.#settings), signal));
      await this.#run(signal, ({ page }) => {
        page.allowsPopups = true;
        // The browser outlives a window that the person closes, and would open the next tab in a new one.
        page.lost.addEventListener("abort", () => this.#seat?.visit.page === page && void this.#hide());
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
    await this.#host.fitWindow(this.#settings).catch(ignore);
  }

  get isBusy(): boolean {
    return this.#isSeating || this.#operations > 0 || (this.#seat !== undefined && !this.#isHeld);
  }

  evict(): void {
    const visit = this.#seat?.visit;
    if (!visit || !this.#isHeld || visit.page.lost.aborted) return;
    this.#returnTo = visit.frame.hasPage ? visit.page.native.url() : visit.frame.content?.url;
    this.#seat = this.#seating = undefined;
    this.#screencast.stop();
    // Otherwise the page is loaded again only if it is used again, which spares the site a request.
    if (this.#screencast.isWatched) this.start(this.#closed.signal).catch(ignore);
  }

  async close(): Promise<void> {
    if (this.#closed.signal.aborted) return;
    this.#closed.abort(browserLost("The tab was closed"));
    this.#screencast.stop();
    // Windows kills the browser together with Node, before it can save what an engine has just set.
    const mayLoseCookies = process.platform === "win32" && this.#options.purpose === "search";
    if (this.#isHeld || this.#options.purpose === "login" || mayLoseCookies) this.#host.saveCookies();
    if (this.#seat) this.#giveBack(this.#seat);
    this.#seat = undefined;
    this.#host.dismiss(this);
    this.#onClose();
    void this.#hide();
  }

  #giveBack({ pool, visit }: Lease): void {
    const { frame, page, purpose, traffic } = visit;
    frame.shut();
    traffic.dropDeferred();
    const isSound = !this.#isSuspect && frame.failure === undefined;
    // A held tab may have keys down, and a shown one has to leave the person's sight.
    if (this.#isHeld || page.lost.aborted || this.#isSuspect) pool.give(page, "discard");
    else pool.give(page, purpose === "search" && isSound ? "linger" : "clear");
  }

  async #takeSeat(): Promise<Lease> {
    const pool = await this.#host.pool(this.#settings);
    this.#isSeating = true;
    try {
      const visit = new PageLease(await pool.take(this.#options), this.#options);
      if (this.#closed.signal.aborted) {
        pool.give(visit.page, "clear");
        throw this.#closed.signal.reason;
      }
      this.#seat = { pool, visit };
      if (this.#isHeld || visit.purpose === "login") visit.attend();
      if (this.#returnTo) await within(15_000, visit.navigate(this.#returnTo, visit.page.lost));
      await this.#screencast.film(visit.page);
      return { pool, visit };
    } finally {
      this.#isSeating = false;
    }
  }

  /** Runs an operation, which ends with `signal`, the tab's closing, its page's loss, or the page growing too large. */
  async #run<T>(signal: AbortSignal, work: (visit: PageLease, stop: AbortSignal) => Promise<T>): Promise<T> {
    const call = linkedController(signal, this.#closed.signal);
    try {
      call.signal.throwIfAborted();
      this.#seating ??= this.#takeSeat();
      const { visit } = await keepAlive(abortable(this.#seating, call.signal));
      return await keepAlive(this.#supervise(visit, call.signal, work));
    } finally {
      call.release();
    }
  }

  async #supervise<T>(
    visit: PageLease,
    signal: AbortSignal,
    work: (visit: PageLease, stop: AbortSignal) => Promise<T>,
  ): Promise<T> {
    const stop = linkedController(signal, visit.page.lost);
    const unwatch = watchSize(visit, (error) => {
      this.#isSuspect = true;
      visit.stop(error);
      visit.page.session.send("Runtime.terminateExecution").catch(ignore);
      stop.abort(error);
    });
    this.#operations++;
    try {
      stop.signal.throwIfAborted();
      return await abortable(work(visit, stop.signal), stop.signal);
    } catch (error) {
      if (stop.signal.aborted || isSearchwrightError(error)) throw error;
      // The backend reports a dying browser by failing its commands, a moment before it says so.
      await sleep(100, stop.signal);
      throw browserLost(`The browser failed (${messageOf(error).split("\n")[0]})`);
    } finally {
      this.#operations--;
      unwatch();
      stop.release();
    }
  }
}
