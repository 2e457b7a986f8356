import { browserLost } from "../../../browser/launch.js";
import { loadFailure } from "../../../browser/net-errors.js";
import { tooLarge } from "../../../content/media.js";
import type { Navigation } from "../../../core/driver.js";
import { isSearchwrightError, type SearchwrightError } from "../../../core/errors.js";
import type { AddressGuard } from "../../../core/guard.js";
import { PAGE_LIMITS } from "../../../core/limits.js";
import { tooManyRedirects } from "../../../network/http/redirects.js";
import type { LoadPolicy } from "../load-policy.js";
import { receiveDocument } from "./document.js";
import type { PausedRequest } from "./paused-request.js";

/** A navigation in flight, from its first request until it commits. */
interface PendingLoad {
  id: string;
  url: string;
  navigation?: Navigation;
  /** Seconds until its `Refresh` header leads elsewhere. */
  refreshSeconds?: number;
  /** Its body seemed truncated, so it was requested again. */
  isRepeat?: boolean;
  /** Its body did not end, so it was requested again. This is what had arrived. */
  unfinished?: Promise<Buffer | undefined>;
  /** When its latest request was let through. */
  sentAt?: number;
  /** Its latest request reached the network, and so was not answered by the browser's cache alone. */
  wasSent?: boolean;
  /** The browser's cache answered it, so it was requested again with revalidation. */
  revalidates?: boolean;
}

/** The result of the last finished navigation. */
interface FrameContent extends PendingLoad {
  navigation: Navigation;
  /** False for a body that the browser was not given. The tab then still shows an earlier page. */
  isRendered: boolean;
  isParsed: boolean;
  bytes: number;
}

/** What a main frame needs from its tab. */
export interface MainFrameOptions {
  guard: AddressGuard;
  body: LoadPolicy["body"];
  failureFor(url: string): SearchwrightError | undefined;
  wasDisconnected(url: string, since: number): boolean;
  onChange(): void;
}

/** How long after a page asks to navigate its request is still expected. */
const REQUEST_EXPECTED_MS = 1000;

/**
 * Tracks one call's navigations, whoever starts them. It knows only pages whose requests it saw, so the
 * page of a tab's previous user can never be taken for this one's.
 */
export class MainFrame {
  readonly #options: MainFrameOptions;
  #load?: PendingLoad;
  /** Set from `beginNavigation` until the request for that URL is seen. */
  #expectedUrl?: string;
  /** The id of a repeated request, until it ends. Chromium may report the page as parsed before the truncation. */
  #repeatId?: string;
  #requestExpectedUntil = 0;
  #redirects = 0;
  #allowsNavigation = false;
  content?: FrameContent;
  /** Why the latest navigation failed. */
  failure?: unknown;
  /** How many navigations have begun. */
  count = 0;
  /** A person uses the page: a refused link leaves the page usable, and only each chain of redirects is limited. */
  isInteractive = false;
  /** The driver's `navigate` is waiting for the outcome. */
  isAwaited = false;

  constructor(options: MainFrameOptions) {
    this.#options = options;
  }

  /** The served HTML of a search, which is known before the browser has rendered anything. */
  get served(): Navigation | undefined {
    const navigation = (this.#load ?? this.content)?.navigation;
    return navigation?.html === undefined ? undefined : navigation;
  }

  /** Whether a navigation is under way, or about to start. */
  get isNavigating(): boolean {
    return (
      Boolean(this.#expectedUrl || this.#load || this.#repeatId) ||
      performance.now() < this.#requestExpectedUntil
    );
  }

  /** Whether no navigation is in flight, and the current page is parsed. */
  get isSettled(): boolean {
    return this.failure !== undefined || (!this.isNavigating && this.content?.isParsed !== false);
  }

  /** Whether the browser has committed a page of this call. */
  get hasPage(): boolean {
    return this.content?.isRendered === true && this.failure === undefined;
  }

  /** The driver is about to navigate. */
  beginNavigation(url: string): void {
    this.#expectedUrl = url;
    this.#load = this.content = this.failure = undefined;
    this.#allowsNavigation = this.isAwaited = true;
    this.resetRedirects();
  }

  /** Restarts the redirect count. The next request is the navigation itself, and does not count. */
  resetRedirects(): void {
    this.#redirects = -1;
  }

  blockNavigation(): void {
    this.#allowsNavigation = false;
  }

  fail(error: unknown): void {
    this.#expectedUrl = this.#load = undefined;
    this.failure = error;
    // Chromium's error page reloads by itself, which would bypass the rate limit.
    this.#allowsNavigation &&= this.isInteractive;
    this.#options.onChange();
  }

  async onPaused(request: PausedRequest): Promise<void> {
    const load = request.wasSent ? this.#load : this.#begin(request);
    if (load?.id !== request.id) return request.drop();
    try {
      await (request.wasSent ? this.#receive(request, load) : this.#send(request, load));
    } catch (error) {
      request.drop();
      if (this.#load !== load) return;
      // A page that starts a download is still there to be read.
      const isHarmless = this.isInteractive || isSearchwrightError(error, "unsupported_content");
      if (isHarmless && this.hasPage) this.#abandonLoad();
      else this.fail(error);
    }
    this.#options.onChange();
  }

  #begin(request: PausedRequest): PendingLoad | undefined {
    if (this.#load?.id === request.id) return Object.assign(this.#load, { url: request.url, wasSent: false });
    // The driver's navigation has no referrer, so one that has comes from the previous page.
    if (!this.#allowsNavigation || (this.#expectedUrl && request.event.request.headers.Referer))
      return undefined;
    if (this.isInteractive) this.resetRedirects();
    this.#expectedUrl = this.#repeatId = this.failure = undefined;
    this.#requestExpectedUntil = 0;
    this.#load = { id: request.id, url: request.url };
    this.count++;
    return this.#load;
  }

  async #send(request: PausedRequest, load: PendingLoad): Promise<void> {
    if (++this.#redirects > PAGE_LIMITS.redirects) throw tooManyRedirects(request.url);
    await this.#options.guard.check(request.url);
    load.sentAt = performance.now();
    request.proceed(true, load.revalidates ? { "Cache-Control": "max-age=0" } : undefined);
  }

  async #receive(response: PausedRequest, load: PendingLoad): Promise<void> {
    const { location } = response;
    const target = location && URL.canParse(location, response.url) && new URL(location, response.url);
    // Have the guard refuse other schemes. Chromium would silently drop them or start another program.
    if (target && !/^https?:$/.test(target.protocol)) await this.#options.guard.check(target.href);
    if (location || response.status === undefined) return response.proceed();
    // Chromium can reuse a page for weeks without asking the site, and a fetch must give the current one.
    const isFetch = this.#options.body === "inspect" && !this.isInteractive;
    if (isFetch && !load.wasSent && !load.revalidates && response.isCacheable) {
      load.revalidates = true;
      this.#redirects--;
      return response.repeat();
    }
    const { navigation, render, maybeTruncated, unfinished } = await receiveDocument(response, {
      // The browser reports the truncation of a page that it loads itself.
      mode: this.isInteractive || load.isRepeat ? "pass" : this.#options.body,
      isRepeat: load.isRepeat,
      unfinished: load.unfinished,
      wasDisconnected: () => this.#options.wasDisconnected(response.url, load.sentAt ?? 0),
    });
    if (this.#load !== load) return response.drop();
    if (maybeTruncated || unfinished) {
      load.isRepeat ||= maybeTruncated;
      load.unfinished ??= unfinished;
      this.#redirects--;
      return response.repeat();
    }
    load.navigation = navigation;
    const seconds = /^\s*([\d.]+)\s*[;,]\s*\S/.exec(response.header("refresh") ?? "")?.[1];
    if (render && seconds) load.refreshSeconds = Number(seconds);
    if (render && load.isRepeat) this.#repeatId = load.id;
    if (render) return render();
    // Only `navigate` can hand over a body that is no page. Otherwise the page stays, as in any browser.
    if (this.hasPage && (!this.isAwaited || navigation.status === 204)) this.#abandonLoad();
    else this.#keepUnrendered(load, navigation);
    response.drop();
  }

  /** Chromium stops parsing a page that starts a navigation, even one that never commits. */
  #abandonLoad(): void {
    this.#load = undefined;
    this.onParsed();
  }

  #keepUnrendered(load: PendingLoad, navigation: Navigation): void {
    this.#load = undefined;
    this.content = { ...load, navigation, isRendered: false, isParsed: true, bytes: 0 };
  }

  onNavigationRequested(): void {
    if (this.hasPage) this.#requestExpectedUntil = performance.now() + REQUEST_EXPECTED_MS;
  }

  onNavigationCancelled(): void {
    this.#requestExpectedUntil = 0;
  }

  onCommit(loaderId: string, url: string): void {
    const load = this.#load;
    if (load?.id === loaderId && load.navigation) {
      this.#load = undefined;
      this.content = {
        ...load,
        navigation: { ...load.navigation, url },
        isRendered: true,
        isParsed: false,
        bytes: 0,
      };
    } else if (this.content?.isRendered && /^(about|blob):/.test(url)) {
      this.onNavigationCancelled();
      this.content = { ...this.content, id: loaderId, isParsed: false };
    }
  }

  onParsed(): void {
    if (this.content) this.content.isParsed = true;
  }

  onSent(requestId: string): void {
    if (this.#load?.id === requestId) this.#load.wasSent = true;
  }

  onData(requestId: string, bytes: number): void {
    if (this.content?.id !== requestId) return;
    this.content.bytes += bytes;
    if (this.content.bytes > PAGE_LIMITS.documentBytes)
      this.fail(tooLarge(this.content.url, PAGE_LIMITS.documentBytes));
  }

  onEnd(requestId: string): void {
    if (this.#repeatId === requestId) this.#repeatId = undefined;
  }

  onFailed(requestId: string, errorText: string): void {
    // A truncation just after the commit is reported as ERR_ABORTED, the same as leaving the page.
    const isTruncated = this.#repeatId === requestId && performance.now() >= this.#requestExpectedUntil;
    this.onEnd(requestId);
    const load = [this.#load, this.content?.isRendered ? this.content : undefined].find(
      (one) => one?.id === requestId,
    );
    if (!load) return;
    if (isTruncated) {
      this.fail(loadFailure(load.url, "ERR_CONNECTION_CLOSED"));
    } else if (errorText === "net::ERR_ABORTED" && this.hasPage) {
      if (load === this.#load) this.#abandonLoad();
    } else if (load.navigation && load.navigation.status >= 400) {
      this.#keepUnrendered(load, load.navigation);
    } else if (errorText === "net::ERR_ABORTED" && !this.isInteractive) {
      this.fail(browserLost("The browser dropped the request, as it does when its network service crashes"));
    } else {
      this.fail(this.#options.failureFor(load.url) ?? loadFailure(load.url, errorText));
    }
  }
}
