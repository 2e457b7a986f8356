import { reasonsOf, wordReasons } from "../../core/advice.js";
import type { ErrorCode, SearchwrightError } from "../../core/errors.js";
import { describeDuration } from "../../core/util/time.js";
import type { ToolCall } from "../tool.js";

/** An option's or field's name as the tools spell it. */
export function snakeCase(name: string): string {
  return name.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
}

/** Passes fields on under snake_case names, so that a field added to an answer or row reaches the model. */
export function snakeCased(fields: object): object {
  return Object.fromEntries(Object.entries(fields).map(([name, value]) => [snakeCase(name), value]));
}

/** Says what the person has to do, and where. Nothing follows the URL, so that it is copied whole. */
export function askThePerson(need: { action?: string; solveUrl?: string }, call: ToolCall): string {
  const task = need.action === "login" ? "sign in" : "solve a CAPTCHA";
  const place = need.solveUrl
    ? `at ${call.reachable(need.solveUrl)}`
    : "in the browser tab that is held open.";
  return `The user has to ${task} ${place}`;
}

const TELL_THE_USER = "Tell the user: trying again will not help until this is fixed.";

/** What a model should do when retrying will not help. The errors' own advice is written for a programmer. */
const NEXT_STEPS: Partial<Record<ErrorCode, string>> = {
  invalid_input: "Correct the arguments and call again.",
  token_expired: "",
  cursor_expired: "",
  browser_unavailable: TELL_THE_USER,
  closed: TELL_THE_USER,
  internal_error: TELL_THE_USER,
  invalid_api_key: TELL_THE_USER,
  quota_exceeded: TELL_THE_USER,
};

/** What went wrong, and what the model should do next. */
export function messageForModel(error: SearchwrightError, call: ToolCall): string {
  const accepts = (option: string): boolean => call.accepted.includes(snakeCase(option));
  const reasons = reasonsOf(error).map(({ fact, advice }) => ({
    fact,
    advice: advice.filter((each) => typeof each === "string" || "retry" in each || accepts(each.raise)),
  }));
  const message = wordReasons(reasons, (name) => (accepts(name) ? snakeCase(name) : name));
  const saysRetry = reasons.some(({ advice }) => advice.some((each) => "retry" in Object(each)));
  return error.retryable && saysRetry ? message : `${message} ${nextStep(error, call)}`.trim();
}

function nextStep({ code, retryable, retryAfterMs }: SearchwrightError, call: ToolCall): string {
  if (retryable) return retryAfterMs ? `Try again in ${describeDuration(retryAfterMs)}.` : "Try again later.";
  if (code === "unrecognized_page" && call.accepted.includes("engine")) return "Try another engine.";
  return NEXT_STEPS[code] ?? "Use another source.";
}
