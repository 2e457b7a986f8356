import { type Advice, createError, wordReasons } from "../../core/advice.js";
import type { Warning } from "../../core/answers.js";
import type { PageKind } from "../../core/engine.js";
import { isSearchwrightError, messageOf, SearchwrightError } from "../../core/errors.js";
import { retryAfterMs } from "../../core/util/retry-after.js";
import { describeDuration } from "../../core/util/time.js";
import type { ScopeStatus } from "../../pacing/pacer.js";

/** The error for a page that holds neither an answer nor a challenge. */
export function pageFailure(
  engine: string,
  kind: PageKind,
  status = 200,
  retryAfter?: string,
): SearchwrightError {
  if (kind === "blocked" || status === 403 || status === 429) {
    const fact = `${engine} refused the search${status >= 400 ? ` (HTTP ${status})` : ""}, with nothing to solve.`;
    return createError("blocked", fact, ["wait", "use another engine"], {
      retryAfterMs: retryAfterMs(retryAfter),
    });
  }
  const unrecognized = (fact: string, advice: string): SearchwrightError =>
    createError("unrecognized_page", `${engine} ${fact}`, [advice]);
  if (kind === "consent") {
    const advice = `answer it once with \`searchwright login ${engine}\``;
    return unrecognized("shows a consent page that could not be declined.", advice);
  }
  if (kind === "pending") return unrecognized("needs scripts to run.", "use a driver with a browser");
  if (status >= 400) {
    const details = { status, retryable: status >= 500 };
    return new SearchwrightError("http_error", `${engine} answered with HTTP ${status}.`, details);
  }
  const advice = "run `searchwright doctor --live --save DIR` to keep such a page for a bug report";
  return unrecognized("sent a page that was not understood. The markup may have changed.", advice);
}

/** The error for an engine that was not asked, because of a cooldown or a slot past the deadline. */
export function skippedFailure(engine: string, { waitMs, cooldown }: ScopeStatus): SearchwrightError {
  const wait = describeDuration(waitMs);
  const details = { retryAfterMs: Math.ceil(waitMs) };
  if (cooldown?.signIn) {
    const fact = `${engine} asked for a sign-in, and its cooldown lasts another ${wait}.`;
    return createError("rate_limited", fact, signInAdvice(engine), { ...details, action: "login" });
  }
  const [fact, ...advice]: [string, ...Advice[]] = !cooldown
    ? [`${engine}'s next slot is in ${wait}, past the deadline.`, { raise: "timeoutMs" }]
    : cooldown.reason === "blocked"
      ? [`${engine} is in a cooldown for ${wait} after a block.`]
      : [
          `${engine} is in a cooldown for ${wait} after a CAPTCHA.`,
          `clear it with \`searchwright login ${engine}\``,
        ];
  return createError("rate_limited", fact, [{ retry: "then" }, ...advice], details);
}

/** Anything thrown in an attempt, as a typed error. An untyped one comes from a user's engine or driver. */
export function asFailure(engine: string, error: unknown): SearchwrightError {
  if (isSearchwrightError(error)) return error;
  return new SearchwrightError("engine_error", `${engine} failed: ${messageOf(error)}`, { cause: error });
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
