import { domainToASCII } from "node:url";
import { SearchwrightError } from "../../core/errors.js";
import { describeValue } from "../../core/util/describe-value.js";
import { LONGEST_CHARACTER, patternsFor } from "./secret-patterns.js";

const MARK = "[REDACTED]";
/** A shorter password would be found in ordinary text. */
const SHORTEST = 6;
const LONGEST = 256;

/** The stored passwords, and the means to keep them out of text. */
export class Secrets {
  readonly warnings: string[] = [];
  readonly #byHost = new Map<string, string>();
  readonly #patterns: RegExp[] = [];
  /** The greatest length of an encoded password. */
  #reach = 0;

  constructor(given: unknown = {}) {
    if (typeof given !== "object" || given === null || Symbol.iterator in given) throw malformed();
    for (const [name, password] of Object.entries(given)) {
      if (password === undefined) continue;
      if (typeof password !== "string") throw malformed();
      const problem = this.#add(name, password);
      if (problem) this.warnings.push(`The password for ${describeValue(name)} is ignored: ${problem}.`);
    }
  }

  /** Stores a password, or says why not. */
  #add(name: string, password: string): string | undefined {
    const { length } = [...password];
    if (length < SHORTEST) return `it has under ${SHORTEST} characters, too few to redact`;
    if (length > LONGEST) return `it has over ${LONGEST} characters`;
    this.#patterns.push(...patternsFor(password));
    this.#reach = Math.max(this.#reach, length * LONGEST_CHARACTER);
    const host = /[*/?#\\]/.test(name) ? "" : domainToASCII(name);
    if (!host) return "that is no hostname. Leave out any scheme, port, path or wildcard";
    this.#byHost.set(host, password);
    return undefined;
  }

  /** The password of exactly this hostname. */
  passwordFor(hostname: string): string | undefined {
    return this.#byHost.get(hostname);
  }

  /** `text` without any password, and cut after `limit` characters. A password across the cut is redacted whole. */
  redact(text: string, limit = text.length): string {
    let kept = "";
    let position = 0;
    for (const [start, end] of this.#spans(text.slice(0, limit + this.#reach))) {
      if (start >= limit) break;
      if (start >= position) kept += text.slice(position, start) + MARK;
      position = Math.max(position, end);
    }
    const left = text.length - Math.max(position, limit);
    kept += text.slice(position, limit);
    // Copy the result, because V8 keeps the whole of a long string alive for a slice of it.
    return left > 0 ? Buffer.from(`${kept}… (${left} more characters)`).toString() : kept;
  }

  /** JSON data without any password, in its keys and numbers too. */
  redactData(value: unknown): unknown {
    if (typeof value === "string") return this.redact(value);
    if (typeof value === "number") return this.redact(String(value)) === String(value) ? value : MARK;
    if (typeof value !== "object" || value === null) return value;
    if (Array.isArray(value)) return value.map((item) => this.redactData(item));
    return Object.fromEntries(
      Object.entries(value).map(([key, item]) => [this.redact(key), this.redactData(item)]),
    );
  }

  /** Every match in order, overlapping ones too: replacing one by one would leave the rest of the other. */
  #spans(text: string): [number, number][] {
    const spans: [number, number][] = [];
    for (const pattern of this.#patterns) {
      for (let match = pattern.exec(text); match; match = pattern.exec(text)) {
        spans.push([match.index, pattern.lastIndex]);
        pattern.lastIndex = match.index + 1;
      }
    }
    return spans.sort(([a], [b]) => a - b);
  }
}

function malformed(): SearchwrightError {
  return new SearchwrightError(
    "invalid_input",
    'BrowserSessions: secrets must be an object of strings, such as { "example.com": "the password" }.',
  );
}
