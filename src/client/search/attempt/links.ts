import PQueue from "p-queue";
import type { Tab } from "../../../core/driver.js";
import type { EngineResult, LinkHold, LinkStep, PageEngine } from "../../../core/engine.js";
import type { LinkReply } from "../../../core/page.js";
import { sleep, withTimeout } from "../../../core/util/time.js";
import { isWebUrl } from "../../../core/util/urls.js";
import type { CooldownScope } from "../../../pacing/pacer.js";
import { linkScope, unresolvedScope } from "../../cooldown-scope.js";
import type { SearchContext } from "../context.js";
import { isMostlyUnresolved } from "../rows.js";

const MAX_REQUESTS_PER_LINK = 3;
const BUDGET_PER_PAGE_MS = 10_000;
const REQUEST_TIMEOUT_MS = 5000;
/** A held link answers 400 when it is requested early, so the wait is a little longer than the stated delay. */
const HOLD_MARGIN_MS = 250;
/** The part of the budget that must be left after a hold, for the requests that follow it. */
const AFTER_HOLD_MS = 1000;
const LINK_COOLDOWN_MS = 600_000;

/**
 * Finds where an engine's opaque links lead. It requests one at a time and top results first, because an engine
 * answers only a few links of a page at once, and holds each further one for longer.
 */
export class LinkResolver {
  /** Why no more links are requested in this attempt: a hold that was too long to wait out, or a block. */
  stopped?: "hold" | "pushback";
  #budgetEndsAt = 0;
  readonly #requests = new PQueue({ concurrency: 1 });
  readonly #context: SearchContext;
  readonly #engine: PageEngine;
  readonly #scope: CooldownScope;
  readonly #tab: Tab;

  constructor(context: SearchContext, engine: PageEngine, scope: CooldownScope, tab: Tab) {
    this.#context = context;
    this.#engine = engine;
    this.#scope = scope;
    this.#tab = tab;
  }

  /** Starts the time budget for a page's links. */
  beginPage(): void {
    this.#budgetEndsAt = performance.now() + BUDGET_PER_PAGE_MS;
  }

  /** The same rows in the same order, each with its destination if that could be found in time. */
  async resolve(rows: EngineResult[]): Promise<EngineResult[]> {
    const { options, deadline } = this.#context;
    const ms = this.#budgetEndsAt - performance.now();
    if (this.stopped || ms <= 0 || !this.#tab.request || !rows.some((row) => row.unresolved)) return rows;
    if ((await options.pacer.status(linkScope(this.#scope), this.#context)).cooldown) return rows;
    const resolved = [...rows];
    const resolveAll = (signal: AbortSignal): Promise<unknown> =>
      Promise.all(
        rows.map(async ({ unresolved, ...row }, index) => {
          const url = unresolved && (await this.#follow(row.url, index, signal).catch(() => undefined));
          if (url) resolved[index] = { ...row, url };
        }),
      );
    // When the budget or the deadline runs out, the links found so far are kept and the others stay marked.
    const limit = { ms, signal: deadline.signal, onTimeout: () => new Error("Out of budget") };
    await withTimeout(limit, resolveAll).catch(() => deadline.throwIfCancelled());
    if (this.stopped === "pushback") await this.#coolDown(linkScope(this.#scope));
    return [...resolved];
  }

  /** Has routing prefer other engines for a while, if this one would not let most of `rows` be resolved. */
  async demoteIfUnresolved(rows: EngineResult[]): Promise<void> {
    const wasRefused = this.stopped || performance.now() >= this.#budgetEndsAt - AFTER_HOLD_MS;
    if (wasRefused && isMostlyUnresolved(rows)) await this.#coolDown(unresolvedScope(this.#scope));
  }

  async #coolDown(scope: CooldownScope): Promise<void> {
    const pushback = { reason: "blocked", durationMs: LINK_COOLDOWN_MS } as const;
    await this.#context.options.pacer.coolDown(scope, pushback, this.#context);
  }

  async #follow(link: string, rank: number, signal: AbortSignal): Promise<string | undefined> {
    let url = link;
    for (let sent = 0; sent < MAX_REQUESTS_PER_LINK; sent++) {
      // After a long hold no new link is begun, but those that were held briefly are finished.
      const maySend = (): boolean => !this.stopped || (this.stopped === "hold" && sent > 0);
      const next = await this.#requests.add(
        async () => (maySend() ? this.#request(url, signal) : undefined),
        {
          priority: -rank,
        },
      );
      if (!next || !isWebUrl(next.url)) return undefined;
      if ("delayMs" in next) await sleep(next.delayMs + HOLD_MARGIN_MS, signal);
      else if (next.kind === "target") return next.url;
      url = next.url;
    }
    return undefined;
  }

  /** Requests one link, and gives where to go on: nowhere after a failure, pushback or a long hold. */
  async #request(
    url: string,
    outer: AbortSignal,
  ): Promise<Extract<LinkStep, { url: string }> | LinkHold | undefined> {
    outer.throwIfAborted();
    const limit = { ms: REQUEST_TIMEOUT_MS, signal: outer, onTimeout: () => new Error("No reply") };
    const reply = await withTimeout(limit, async (signal) => this.#tab.request?.(url, { signal }));
    if (!reply) return undefined;
    const step = this.#engine.readLink?.(reply) ?? readRedirect(reply);
    if ("url" in step) return step;
    const hold = step.kind === "hold" ? this.#engine.readHold?.(reply) : undefined;
    if (hold && hold.delayMs <= this.#maxHoldMs()) return hold;
    if (step.kind !== "failed") this.stopped = step.kind;
    return undefined;
  }

  /** A hold is waited out within the page's budget, and within half of the call's time, so failover stays possible. */
  #maxHoldMs(): number {
    const budgetMs = this.#budgetEndsAt - performance.now() - AFTER_HOLD_MS;
    return Math.min(budgetMs, this.#context.deadline.remainingMs() / 2);
  }
}

/** How a link's reply is read for an engine that does not say. */
function readRedirect({ url, status, location }: LinkReply): LinkStep {
  if (status === 403 || status === 429) return { kind: "pushback" };
  if (status < 300 || status >= 400 || !location || !URL.canParse(location, url)) return { kind: "failed" };
  const next = new URL(location, url);
  return { kind: next.origin === new URL(url).origin ? "hop" : "target", url: next.href };
}
