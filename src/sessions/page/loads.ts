import type { Page, Request } from "patchright";
import { ignore, within } from "../../browser/lifetime.js";
import { loadFailure } from "../../browser/net-errors.js";
import { messageOf, SearchwrightError } from "../../core/errors.js";
import type { AddressGuard } from "../../core/guard.js";
import { describeValue } from "../../core/util/describe-value.js";
import { sleep } from "../../core/util/time.js";
import { completeUrl } from "../../core/util/urls.js";
import { actionFailed, refusedScheme } from "../failures.js";
import type { Secrets } from "../secrets/secrets.js";
import type { OpenBrowser } from "../shared-browser.js";

/** What loading needs of the session. */
export interface LoadHost {
  readonly browser: OpenBrowser;
  readonly rules: { guard: AddressGuard; secrets: Secrets };
  note(text: string): void;
}

/** How long a page gets for its images, frames and API calls. After that it is shown as it is. */
const SETTLE_MS = 3000;
/** How long a page gets to react with a request, a dialog or a tab. */
const REACTION_MS = 50;
const EXPECTED_MS = 2000;
const POLL_MS = 10;
const ERROR_PAGE = /^chrome-error:/;
/** Not failures: a download or a navigation that another replaced, and an error status without a body. */
const HARMLESS = /ERR_ABORTED|ERR_HTTP_RESPONSE_CODE_FAILURE/;

/** The URL that `text` stands for, if a session may load it. */
export async function navigableUrl(text: string, guard: AddressGuard, signal: AbortSignal): Promise<string> {
  const url = completeUrl(text);
  if (!URL.canParse(url)) {
    const message = `${describeValue(text)} is not a URL. Give one such as https://example.com/.`;
    throw new SearchwrightError("invalid_input", message);
  }
  const { href, protocol } = new URL(url);
  if (href === "about:blank") return href;
  if (protocol !== "http:" && protocol !== "https:") throw refusedScheme(protocol);
  await guard.check(href, signal);
  return href;
}

/** Tracks one tab's navigations and requests, so that a call can wait for those it caused and report the result. */
export class Loads {
  readonly #page: Page;
  readonly #host: LoadHost;
  /** The documents and API calls that were asked for since the call began, and have yet to arrive. */
  readonly #pending = new Set<Request>();
  #navigation?: Request;
  #lastAsked = "about:blank";
  #expectedUntil = 0;
  #status?: number;
  #failure?: SearchwrightError;
  #errorPage?: Promise<unknown>;

  constructor(page: Page, host: LoadHost) {
    this.#page = page;
    this.#host = host;
    page.on("request", (request) => {
      if (/^(document|xhr|fetch)$/.test(request.resourceType())) this.#pending.add(request);
      if (!request.isNavigationRequest()) return;
      this.#expectedUntil = 0;
      if (request.frame().parentFrame()) return;
      this.#navigation = request;
      this.#lastAsked = request.url();
      this.#failure = undefined;
    });
    page.on("response", (response) => {
      if (response.request() !== this.#navigation) return;
      this.#status = response.status();
      if (!response.headers().location) this.#navigation = undefined;
    });

    page.on("requestfinished", (request) => this.#end(request));
    page.on("requestfailed", (request) => {
      const reason = request.failure()?.errorText ?? "";
      if (request === this.#navigation && !HARMLESS.test(reason)) this.#fail(request.url(), reason);
      this.#end(request);
    });
  }

  /** Whether the tab waits for a server's answer, to replace its page. */
  get isNavigating(): boolean {
    return this.#navigation !== undefined;
  }

  /** The page's URL. For Chromium's error page, it is the one that failed. */
  url(): string {
    return ERROR_PAGE.test(this.#page.url()) ? this.#lastAsked : this.#page.url();
  }

  /** Notes that the page requested a navigation. Its network request follows, unless the browser blocks it. */
  expectPage(isExpected: boolean): void {
    this.#expectedUntil = isExpected && !this.#navigation ? Date.now() + EXPECTED_MS : 0;
  }

  async goto(url: string): Promise<void> {
    await this.#page
      .goto(url, { waitUntil: "commit", timeout: 0 })
      .catch((error) => this.#onNavigationError(url, error));
  }

  async back(): Promise<void> {
    const before = this.#page.url();
    const moved = await this.#page.goBack({ waitUntil: "commit", timeout: 0 }).catch((error) => {
      this.#onNavigationError(this.#lastAsked, error);
      return true;
    });
    if (!moved && this.#page.url() === before)
      throw actionFailed("This tab has no earlier page to go back to.");
  }

  /** Runs `action` and waits for what it starts. Gives the status of a page that it loaded, or throws why none came. */
  async after(signal: AbortSignal, action: () => Promise<unknown>): Promise<number | undefined> {
    this.#pending.clear();
    this.#status = this.#failure = undefined;
    this.#expectedUntil = 0;
    await action();
    if (this.#status === undefined && !this.#failure) {
      await sleep(REACTION_MS, signal);
      // On a busy machine the sleep may end before the page has run, so wait for one of its own timers too.
      if (!this.#navigation)
        await within(EXPECTED_MS, this.#page.evaluate("new Promise((done) => setTimeout(done))"));
    }
    await this.#settle(signal);
    // A navigation that starts before the error page is there would be interrupted by it.
    await this.#errorPage;
    if (this.#failure) throw this.#failure;
    return this.#status;
  }

  async #settle(signal: AbortSignal): Promise<void> {
    let until = Date.now() + SETTLE_MS;
    while (!this.#page.isClosed() && !this.#failure) {
      const isComing =
        (this.#navigation && this.#pending.has(this.#navigation)) || Date.now() < this.#expectedUntil;
      if (isComing) until = Date.now() + SETTLE_MS;
      const isBusy = (): boolean => this.#pending.size > 0 && Date.now() < until;
      if (!isComing && !isBusy()) {
        if (this.#status !== undefined) await this.#loaded(signal, until);
        if (!isBusy()) return;
      }
      await sleep(POLL_MS, signal);
    }
  }

  async #loaded(signal: AbortSignal, until: number): Promise<void> {
    const wait = (state: "domcontentloaded" | "load", timeout: number): Promise<boolean | undefined> =>
      this.#page.waitForLoadState(state, { timeout, signal }).then(() => true, ignore);
    if (await wait("load", Math.max(1, until - Date.now()))) return;
    if (await wait("domcontentloaded", 2 * SETTLE_MS)) return;
    if (!signal.aborted) this.#host.note("The page is still loading, or its scripts keep it busy.");
  }

  #end(request: Request): void {
    this.#pending.delete(request);
    if (request === this.#navigation) this.#navigation = undefined;
  }

  #fail(url: string, reason: string): void {
    const { browser, rules } = this.#host;
    const behindProxy = /SOCKS/.test(reason) ? browser.failureFor(url) : undefined;
    this.#failure ??= behindProxy ?? loadFailure(rules.secrets.redact(url), reason);
    this.#awaitErrorPage();
  }

  #awaitErrorPage(): void {
    this.#errorPage = within(SETTLE_MS, this.#page.waitForURL(ERROR_PAGE, { timeout: SETTLE_MS }));
  }

  /** Classifies an error of Playwright's `goto` or `goBack`. */
  #onNavigationError(url: string, error: unknown): void {
    const message = messageOf(error);
    const reason = /net::\w+/.exec(message)?.[0];
    if (message.includes("Download is starting")) {
      throw new SearchwrightError(
        "unsupported_content",
        "That URL is a download, and sessions keep no files.",
      );
    }
    if (reason?.includes("RESPONSE_CODE")) this.#awaitErrorPage();
    else if (reason && !HARMLESS.test(reason)) this.#fail(url, reason);
    else if (reason) this.#host.note("That URL gave no page to show, so the tab stays as it was.");
    else if (!message.includes("interrupted by another navigation")) throw error;
  }
}
