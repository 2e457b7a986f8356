import { decodeText } from "../../content/charset.js";
import { createError } from "../../core/advice.js";
import type {
  Abortable,
  FrameRef,
  NavigateOptions,
  Navigation,
  Tab,
  TabRequestOptions,
} from "../../core/driver.js";
import { isSearchwrightError } from "../../core/errors.js";
import type { AddressGuard } from "../../core/guard.js";
import { PAGE_LIMITS, replyBytes } from "../../core/limits.js";
import type { Control, LinkReply, PageSnapshot } from "../../core/page.js";
import { navigationHeaders } from "../../core/util/headers.js";
import { abortable, linkedController, sleep } from "../../core/util/time.js";
import { download, downloadStart } from "../../network/http/download.js";
import { becomesGet, locationOf, redirectTarget, tooManyRedirects } from "../../network/http/redirects.js";
import { targetOf } from "../../network/policy/policy.js";
import { requestForControl } from "./controls.js";
import { isSameDocument, refreshOf } from "./links.js";
import type { HttpSession, NavigationRequest } from "./session.js";

/** A tab that holds the last page it loaded. */
export class HttpTab implements Tab {
  readonly #session: HttpSession;
  readonly #guard: AddressGuard;
  readonly #closed = new AbortController();
  #page: Navigation | undefined;

  constructor(session: HttpSession, guard: AddressGuard) {
    this.#session = session;
    this.#guard = guard;
    session.tabs.add(this);
  }

  navigate(url: string, options: NavigateOptions): Promise<Navigation> {
    const { validators, beforeRedirect } = options;
    return this.#run(options, (signal) =>
      this.#load({ url: checkedUrl(url), validators, beforeRedirect }, signal),
    );
  }

  read(options: Abortable): Promise<PageSnapshot> {
    const { url = "about:blank", html = "", status } = this.#page ?? {};
    return this.#run(options, async () => ({ url, html, status }));
  }

  readFrame({ url }: FrameRef, options: Abortable): Promise<PageSnapshot | undefined> {
    return this.#run(options, async (signal) => {
      if (!url || !this.#page) return undefined;
      const request = { url: checkedUrl(url), from: new URL(this.#page.url), isFrame: true };
      const { html, status, url: landed } = await this.#follow(request, signal);
      return html === undefined ? undefined : { url: landed, html, status };
    });
  }

  press({ selector }: Control, options: Abortable): Promise<boolean> {
    return this.#run(options, async (signal) => {
      const page = this.#page;
      const request = page?.html && requestForControl(page.html, new URL(page.url), selector);
      if (!request) return false;
      const isJump =
        !request.body && request.url.href.includes("#") && isSameDocument(request.url, new URL(page.url));
      if (isJump) this.#page = { ...page, url: request.url.href };
      else await this.#load(request, signal);
      return true;
    });
  }

  request(url: string, options: TabRequestOptions): Promise<LinkReply> {
    return this.#run(options, async (signal) => {
      const from = this.#page && new URL(this.#page.url);
      const response = await this.#session.send({ url: checkedUrl(url), from }, this.#guard, signal);
      const { status, headers } = response;
      const start = await downloadStart(response, replyBytes(options.feed));
      const body = await decodeText(start, headers.get("content-type") ?? undefined);
      return { url, status, location: locationOf(headers), body };
    });
  }

  async close(): Promise<void> {
    this.#session.tabs.delete(this);
    this.#page = undefined;
    const fact = "The http driver's tab was closed.";
    this.#closed.abort(createError("browser_unavailable", fact, [{ retry: true }], { retryable: true }));
  }

  /** Runs one operation, which ends early if the caller's signal aborts or the tab is closed. */
  async #run<T>({ signal }: Abortable, work: (signal: AbortSignal) => Promise<T>): Promise<T> {
    const operation = linkedController(signal, this.#closed.signal);
    try {
      operation.signal.throwIfAborted();
      return await abortable(work(operation.signal), operation.signal);
    } finally {
      operation.release();
    }
  }

  async #load(request: NavigationRequest, signal: AbortSignal): Promise<Navigation> {
    this.#page = await this.#follow(request, signal);
    return this.#page;
  }

  /** Sends a request, and follows its redirects and refreshes. */
  async #follow(first: NavigationRequest, signal: AbortSignal): Promise<Navigation> {
    let request = first;
    for (let hops = 0; hops <= PAGE_LIMITS.redirects; hops++) {
      if (hops > 0) await first.beforeRedirect?.(request.url.href);
      const response = await this.#session.send(request, this.#guard, signal);
      const location = redirectTarget(response, request.url);
      if (location) {
        const body = becomesGet(response.status, "POST") ? undefined : request.body;
        request = { ...request, url: checkedUrl(location), body };
        continue;
      }
      const page = await toNavigation(response, request.url.href);
      const refresh =
        response.ok &&
        page.html !== undefined &&
        refreshOf(page.html, response.headers.get("refresh"), request.url);
      if (!refresh) return page;
      await sleep(refresh.delayMs, signal);
      request = {
        url: refresh.url,
        from: first.isFrame ? first.from : request.url,
        isFrame: first.isFrame,
        validators: request.validators,
      };
    }
    throw tooManyRedirects(first.url.href);
  }
}

async function toNavigation(response: Response, url: string): Promise<Navigation> {
  const { status, headers } = response;
  const head = { url, status, ...navigationHeaders(headers) };
  try {
    const { kind, bytes } = await download(response, url);
    return kind === "html"
      ? { ...head, html: await decodeText(bytes, head.contentType) }
      : { ...head, bytes };
  } catch (error) {
    // An error status says more than the fact that its body cannot be read.
    if (status >= 400 && isSearchwrightError(error)) return { ...head, html: "" };
    throw error;
  }
}

/** Throws for anything but an http or https URL. */
function checkedUrl(url: string | URL): URL {
  targetOf(url);
  return new URL(url);
}
