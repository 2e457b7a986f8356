import { type NavigationHeaders, navigationHeaders } from "../core/util/headers.js";
import { MAX_TIMER_MS, waitUpTo } from "../core/util/time.js";
import type { NavigationResult } from "../drivers/relay/protocol.js";

type MainResponse = Pick<NavigationResult, "url" | "status" | keyof NavigationHeaders>;
type NavigationEvent = { url: string; documentId?: string; error?: string };

/** A navigation that has not ended. Until it has `begun`, Chrome's events are still about an earlier one. */
interface PendingNavigation {
  begun: boolean;
  /** The URL that the library asked for, unless it is the page or a person that navigates. */
  asked?: string;
  reply?: MainResponse;
}

export function header(
  headers: chrome.webRequest.HttpHeader[] | undefined,
  name: string,
): string | undefined {
  return headers?.findLast((each) => each.name.toLowerCase() === name)?.value;
}

/** What a tab's top frame shows and where it is going, put together from Chrome's events. */
export class Frame {
  landing: NavigationResult = { url: "about:blank", status: 0, kind: "empty" };
  /** Set while `landing` is a page. */
  documentId?: string;
  /** How many navigations have begun. */
  count = 0;
  /** Called with each URL that the frame navigates or is redirected to. */
  onHop = (_url: string): void => {};
  #isParsed = true;
  #pending?: PendingNavigation;
  /** The request for the latest page that has replied, and the error with which its body ended, if any. */
  #body?: { requestId: string; error?: string };
  readonly #fetching = new Set<string>();
  readonly #waiters = new Set<() => void>();

  get isSettled(): boolean {
    return !this.#pending && this.#isParsed;
  }

  /** Whether a new document has come and is still being read. */
  get isParsing(): boolean {
    return !this.#pending && !this.#isParsed;
  }

  /** The URL that was asked for, until the navigation to it begins. */
  get expected(): string | undefined {
    return this.#pending?.begun ? undefined : this.#pending?.asked;
  }

  /** Whether a script, or a request made by one, is on its way. */
  get isFetching(): boolean {
    return this.#fetching.size > 0;
  }

  /** Announces a navigation that is about to be asked for. */
  expect(url: string): void {
    this.#pending = { begun: false, asked: url };
  }

  /** Follows one tab's requests, and no other's, until the returned function is called. */
  watchRequests(tabId: number): () => void {
    const {
      onBeforeRequest,
      onHeadersReceived,
      onBeforeRedirect,
      onAuthRequired,
      onCompleted,
      onErrorOccurred,
    } = chrome.webRequest;
    const pages: chrome.webRequest.RequestFilter = { urls: ["*://*/*"], tabId, types: ["main_frame"] };
    // Preloaded data has the type "other".
    const parts: chrome.webRequest.RequestFilter = { ...pages, types: ["script", "xmlhttprequest", "other"] };
    const replied = (details: chrome.webRequest.OnHeadersReceivedDetails): undefined => {
      const { url, statusCode, responseHeaders } = details;
      if (!this.#pending?.begun) return;
      this.#body = statusCode < 400 ? { requestId: details.requestId } : undefined;
      this.#pending.reply = { url, status: statusCode, ...navigationHeaders(responseHeaders ?? []) };
    };
    const redirected = ({ redirectUrl }: { redirectUrl: string }): void => {
      if (!this.#pending?.begun) return;
      this.#pending.reply = undefined;
      this.onHop(redirectUrl);
    };
    const failed = ({ requestId, error }: { requestId: string; error: string }): void => {
      if (requestId !== this.#body?.requestId || /ERR_(ABORTED|BLOCKED_BY_CLIENT)$/.test(error)) return;
      this.#body.error = error;
      if (!this.#pending) this.#land({ ...this.landing, kind: "failed", error });
    };
    // A password prompt for a part of the page would hold that request until a person answered it.
    const challenged = ({ type }: { type: string }): chrome.webRequest.BlockingResponse => ({
      cancel: type !== "main_frame",
    });
    const began = ({ requestId }: { requestId: string }): undefined => void this.#fetching.add(requestId);
    const ended = ({ requestId }: { requestId: string }): void => {
      this.#fetching.delete(requestId);
      this.#changed();
    };
    onHeadersReceived.addListener(replied, pages, ["responseHeaders"]);
    onBeforeRedirect.addListener(redirected, pages);
    onErrorOccurred.addListener(failed, pages);
    onAuthRequired.addListener(challenged, { urls: pages.urls, tabId }, ["blocking"]);
    onBeforeRequest.addListener(began, parts);
    onCompleted.addListener(ended, parts);
    onErrorOccurred.addListener(ended, parts);
    return () => {
      onHeadersReceived.removeListener(replied);
      onBeforeRedirect.removeListener(redirected);
      onErrorOccurred.removeListener(failed);
      onAuthRequired.removeListener(challenged);
      onBeforeRequest.removeListener(began);
      onCompleted.removeListener(ended);
      onErrorOccurred.removeListener(ended);
    };
  }

  onBeforeNavigate({ url }: NavigationEvent): void {
    this.#pending = { begun: true, asked: this.#pending?.asked };
    this.#body = undefined;
    this.count++;
    this.onHop(url);
    this.#changed();
  }

  onCommitted({ url, documentId }: NavigationEvent): void {
    if (this.expected) return;
    // There is no reply when a site's service worker or the back-forward cache gave the page.
    const reply = { status: 200, ...this.#pending?.reply, url };
    const error = this.#body?.error;
    if (error) this.#land({ ...reply, kind: "failed", error });
    else this.#land({ ...reply, kind: "page" }, documentId);
  }

  onParsed({ documentId }: { documentId?: string }): void {
    if (documentId !== this.documentId) return;
    this.#isParsed = true;
    this.#changed();
  }

  onErrorOccurred(event: NavigationEvent): void {
    const pending = this.#pending;
    const { error = "" } = event;
    const isAborted = error.endsWith("ERR_ABORTED");
    if (isAborted && event.documentId && event.documentId === this.documentId) this.onParsed(event);
    else if (!pending?.begun) return;
    else if (isAborted && !pending.asked) this.#pending = undefined;
    // The page's own navigation was aborted by the one that we asked for, which has yet to begin.
    else if (isAborted && !pending.reply) pending.begun = false;
    else {
      const { reply } = pending;
      // Chrome commits nothing for a 204, and its own page for an error status without a body.
      const isEmpty =
        reply && (isAborted ? reply.status !== 200 : /RESPONSE_CODE_FAILURE|INVALID_AUTH/.test(error));
      const kind = isEmpty ? "empty" : error.endsWith("BLOCKED_BY_CLIENT") ? "file" : "failed";
      this.#land({ status: 0, ...reply, url: event.url, kind, error });
    }
    this.#changed();
  }

  /** Waits until `isMet`, and says whether it is after at most `timeoutMs`. */
  async until(isMet: () => boolean, signal: AbortSignal, timeoutMs = MAX_TIMER_MS): Promise<boolean> {
    signal.throwIfAborted();
    if (isMet()) return true;
    let waiter = (): void => {};
    const met = new Promise<true>((resolve) => {
      waiter = () => void (isMet() && resolve(true));
    });
    this.#waiters.add(waiter);
    return (await waitUpTo(timeoutMs, met, signal).finally(() => this.#waiters.delete(waiter))) ?? false;
  }

  #land(landing: NavigationResult, documentId?: string): void {
    this.landing = landing;
    this.documentId = documentId;
    this.#isParsed = documentId === undefined;
    this.#pending = undefined;
    this.#fetching.clear();
    this.#changed();
  }

  #changed(): void {
    for (const waiter of [...this.#waiters]) waiter();
  }
}
