import type * as z from "zod/mini";
import { SearchwrightError } from "../errors.js";

type Schema = z.core.$ZodType;
type Issue = z.core.$ZodIssue;

/**
 * Parses `value`, or throws `invalid_input` that names the option, its rule and what was received, with
 * the nearest right name or value. `subject` opens the message, such as "stealth()". A schema's own
 * `error` text is its rule, and reads on from the option's name: "must be an ISO code".
 */
export function check<S extends Schema>(schema: S, value: unknown, subject: string): z.output<S> {
  const parsed = (schema as unknown as z.ZodMiniType<z.output<S>>).safeParse(value, {
    reportInput: true,
    error: ruleOf,
  });
  if (parsed.success) return parsed.data;
  const problems = parsed.error.issues.slice(0, 3).map((issue) => describe(issue, []));
  throw new SearchwrightError("invalid_input", `${subject}: ${problems.join(" ")}`);
}

/** " Did you mean …?" for the candidate that `word` is most likely a slip for, or else "". */
export function didYouMean(word: string, candidates: readonly string[]): string {
  const plain = (text: string): string => text.slice(0, 64).toLowerCase().replace(/[-_]/g, "");
  const wanted = plain(word);
  let best: { name: string; distance: number } | undefined;
  for (const name of candidates) {
    const known = plain(name);
    const isStart =
      Math.min(wanted.length, known.length) >= 3 && (known.startsWith(wanted) || wanted.startsWith(known));
    const distance = Math.min(editDistance(wanted, known), isStart ? 2 : Number.POSITIVE_INFINITY);
    if (distance <= Math.max(2, wanted.length / 3) && distance < (best?.distance ?? known.length)) {
      best = { name, distance };
    }
  }
  return best ? ` Did you mean "${best.name}"?` : "";
}

function editDistance(a: string, b: string): number {
  let row = Array.from({ length: b.length + 1 }, (_, index) => index);
  for (let i = 1; i <= a.length; i++) {
    const next = [i];
    for (let j = 1; j <= b.length; j++) {
      const swap = (row[j - 1] ?? 0) + (a[i - 1] === b[j - 1] ? 0 : 1);
      next.push(Math.min(swap, (row[j] ?? 0) + 1, (next[j - 1] ?? 0) + 1));
    }
    row = next;
  }
  return row[b.length] ?? 0;
}

const TYPE_NAMES: Record<string, string> = {
  int: "a whole number",
  array: "a list",
  object: "an object",
  record: "an object",
  boolean: "true or false",
};

function ruleOf(issue: z.core.$ZodRawIssue): string {
  switch (issue.code) {
    case "invalid_type":
      return `must be ${TYPE_NAMES[issue.expected] ?? `a ${issue.expected}`}`;
    case "invalid_value":
      return `must be ${issue.values.map(describeValue).join(" or ")}`;
    case "too_small":
      return sizeRule(issue.origin, issue.inclusive === false ? "more than" : "at least", issue.minimum);
    case "too_big":
      return sizeRule(issue.origin, issue.inclusive === false ? "less than" : "at most", issue.maximum);
    case "unrecognized_keys": {
      const known = Object.keys((issue.inst as z.core.$ZodObject)._zod.def.shape);
      return didYouMean(issue.keys[0] ?? "", known) || ` The options are ${known.join(", ")}.`;
    }
    default:
      return "is not valid";
  }
}

function sizeRule(origin: string, relation: string, bound: number | bigint): string {
  const unit = { string: "character", array: "item" }[origin];
  return unit
    ? `must have ${relation} ${bound} ${unit}${bound === 1 ? "" : "s"}`
    : `must be ${relation} ${bound}`;
}

function describe(issue: Issue, parent: PropertyKey[]): string {
  const path = [...parent, ...issue.path];
  if (issue.code === "unrecognized_keys") {
    return `unknown option ${describeValue(nameOf([...path, issue.keys[0] ?? ""]))}.${issue.message}`;
  }
  const branches = issue.code === "invalid_union" ? issue.errors.flat() : [];
  // A branch that got past the value's own type is the one that was meant.
  const meant = branches.find(
    (inner) => inner.path.length > 0 || !["invalid_type", "invalid_value"].includes(inner.code),
  );
  if (meant) return describe(meant, path);
  const rules = branches.length > 0 ? branches : [issue];
  const rule = rules.map((inner, index) => (index ? inner.message.replace(/^must be /, "") : inner.message));
  const values = rules.flatMap((inner) => (inner.code === "invalid_value" ? inner.values.map(String) : []));
  const hint = typeof issue.input === "string" ? didYouMean(issue.input, values) : "";
  return `${nameOf(path) || "the value"} ${rule.join(" or ")}; got ${describeValue(issue.input)}.${hint}`;
}

function nameOf(path: PropertyKey[]): string {
  return path
    .map((part, index) => (typeof part === "number" ? `[${part}]` : `${index ? "." : ""}${String(part)}`))
    .join("");
}

/** A value for a message: short, on one line, and without the password of a URL. */
export function describeValue(value: unknown): string {
  if (value === undefined) return "nothing";
  if (typeof value === "function") return "a function";
  if (Array.isArray(value)) return `a list of ${value.length}`;
  if (typeof value === "object" && value !== null) return "an object";
  if (typeof value !== "string") return String(value);
  const text = value.slice(0, 2000).replace(/(^|\/\/)[^/@\s:]*:[^/\s]*@/, "$1…@");
  return JSON.stringify(text.length > 80 ? `${text.slice(0, 80)}…` : text);
}
