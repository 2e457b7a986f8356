import type { ErrorCode, SearchwrightError } from "../../core/errors.js";
import { describeDuration } from "../../core/util/time.js";
import type { ToolCall } from "../tool.js";

const OPTION_NAMES =
  /\b(maxTokens|safeSearch|includeDomains|excludeDomains|includeHtml|fullPage|nextCursor)\b/g;
const SOLVE_URL = /\bhttps?:\/\/[^\s"]+\/solve\/[\w-]{20,}/g;

/** A message of the client, with options named as the tools name them and solve URLs that the caller reaches. */
export function inToolTerms(message: string, call: ToolCall): string {
  return message
    .replaceAll(", or raise timeoutMs", "")
    .replace(OPTION_NAMES, (name) => name.replace(/[A-Z]/, (letter) => `_${letter.toLowerCase()}`))
    .replace(SOLVE_URL, call.reachable);
}

/** Says what the person has to do, and where. Nothing follows the URL, so that it is copied whole. */
export function askThePerson(need: { action?: string; solveUrl?: string }, call: ToolCall): string {
  const task = need.action === "login" ? "sign in" : "solve a CAPTCHA";
  const place = need.solveUrl
    ? `at ${call.reachable(need.solveUrl)}`
    : "in the browser tab that is held open.";
  return `The user has to ${task} ${place}`;
}

const ANOTHER_SOURCE = "Use another source.";
const TELL_THE_USER = "Tell the user: trying again will not help until this is fixed.";

/** The client's messages speak to a programmer. These say what a model can do, where those do not. */
const NEXT_STEPS: Partial<Record<ErrorCode, string>> = {
  invalid_input: "Correct the arguments and call again.",
  token_expired: "",
  cursor_expired: "",
  address_refused: ANOTHER_SOURCE,
  http_error: ANOTHER_SOURCE,
  too_large: ANOTHER_SOURCE,
  unsupported_content: ANOTHER_SOURCE,
  unrecognized_page: "Try another engine.",
  browser_unavailable: TELL_THE_USER,
  closed: TELL_THE_USER,
};

/** What went wrong, and what the model should do next. */
export function explain(error: SearchwrightError, call: ToolCall): string {
  const when = error.retryAfterMs ? `in ${describeDuration(error.retryAfterMs)}` : "later";
  const next = error.retryable ? `Try again ${when}.` : (NEXT_STEPS[error.code] ?? ANOTHER_SOURCE);
  const message = inToolTerms(error.message, call);
  return error.retryable && /\btry (again|once more)\b/i.test(message)
    ? message
    : `${message} ${next}`.trim();
}
