import PQueue from "p-queue";
import type { SearchAnswer, Warning } from "../../core/answers.js";
import { isSearchwrightError } from "../../core/errors.js";
import { abortable } from "../../core/util/time.js";
import type { Call } from "../call.js";
import type { Step } from "../challenges/step.js";
import type { ClientParts } from "../parts.js";
import { cachedAnswer, keepAnswer } from "./cache.js";
import type { SearchRequest } from "./request.js";
import { type PausedSearch, type SearchParts, SearchRun } from "./run.js";
import { SingleFlight } from "./single-flight.js";

/** Pacing allows about one search per engine at a time; this bounds the tabs when it is off. */
const MAX_SEARCH_TABS = 6;

/** The search flow's front: the cache, then an identical search in flight, then the engines. */
export class Searcher {
  readonly #parts: SearchParts;
  readonly #shared = new SingleFlight<SearchAnswer | PausedSearch>();

  constructor({ options: setup, heldTabs: desk, events, workers }: ClientParts) {
    const choosing = new PQueue({ concurrency: 1 });
    const tabs = new PQueue({ concurrency: MAX_SEARCH_TABS });
    this.#parts = { setup, desk, events, workers, choosing, tabs, tickets: new Set() };
  }

  /** Searches that wait for a slot or a tab. */
  get queued(): number {
    return this.#parts.tickets.size + this.#parts.tabs.size;
  }

  async search(request: SearchRequest, call: Call, earlier?: PausedSearch): Promise<Step<SearchAnswer>> {
    const warnings: Warning[] = [];
    const warn = (warning: Warning): void => void warnings.push(warning);
    const lookUp = call.budget.race(
      "The search",
      call.signal,
      cachedAnswer(this.#parts.setup, request, { warn }),
    );
    const cached = await (earlier ? lookUp.catch(missIfLate) : lookUp);
    if (cached) return cached;
    const stage = earlier && (earlier.givenUp ? "given up" : "cleared");
    const key = [
      request.key,
      request.cache,
      call.budget.timeoutMs,
      call.budget.withinMs,
      call.strategy.askFirst,
      stage,
    ].join();
    const outcome = await this.#shared.run(key, call, (own) => this.#ask(request, own, warnings, earlier));
    // Each caller gets an answer of its own to change.
    if (!("held" in outcome)) return structuredClone(outcome);
    return {
      kind: "pause",
      held: outcome.held,
      attempts: outcome.attempts,
      proceed: (later) => this.search(request, later, outcome),
      giveUp: (later, givenUp) => this.search(request, later, { ...outcome, givenUp }),
    };
  }

  #ask(
    request: SearchRequest,
    call: Call,
    warnings: Warning[],
    earlier?: PausedSearch,
  ): Promise<SearchAnswer | PausedSearch> {
    const { setup } = this.#parts;
    return call.budget.run("The search", call.signal, async (deadline) => {
      const run = new SearchRun(this.#parts, request, call, deadline);
      warnings.forEach(run.warn);
      const outcome = await run.run(earlier);
      if (!("held" in outcome))
        await abortable(keepAnswer(setup, request, outcome), deadline.signal).catch(() => {});
      return outcome;
    });
  }
}

/** A search that has been under way has attempts and findings to end with, even when its time is up. */
function missIfLate(error: unknown): undefined {
  if (!isSearchwrightError(error, "timeout")) throw error;
}
