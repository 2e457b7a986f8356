import type { Warning } from "../../core/answers.js";
import type { EngineResult, SearchEngine } from "../../core/engine.js";
import { SearchwrightError } from "../../core/errors.js";
import type { AddressGuard } from "../../core/guard.js";
import { describeDuration, withTimeout } from "../../core/util/time.js";
import { createGuard } from "../../network/guard.js";
import type { Pushback } from "../../pacing/cooldowns.js";
import type { CooldownScope } from "../../pacing/pacer.js";
import type { HeldTab } from "../challenges/held-tab.js";
import type { ClientParts } from "../parts.js";
import type { ResolvedOptions } from "../resolved-options.js";
import type { Deadline } from "../time-budget.js";
import type { AnswerFields } from "./fields.js";
import type { SearchRequest } from "./request.js";

/** What the steps of one search share. It is also their `StoreContext`. */
export interface SearchContext extends ClientParts {
  request: SearchRequest;
  deadline: Deadline;
  /** How long before the deadline other engines must end, so that a fallback engine can still answer. */
  fallbackTimeMs: number;
  warn(warning: Warning): void;
  /** Starts the cooldown that follows a block or a challenge, and reports it. */
  coolDown(scope: CooldownScope, pushback: Pushback): Promise<void>;
}

/** What one engine answered. */
export interface EngineResults {
  engine: SearchEngine;
  driver: string;
  results: EngineResult[];
  fields: AnswerFields;
  /** These reach the caller only if the results are used. */
  warnings: Warning[];
  /** Why the results seem to be for another query. */
  offTopic?: string;
}

/** How one attempt ended. `not-sent` leaves the engine to be asked again, as when a cooldown began meanwhile. */
export type AttemptResult =
  | { kind: "results"; results: EngineResults }
  | { kind: "challenge"; held: HeldTab }
  | { kind: "failed"; error: SearchwrightError }
  | { kind: "not-sent" };

/** The address guard for an engine's searches, which admits its `baseUrl`. */
export function engineGuard({ network }: ResolvedOptions, { baseUrl }: SearchEngine): AddressGuard {
  return createGuard(network, { admit: baseUrl ? [baseUrl] : [] });
}

/** Runs `work` within `pageTimeoutMs`, the limit for one page of an engine. */
export function withPageTimeout<T>(
  { options, deadline }: SearchContext,
  engine: string,
  work: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  const ms = options.pageTimeoutMs;
  const onTimeout = (): Error =>
    new SearchwrightError("timeout", `${engine} gave no results within ${describeDuration(ms)}.`);
  return withTimeout({ ms, signal: deadline.signal, onTimeout }, work);
}
