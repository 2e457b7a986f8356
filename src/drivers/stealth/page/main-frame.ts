import { loadFailure } from "../../../browser/net-errors.js";
import { tooLarge } from "../../../content/media.js";
import type { Navigation, OpenOptions } from "../../../core/driver.js";
import { isSearchwrightError, type SearchwrightError } from "../../../core/errors.js";
import type { AddressGuard } from "../../../core/guard.js";
import { PAGE_LIMITS } from "../../../core/limits.js";
import { tooManyRedirects } from "../../../network/http/redirects.js";
import { receiveDocument } from "./document.js";
import type { PausedRequest } from "./paused.js";

/** A page on its way, from its first request until the browser begins to draw it. */
interface Load {
  id: string;
  url: string;
  navigation?: Navigation;
  /** Seconds until its `Refresh` header leads elsewhere. */
  refreshSeconds?: number;
  /** Its body seemed cut short, so it was asked for again. */
  isRepeat?: boolean;
}

/** What the frame has now. */
interface Content extends Load {
  navigation: Navigation;
  /** False for a body that the browser was not given. Whatever page it shows is an earlier one. */
  isDrawn: boolean;
  isParsed: boolean;
  bytes: number;
}

/** What a main frame needs from its tab. */
export interface FrameSetting {
  guard: AddressGuard;
  purpose: OpenOptions["purpose"];
  failureFor(url: string): SearchwrightError | undefined;
  onChange(): void;
}

/** How long after a page asks to navigate its request is still expected. */
const INTENT_MS = 1000;

/**
 * Follows one call's navigations, whoever starts them. It knows only pages whose requests it saw, so the
 * page of a tab's previous user can never be taken for this one's.
 */
export class MainFrame {
  readonly #setting: FrameSetting;
  #load?: Load;
  /** Set from `expect` until the request for that URL is seen. */
  #expected?: string;
  /** A repeated request that has yet to end. The browser may report its page as parsed before it reports the cut. */
  #doubted?: string;
  #intentUntil = 0;
  #redirects = 0;
  #isOpen = false;
  content?: Content;
  /** Why the latest navigation failed. */
  failure?: unknown;
  /** How many navigations have begun. */
  count = 0;
  /** A person drives: a link that is refused leaves the page usable, and only each chain of redirects is limited. */
  isAttended = false;
  /** The driver's `navigate` is waiting for the outcome. */
  isAwaited = false;

  constructor(setting: FrameSetting) {
    this.#setting = setting;
  }

  /** The served HTML of a search, which is known before the browser has drawn anything. */
  get early(): Navigation | undefined {
    const navigation = (this.#load ?? this.content)?.navigation;
    return navigation?.html === undefined ? undefined : navigation;
  }

  /** Whether a navigation is under way, or about to start. */
  get isNavigating(): boolean {
    return Boolean(this.#expected || this.#load || this.#doubted) || performance.now() < this.#intentUntil;
  }

  /** Whether no page is on its way, and the present one is parsed. */
  get isSettled(): boolean {
    return this.failure !== undefined || (!this.isNavigating && this.content?.isParsed !== false);
  }

  /** Whether the browser has begun to draw a page of this call. */
  get hasPage(): boolean {
    return this.content?.isDrawn === true && this.failure === undefined;
  }

  /** The driver is about to navigate. */
  expect(url: string): void {
    this.#expected = url;
    this.#load = this.content = this.failure = undefined;
    this.#isOpen = this.isAwaited = true;
    this.startChain();
  }

  /** The next navigation is the caller's wish and no redirect. */
  startChain(): void {
    this.#redirects = -1;
  }

  /** Lets no more pages begin to load. */
  shut(): void {
    this.#isOpen = false;
  }

  fail(error: unknown): void {
    this.#expected = this.#load = undefined;
    this.failure = error;
    // An error page would try again by itself, outside any pace.
    this.#isOpen &&= this.isAttended;
    this.#setting.onChange();
  }

  async onPaused(request: PausedRequest): Promise<void> {
    const load = request.wasSent ? this.#load : this.#begin(request);
    if (load?.id !== request.id) return request.drop();
    try {
      await (request.wasSent ? this.#receive(request, load) : this.#send(request));
    } catch (error) {
      request.drop();
      if (this.#load !== load) return;
      // A page that starts a download is still there to be read.
      const isHarmless = this.isAttended || isSearchwrightError(error, "unsupported_content");
      if (isHarmless && this.hasPage) this.#abandonLoad();
      else this.fail(error);
    }
    this.#setting.onChange();
  }

  #begin(request: PausedRequest): Load | undefined {
    if (this.#load?.id === request.id) return Object.assign(this.#load, { url: request.url });
    // Only a page's own navigations have a referrer: this one is the last act of the page before.
    if (!this.#isOpen || (this.#expected && request.event.request.headers.Referer)) return undefined;
    if (this.isAttended) this.startChain();
    this.#expected = this.#doubted = this.failure = undefined;
    this.#intentUntil = 0;
    this.#load = { id: request.id, url: request.url };
    this.count++;
    return this.#load;
  }

  async #send(request: PausedRequest): Promise<void> {
    if (++this.#redirects > PAGE_LIMITS.redirects) throw tooManyRedirects(request.url);
    await this.#setting.guard.check(request.url);
    request.proceed(true);
  }

  async #receive(response: PausedRequest, load: Load): Promise<void> {
    const { location } = response;
    const target = location && URL.canParse(location, response.url) && new URL(location, response.url);
    // The browser refuses other schemes itself, or offers them to another program, and says neither.
    if (target && !/^https?:$/.test(target.protocol)) await this.#setting.guard.check(target.href);
    if (location || response.status === undefined) return response.proceed();
    const { navigation, draw, seemsCut } = await receiveDocument(
      response,
      this.isAttended || load.isRepeat ? "login" : this.#setting.purpose,
    );
    if (this.#load !== load) return response.drop();
    if (seemsCut) {
      load.isRepeat = true;
      this.#redirects--;
      return response.repeat();
    }
    load.navigation = navigation;
    const seconds = /^\s*([\d.]+)\s*[;,]\s*\S/.exec(response.header("refresh") ?? "")?.[1];
    if (draw && seconds) load.refreshSeconds = Number(seconds);
    if (draw && load.isRepeat) this.#doubted = load.id;
    if (draw) return draw();
    // Only `navigate` can hand over a body that is no page. Otherwise the page stays, as in any browser.
    if (this.hasPage && (!this.isAwaited || navigation.status === 204)) this.#abandonLoad();
    else this.#keepUndrawn(load, navigation);
    response.drop();
  }

  /** A page stops being parsed when it starts a navigation, even one that comes to nothing. */
  #abandonLoad(): void {
    this.#load = undefined;
    this.onParsed();
  }

  #keepUndrawn(load: Load, navigation: Navigation): void {
    this.#load = undefined;
    this.content = { ...load, navigation, isDrawn: false, isParsed: true, bytes: 0 };
  }

  onIntent(): void {
    if (this.hasPage) this.#intentUntil = performance.now() + INTENT_MS;
  }

  onIntentDropped(): void {
    this.#intentUntil = 0;
  }

  onCommit(loaderId: string, url: string): void {
    const load = this.#load;
    if (load?.id === loaderId && load.navigation) {
      this.#load = undefined;
      this.content = {
        ...load,
        navigation: { ...load.navigation, url },
        isDrawn: true,
        isParsed: false,
        bytes: 0,
      };
    } else if (this.content?.isDrawn && /^(about|blob):/.test(url)) {
      this.onIntentDropped();
      this.content = { ...this.content, id: loaderId, isParsed: false };
    }
  }

  onParsed(): void {
    if (this.content) this.content.isParsed = true;
  }

  onData(requestId: string, bytes: number): void {
    if (this.content?.id !== requestId) return;
    this.content.bytes += bytes;
    if (this.content.bytes > PAGE_LIMITS.documentBytes)
      this.fail(tooLarge(this.content.url, PAGE_LIMITS.documentBytes));
  }

  onEnd(requestId: string): void {
    if (this.#doubted === requestId) this.#doubted = undefined;
  }

  onFailed(requestId: string, errorText: string): void {
    // A cut that comes as the page begins to be drawn is reported as an abort, like leaving the page.
    const isCut = this.#doubted === requestId && performance.now() >= this.#intentUntil;
    this.onEnd(requestId);
    const load = [this.#load, this.content?.isDrawn ? this.content : undefined].find(
      (one) => one?.id === requestId,
    );
    if (!load) return;
    if (isCut) {
      this.fail(loadFailure(load.url, "ERR_CONNECTION_CLOSED"));
    } else if (errorText === "net::ERR_ABORTED" && this.hasPage) {
      if (load === this.#load) this.#abandonLoad();
    } else if (load.navigation && load.navigation.status >= 400) {
      this.#keepUndrawn(load, load.navigation);
    } else {
      this.fail(this.#setting.failureFor(load.url) ?? loadFailure(load.url, errorText));
    }
  }
}
