import type { AddressGuard } from "../../../core/guard.js";
import { LINK_BODY_BYTES } from "../../../core/limits.js";
import type { LinkReply } from "../../../core/page.js";
import { abortable } from "../../../core/util/time.js";
import { locationOf } from "../../../network/http/redirects.js";
import type { BrowserPage } from "./page.js";
import type { PausedRequest } from "./paused.js";

/** Runs in the page. Only the browser sees the reply; whatever happens, `manual` keeps the target uncontacted. */
async function sendRequest(url: string): Promise<void> {
  await fetch(url, { redirect: "manual", cache: "default" }).catch(() => {});
}

interface Waiter {
  url: string;
  id?: string;
  resolve(response: PausedRequest): void;
}

/** Single GETs with a tab's cookies, whose redirects are not followed. */
export class LinkRequests {
  readonly #page: BrowserPage;
  readonly #guard: AddressGuard;
  readonly #waiters = new Set<Waiter>();

  constructor(page: BrowserPage, guard: AddressGuard) {
    this.#page = page;
    this.#guard = guard;
  }

  /** Takes the request if it is one of these. */
  claim(request: PausedRequest): boolean {
    if (!/^(XHR|Fetch)$/.test(request.event.resourceType)) return false;
    const waiter = [...this.#waiters].find(({ id, url }) =>
      request.wasSent ? id === request.id : id === undefined && url === request.url,
    );
    if (!waiter) return false;
    waiter.id = request.id;
    if (request.wasSent) waiter.resolve(request);
    else request.proceed(true);
    return true;
  }

  /** Through the browser's own network stack, as the page would ask. Undefined if the page may not ask. */
  async fromPage(url: string, signal: AbortSignal): Promise<LinkReply | undefined> {
    let waiter!: Waiter;
    const answered = new Promise<PausedRequest>((resolve) => {
      waiter = { url: new URL(url).href.replace(/#.*/, ""), resolve };
    });
    this.#waiters.add(waiter);
    let response: PausedRequest | undefined;
    try {
      const ended = this.#page.evaluate(sendRequest, url).then(
        () => undefined,
        () => undefined,
      );
      response = await abortable(Promise.race([answered, ended]), signal);
      if (!response?.status)
        return waiter.id === undefined ? undefined : Promise.reject(this.#page.failure(url));
      const { status, location = response.header("location") } = response;
      const body = response.location
        ? ""
        : await abortable(startOf(response.takeBody(LINK_BODY_BYTES)), signal);
      return { url, status, location, body };
    } finally {
      this.#waiters.delete(waiter);
      response?.drop();
    }
  }

  /** From Node, with the browser's cookies and user agent. */
  async fromNode(url: string, signal: AbortSignal): Promise<LinkReply> {
    const headers = await abortable(this.#page.headersFor(url), signal);
    const response = await this.#guard.fetch(url, { headers, redirect: "manual", signal });
    const body = response.body ? await startOf(response.body) : "";
    return { url, status: response.status, location: locationOf(response.headers), body };
  }
}

async function startOf(body: AsyncIterable<Uint8Array>): Promise<string> {
  let start = Buffer.alloc(0);
  for await (const chunk of body) {
    start = Buffer.concat([start, chunk]);
    if (start.length >= LINK_BODY_BYTES) break;
  }
  return start.toString("utf8", 0, LINK_BODY_BYTES);
}
