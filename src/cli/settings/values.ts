import { homedir } from "node:os";
import { resolve } from "node:path";
import { describeValue } from "../../core/util/describe-value.js";
import { didYouMean } from "../../core/util/did-you-mean.js";
import { isObject, parseIfJson } from "../../tools/arguments.js";
import { usageError } from "../errors.js";
import type { FlagValues } from "../flags.js";

/** Turns the text of a flag or variable into its value. `source` names it in an error. */
export type ValueParser<T> = (text: string, source: string) => T;

/** The value of a flag, if it was given. */
export function flagValue<T>(flags: FlagValues, name: string, read: ValueParser<T>): T | undefined {
  const given = flags[name];
  return given === undefined ? undefined : read(given, `--${name}`);
}

export const text: ValueParser<string> = (value) => value;

export const list: ValueParser<string[]> = (value) => value.split(/[\s,]+/).filter(Boolean);

/** An absolute path. MCP hosts and `.env` files leave `~` as it is, so it is expanded here. */
export function pathFrom(folder: string, path: string): string {
  return resolve(folder, path.replace(/^~(?=$|[/\\])/, homedir));
}

export const path: ValueParser<string> = (value) => pathFrom(".", value);

export function wholeNumber(min: number, max = Number.MAX_SAFE_INTEGER): ValueParser<number> {
  return (value, source) => {
    if (/^\d+$/.test(value) && Number(value) >= min && Number(value) <= max) return Number(value);
    const range = max === Number.MAX_SAFE_INTEGER ? `of at least ${min}` : `from ${min} to ${max}`;
    throw usageError(`${source} must be a whole number ${range}; got ${describeValue(value)}.`);
  };
}

/** Seconds, with or without a fraction, as milliseconds. */
export const seconds: ValueParser<number> = (value, source) => {
  if (/^(\d+\.?\d*|\.\d+)s?$/.test(value)) return Math.round(Number.parseFloat(value) * 1000);
  throw usageError(`${source} must be a number of seconds, such as 2.5; got ${describeValue(value)}.`);
};

export function oneOf<const T extends string>(choices: readonly T[]): ValueParser<T> {
  return (value, source) => {
    const found = choices.find((choice) => choice.toLowerCase() === value.toLowerCase());
    if (found) return found;
    const rule = choices.map(describeValue).join(" or ");
    throw usageError(`${source} must be ${rule}; got ${describeValue(value)}.${didYouMean(value, choices)}`);
  };
}

export function listOf<T>(read: ValueParser<T>): ValueParser<T[]> {
  return (value, source) => {
    const items = list(value, source);
    return [...new Set((items.length > 0 ? items : [value]).map((item) => read(item, source)))];
  };
}

export const yesOrNo: ValueParser<boolean> = (value, source) => {
  if (/^(true|1|yes|on)$/i.test(value)) return true;
  if (/^(false|0|no|off)$/i.test(value)) return false;
  throw usageError(`${source} must be true or false; got ${describeValue(value)}.`);
};

export function url(...schemes: string[]): ValueParser<string> {
  return (value, source) => {
    if (URL.canParse(value) && schemes.includes(new URL(value).protocol.slice(0, -1))) return value;
    throw usageError(
      `${source} must be a URL that starts with ${schemes.join(":// or ")}://; got ${describeValue(value)}.`,
    );
  };
}

/** A path, unless it is a bare name, which stays a command to be found on PATH. */
export const program: ValueParser<string> = (value) => (/[/\\]/.test(value) ? pathFrom(".", value) : value);

/** Its fields are checked by what takes them. */
export const jsonObject: ValueParser<object> = (value, source) => {
  const parsed = parseIfJson(value);
  if (isObject(parsed)) return parsed;
  throw usageError(`${source} must be a JSON object; got ${describeValue(value)}.`);
};
