import type { Cookie } from "patchright";
import { connectBrowser } from "../../../browser/connect.js";
import { isSessionCookie, restoreCookies, storeCookies } from "../../../browser/cookies.js";
import { browserLost, type LaunchSettings, launchProfile } from "../../../browser/launch.js";
import { ignore, keepAlive, onBeforeExit, within } from "../../../browser/lifetime.js";
import type { Unlock } from "../../../browser/lock.js";
import { pruneProfile, SITE_STORAGE_LIMIT, siteStorageBytes } from "../../../browser/site-storage.js";
import { isSearchwrightError } from "../../../core/errors.js";
import { abortable, linkedController, sleep } from "../../../core/util/time.js";
import { PagePool } from "./pool.js";

/** Where a browser is: on a profile that this process has locked, or remote. */
type BrowserLocation =
  | { dir: string; unlock: Unlock; cdpUrl?: undefined }
  | { cdpUrl: string; dir?: undefined; unlock?: undefined };

/** What a host needs from the tabs that use it. */
export interface HostedTab {
  /** Whether a relaunch has to wait for it. */
  readonly isBusy: boolean;
  readonly isShown: boolean;
  /** The browser is about to be replaced. */
  evict(): void;
}

/** The longest that a relaunch waits for calls in flight. Those still running then fail, and are retried. */
const DRAIN_MS = 20_000;
/** How long a browser may take to save its profile and exit, and the shorter limit while `close` waits. */
const SAVE_MS = 10_000;
const SAVE_ON_CLOSE_MS = 2300;
/** How long a browser may take to list a page's cookies. */
const COOKIES_MS = 5000;
/** How often site storage is measured while the browser is in use. */
const STORAGE_CHECK_MS = 2000;
/** With this much site storage, a relaunch no longer waits for calls or for a person. */
const STORAGE_HARD_LIMIT = 4 * SITE_STORAGE_LIMIT;

/**
 * One profile's browser, shared by every driver in the process that uses the profile. It starts when a tab is
 * wanted, again after a crash, to prune its profile or when a window is needed, and ends with its last user, when
 * idle, or with Node.
 */
export class BrowserHost {
  readonly #location: BrowserLocation;
  readonly #onEnded: () => void;
  /** The drivers that use this host, each with its `idleMs`. */
  readonly #users = new Map<object, number>();
  readonly #tabs = new Set<HostedTab>();
  readonly #ending = new AbortController();
  readonly #forceClose = new AbortController();
  readonly #cancelBeforeExit = onBeforeExit(() => void this.#end());
  #starting?: Promise<PagePool>;
  #pool?: PagePool;
  /** Set while the browser is being stopped. No tab is handed out meanwhile. */
  #stopping?: Promise<void>;
  #savingCookies: Promise<unknown> = Promise.resolve();
  #idleTimer?: NodeJS.Timeout;
  #storageTimer?: NodeJS.Timeout;
  /** The site storage of the running browser, when it was last measured. */
  #storageBytes = 0;
  /** Set once the host has begun to shut down for good. It resolves when the profile is unlocked. */
  ended?: Promise<void>;

  constructor(location: BrowserLocation, onEnded: () => void) {
    this.#location = location;
    this.#onEnded = onEnded;
  }

  get isRunning(): boolean {
    return this.#pool?.browser.lost.aborted === false && !this.ended;
  }

  /** Whether the browser runs, but has not answered its latest ping. */
  get isUnresponsive(): boolean {
    return this.isRunning && this.#pool?.browser.heartbeat.isUnresponsive === true;
  }

  onCallTimeout(): void {
    this.#pool?.browser.heartbeat.onCallTimeout();
  }

  get isRemote(): boolean {
    return this.#location.cdpUrl !== undefined;
  }

  addUser(user: object, idleMs: number): void {
    this.#users.set(user, idleMs);
    this.#restartIdleTimer();
  }

  /** Resolves within 3 s. If this was the last user, the browser has then ended and the profile is free. */
  async removeUser(user: object): Promise<void> {
    this.#users.delete(user);
    if (this.#users.size > 0) return;
    const timer = setTimeout(() => this.#forceClose.abort(), SAVE_ON_CLOSE_MS);
    await this.#end();
    clearTimeout(timer);
  }

  addTab(tab: HostedTab): void {
    this.#tabs.add(tab);
    this.#watchStorage();
    this.#restartIdleTimer();
  }

  removeTab(tab: HostedTab): void {
    this.#tabs.delete(tab);
    this.#restartIdleTimer();
  }

  #restartIdleTimer(): void {
    clearTimeout(this.#idleTimer);
    if (this.#tabs.size > 0 || this.ended) return;
    this.#idleTimer = setTimeout(() => void this.#end(), Math.max(0, ...this.#users.values())).unref();
  }

  /** The running browser's tabs. If none runs, one is started with `settings`. */
  async pool(settings: LaunchSettings): Promise<PagePool> {
    if (this.#pool?.browser.lost.aborted) this.#stop();
    while (this.#stopping) await this.#stopping;
    this.#ending.signal.throwIfAborted();
    this.#starting ??= this.#start({ ...settings, visible: this.#needsWindow(settings) }).catch((error) => {
      this.#starting = undefined;
      throw error;
    });
    return this.#starting;
  }

  /** Stops the browser if it has a window that nobody needs, or lacks one that somebody does. */
  async updateVisibility(settings: LaunchSettings): Promise<void> {
    await this.#starting?.catch(ignore);
    while (this.#stopping) await this.#stopping;
    if (!this.isRunning || (this.#pool?.mode === "visible") === this.#needsWindow(settings)) return;
    await this.#stop(() => this.#drain());
  }

  /** Waits for the calls in flight, and prepares the held tabs for a new browser. */
  async #drain(): Promise<void> {
    const deadline = performance.now() + DRAIN_MS;
    const mayWait = (): boolean => performance.now() < deadline && this.#storageBytes < STORAGE_HARD_LIMIT;
    while (this.isRunning && mayWait() && [...this.#tabs].some((tab) => tab.isBusy)) await sleep(25);
    if (this.isRunning) for (const tab of this.#tabs) tab.evict();
  }

  /** Measures site storage until the last tab has closed. Past the limit it stops the browser, which prunes it. */
  #watchStorage(): void {
    const { dir } = this.#location;
    if (!dir || this.#storageTimer || this.ended) return;
    const check = async (): Promise<void> => {
      const pool = this.#pool;
      const isInUse = this.#tabs.size > 0;
      const bytes = await siteStorageBytes(dir);
      this.#storageTimer = undefined;
      if (isInUse || this.#tabs.size > 0) this.#watchStorage();
      if (pool !== this.#pool || !this.isRunning) return;
      this.#storageBytes = bytes;
      const isShown = [...this.#tabs].some((tab) => tab.isShown);
      if (bytes > (isShown ? STORAGE_HARD_LIMIT : SITE_STORAGE_LIMIT)) await this.#stop(() => this.#drain());
    };
    this.#storageTimer = setTimeout(check, STORAGE_CHECK_MS).unref();
  }

  #needsWindow(settings: LaunchSettings): boolean {
    return settings.visible === true || [...this.#tabs].some((tab) => tab.isShown);
  }

  /** The cookies for `url`. With `settings` it starts the browser, and otherwise only a running one is asked. */
  async cookies(url: string, settings?: LaunchSettings): Promise<Cookie[] | undefined> {
    if (!settings) {
      const context = this.isRunning ? this.#pool?.browser.context : undefined;
      return context && within(COOKIES_MS, context.cookies(url));
    }
    // Counting as a tab keeps the idle timer from ending the browser while it starts.
    const reader: HostedTab = { isBusy: false, isShown: false, evict: ignore };
    this.addTab(reader);
    try {
      return await within(COOKIES_MS, (await this.pool(settings)).browser.context.cookies(url));
    } finally {
      this.removeTab(reader);
    }
  }

  /** Saves the cookies now, so that a fresh login or solved challenge survives a crash. */
  saveCookies(): void {
    const { dir } = this.#location;
    const context = this.#pool?.browser.context;
    if (!dir || !context || !this.isRunning) return;
    const saved = this.#savingCookies.then(async () => storeCookies(dir, await context.cookies()));
    this.#savingCookies = within(SAVE_MS, saved);
  }

  async #start(settings: LaunchSettings): Promise<PagePool> {
    const { dir, cdpUrl } = this.#location;
    const { signal } = this.#ending;
    if (dir) await pruneProfile(dir);
    this.#storageBytes = 0;
    const browser = await (dir === undefined
      ? connectBrowser(cdpUrl, { ...settings, signal })
      : launchProfile(dir, { ...settings, signal }));
    const pool = new PagePool(
      browser,
      dir === undefined ? "remote" : settings.visible ? "visible" : "hidden",
    );
    try {
      const prepared = Promise.all([pool.start(), dir && restoreCookies(dir, browser.context)]);
      await abortable(abortable(prepared, browser.lost), signal);
    } catch (error) {
      await browser.close();
      throw isSearchwrightError(error) ? error : browserLost();
    }
    this.#pool = pool;
    return pool;
  }

  #stop(drain = async () => {}): Promise<void> {
    this.#stopping ??= drain()
      .then(() => this.#closeBrowser())
      .finally(() => {
        this.#starting = this.#pool = this.#stopping = undefined;
      });
    return this.#stopping;
  }

  async #closeBrowser(): Promise<void> {
    const pool = await this.#starting?.catch(ignore);
    if (!pool) return;
    const { dir } = this.#location;
    const { browser } = pool;
    const limit = linkedController(this.#forceClose.signal);
    const timer = setTimeout(() => limit.abort(), SAVE_MS);
    const attempt = <T>(work: Promise<T>): Promise<T | undefined> =>
      abortable(work, limit.signal).catch(ignore);
    const [cookies] = await Promise.all([
      dir === undefined ? undefined : attempt(abortable(browser.context.cookies(), browser.lost)),
      attempt(pool.close()),
      attempt(this.#savingCookies),
    ]);
    const exitedCleanly = await browser.close(limit.signal);
    clearTimeout(timer);
    limit.release();
    if (dir && cookies) await storeCookies(dir, exitedCleanly ? cookies.filter(isSessionCookie) : cookies);
    if (dir && !this.#forceClose.signal.aborted) await pruneProfile(dir);
  }

  #end(): Promise<void> {
    if (this.ended) return this.ended;
    clearTimeout(this.#idleTimer);
    clearTimeout(this.#storageTimer);
    this.#cancelBeforeExit();
    this.#ending.abort(browserLost("The browser was closed"));
    const unlocked = this.#stop().then(this.#location.unlock);
    this.ended = keepAlive(unlocked.catch(ignore).then(this.#onEnded));
    return this.ended;
  }
}
