import { estimateTokens } from "../../content/budget/tokens.js";
import type { Warning } from "../../core/answers.js";

/** Estimated tokens in a default answer. Clients cut at 25,000 of their own, which may count higher. */
export const ANSWER_TOKENS = 16_000;

/** What `value` takes up in an answer. */
export function sizeOf(value: unknown): number {
  return estimateTokens(JSON.stringify(value));
}

/** `text` if it has at most `length` characters, or else its start and an ellipsis. */
export function clip(text: string, length: number): string {
  return text.length <= length ? text : `${startOf(text, length - 1)}…`;
}

/** The longest start of `text` that takes up at most `tokens`. */
export function startWithin(text: string, tokens: number): string {
  // Markup has fewer characters to a token than the prose that the estimate is made for.
  let start = startOf(text, tokens * 3);
  while (sizeOf(start) > tokens && start) start = startOf(start, start.length * 0.9);
  return start;
}

function startOf(text: string, length: number): string {
  return text.slice(0, length).replace(/[\ud800-\udbff]$/, "");
}

const SNIPPET_LENGTHS = [1000, 300, 150, 60];

/** Makes rows that fit in `tokens`: by shorter snippets as far as that goes, then by fewer rows. */
export function fitRows<Result extends { title: string; snippet: string }, Row>(
  results: Result[],
  toRow: (result: Result) => Row,
  tokens: number,
): { rows: Row[]; warnings: Warning[] } {
  let rows: Row[] = [];
  for (const length of SNIPPET_LENGTHS) {
    rows = results.map((result) =>
      toRow({ ...result, title: clip(result.title, 300), snippet: clip(result.snippet, length) }),
    );
    if (sizeOf(rows) <= tokens) return { rows, warnings: [] };
  }
  let left = tokens;
  const kept = rows.filter((row, index) => {
    left -= sizeOf(row);
    return left >= 0 || index === 0;
  });
  const message = `Only ${kept.length} of ${rows.length} results fit in one answer. Narrow the query.`;
  return { rows: kept, warnings: kept.length < rows.length ? [{ code: "partial", message }] : [] };
}
