import { type ErrorCode, type ErrorDetails, messageOf, SearchwrightError } from "./errors.js";
import type { Given } from "./util/optional.js";
import { withoutCredentials } from "./util/urls.js";

/**
 * One thing that the caller can do, as a lower-case clause with no full stop. In a string, `{name}` marks the
 * name of an option or a tool, which each surface spells its own way. `retry` is "try again", with an optional
 * ending such as "later". `raise` names a limit, and is left out where the caller cannot set it.
 */
export type Advice = string | { retry: true | string } | { raise: string };

/** What happened, in whole sentences that no surface changes, and the alternative remedies. */
export interface Reason {
  fact: string;
  advice: Advice[];
}

/** An error as plain data, which survives `postMessage` and JSON. */
export interface ErrorData extends Omit<ErrorDetails, "cause"> {
  code: ErrorCode;
  reasons: Reason[];
}

const REASONS = Symbol.for("searchwright.error.reasons");

/** An error whose message is `fact` and then `advice`: "It timed out. Try again, or raise timeoutMs." */
export function createError(
  code: ErrorCode,
  fact: string,
  advice: Advice[],
  details?: Given<ErrorDetails>,
): SearchwrightError {
  return errorFrom({ ...details, code, reasons: [{ fact, advice }] });
}

/** The error for a fault in this library. */
export function internalError(subject: string, cause: unknown): SearchwrightError {
  const fact = `${subject} failed unexpectedly: ${messageOf(cause)}.`;
  return createError("internal_error", fact, ["if it happens again, report it as a bug"], { cause });
}

/** Builds an error from several reasons, or from what `errorData` gave. */
export function errorFrom(data: Given<ErrorData & ErrorDetails>): SearchwrightError {
  const { code, reasons: given, ...details } = data;
  const reasons = given.map(({ fact, advice }) => ({ fact: withoutCredentials(fact), advice }));
  const error = new SearchwrightError(code, wordReasons(reasons), details);
  return Object.defineProperty(error, REASONS, { value: reasons });
}

export function errorData(error: SearchwrightError): ErrorData {
  const { message: _message, ...fields } = error.toJSON();
  return { ...fields, reasons: reasonsOf(error) };
}

/** An error that was made with `new SearchwrightError` is one fact with no advice. */
export function reasonsOf(error: SearchwrightError): Reason[] {
  return (error as { [REASONS]?: Reason[] })[REASONS] ?? [{ fact: error.message, advice: [] }];
}

/** The message for `reasons`. Advice that several facts share is given once, after the last of them. */
export function wordReasons(reasons: Reason[], spell = (name: string): string => name): string {
  const groups = new Map<string, { facts: Set<string>; sentence: string }>();
  for (const { fact, advice } of reasons) {
    const clauses = advice.map(clauseOf).join(", or ");
    const text = clauses.replace(/\{([\w.]+)\}/g, (_, name: string) => spell(name));
    const sentence = text && `${text.charAt(0).toUpperCase()}${text.slice(1)}.`;
    const key = sentence || fact;
    groups.set(key, { facts: new Set(groups.get(key)?.facts).add(fact), sentence });
  }
  return [...groups.values()].map(({ facts, sentence }) => [...facts, sentence].join(" ").trim()).join(" ");
}

function clauseOf(advice: Advice): string {
  if (typeof advice === "string") return advice;
  if ("raise" in advice) return `raise {${advice.raise}}`;
  return advice.retry === true ? "try again" : `try again ${advice.retry}`;
}
