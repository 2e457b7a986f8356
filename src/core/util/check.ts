import type * as z from "zod/mini";
import { SearchwrightError } from "../errors.js";
import { describeValue } from "./describe-value.js";
import { didYouMean } from "./did-you-mean.js";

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
