import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { check } from "../core/util/check.js";
import { sleep } from "../core/util/time.js";
import { modeSchema } from "./options.js";
import { type Listing, makeResults, misheard, PAGE_SIZE } from "./results.js";
import type { Reply, Visit } from "./server.js";
import type { MockEngineOptions, MockMode, MockModeOptions, MockRequest, MockResult } from "./types.js";

/** What a cookie can say of a browser. */
type Pass = "solved" | "consent" | "scripts" | "login" | "known";

/** The cookie that gets a browser past each mode. */
const PASSES: Partial<Record<MockMode, Pass>> = {
  challenge: "solved",
  consent: "consent",
  consent_overlay: "consent",
  js_gate: "scripts",
  wait_page: "scripts",
  sign_in: "login",
  provisional: "known",
  provisional_empty: "known",
};

const PASS_SECONDS = 3 * 60 * 60;

/** What a mock's servers share: the options, each engine's mode, and what browsers have earned. */
export class Scenario {
  siteUrl = "";
  readonly #rules = new Map<MockRequest["engine"], MockModeOptions & { mode: MockMode }>();
  /** The value of each server's cookies. Dropping it makes browsers' copies worthless. */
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

  resultsFor(query: string): MockResult[] {
    const { results = 120 } = this.options;
    return typeof results === "function" ? results(query) : makeResults(query, results, this.siteUrl);
  }

  delayMs({ request }: Visit): number {
    return this.#rules.get(request.engine)?.delayMs ?? 1000;
  }

  /** Records a search and picks its mode. It acts out the modes of the connection, which all engines share. */
  async search(visit: Visit, offset: number): Promise<MockMode> {
    const { request, signal } = visit;
    request.kind = "search";
    request.query = request.params.q ?? "";
    request.page = Math.floor(offset / PAGE_SIZE) + 1;
    const mode = this.#modeOf(visit);
    request.mode = mode;
    if (mode === "slow") await sleep(this.delayMs(visit), signal);
    // Browsers silently repeat a request whose connection ends before the reply's first byte.
    if (mode === "drop") visit.socket.end("HTT");
    if (mode === "drop" || mode === "stall") {
      if (!signal.aborted) await once(signal, "abort");
      signal.throwIfAborted();
    }
    return mode;
  }

  listing(query: string, offset: number, mode: MockMode): Listing {
    const heard = mode === "off_topic" || mode === "shortened" ? misheard(query) : query;
    const all = mode === "empty" ? [] : this.resultsFor(heard);
    return {
      query,
      linkedQuery: mode === "shortened" ? heard : query,
      page: Math.floor(offset / PAGE_SIZE) + 1,
      results: all.slice(offset, offset + PAGE_SIZE),
      hasNext: all.length > offset + PAGE_SIZE,
    };
  }

  /** Records a choice on a consent wall, which the browser then sees no more. */
  consent(visit: Visit, declined: boolean): Reply {
    visit.request.kind = "consent";
    visit.request.choice = declined ? "declined" : "accepted";
    return { cookie: this.grant(visit, "consent") };
  }

  /** The `Set-Cookie` value that gives the browser a pass. */
  grant(visit: Visit, pass: Pass): string {
    const isSession = pass === "known" || (pass === "solved" && this.options.challenge?.cookie === "session");
    return `${this.#cookie(visit, pass)}; Path=/${isSession ? "" : `; Max-Age=${PASS_SECONDS}`}`;
  }

  holds(visit: Visit, pass: Pass): boolean {
    return visit.request.headers.cookie?.includes(this.#cookie(visit, pass)) ?? false;
  }

  /** Cookies ignore ports, so the name tells this server's from those of the others on 127.0.0.1. */
  #cookie({ request, origin }: Visit, pass: Pass): string {
    const secret = this.#secrets.get(request.engine) ?? randomUUID();
    this.#secrets.set(request.engine, secret);
    return `mock_${pass}_${new URL(origin).port}=${secret}`;
  }

  #modeOf(visit: Visit): MockMode {
    const passes = (mode: MockMode): boolean => PASSES[mode] !== undefined && this.holds(visit, PASSES[mode]);
    const decided = this.options.decide?.(visit.request);
    if (decided !== undefined) return passes(check(modeSchema, decided, "decide()")) ? "ok" : decided;
    const rule = this.#rules.get(visit.request.engine);
    if (!rule || rule.times === 0 || passes(rule.mode)) return "ok";
    if (rule.page !== undefined && rule.page !== visit.request.page) return "ok";
    if (rule.times !== undefined) rule.times--;
    return rule.mode;
  }
}
