import PQueue from "p-queue";
import { ignore } from "../../../browser/lifetime.js";
import { loadFailure } from "../../../browser/net-errors.js";
import { decodeText } from "../../../content/charset.js";
import { LINK_BODY_BYTES } from "../../../core/limits.js";
import type { LinkReply } from "../../../core/page.js";
import { abortable, linkedController, sleep } from "../../../core/util/time.js";
import type { MainFrame } from "./main-frame.js";
import type { BrowserPage } from "./page.js";
import type { PausedRequest } from "./paused-request.js";

/** The mean time between the starts of two link requests. Each gap varies by up to half of it. */
const GAP_MS = 100;
/** How long a link without a reply may keep other links waiting. */
const MAX_BLOCKING_MS = 3000;

interface PendingLink {
  url: string;
  /** Set once the browser has made the request. */
  id?: string;
  /** Absent once nobody waits for the response. */
  resolve?: (response: PausedRequest) => void;
}

/**
 * Requests links as a click does: the main frame navigates, so the headers are the browser's own and the page's
 * CSP does not apply. The navigation is aborted at the response, so the page stays and no redirect is followed.
 */
export class LinkRequests {
  readonly #page: BrowserPage;
  readonly #frame: MainFrame;
  /** A frame has one navigation at a time: a second would cancel the first. */
  readonly #queue = new PQueue({ concurrency: 1 });
  /** Includes abandoned links, whose late requests must not be taken for the page's own navigations. */
  readonly #pending = new Set<PendingLink>();
  #nextStart = 0;
  #lastHref?: string;

  constructor(page: BrowserPage, frame: MainFrame) {
    this.#page = page;
    this.#frame = frame;
  }

  /** Requests `url` after the links before it. `whenReady` waits until the frame may navigate. */
  request(
    url: string,
    maxBytes: number,
    signal: AbortSignal,
    whenReady: () => Promise<unknown>,
  ): Promise<LinkReply> {
    return this.exclusively(signal, async () => {
      const gapMs = this.#nextStart - performance.now();
      if (gapMs > 0) await sleep(gapMs, signal);
      await whenReady();
      this.#nextStart = performance.now() + GAP_MS * (0.5 + Math.random());
      const attempt = linkedController(signal);
      const timer = setInterval(() => {
        if (this.#queue.size > 0) attempt.abort(loadFailure(url, "ERR_TIMED_OUT"));
      }, MAX_BLOCKING_MS);
      try {
        return await this.#send(url, maxBytes, attempt.signal);
      } finally {
        clearInterval(timer);
        attempt.release();
      }
    });
  }

  /** Runs `work` while no link is being requested, so that neither cancels the other's navigation. */
  exclusively<T>(signal: AbortSignal, work: () => Promise<T>): Promise<T> {
    return this.#queue.add(work, { signal }) as Promise<T>;
  }

  /** Forgets abandoned links, so that the driver can navigate to one of their URLs. */
  forgetAbandoned(): void {
    for (const link of this.#pending) if (!link.resolve) this.#pending.delete(link);
  }

  /** Handles a main-frame request if it belongs to a link, and says whether it did. */
  claim(request: PausedRequest): boolean {
    const link = [...this.#pending].findLast(({ id, url }) => (id ? id === request.id : url === request.url));
    if (!link) return false;
    link.id = request.id;
    if (!request.wasSent) this.#frame.onNavigationCancelled();
    if (!link.resolve) request.drop();
    else if (request.wasSent) link.resolve(request);
    else request.proceed(true);
    return true;
  }

  async #send(url: string, maxBytes: number, signal: AbortSignal): Promise<LinkReply> {
    signal.throwIfAborted();
    const link: PendingLink = { url: new URL(url).href.replace(/#.*/, "") };
    const answered = new Promise<PausedRequest>((resolve) => {
      link.resolve = resolve;
    });
    this.#pending.add(link);
    this.#navigate(link.url).catch(ignore);
    let response: PausedRequest | undefined;
    try {
      response = await abortable(answered, signal);
      const { status } = response;
      if (!status) throw this.#page.failureFor(url) ?? loadFailure(url, "ERR_CONNECTION_CLOSED");
      const body = response.location ? "" : await abortable(startOfBody(response, maxBytes), signal);
      const location = response.header("location")?.replace(/\P{ASCII}+/gu, encodeURI);
      return { url, status, location, body };
    } finally {
      link.resolve = undefined;
      // MainFrame drops the response to a request that it has not seen.
      if (link.id) this.#pending.delete(link);
      if (response) response.drop();
      // While a navigation is pending, Chromium holds back every command to the page.
      else if (link.id) this.#page.session.send("Page.stopLoading").catch(ignore);
    }
  }

  /** With no page to click in, the link is requested as if it had been typed. */
  #navigate(url: string): Promise<unknown> {
    // Chromium takes a quick repeat of a navigation for a double click, and ignores it. The "#" is not sent.
    this.#lastHref = url === this.#lastHref ? `${url}#` : url;
    return this.#frame.hasPage
      ? this.#page.evaluate((href) => location.assign(href), this.#lastHref, { userGesture: true })
      : this.#page.session.send("Page.navigate", { url: this.#lastHref });
  }
}

async function startOfBody(response: PausedRequest, maxBytes: number): Promise<string> {
  const chunks: Buffer[] = [];
  let length = 0;
  for await (const chunk of response.takeBody(LINK_BODY_BYTES)) {
    chunks.push(chunk);
    length += chunk.length;
    if (length >= maxBytes) break;
  }
  return decodeText(Buffer.concat(chunks).subarray(0, maxBytes), response.header("content-type"));
}
