import { randomUUID } from "node:crypto";
import { once } from "node:events";
import type { Category } from "../core/engine.js";
import { check } from "../core/util/check.js";
import { sleep } from "../core/util/time.js";
import { type CookieKind, MODE_COOKIES, modeSchema } from "./options.js";
import { inCategory, type Listing, makeResults, offTopicQuery, PAGE_SIZE } from "./results.js";
import type { MockCall, MockReply } from "./server.js";
import type { MockEngineOptions, MockMode, MockModeOptions, MockRequest, MockResult } from "./types.js";

const COOKIE_SECONDS = 3 * 60 * 60;

/** What a mock's servers share: the options, each engine's mode, and the cookies that browsers were given. */
export class Scenario {
  siteUrl = "";
  readonly #rules = new Map<MockRequest["engine"], MockModeOptions & { mode: MockMode }>();
  /** The value of each server's cookies. Dropping it invalidates the cookies that browsers hold. */
  readonly #secrets = new Map<MockRequest["engine"], string>();

  constructor(readonly options: MockEngineOptions) {}

  setMode(engine: MockRequest["engine"], mode: MockMode, options: MockModeOptions): void {
    this.#rules.set(engine, { ...options, mode });
    this.#secrets.delete(engine);
  }

  endChallenge(engine: MockRequest["engine"]): void {
    if (this.#rules.get(engine)?.mode === "challenge") this.#rules.delete(engine);
  }

  reset(): void {
    this.#rules.clear();
    this.#secrets.clear();
  }

  resultsFor(query: string, category: Category): MockResult[] {
    const { results = 120 } = this.options;
    if (typeof results === "function") return results(query, category);
    return inCategory(makeResults(query, results, this.siteUrl), category, this.siteUrl);
  }

  delayMs({ request }: MockCall): number {
    return this.#rules.get(request.engine)?.delayMs ?? 1000;
  }

  /** Records a search and picks its mode. It also performs `slow`, `stall` and `drop`, which are alike on all engines. */
  async search(call: MockCall, offset: number, category: Category = "web"): Promise<MockMode> {
    const { request, signal } = call;
    request.kind = "search";
    request.query = request.params.q ?? request.params.p ?? "";
    request.category = category;
    request.page = Math.floor(offset / PAGE_SIZE) + 1;
    const mode = this.#modeOf(call);
    request.mode = mode;
    if (mode === "slow") await sleep(this.delayMs(call), signal);
    // Browsers silently repeat a request whose connection ends before the reply's first byte.
    if (mode === "drop") call.socket.end("HTT");
    if (mode === "drop" || mode === "stall") {
      if (!signal.aborted) await once(signal, "abort");
      signal.throwIfAborted();
    }
    return mode;
  }

  listing(query: string, offset: number, mode: MockMode, category: Category = "web"): Listing {
    const searched = mode === "off_topic" || mode === "shortened" ? offTopicQuery(query) : query;
    const all = mode === "empty" ? [] : this.resultsFor(searched, category);
    return {
      query,
      linkedQuery: mode === "shortened" ? searched : query,
      page: Math.floor(offset / PAGE_SIZE) + 1,
      results: all.slice(offset, offset + PAGE_SIZE),
      hasNext: all.length > offset + PAGE_SIZE,
    };
  }

  /** Records a choice on a consent wall, which the browser then sees no more. */
  consent(call: MockCall, declined: boolean): MockReply {
    call.request.kind = "consent";
    call.request.choice = declined ? "declined" : "accepted";
    return { cookie: this.grant(call, "consent") };
  }

  /** The `Set-Cookie` value for a cookie of this kind. */
  grant(call: MockCall, kind: CookieKind): string {
    const isSession = kind === "known" || (kind === "solved" && this.options.challenge?.cookie === "session");
    return `${this.#cookie(call, kind)}; Path=/${isSession ? "" : `; Max-Age=${COOKIE_SECONDS}`}`;
  }

  hasCookie(call: MockCall, kind: CookieKind): boolean {
    return call.request.headers.cookie?.includes(this.#cookie(call, kind)) ?? false;
  }

  /** Cookies ignore ports, so the name tells this server's from those of the others on 127.0.0.1. */
  #cookie({ request, origin }: MockCall, kind: CookieKind): string {
    const secret = this.#secrets.get(request.engine) ?? randomUUID();
    this.#secrets.set(request.engine, secret);
    return `mock_${kind}_${new URL(origin).port}=${secret}`;
  }

  #modeOf(call: MockCall): MockMode {
    const isExempt = (mode: MockMode): boolean =>
      MODE_COOKIES[mode] !== null && this.hasCookie(call, MODE_COOKIES[mode]);
    const decided = this.options.decide?.(call.request);
    if (decided !== undefined) return isExempt(check(modeSchema, decided, "decide()")) ? "ok" : decided;
    const rule = this.#rules.get(call.request.engine);
    if (!rule || rule.times === 0 || isExempt(rule.mode)) return "ok";
    if (rule.page !== undefined && rule.page !== call.request.page) return "ok";
    if (rule.times !== undefined) rule.times--;
    return rule.mode;
  }
}
