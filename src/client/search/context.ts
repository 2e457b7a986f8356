import { type Advice, wordReasons } from "../../core/advice.js";
import type { Warning } from "../../core/answers.js";
import type { EngineResult, SearchEngine } from "../../core/engine.js";
import { SearchwrightError } from "../../core/errors.js";
import type { AddressGuard } from "../../core/guard.js";
import { describeDuration, withTimeout } from "../../core/util/time.js";
import { createGuard } from "../../network/guard.js";
import type { Pushback } from "../../pacing/cooldowns.js";
import type { CooldownScope } from "../../pacing/pacer.js";
import type { ChallengeSite } from "../challenges/site.js";
import type { ResolvedOptions } from "../resolved-options.js";
import type { Deadline } from "../time-budget.js";
import type { ClientEvent } from "../types.js";
import type { ContentWorkers } from "../workers/content-workers.js";
import type { SearchRequest } from "./request.js";

/** What the parts of one search share. It serves as their `StoreContext` too. */
export interface SearchContext {
  readonly setup: ResolvedOptions;
  readonly request: SearchRequest;
  readonly deadline: Deadline;
  readonly workers: ContentWorkers;
  warn(warning: Warning): void;
  emit(event: ClientEvent): void;
  /** Takes over a challenged tab, and gives the attempt's failure. */
  hold(obstacle: ChallengeSite): SearchwrightError;
}

/** What one engine gave. */
export interface EngineResults {
  engine: SearchEngine;
  driver: string;
  results: EngineResult[];
  /** These count only if the finding is used. */
  warnings: Warning[];
  correctedQuery?: string;
  /** Why the results are thought to be for some other query. */
  offTopic?: string;
}

/** The guard for an engine's searches, which admits its `baseUrl`. */
export function engineGuard({ network }: ResolvedOptions, { baseUrl }: SearchEngine): AddressGuard {
  return createGuard(network, { admit: baseUrl ? [baseUrl] : [] });
}

/** Runs `work` within the time that one page of an engine may take. */
export function withinPageTime<T>(
  { setup, deadline }: SearchContext,
  engine: string,
  work: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  const ms = setup.pageTimeoutMs;
  const onTimeout = (): Error =>
    new SearchwrightError("timeout", `${engine} gave no results within ${describeDuration(ms)}.`);
  return withTimeout({ ms, signal: deadline.signal, onTimeout }, work);
}

/** Starts the rest that follows a block or challenge. */
export async function coolDown(
  context: SearchContext,
  lane: CooldownScope,
  pushback: Pushback,
): Promise<void> {
  const { reason } = pushback;
  const durationMs = await context.setup.pacer.coolDown(lane, pushback, context);
  if (durationMs > 0)
    context.emit({ type: "cooldown", engine: lane.engine, driver: lane.driver, durationMs, reason });
}

export function challengedWarning(engine: string, signIn = false): Warning {
  const message = signIn
    ? wordReasons([{ fact: `${engine} is asking for a sign-in.`, advice: signInAdvice(engine) }])
    : `${engine} is asking for a CAPTCHA. A person can clear it with web.login("${engine}") or \`searchwright login ${engine}\`.`;
  return { code: "engine_challenged", message };
}

export function signInAdvice(engine: string): Advice[] {
  return [
    `sign in once with web.login("${engine}") or \`searchwright login ${engine}\``,
    "use the relay driver to search in a Chrome that is signed in",
  ];
}
