import { stripVTControlCharacters } from "node:util";
import { isSearchwrightError, messageOf, SearchwrightError } from "../core/errors.js";
import { describeValue } from "../core/util/describe-value.js";
import type { Secrets } from "./secrets/secrets.js";

const START_AGAIN = "Start a new session with browser_start_session (in code, start()).";
const MESSAGE_CHARS = 2000;

/** What the backend's log gives as the reason why it kept waiting for an element. */
const OBSTACLE = /element is (?:not \w+|outside of the viewport)|intercepts pointer events/g;

export function actionFailed(message: string): SearchwrightError {
  return new SearchwrightError("browser_action_failed", message);
}

export function sessionGone(why: string): SearchwrightError {
  return new SearchwrightError("session_expired", `${why}. ${START_AGAIN}`);
}

export function browserGone(): SearchwrightError {
  const message = `The browser crashed, and this session was lost with it. ${START_AGAIN}`;
  return new SearchwrightError("browser_unavailable", message);
}

export function staleRef(ref: string): SearchwrightError {
  return actionFailed(
    `The ref ${describeValue(ref)} is stale or unknown in the active tab. Take a new snapshot with browser_snapshot, and use a ref from it.`,
  );
}

export function refusedScheme(scheme: string): SearchwrightError {
  return new SearchwrightError(
    "address_refused",
    `Refused a ${scheme} address: only http and https pages can be opened.`,
  );
}

/**
 * Any failure as one of ours, redacted. The backend's log quotes the page's markup, cut short, which could be
 * part of a password. So the log is left out, and the original is not kept as the cause.
 */
export function explain(error: unknown, secrets: Secrets): SearchwrightError {
  const { code, message, retryable } = isSearchwrightError(error) ? error : fromBackend(messageOf(error));
  return new SearchwrightError(code, secrets.redact(message, MESSAGE_CHARS), { retryable });
}

function fromBackend(text: string): SearchwrightError {
  const [head = "", log = ""] = stripVTControlCharacters(text).split("\nCall log:");
  const reason = head.replace(/^\w+\.\w+: (Error: )?|\n\s+at .*/g, "").trim();
  if (/not attached to the DOM|context was destroyed|Frame was detached|find context/i.test(reason)) {
    return actionFailed("The page changed during the call. Take a new snapshot with browser_snapshot.");
  }
  const obstacle = log.match(OBSTACLE)?.at(-1);
  if (/^Timeout/.test(reason) && (!obstacle || /performing \w+ action\s*$/.test(log))) {
    return new SearchwrightError(
      "timeout",
      "The page did not respond in time. Take a new snapshot with browser_snapshot.",
    );
  }
  if (!obstacle) return actionFailed(reason);
  const why = obstacle.startsWith("element") ? `the ${obstacle}` : "another element covers it";
  return actionFailed(`The element cannot be used: ${why}. Take a new snapshot with browser_snapshot.`);
}
