import type { AddressGuard } from "../../../core/guard.js";
import { withoutQuery } from "../../../core/util/urls.js";
import type { PausedRequest } from "./paused-request.js";

/** Resource types that neither block the parser nor bring text. "Other" is icons and manifests. */
const DEFERRABLE = new Set(["Image", "Media", "Font", "Manifest", "Other"]);
const BLOCKING = new Set(["Script", "Stylesheet"]);
const SCRIPTED = new Set(["Script", "XHR", "Fetch", "EventSource", "WebSocket"]);
const MAX_DEFERRED = 1000;

/** Checks a page's subresource requests against the tab's guard, and tracks those in flight. */
export class Subresources {
  readonly #guard: AddressGuard;
  readonly #checks = new Map<string, Promise<void>>();
  /** Requests in flight, by id. `silentSince` is set for a script or stylesheet until its first byte. */
  readonly #pending = new Map<string, { type: string; url: string; start: number; silentSince?: number }>();
  /** URLs that stalled, without their queries, because cache busters differ from one load to the next. */
  readonly #blocked = new Set<string>();
  /** Requests that stay paused, by id, in case a person or the page turns out to need them. */
  #deferred?: Map<string, PausedRequest>;
  /** Bytes received for the present page, after decompression. */
  bytes = 0;

  constructor(guard: AddressGuard, defersAssets: boolean) {
    this.#guard = guard;
    if (defersAssets) this.#deferred = new Map();
  }

  handle(request: PausedRequest): void {
    if (this.#blocked.has(withoutQuery(request.url))) return void request.drop();
    if (this.#deferred && this.#isDeferrable(request)) {
      if (this.#deferred.size < MAX_DEFERRED) this.#deferred.set(request.id, request);
      else request.drop();
      return;
    }
    const origin = /^\w+:\/\/[^/]*/.exec(request.url)?.[0] ?? request.url;
    const check = this.#checks.get(origin) ?? this.#guard.check(request.url);
    this.#checks.set(origin, check);
    check.then(
      () => request.proceed(),
      () => request.drop(),
    );
  }

  /** `Fetch` also calls workers' scripts and preloaded data "Other". Only `Network` gives their true type. */
  #isDeferrable({ id, event: { resourceType, request } }: PausedRequest): boolean {
    const isScripted = SCRIPTED.has(this.#pending.get(id)?.type ?? "");
    return request.method === "GET" && DEFERRABLE.has(resourceType) && !isScripted;
  }

  /** Sends what was deferred, and defers nothing more. */
  loadEverything(): void {
    for (const request of this.#takeDeferred()) this.handle(request);
  }

  dropDeferred(): void {
    for (const request of this.#takeDeferred()) request.drop();
  }

  #takeDeferred(): PausedRequest[] {
    const deferred = [...(this.#deferred?.values() ?? [])];
    this.#deferred = undefined;
    return deferred;
  }

  /** Whether a request of one of these resource types is in flight. */
  isLoading(...types: string[]): boolean {
    return [...this.#pending.values()].some(({ type }) => types.includes(type));
  }

  /** Whether a script, or a request made by one, began after `since` and is in flight. */
  isFetching(since = 0): boolean {
    return [...this.#pending.values()].some(({ type, start }) => SCRIPTED.has(type) && start >= since);
  }

  /** Whether a script or stylesheet has had no answer for `ms`. */
  hasStalled(ms: number): boolean {
    return [...this.#pending.values()].some(
      ({ silentSince }) => silentSince && performance.now() - silentSince >= ms,
    );
  }

  /** From now on, drops requests for the scripts and stylesheets that have had no answer. */
  blockStalled(): void {
    for (const { url, silentSince } of this.#pending.values())
      if (silentSince) this.#blocked.add(withoutQuery(url));
  }

  onStart(requestId: string, url: string, type = "Other"): void {
    this.#pending.set(requestId, {
      type,
      url,
      start: performance.now(),
      silentSince: BLOCKING.has(type) ? performance.now() : undefined,
    });
    // The two domains report a request in either order.
    const deferred = this.#deferred?.get(requestId);
    if (!deferred || this.#isDeferrable(deferred)) return;
    this.#deferred?.delete(requestId);
    this.handle(deferred);
  }

  onData(requestId: string, bytes: number): void {
    const request = this.#pending.get(requestId);
    if (request) request.silentSince = undefined;
    this.bytes += bytes;
  }

  onEnd(requestId: string): void {
    this.#pending.delete(requestId);
  }

  onNewPage(): void {
    this.#pending.clear();
    this.#checks.clear();
    this.bytes = 0;
  }
}
