import PQueue from "p-queue";
import type { SearchAnswer, Warning } from "../../core/answers.js";
import { isSearchwrightError } from "../../core/errors.js";
import { abortable } from "../../core/util/time.js";
import type { Call } from "../call.js";
import type { Step } from "../challenges/step.js";
import type { ClientParts } from "../parts.js";
import { cacheAnswer, cachedAnswer } from "./cache.js";
import type { SearchRequest } from "./request.js";
import { type PausedSearch, type SearchParts, SearchRun } from "./run.js";
import { SingleFlight } from "./single-flight.js";

/** Pacing allows about one search per engine at a time; this bounds the tabs when it is off. */
const MAX_SEARCH_TABS = 6;

/** The search flow: it tries the cache, then an identical search in flight, then the engines. */
export class Searcher {
  readonly #parts: SearchParts;
  readonly #singleFlight = new SingleFlight<SearchAnswer | PausedSearch>();

  constructor(parts: ClientParts) {
    const choosing = new PQueue({ concurrency: 1 });
    const tabs = new PQueue({ concurrency: MAX_SEARCH_TABS });
    this.#parts = { ...parts, choosing, tabs, reservations: new Set() };
  }

  /** Searches that wait for a slot or a tab. */
  get queued(): number {
    return this.#parts.reservations.size + this.#parts.tabs.size;
  }

  async search(request: SearchRequest, call: Call, earlier?: PausedSearch): Promise<Step<SearchAnswer>> {
    const warnings: Warning[] = [];
    const warn = (warning: Warning): void => void warnings.push(warning);
    const lookUp = call.budget.race(
      "The search",
      call.signal,
      cachedAnswer(this.#parts.options, request, { warn }),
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
    const outcome = await this.#singleFlight.run(key, call, (own) =>
      this.#ask(request, own, warnings, earlier),
    );
    // Each caller gets its own copy, since callers may change the answer.
    if (!("held" in outcome)) return structuredClone(outcome);
    return {
      kind: "pause",
      held: outcome.held,
      attempts: outcome.log.attempts,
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
    return call.budget.run("The search", call.signal, async (deadline) => {
      const run = new SearchRun(this.#parts, request, call, deadline, earlier);
      warnings.forEach(run.warn);
      const outcome = await run.run();
      if (!("held" in outcome))
        await abortable(cacheAnswer(this.#parts.options, request, outcome), deadline.signal).catch(() => {});
      return outcome;
    });
  }
}

/** A resumed search treats a late cache lookup as a miss, because it can still answer with its earlier results. */
function missIfLate(error: unknown): undefined {
  if (!isSearchwrightError(error, "timeout")) throw error;
}
