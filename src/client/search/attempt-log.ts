import { errorFrom, type Reason, reasonsOf } from "../../core/advice.js";
import type { Attempt } from "../../core/answers.js";
import { isSearchwrightError, type SearchwrightError } from "../../core/errors.js";
import type { CooldownScope } from "../../pacing/pacer.js";
import type { EngineResults } from "./context.js";

interface LogEntry extends Pick<CooldownScope, "engine" | "driver"> {
  durationMs: number;
  result: EngineResults | SearchwrightError;
  /** Set for an attempt that was made again, after a crash or a solve. It has no say in the search's error. */
  superseded?: boolean;
}

/** What a search has tried and found so far. */
export class AttemptLog {
  readonly #entries: LogEntry[];
  #retryAfterMs?: number;

  constructor(entries: LogEntry[] = []) {
    this.#entries = entries;
  }

  get attempts(): Attempt[] {
    return this.#entries.map(attemptOf);
  }

  get engineResults(): EngineResults[] {
    return this.#entries.flatMap(({ result }) => (isSearchwrightError(result) ? [] : result));
  }

  /** A copy to go on with after a solve. */
  afterSolve(): AttemptLog {
    return new AttemptLog(this.#entries.map((entry) => ({ ...entry, superseded: true })));
  }

  /** A copy to go on with when nobody will solve the challenges, which makes them blocks. */
  afterGivingUp(reason: SearchwrightError): AttemptLog {
    const asBlock = (result: LogEntry["result"]): LogEntry["result"] =>
      isSearchwrightError(result, "action_required")
        ? errorFrom({ code: "blocked", reasons: reasonsOf(reason), action: result.action })
        : result;
    return new AttemptLog(
      this.#entries.map((entry) => ({ ...entry, result: asBlock(entry.result), superseded: false })),
    );
  }

  add(entry: LogEntry): Attempt {
    this.#entries.push(entry);
    if (isSearchwrightError(entry.result)) this.noteRetry(entry.result.retryAfterMs);
    return attemptOf(entry);
  }

  /** Notes when an engine could be asked again. The search's error gives the soonest. */
  noteRetry(ms: number | undefined): void {
    if (ms) this.#retryAfterMs = Math.min(ms, this.#retryAfterMs ?? ms);
  }

  /** The one error for a search in which nothing worked. It has the attempts' code if they all share one. */
  failure(): SearchwrightError {
    const entries = this.#entries.filter(({ superseded }) => !superseded);
    const errors = entries.map(({ result }) => (isSearchwrightError(result) ? result : undefined));
    const [first] = errors;
    const common = first && errors.every((error) => error?.code === first.code) ? first : undefined;
    const summary = common ? [] : [{ fact: "No engine could answer.", advice: [] }];
    return errorFrom({
      code: common?.code ?? "all_engines_failed",
      reasons: [...summary, ...entries.flatMap(reasonsFor)],
      attempts: this.attempts,
      retryAfterMs: this.#retryAfterMs,
      retryable: errors.some((error) => error?.retryable),
      action: errors.find((error) => error?.action)?.action,
      status: common?.status,
      cause: common?.cause,
    });
  }
}

function reasonsFor(entry: LogEntry): Reason[] {
  if (isSearchwrightError(entry.result)) return reasonsOf(entry.result);
  const { message } = attemptOf(entry);
  return message ? [{ fact: message, advice: [] }] : [];
}

function attemptOf({ engine, driver, durationMs, result }: LogEntry): Attempt {
  const outcome: Pick<Attempt, "outcome" | "message" | "action"> = isSearchwrightError(result)
    ? { outcome: result.code, message: result.message, ...(result.action && { action: result.action }) }
    : result.offTopic
      ? { outcome: "off_topic", message: `${engine}: ${result.offTopic}` }
      : { outcome: result.results.length > 0 ? "ok" : "empty" };
  return { engine, driver, ...outcome, durationMs: Math.round(durationMs) };
}
