import { createError } from "../../core/advice.js";
import type { SearchwrightError } from "../../core/errors.js";
import { describeDuration, linkedController, MAX_TIMER_MS } from "../../core/util/time.js";
import { type Call, FETCH_TIMEOUT_MS } from "../call.js";
import type { Fetcher } from "../fetch/fetcher.js";
import type { PageRequest } from "../fetch/load/types.js";
import type { ClientParts } from "../parts.js";
import { TimeBudget } from "../time-budget.js";
import type { FetchOptions } from "../types.js";
import { SITE_LIMITS } from "./limits.js";
import { Report } from "./report.js";
import type { CrawlOptions } from "./types.js";
import { cleanUrl } from "./urls.js";

/** What `map` and `crawl` use of their client. */
export interface SiteParts extends ClientParts {
  fetcher: Fetcher;
  /** Aborts when the client closes. */
  lifetime: AbortSignal;
  /** The client's `fetch`, which waits for a person at a wall. */
  fetch(url: string, options: FetchOptions): Promise<unknown>;
}

/** One `map` or `crawl`: its options, its report, and the signal that ends all of its work. */
export class SiteCall {
  readonly report: Report;
  /** The start URL, clean and without credentials. */
  readonly url: URL;
  /** What the requests for all pages have in common. */
  readonly pageRequest: PageRequest;
  readonly limit: number;
  readonly maxDepth: number;
  readonly query: string | undefined;
  readonly readsSitemaps: boolean;
  readonly signal: AbortSignal;
  readonly #controller: ReturnType<typeof linkedController>;
  readonly #start: URL;
  readonly #budget: TimeBudget;
  readonly #timer: NodeJS.Timeout | undefined;
  #timeout?: SearchwrightError;

  constructor(
    readonly parts: SiteParts,
    start: string,
    readonly options: CrawlOptions,
  ) {
    const { withinMs, limit } = options;
    this.report = new Report(options.onSkip);
    this.url = cleanUrl(start);
    this.#start = new URL(start);
    this.pageRequest = parts.fetcher.requestFor(start, { ...options, driver: options.driver ?? "auto" });
    this.limit = limit ?? SITE_LIMITS.pages;
    this.maxDepth = options.maxDepth ?? (limit ? Number.POSITIVE_INFINITY : SITE_LIMITS.depth);
    this.query = options.query?.trim() || undefined;
    this.readsSitemaps = options.sitemaps ?? options.maxDepth === undefined;
    this.#controller = linkedController(options.signal, parts.lifetime);
    this.signal = this.#controller.signal;
    this.#budget = new TimeBudget(Number.POSITIVE_INFINITY, withinMs);
    if (withinMs === undefined) return;
    const timeUp = (): void => {
      const fact = `No page of ${this.url.host} was read within ${describeDuration(withinMs)}.`;
      this.#timeout = createError("timeout", fact, [{ retry: true }, { raise: "withinMs" }]);
      this.#controller.abort(this.#timeout);
    };
    this.#timer = setTimeout(timeUp, Math.min(withinMs, MAX_TIMER_MS)).unref();
  }

  /** The `Call` for one request, with a deadline of its own. */
  request(): Call {
    const { captcha, timeoutMs = FETCH_TIMEOUT_MS, onEvent } = this.options;
    return {
      signal: this.signal,
      strategy: captcha ?? this.parts.options.strategy,
      budget: new TimeBudget(timeoutMs),
      onEvent: (event) => this.parts.events.notify(onEvent, event),
    };
  }

  get hasCredentials(): boolean {
    return this.#start.username !== "";
  }

  /** `url` with the start URL's user name and password, if it has the same origin. They go nowhere else. */
  withCredentials(url: string): string {
    const { origin, username, password } = this.#start;
    const target = new URL(url);
    return this.hasCredentials && target.origin === origin
      ? Object.assign(target, { username, password }).href
      : url;
  }

  /** Fetches a page behind a wall, which asks a person as the caller's options say. */
  async askPerson(url: string): Promise<void> {
    const { driver = "auto", timeoutMs, waitMs, captcha, onEvent } = this.options;
    const withinMs = this.options.withinMs && Math.max(1, this.#budget.remainingWithinMs());
    await this.parts.fetch(this.withCredentials(url), {
      driver,
      timeoutMs,
      waitMs,
      withinMs,
      captcha,
      onEvent,
      signal: this.signal,
    });
  }

  /** Whether `withinMs` has ended the call. If so, that is reported as a warning. */
  reportTimeUp(): boolean {
    if (!this.#timeout || this.signal.reason !== this.#timeout) return false;
    this.report.warn(`Stopped after the time limit of ${describeDuration(this.#budget.withinMs)}.`);
    return true;
  }

  /** Stops all work. */
  end(): void {
    clearTimeout(this.#timer);
    this.#controller.abort();
    this.#controller.release();
  }
}
