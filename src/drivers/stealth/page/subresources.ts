import type { AddressGuard } from "../../../core/guard.js";
import { withoutQuery } from "../../../core/util/urls.js";
import type { PausedRequest } from "./paused.js";

/** Nothing of these holds up a parser. "Other" is icons, manifests and workers. */
const DECORATION = new Set(["Image", "Media", "Font", "Manifest", "Other"]);
const BLOCKING = new Set(["Script", "Stylesheet"]);
const MAX_DEFERRED = 1000;

/** What a page loads besides itself: checks each request against the tab's guard, and knows what is on its way. */
export class Subresources {
  readonly #guard: AddressGuard;
  readonly #verdicts = new Map<string, Promise<void>>();
  /** The types of the requests that are on their way, by id. */
  readonly #pending = new Map<string, string>();
  /** The scripts and stylesheets of which nothing has come yet, by id. */
  readonly #unanswered = new Map<string, { url: string; since: number }>();
  /** Without their queries, which often differ from one load to the next, to get past caches. */
  readonly #banned = new Set<string>();
  /** Decoration that waits, unsent, in case a person or the page turns out to need it. */
  #deferred?: PausedRequest[];
  /** Bytes received for the present page, after decompression. */
  bytes = 0;

  constructor(guard: AddressGuard, defersDecoration: boolean) {
    this.#guard = guard;
    if (defersDecoration) this.#deferred = [];
  }

  handle(request: PausedRequest): void {
    if (this.#banned.has(withoutQuery(request.url))) return void request.drop();
    const {
      resourceType,
      request: { method },
    } = request.event;
    if (this.#deferred && method === "GET" && DECORATION.has(resourceType)) {
      if (this.#deferred.length < MAX_DEFERRED) this.#deferred.push(request);
      else request.drop();
      return;
    }
    const site = /^\w+:\/\/[^/]*/.exec(request.url)?.[0] ?? request.url;
    const verdict = this.#verdicts.get(site) ?? this.#guard.check(request.url);
    this.#verdicts.set(site, verdict);
    verdict.then(
      () => request.proceed(),
      () => request.drop(),
    );
  }

  /** Sends what was deferred, and defers nothing more. */
  loadEverything(): void {
    for (const request of this.#takeDeferred()) this.handle(request);
  }

  dropDeferred(): void {
    for (const request of this.#takeDeferred()) request.drop();
  }

  #takeDeferred(): PausedRequest[] {
    const deferred = this.#deferred ?? [];
    this.#deferred = undefined;
    return deferred;
  }

  /** Whether a request of one of these resource types is on its way. */
  awaits(...types: string[]): boolean {
    return [...this.#pending.values()].some((type) => types.includes(type));
  }

  /** Whether a script or stylesheet has had no answer for `ms`. */
  hasStalled(ms: number): boolean {
    return [...this.#unanswered.values()].some(({ since }) => performance.now() - since >= ms);
  }

  /** From now on, drops requests for the scripts and stylesheets that have had no answer. */
  banUnanswered(): void {
    for (const { url } of this.#unanswered.values()) this.#banned.add(withoutQuery(url));
  }

  onStart(requestId: string, url: string, type = "Other"): void {
    this.#pending.set(requestId, type);
    if (BLOCKING.has(type)) this.#unanswered.set(requestId, { url, since: performance.now() });
  }

  onData(requestId: string, bytes: number): void {
    this.#unanswered.delete(requestId);
    this.bytes += bytes;
  }

  onEnd(requestId: string): void {
    this.#pending.delete(requestId);
    this.#unanswered.delete(requestId);
  }

  onNewPage(): void {
    this.#pending.clear();
    this.#unanswered.clear();
    this.#verdicts.clear();
    this.bytes = 0;
  }
}
