import { LRUCache } from "lru-cache";
import type { Jobs } from "../../content/jobs.js";
import { createError } from "../../core/advice.js";
import { isSearchwrightError, type SearchwrightError } from "../../core/errors.js";
import { describeDuration } from "../../core/util/time.js";
import { guardForFetch } from "../../network/guard.js";
import type { DownloadOutcome } from "../fetch/load/download.js";
import type { HostRequest } from "../fetch/load/types.js";
import { SITE_LIMITS } from "./limits.js";
import { withRetries } from "./retry.js";
import type { SiteCall } from "./site-call.js";
import type { SkipReason } from "./types.js";

/** RFC 9309 lets a robots.txt be cached for a day. */
const MAX_ROBOTS_AGE_MS = 86_400_000;

const ADVICE = ["fetch single pages", "if the site is your own, turn off {robots}"];

type Robots = Awaited<ReturnType<Jobs["readRobots"]>>;

/** What an origin allows: what its robots.txt says, or nothing at all because of `error`. */
type Access = { robots: Robots; error?: undefined } | { robots?: undefined; error: SearchwrightError };

/** Each client's robots.txt files, for calls with `maxAgeMs`. */
const caches = new WeakMap<object, LRUCache<string, { robots: Robots; at: number }>>();

/** The hosts of one call: whether each may be reached, and what its robots.txt says. */
export class Hosts {
  readonly #call: SiteCall;
  readonly #access = new Map<string, Promise<Access>>();

  constructor(call: SiteCall) {
    this.#call = call;
  }

  /** Throws if the origin may not be reached, or its robots.txt cannot be read. */
  async checkOrigin(origin: string): Promise<void> {
    const { error } = await this.#accessTo(origin);
    if (error) throw error;
  }

  /** Throws unless the start URL may be crawled, because an empty crawl would hide the reason. */
  async checkStart(url: URL): Promise<void> {
    await this.checkOrigin(url.origin);
    if ((await this.refusals([url]))[0] === undefined) return;
    const fact = `The robots.txt of ${url.host} does not allow crawling ${url.pathname}.`;
    throw createError("blocked", fact, ADVICE, { retryable: false });
  }

  /** For each URL, why it may not be requested, if so. */
  async refusals(urls: URL[]): Promise<(SkipReason | undefined)[]> {
    const { parts, signal, report } = this.#call;
    const reasons = new Map<string, SkipReason>();
    for (const origin of new Set(urls.map((url) => url.origin))) {
      const own = urls.filter((url) => url.origin === origin).map(({ href }) => href);
      const { robots, error } = await this.#accessTo(origin);
      if (error) report.warn(error.message);
      const allowed = robots?.text
        ? await parts.workers.run("robotsAllow", { ...robots, urls: own }, signal)
        : [];
      const reason = error?.code === "address_refused" ? "address_refused" : "robots";
      for (const [index, href] of own.entries())
        if (error || allowed[index] === false) reasons.set(href, reason);
    }
    return urls.map(({ href }) => reasons.get(href));
  }

  /** The sitemaps that an origin's robots.txt names. */
  async sitemapsOf(origin: string): Promise<string[]> {
    return (await this.#accessTo(origin)).robots?.sitemaps ?? [];
  }

  /** A request for `url`, at the pace that its host asks for. */
  async request(url: URL): Promise<HostRequest> {
    const minGapMs = (await this.#access.get(url.origin))?.robots?.crawlDelayMs;
    return {
      url: this.#call.withCredentials(url.href),
      paced: true,
      waitOutBackoff: true,
      ...(minGapMs && { minGapMs }),
    };
  }

  async download(url: URL, maxBytes: number): Promise<DownloadOutcome> {
    await this.#guard(url.href);
    return this.#download(await this.request(url), maxBytes);
  }

  #download(request: HostRequest, maxBytes: number): Promise<DownloadOutcome> {
    const call = this.#call;
    return withRetries(
      () => call.parts.fetcher.download({ ...request, maxBytes }, call.request()),
      call.signal,
    );
  }

  /** Applies the start URL's guard, so that a public site cannot name a private host that `allowPrivate` admits. */
  async #guard(url: string): Promise<void> {
    const { parts, url: start, signal } = this.#call;
    const guard = await guardForFetch(parts.options.network, start.href, signal);
    await guard.check(url, signal);
  }

  #accessTo(origin: string): Promise<Access> {
    const known = this.#access.get(origin);
    if (known) return known;
    if (this.#access.size >= SITE_LIMITS.origins) {
      const fact = `The site has more than ${SITE_LIMITS.origins} hosts, and the others were left out.`;
      return Promise.resolve({ error: createError("address_refused", fact, []) });
    }
    const access = this.#robotsOf(origin).then(
      (robots) => ({ robots }),
      (error: unknown) => {
        this.#call.signal.throwIfAborted();
        if (!isSearchwrightError(error)) throw error;
        return { error };
      },
    );
    this.#access.set(origin, access);
    return access;
  }

  async #robotsOf(origin: string): Promise<Robots> {
    const { parts, options, readsSitemaps } = this.#call;
    const { robots: obeys = true, maxAgeMs = 0 } = options;
    await this.#guard(origin);
    if (!obeys) {
      const named = readsSitemaps ? await this.#readRobots(origin).catch(() => undefined) : undefined;
      return { ...allowAll(origin), sitemaps: named?.sitemaps ?? [] };
    }
    const cache = caches.get(parts.options) ?? new LRUCache({ max: 20 });
    const cached = cache.get(origin);
    if (cached && Date.now() - cached.at < Math.min(maxAgeMs, MAX_ROBOTS_AGE_MS)) return cached.robots;
    const robots = await this.#readRobots(origin);
    if (robots.crawlDelayMs > SITE_LIMITS.crawlDelayMs) {
      const fact = `${origin}/robots.txt asks for more than ${describeDuration(SITE_LIMITS.crawlDelayMs)} between requests.`;
      throw createError("blocked", fact, ADVICE, { retryable: false });
    }
    if (maxAgeMs > 0) caches.set(parts.options, cache.set(origin, { robots, at: Date.now() }));
    return robots;
  }

  /** By RFC 9309, a 4xx or a redirect loop allows everything, and a 5xx or no answer allows nothing. */
  async #readRobots(origin: string): Promise<Robots> {
    const url = `${origin}/robots.txt`;
    const outcome = await this.#download(
      { url: this.#call.withCredentials(url), paced: true, waitOutBackoff: true },
      SITE_LIMITS.robotsBytes,
    ).catch((error: unknown) => {
      if (isSearchwrightError(error, "too_large")) return undefined;
      if (!isSearchwrightError(error, "address_refused")) throw error;
      // The origin itself has passed the guard. RFC 9309 counts a file that cannot be reached as a refusal.
      const fact = `${url} redirects to an address that is refused, so the site's rules are unknown. ${error.message}`;
      throw createError("blocked", fact, ADVICE, { retryable: false, cause: error });
    });
    if (outcome?.kind === "file") {
      return this.#call.parts.workers.run("readRobots", { ...outcome, origin }, this.#call.signal);
    }
    if (!outcome || (outcome.status < 500 && outcome.status !== 429)) return allowAll(origin);
    const { status, retryAfterMs } = outcome;
    const fact = `${url} answered with HTTP ${status}, so the site may not be crawled for now.`;
    const advice = [{ retry: "later" }, ...ADVICE];
    throw createError("blocked", fact, advice, { status, retryAfterMs });
  }
}

function allowAll(origin: string): Robots {
  return { origin, text: "", crawlDelayMs: 0, sitemaps: [] };
}
