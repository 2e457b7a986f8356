import { stripVTControlCharacters } from "node:util";
import { type Advice, createError, errorFrom, reasonsOf } from "../core/advice.js";
import { isSearchwrightError, messageOf, SearchwrightError } from "../core/errors.js";
import { describeValue } from "../core/util/describe-value.js";
import type { Secrets } from "./secrets/secrets.js";

const START_AGAIN = "start a new session with {browser_start_session} (in code, start())";
const TAKE_SNAPSHOT = "take a new snapshot with {browser_snapshot}";
const MESSAGE_CHARS = 2000;

/** The reasons that Playwright's call log gives for waiting on an element. */
const NOT_ACTIONABLE = /element is (?:not \w+|outside of the viewport)|intercepts pointer events/g;

export function actionFailed(fact: string, ...advice: Advice[]): SearchwrightError {
  return createError("browser_action_failed", fact, advice);
}

export function sessionGone(why: string): SearchwrightError {
  return createError("session_expired", `${why}.`, [START_AGAIN]);
}

export function browserGone(): SearchwrightError {
  const fact = "The browser crashed or stopped answering, and this session was lost with it.";
  return createError("browser_unavailable", fact, [START_AGAIN]);
}

export function staleRef(ref: string): SearchwrightError {
  const fact = `The ref ${describeValue(ref)} is stale or unknown in the active tab.`;
  return actionFailed(fact, `${TAKE_SNAPSHOT}, and use a ref from it`);
}

export function refusedScheme(scheme: string): SearchwrightError {
  const message = `Refused a ${scheme} URL: only http and https pages can be opened.`;
  return new SearchwrightError("address_refused", message);
}

/**
 * Any failure as a redacted `SearchwrightError`. Playwright's call log quotes truncated markup, which could hold
 * part of a password. So the log is left out, and the original error is not kept as the cause.
 */
export function redactedError(thrown: unknown, secrets: Secrets): SearchwrightError {
  const error = isSearchwrightError(thrown) ? thrown : fromBackend(messageOf(thrown));
  const reasons = reasonsOf(error).map(({ fact, advice }) => ({
    fact: secrets.redact(fact, MESSAGE_CHARS),
    advice: advice.map((each) => (typeof each === "string" ? secrets.redact(each) : each)),
  }));
  return errorFrom({ code: error.code, retryable: error.retryable, reasons });
}

function fromBackend(text: string): SearchwrightError {
  const [head = "", log = ""] = stripVTControlCharacters(text).split("\nCall log:");
  const reason = head.replace(/^\w+\.\w+: (Error: )?|\n\s+at .*/g, "").trim();
  if (/not attached to the DOM|context was destroyed|Frame was detached|find context/i.test(reason)) {
    return actionFailed("The page changed during the call.", TAKE_SNAPSHOT);
  }
  const blocker = log.match(NOT_ACTIONABLE)?.at(-1);
  if (/^Timeout/.test(reason) && (!blocker || /performing \w+ action\s*$/.test(log))) {
    return createError("timeout", "The page did not respond in time.", [TAKE_SNAPSHOT]);
  }
  if (!blocker) return actionFailed(reason);
  const why = blocker.startsWith("element") ? `the ${blocker}` : "another element covers it";
  return actionFailed(`The element cannot be used: ${why}.`, TAKE_SNAPSHOT);
}
