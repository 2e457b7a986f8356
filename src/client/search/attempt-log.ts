import type { Attempt } from "../../core/answers.js";
import { isSearchwrightError, SearchwrightError } from "../../core/errors.js";
import type { CooldownScope } from "../../pacing/pacer.js";
import type { EngineResults } from "./context.js";

/** What a search has tried and found so far. */
export interface Progress {
  attempts: Attempt[];
  findings: EngineResults[];
}

/** Keeps a search's progress, and names its failure. */
export class AttemptLog implements Progress {
  readonly attempts: Attempt[];
  readonly findings: EngineResults[];
  /** The attempts that decide the error code: not those before a solve, nor one that was tried again. */
  readonly #decisive: { attempt: Attempt; error?: SearchwrightError }[] = [];
  #retryAfterMs?: number;

  constructor({ attempts = [], findings = [] }: Partial<Progress> = {}) {
    this.attempts = [...attempts];
    this.findings = [...findings];
  }

  /** Goes on from attempts whose challenges nobody will solve, which makes them blocks. */
  static givenUp({ attempts, findings }: Progress, reason: SearchwrightError): AttemptLog {
    const tally = new AttemptLog({ findings });
    for (const each of attempts) {
      const attempt: Attempt =
        each.outcome === "action_required" ? { ...each, outcome: "blocked", message: reason.message } : each;
      const { outcome, message = "", action } = attempt;
      const isFailure = outcome !== "ok" && outcome !== "empty" && outcome !== "off_topic";
      tally.attempts.push(attempt);
      tally.#decisive.push({
        attempt,
        error: isFailure ? new SearchwrightError(outcome, message, { action }) : undefined,
      });
    }
    return tally;
  }

  add(
    { engine, driver }: Pick<CooldownScope, "engine" | "driver">,
    ms: number,
    outcome: EngineResults | SearchwrightError,
    decisive = true,
  ): Attempt {
    const attempt: Attempt = { engine, driver, ...describe(engine, outcome), durationMs: Math.round(ms) };
    const error = isSearchwrightError(outcome) ? outcome : undefined;
    if (!isSearchwrightError(outcome)) this.findings.push(outcome);
    if (decisive) this.#decisive.push({ attempt, error });
    this.attempts.push(attempt);
    this.noteRetry(error?.retryAfterMs);
    return attempt;
  }

  /** Notes when an engine could be asked again. The error gives the soonest. */
  noteRetry(ms: number | undefined): void {
    if (ms) this.#retryAfterMs = Math.min(ms, this.#retryAfterMs ?? ms);
  }

  /** The one error for a search in which nothing worked. */
  failure(): SearchwrightError {
    const errors = this.#decisive.map(({ error }) => error);
    const [first] = errors;
    const alike = first && errors.every((error) => error?.code === first.code) ? first : undefined;
    const reasons = joinReasons(this.#decisive.flatMap(({ attempt }) => attempt.message ?? []));
    return new SearchwrightError(
      alike?.code ?? "all_engines_failed",
      alike ? reasons : `No engine could answer. ${reasons}`,
      {
        attempts: this.attempts,
        retryAfterMs: this.#retryAfterMs,
        retryable: errors.some((error) => error?.retryable),
        action: errors.find((error) => error?.action)?.action,
        status: alike?.status,
        cause: alike?.cause,
      },
    );
  }
}

/** A message's first sentence says what happened. The advice after it is given once, after all that share it. */
function joinReasons(messages: string[]): string {
  const factsByAdvice = new Map<string, string[]>();
  for (const message of new Set(messages)) {
    const [, fact = message, advice = ""] = /^(.*?\.) (.+)$/s.exec(message) ?? [];
    // Messages with no advice keep their places.
    const key = advice || message;
    factsByAdvice.set(key, [...(factsByAdvice.get(key) ?? []), ...(advice ? [fact] : [])]);
  }
  return [...factsByAdvice].flatMap(([advice, facts]) => [...facts, advice]).join(" ");
}

function describe(
  engine: string,
  outcome: EngineResults | SearchwrightError,
): Pick<Attempt, "outcome" | "message" | "action"> {
  if (isSearchwrightError(outcome)) {
    return {
      outcome: outcome.code,
      message: outcome.message,
      ...(outcome.action && { action: outcome.action }),
    };
  }
  if (outcome.offTopic) return { outcome: "off_topic", message: `${engine}: ${outcome.offTopic}` };
  return { outcome: outcome.results.length > 0 ? "ok" : "empty" };
}
