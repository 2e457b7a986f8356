import { keepAlive } from "../../browser/lifetime.js";
import { loadFailure } from "../../browser/net-errors.js";
import { decodeText } from "../../content/charset.js";
import { isXmlErrorPage } from "../../content/media.js";
import type {
  Abortable,
  FrameRef,
  Navigation,
  OpenOptions,
  SettleOptions,
  Tab,
  TabRequestOptions,
} from "../../core/driver.js";
import { SearchwrightError } from "../../core/errors.js";
import type { AddressGuard } from "../../core/guard.js";
import { PAGE_LIMITS } from "../../core/limits.js";
import type { Control, LinkReply, PageSnapshot } from "../../core/page.js";
import { describeValue } from "../../core/util/describe-value.js";
import { abortable, linkedController, withTimeout } from "../../core/util/time.js";
import type { ContentProbe } from "../../in-page/content.js";
import { settlePage } from "../../in-page/settle.js";
import { tooManyRedirects } from "../../network/http/redirects.js";
import type { Connection } from "./connection.js";
import { type CommandArgs, type CommandResult, type NavigationResult, unavailable } from "./protocol.js";

const OPEN_MS = 15_000;
/** Chrome runs a background tab's timers only this often. */
const TIMER_STEP_MS = 1000;

/** The guard's checks of each URL that a tab has passed through since its last `navigate`. */
class RedirectChain {
  /** Aborts at the first URL that may not be reached. */
  readonly refusal = new AbortController();
  readonly checks: Promise<void>[] = [];

  add(url: string, guard: AddressGuard): void {
    if (this.checks.length > PAGE_LIMITS.redirects) this.refusal.abort(tooManyRedirects(url));
    else this.checks.push(guard.check(url).catch((error) => this.refusal.abort(error)));
  }
}

/** A tab in the user's Chrome. No content is returned until the guard has allowed its URL. */
export class RelayTab implements Tab {
  readonly #connection: Connection;
  readonly #tab: number;
  readonly #guard: AddressGuard;
  readonly #purpose: OpenOptions["purpose"];
  readonly #closed = new AbortController();
  #redirects = new RedirectChain();
  /** A person may pass through any number of pages. Only those that are read are then checked. */
  #isHeld = false;
  /** Its last operation ended well, so its page is neither hung nor refused. */
  #isReusable = false;

  private constructor(connection: Connection, { guard, purpose }: OpenOptions) {
    this.#connection = connection;
    this.#tab = connection.nextTabNumber();
    this.#guard = guard;
    this.#purpose = purpose;
    connection.hopListeners.set(this.#tab, (url) => this.#isHeld || this.#redirects.add(url, guard));
  }

  static async open(connection: Connection, options: OpenOptions): Promise<RelayTab> {
    const tab = new RelayTab(connection, options);
    const onTimeout = (): Error =>
      unavailable("The extension is connected, but Chrome did not open a tab. Check that it is not frozen.");
    try {
      await withTimeout({ ms: OPEN_MS, signal: options.signal, onTimeout }, (signal) =>
        connection.call("open", { tab: tab.#tab, reuse: options.purpose === "search" }, signal),
      );
      return tab;
    } catch (error) {
      await tab.close();
      throw error;
    }
  }

  navigate(url: string, { signal }: Abortable): Promise<Navigation> {
    this.#redirects = new RedirectChain();
    this.#isHeld = false;
    return this.#run(signal, async (stop) => {
      await this.#guard.check(url, stop);
      const args = { tab: this.#tab, url: new URL(url).href, purpose: this.#purpose };
      const { kind, error: _error, ...navigation } = await this.#callOnPage("navigate", args, stop);
      return kind === "file" ? this.#download(navigation.url, stop) : navigation;
    });
  }

  read({ signal, markHidden = false }: Abortable & { markHidden?: boolean }): Promise<PageSnapshot> {
    return this.#run(signal, async (stop) => {
      const page = await this.#callOnPage("read", { tab: this.#tab, markHidden }, stop);
      const { url, status, contentType, html: rendered = "" } = page;
      const source =
        markHidden && isXmlErrorPage(contentType, rendered) && (await this.#download(url, stop)).bytes;
      const html = source ? await decodeText(source, contentType) : rendered;
      return { url, html, status: status || undefined };
    });
  }

  press({ selector }: Control, { signal }: Abortable): Promise<boolean> {
    if (!this.#redirects.refusal.signal.aborted) this.#redirects.checks.length = 0;
    return this.#run(signal, async (stop) => {
      return (await this.#callOnPage("press", { tab: this.#tab, selector }, stop)).pressed;
    });
  }

  readFrame(frame: FrameRef, { signal }: Abortable): Promise<PageSnapshot | undefined> {
    return this.#run(signal, async (stop) => {
      if (frame.url) await this.#guard.check(frame.url, stop);
      const { page } = await this.#connection.call("frame", { tab: this.#tab, frame }, stop);
      if (page && !page.url.startsWith("about:")) await this.#guard.check(page.url, stop);
      return page;
    });
  }

  settle(options: SettleOptions): Promise<void> {
    return this.#run(options.signal, (stop) => {
      let isFetching = false;
      const probe = async (): Promise<ContentProbe | undefined> => {
        const seen = await this.#callOnPage("probe", { tab: this.#tab }, stop);
        isFetching = seen.isFetching;
        const { probe: content } = seen;
        return content?.timerMs ? { ...content, timerMs: content.timerMs + TIMER_STEP_MS } : content;
      };
      return settlePage({ probe, isFetching: () => isFetching }, { ...options, signal: stop });
    });
  }

  request(url: string, { signal, feed = false }: TabRequestOptions): Promise<LinkReply> {
    return this.#run(signal, async (stop) => {
      const { status, location, body } = await this.#get(url, { whole: feed, fromPage: feed }, stop);
      return { url, status, location, body: Buffer.from(body, "base64").toString() };
    });
  }

  hold(): void {
    this.#isHeld = true;
  }

  async show({ signal }: Abortable): Promise<void> {
    this.hold();
    await this.#run(signal, (stop) => this.#connection.call("show", { tab: this.#tab }, stop));
  }

  async hide({ signal }: Abortable): Promise<void> {
    await this.#run(signal, (stop) => this.#connection.call("hide", { tab: this.#tab }, stop));
  }

  async close(): Promise<void> {
    if (this.#closed.signal.aborted) return;
    this.#closed.abort(unavailable("The tab was closed."));
    this.#connection.closeTab(this.#tab, this.#purpose === "search" && this.#isReusable && !this.#isHeld);
  }

  /** Runs a command that ends on some page, and gives its result only if that page may be read. */
  async #callOnPage<Name extends "navigate" | "read" | "probe" | "press">(
    name: Name,
    args: CommandArgs<Name>,
    signal: AbortSignal,
  ): Promise<CommandResult<Name>> {
    // Wait for the checks, so that a refusal is reported in place of any other error at that URL.
    const result = await this.#connection
      .call(name, args, signal)
      .finally(() => Promise.all(this.#redirects.checks));
    const { url, kind, error = "" }: NavigationResult = result;
    if (url !== "about:blank" || kind === "page") await this.#guard.check(url, signal);
    signal.throwIfAborted();
    if (error.endsWith("UNSAFE_REDIRECT")) {
      throw new SearchwrightError(
        "address_refused",
        `Refused the redirect from ${describeValue(url)}: only http and https URLs can be read.`,
      );
    }
    if (kind === "failed" && !this.#isHeld) throw loadFailure(url, error);
    return result;
  }

  /** Requests a file a second time, since the extension blocked it in the tab to prevent a download. */
  async #download(start: string, signal: AbortSignal): Promise<Navigation> {
    let url = start;
    for (let hops = 0; hops <= PAGE_LIMITS.redirects; hops++) {
      const { location, body, ...reply } = await this.#get(url, { whole: true }, signal);
      if (!location || !URL.canParse(location, url))
        return { ...reply, url, bytes: Buffer.from(body, "base64") };
      url = new URL(location, url).href;
    }
    throw tooManyRedirects(start);
  }

  async #get(
    url: string,
    how: Omit<CommandArgs<"get">, "tab" | "url">,
    signal: AbortSignal,
  ): Promise<CommandResult<"get">> {
    await this.#guard.check(url, signal);
    return this.#connection.call("get", { tab: this.#tab, url: new URL(url).href, ...how }, signal);
  }

  /** Runs an operation, which ends with `signal`, the tab's closing, or a refused URL. */
  async #run<T>(signal: AbortSignal, work: (stop: AbortSignal) => Promise<T>): Promise<T> {
    const stop = linkedController(signal, this.#closed.signal, this.#redirects.refusal.signal);
    try {
      this.#isReusable = false;
      stop.signal.throwIfAborted();
      const result = await keepAlive(abortable(work(stop.signal), stop.signal));
      this.#isReusable = true;
      return result;
    } finally {
      stop.release();
    }
  }
}
