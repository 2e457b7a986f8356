import PQueue from "p-queue";
import type { Tab } from "../../core/driver.js";
import type { EngineResult, LinkStep, PageEngine } from "../../core/engine.js";
import type { LinkReply } from "../../core/page.js";
import { abortable, withTimeout } from "../../core/util/time.js";
import { isWebUrl } from "../../core/util/urls.js";
import type { CooldownScope } from "../../pacing/pacer.js";
import { linkLane } from "../cooldown-scope.js";
import type { SearchContext } from "./context.js";

const AT_ONCE = 4;
const MAX_HOPS = 3;
const BUDGET_PER_PAGE_MS = 5000;
const REST_AFTER_PUSHBACK_MS = 600_000;

/** Finds where an engine's opaque links lead, by asking as the browser would. */
export class LinkResolver {
  /** Why no more links are asked for in this attempt. */
  stopped?: "hold" | "pushback";
  #budgetMs = BUDGET_PER_PAGE_MS;
  readonly #context: SearchContext;
  readonly #engine: PageEngine;
  readonly #lane: CooldownScope;
  readonly #tab: Tab;

  constructor(context: SearchContext, engine: PageEngine, lane: CooldownScope, tab: Tab) {
    this.#context = context;
    this.#engine = engine;
    this.#lane = linkLane(lane);
    this.#tab = tab;
  }

  beginPage(): void {
    this.#budgetMs = BUDGET_PER_PAGE_MS;
  }

  /** The same rows in the same order, each with its destination if that could be found in time. */
  async resolve(rows: EngineResult[]): Promise<EngineResult[]> {
    const { setup, deadline } = this.#context;
    if (this.stopped || this.#budgetMs <= 0 || !this.#tab.request || !rows.some((row) => row.unresolved))
      return rows;
    if ((await setup.pacer.status(this.#lane, this.#context)).cooldown) return rows;
    const resolved = [...rows];
    const began = performance.now();
    const resolveAll = (signal: AbortSignal): Promise<unknown> =>
      new PQueue({ concurrency: AT_ONCE }).addAll(
        rows.map(({ unresolved, ...row }, index) => async () => {
          const url = unresolved && (await this.#follow(row.url, signal).catch(() => undefined));
          if (url) resolved[index] = { ...row, url };
        }),
      );
    // Out of budget or out of time, the links found so far stand and the rest stay marked.
    const limit = {
      ms: this.#budgetMs,
      signal: deadline.signal,
      onTimeout: () => new Error("Out of budget"),
    };
    await withTimeout(limit, resolveAll).catch(() => deadline.throwIfCancelled());
    this.#budgetMs -= performance.now() - began;
    if (this.stopped === "pushback") {
      await setup.pacer.coolDown(
        this.#lane,
        { reason: "blocked", durationMs: REST_AFTER_PUSHBACK_MS },
        this.#context,
      );
    }
    return [...resolved];
  }

  async #follow(link: string, signal: AbortSignal): Promise<string | undefined> {
    let url = link;
    for (let hops = 0; hops < MAX_HOPS && !this.stopped && !signal.aborted; hops++) {
      const reply = await abortable(Promise.resolve(this.#tab.request?.(url, { signal })), signal);
      if (!reply) return undefined;
      const step = this.#engine.readLink?.(reply) ?? readRedirect(reply);
      if (step.kind === "pushback") this.stopped = step.kind;
      if (step.kind === "hold") this.stopped ??= step.kind;
      if (!("url" in step) || !isWebUrl(step.url)) return undefined;
      if (step.kind === "target") return step.url;
      url = step.url;
    }
    return undefined;
  }
}

/** How a link's reply is read for an engine that does not say. */
function readRedirect({ url, status, location }: LinkReply): LinkStep {
  if (status === 403 || status === 429) return { kind: "pushback" };
  if (status < 300 || status >= 400 || !location || !URL.canParse(location, url)) return { kind: "failed" };
  const next = new URL(location, url);
  return { kind: next.origin === new URL(url).origin ? "hop" : "target", url: next.href };
}
