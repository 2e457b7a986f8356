import type { BrowserContext, Dialog, Page } from "patchright";
import { CONTEXT_OPTIONS } from "../browser/flags.js";
import { ignore, within } from "../browser/lifetime.js";
import { SearchwrightError } from "../core/errors.js";
import type { AddressGuard } from "../core/guard.js";
import { abortable, linkedController, sleep } from "../core/util/time.js";
import { withoutCredentials } from "../core/util/urls.js";
import { actionFailed } from "./failures.js";
import { ConsoleLog } from "./logs/console-log.js";
import { NetworkLog } from "./logs/network-log.js";
import { SessionTab, type TabHost } from "./page/tab.js";
import type { Secrets } from "./secrets/secrets.js";
import type { OpenBrowser } from "./shared-browser.js";
import type { DialogInfo, PageState, TabInfo } from "./types.js";

/** The restrictions that all sessions of one `BrowserSessions` share. */
export interface SessionRules {
  guard: AddressGuard;
  secrets: Secrets;
  allowsScripts: boolean;
}

const MAX_TABS = 20;
const MAX_NOTES = 10;
const NEW_TAB_MS = 5000;
const LIMITS = { url: 2000, title: 300, dialog: 2000 };

/** One session's browser context: its tabs, dialogs and logs, and what has happened since its last answer. */
export class Workspace implements TabHost {
  readonly browser: OpenBrowser;
  readonly rules: SessionRules;
  readonly network: NetworkLog;
  readonly console: ConsoleLog;
  readonly #context: BrowserContext;
  readonly #notes = new Set<string>();
  readonly #unannounced = new Set<SessionTab>();
  #tabs: SessionTab[] = [];
  #dialogs: Dialog[] = [];
  #active?: SessionTab;
  #tabsExpected = 0;
  #refs = 0;
  #interrupt?: () => void;
  #closing?: Promise<void>;

  private constructor(browser: OpenBrowser, rules: SessionRules, context: BrowserContext) {
    this.browser = browser;
    this.rules = rules;
    this.#context = context;
    this.network = new NetworkLog(context, browser, rules.secrets);
    this.console = new ConsoleLog(rules.secrets);
    context.on("page", (page) => this.#adopt(page));
    context.on("dialog", (dialog) => {
      this.#dialogs.push(dialog);
      this.#interrupt?.();
    });
  }

  static async open(browser: OpenBrowser, rules: SessionRules): Promise<Workspace> {
    const context = await browser.browser.newContext(CONTEXT_OPTIONS);
    const workspace = new Workspace(browser, rules, context);
    try {
      await workspace.openTab();
      return workspace;
    } catch (error) {
      await workspace.close();
      throw error;
    }
  }

  nextRef(): string {
    return `e${++this.#refs}`;
  }

  note(text: string): void {
    if (this.#notes.size < MAX_NOTES) this.#notes.add(text);
  }

  expectTab(): void {
    this.#tabsExpected++;
  }

  /** The active tab. If a page has closed the last one, it is a new blank tab. */
  async active(): Promise<SessionTab> {
    return this.#active ?? this.openTab();
  }

  async openTab(): Promise<SessionTab> {
    if (this.#tabs.length >= MAX_TABS)
      throw actionFailed(`A session has at most ${MAX_TABS} tabs. Close one.`);
    const page = await this.#context.newPage();
    const tab = this.#tabs.find((each) => each.page === page);
    if (!tab) throw actionFailed("The new tab closed at once.", { retry: true });
    this.#unannounced.delete(tab);
    this.#active = tab;
    await tab.ready;
    return tab;
  }

  async selectTab(index: number): Promise<void> {
    this.#active = this.#tabAt(index);
    // Bringing a tab forward would dismiss another's dialog.
    if (this.#dialogs.length === 0) await within(1000, this.#active.page.bringToFront());
  }

  async closeTab(index: number | undefined): Promise<void> {
    await this.#discard(index === undefined ? await this.active() : this.#tabAt(index));
  }

  tabs(): Promise<TabInfo[]> {
    return Promise.all(this.#tabs.map((tab) => this.#describe(tab)));
  }

  /** Replaces the active tab if it has crashed, or if it hangs and stopping its script does not help. */
  async revive(): Promise<void> {
    const tab = this.#active;
    if (!tab || this.#dialogs.length > 0 || (await tab.revive()) || this.#dialogs.length > 0) return;
    const index = this.#tabs.indexOf(tab);
    await this.#discard(tab);
    const fresh = await this.openTab();
    this.#tabs.splice(index, 0, ...this.#tabs.splice(this.#tabs.indexOf(fresh), 1));
    this.note("The page had hung or crashed, so its tab was replaced. Cookies are kept.");
  }

  /** Runs `work` on the active tab. An open dialog stops a page, so when one opens this resolves to undefined. */
  async untilDialog<T>(
    signal: AbortSignal,
    work: (tab: SessionTab, signal: AbortSignal) => Promise<T>,
  ): Promise<T | undefined> {
    const tab = await this.active();
    this.refuseDuringDialog();
    const stop = linkedController(signal, tab.crashed);
    const interrupted = new Error("A dialog opened.");
    const interrupt = (): void => stop.abort(interrupted);
    this.#interrupt = interrupt;
    try {
      stop.signal.throwIfAborted();
      return await abortable(work(tab, stop.signal), stop.signal);
    } catch (error) {
      if (error === interrupted) return undefined;
      throw error;
    } finally {
      if (this.#interrupt === interrupt) this.#interrupt = undefined;
      stop.release();
    }
  }

  /** Does something to the active tab, and waits for the pages, requests and tabs that follow from it. */
  async act(
    signal: AbortSignal,
    work: (tab: SessionTab, signal: AbortSignal) => Promise<unknown>,
  ): Promise<PageState> {
    this.#tabsExpected = 0;
    const status = await this.untilDialog(signal, async (tab, stop) => {
      // A button may well close its own tab.
      const outcome = await tab.loads
        .after(stop, () => work(tab, stop))
        .catch((error) => {
          if (!tab.page.isClosed()) throw error;
        });
      const until = Date.now() + NEW_TAB_MS;
      while (this.#tabsExpected > 0 && Date.now() < until) await sleep(20, stop);
      if (this.#tabsExpected > 0) this.note("A new tab may still be loading. List the tabs to see.");
      return outcome ?? undefined;
    });
    return this.state(status);
  }

  async answerDialog(signal: AbortSignal, accept: boolean, promptText?: string): Promise<PageState> {
    const dialog = this.#dialogs.shift();
    if (!dialog) throw actionFailed("No dialog is open.");
    const answer = (): Promise<void> =>
      (accept ? dialog.accept(promptText ?? dialog.defaultValue()) : dialog.dismiss()).catch(ignore);
    if (this.#dialogs.length === 0 && !this.#active?.crashed.aborted) return this.act(signal, answer);
    await answer();
    return this.state();
  }

  refuseDuringDialog(): void {
    const dialog = this.#dialog();
    if (!dialog) return;
    const fact = `A dialog is open (${dialog.type}: ${JSON.stringify(dialog.message)}).`;
    throw actionFailed(fact, "answer it first, with {browser_handle_dialog}");
  }

  /** The session's current state. Each new tab and note is reported only once. */
  async state(status?: number): Promise<PageState> {
    const opened = [...this.#unannounced];
    this.#unannounced.clear();
    const [{ url, title }, newTabs] = await Promise.all([
      this.active().then((tab) => this.#describe(tab)),
      Promise.all(opened.map((tab) => this.#describe(tab))),
    ]);
    const dialog = this.#dialog();
    const notes = [...this.#notes];
    this.#notes.clear();
    return {
      url,
      title,
      ...(status !== undefined && { status }),
      ...(dialog && { dialog }),
      ...(newTabs.length > 0 && { newTabs }),
      ...(notes.length > 0 && { notes }),
    };
  }

  /** Resolves once the browser has answered, or is known to be gone. */
  async ping(): Promise<void> {
    await within(1000, this.#context.cookies("http://localhost/"));
  }

  close(): Promise<void> {
    this.#closing ??= this.#context.close().catch(ignore);
    return this.#closing;
  }

  #adopt(page: Page): void {
    this.#tabsExpected = Math.max(0, this.#tabsExpected - 1);
    if (this.#tabs.length >= MAX_TABS) {
      this.note(`A new tab was closed, since a session has at most ${MAX_TABS}.`);
      return void page.close().catch(ignore);
    }
    const tab = new SessionTab(page, this);
    this.#tabs.push(tab);
    this.#unannounced.add(tab);
    page.once("close", () => {
      if (tab === this.#active) this.note("The page closed its own tab, so another is active now.");
      this.#forget(tab);
    });
  }

  async #discard(tab: SessionTab): Promise<void> {
    this.#forget(tab);
    await within(5000, tab.page.close());
  }

  #forget(tab: SessionTab): void {
    const index = this.#tabs.indexOf(tab);
    this.#tabs = this.#tabs.filter((other) => other !== tab);
    this.#dialogs = this.#dialogs.filter((dialog) => dialog.page() !== tab.page);
    this.#unannounced.delete(tab);
    if (tab === this.#active) this.#active = this.#tabs[Math.max(0, index - 1)];
  }

  #tabAt(index: number): SessionTab {
    const tab = this.#tabs[index];
    if (tab) return tab;
    const message = `There is no tab ${index}. The indexes run from 0 to ${this.#tabs.length - 1}.`;
    throw new SearchwrightError("invalid_input", message);
  }

  #dialog(): DialogInfo | undefined {
    const [dialog] = this.#dialogs;
    return (
      dialog && { type: dialog.type(), message: this.rules.secrets.redact(dialog.message(), LIMITS.dialog) }
    );
  }

  async #describe(tab: SessionTab): Promise<TabInfo> {
    const { secrets } = this.rules;
    const title = await tab.title(this.#dialogs.length === 0);
    return {
      index: this.#tabs.indexOf(tab),
      url: secrets.redact(withoutCredentials(tab.loads.url()), LIMITS.url),
      title: secrets.redact(title, LIMITS.title),
      active: tab === this.#active,
    };
  }
}
