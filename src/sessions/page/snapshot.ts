import { runInNewContext } from "node:vm";
import { SearchwrightError } from "../../core/errors.js";
import type { Secrets } from "../secrets/secrets.js";
import type { Matches, Snapshot } from "../types.js";
import type { SnapshotLine } from "./outline.js";

// Searches see only redacted text. Otherwise a match would confirm a guess, one character after another.

const SNAPSHOT_CHARS = 20_000;
const MATCH_CHARS = 300;
const MAX_MATCHES = 100;
const PATTERN_MS = 1000;

/** The whole snapshot, redacted. Text from the page holds no line break, so it cannot pose as another line. */
export function renderSnapshot(lines: SnapshotLine[], secrets: Secrets): string {
  return secrets.redact(lines.map(renderLine).join("\n"));
}

function renderLine({ depth, role, name, states = [], ref, value, options }: SnapshotLine): string {
  const indent = "  ".repeat(depth);
  if (role === "text") return `${indent}- text: ${name}`;
  const marks = [...states, ...(ref ? [`ref=${ref}`] : [])].map((mark) => ` [${mark}]`).join("");
  const line = `${indent}- ${role}${name && ` ${JSON.stringify(name)}`}${marks}${value ? `: ${value}` : ""}`;
  return options
    ? `${line}\n${indent}  - options: ${options.map((each) => JSON.stringify(each)).join(", ")}`
    : line;
}

/** The part of `whole` from `offset`, which ends with a line where it can. */
export function portion(
  whole: string,
  offset = 0,
  maxChars = SNAPSHOT_CHARS,
): Pick<Snapshot, "content" | "nextOffset"> {
  if (whole.length - offset <= maxChars) return { content: whole.slice(offset) };
  const part = whole.slice(offset, offset + maxChars).replace(/[\ud800-\udbff]$/, "");
  const lineEnd = part.lastIndexOf("\n");
  return lineEnd > maxChars / 2
    ? { content: part.slice(0, lineEnd), nextOffset: offset + lineEnd + 1 }
    : { content: part, nextOffset: offset + part.length };
}

/** The lines of `whole` that match, each cut down to the surroundings of its match. */
export function search(
  whole: string,
  pattern: string | RegExp,
  maxResults = 30,
): Pick<Matches, "matches" | "total"> {
  const lines = whole.split("\n");
  const found = positionsOf(lines, typeof pattern === "string" ? plainPattern(pattern) : pattern);
  const hits = lines
    .map((line, index) => ({ line, index, at: found[index] ?? -1 }))
    .filter(({ at }) => at >= 0);
  const matches = hits.slice(0, Math.min(maxResults, MAX_MATCHES)).map(({ line, index, at }) => {
    // A match among a dropdown's options also shows the dropdown's line, which has the ref.
    const list = /^ *- options: /.test(line) ? `${excerpt(lines[index - 1] ?? "", 0)} ` : "";
    return list + excerpt(line, at);
  });
  return { matches, total: hits.length };
}

/** Whether the page shows `text`, in any case and however it is spaced. */
export function shows(lines: SnapshotLine[], text: string, secrets: Secrets): boolean {
  const squeeze = (words: string): string => words.replace(/\s+/g, "").toLowerCase();
  return squeeze(secrets.redact(lines.map(({ name }) => name).join(" "))).includes(squeeze(text));
}

/** Names are quoted in a snapshot, so a quote in them has a backslash before it. */
function plainPattern(text: string): RegExp {
  const escaped = text
    .trim()
    .replace(/[$()*+.?[\\\]^{|}"]/g, (char) => `${/["\\]/.test(char) ? "\\\\?" : ""}\\${char}`);
  return new RegExp(escaped.replace(/\s+/g, " "), "i");
}

/** `vm` is here for its time limit: a pattern that backtracks would stop every session. */
function positionsOf(lines: string[], pattern: RegExp): number[] {
  try {
    return runInNewContext(
      "lines.map((line) => line.search(pattern))",
      { lines, pattern },
      { timeout: PATTERN_MS },
    );
  } catch {
    throw new SearchwrightError("invalid_input", "That pattern takes too long to match. Use a simpler one.");
  }
}

function excerpt(line: string, at: number): string {
  if (line.length <= MATCH_CHARS) return line.trim();
  const start = Math.max(0, at - MATCH_CHARS / 3);
  const part = line.slice(start, start + MATCH_CHARS).trim();
  const ref = /^ *- text: /.test(line) ? "" : (/ \[ref=e\d+\]/.exec(line)?.[0] ?? "");
  return `${start > 0 ? "…" : ""}${part}${start + MATCH_CHARS < line.length ? "…" : ""}${part.includes(ref) ? "" : ref}`;
}
