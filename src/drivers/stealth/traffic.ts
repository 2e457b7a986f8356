import type { AddressGuard } from "../../core/guard.js";
import type { PausedRequest } from "./paused.js";

const DECORATION = new Set(["Image", "Media", "Font"]);
const MAX_DEFERRED = 1000;

/** What a page loads besides itself: checks each request against the tab's guard, and knows what is on its way. */
export class Traffic {
  readonly #guard: AddressGuard;
  readonly #verdicts = new Map<string, Promise<void>>();
  /** The types of the requests that are on their way, by id. */
  readonly #pending = new Map<string, string>();
  /** Pictures, media and fonts that wait, unsent, in case a person or the page turns out to need them. */
  #deferred?: PausedRequest[];
  /** Bytes received for the present page, after decompression. */
  bytes = 0;

  constructor(guard: AddressGuard, defersDecoration: boolean) {
    this.#guard = guard;
    if (defersDecoration) this.#deferred = [];
  }

  handle(request: PausedRequest): void {
    if (this.#deferred && DECORATION.has(request.event.resourceType)) {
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

  onStart(requestId: string, type = "Other"): void {
    this.#pending.set(requestId, type);
  }

  onEnd(requestId: string): void {
    this.#pending.delete(requestId);
  }

  onNewPage(): void {
    this.#pending.clear();
    this.#verdicts.clear();
    this.bytes = 0;
  }
}
