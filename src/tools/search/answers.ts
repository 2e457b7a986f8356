import type { Answer, Attempt, FetchAnswer, ReadResult, SearchAnswer, Warning } from "../../core/answers.js";
import type { EngineResult } from "../../core/engine.js";
import { describeValue } from "../../core/util/describe-value.js";
import type { ToolCall, ToolOutput } from "../tool.js";
import { ANSWER_TOKENS, clip, fitRows, sizeOf, startWithin } from "./budget.js";
import { inToolTerms } from "./wording.js";

const HTML_TOKENS = 6000;

/** One result of `search` or `search_and_fetch`. */
interface SearchRow extends Omit<EngineResult, "dateText"> {
  date_text?: string;
  text?: string;
  length?: number;
  fetch_error?: string | null;
  next_cursor?: string;
}

/** What `search` and `search_and_fetch` answer when they succeed. */
export interface SearchBody {
  status: "ok";
  query: string;
  corrected_query?: string;
  engine: string;
  driver: string;
  count: number;
  results: SearchRow[];
  cached?: true;
  attempts: Pick<Attempt, "engine" | "outcome">[];
  warnings: Warning[];
}

/** An answer with localvily's fields, and ours beside them. `args` are those of the call that began it. */
export function okOutput(answer: Answer, args: Record<string, unknown>, call: ToolCall): ToolOutput {
  const maxTokens = typeof args.max_tokens === "number" ? args.max_tokens : undefined;
  const body = answer.kind === "search" ? searchBody(answer, maxTokens) : fetchBody(answer, maxTokens);
  const ignored = call.ignored.slice(0, 5).map((name) => ({
    code: "unsupported_option",
    message: `There is no argument ${describeValue(name)}; it was ignored.`,
  }));
  const warnings = [...answer.warnings, ...body.warnings, ...ignored].map(({ code, message }) => ({
    code,
    message: inToolTerms(message, call),
  }));
  const driver = args.driver === "cloak" ? args.driver : answer.driver;
  return { value: { ...body, driver, warnings } };
}

function searchBody(answer: SearchAnswer<ReadResult>, maxTokens: number | undefined): SearchBody {
  // Text that the caller asked for by `max_tokens` comes on top of the usual size.
  const texts = maxTokens ? sizeOf(answer.results.map(({ page }) => page?.content)) : 0;
  const { rows, warnings } = fitRows(answer.results, rowOf, ANSWER_TOKENS + texts);
  return {
    status: "ok",
    query: answer.query,
    corrected_query: answer.correctedQuery,
    engine: answer.engine,
    driver: answer.driver,
    count: rows.length,
    results: rows,
    cached: answer.cached,
    attempts: answer.attempts.map(({ engine, outcome }) => ({ engine, outcome })),
    warnings,
  };
}

function rowOf({ title, url, snippet, date, dateText, unresolved, page, error }: ReadResult): SearchRow {
  const row = { title, url, snippet, date, date_text: dateText, unresolved };
  if (page) {
    const { content: text, nextCursor } = page;
    return { ...row, text, length: text.length, fetch_error: null, next_cursor: nextCursor };
  }
  if (!error) return row;
  const reason = error.code === "action_required" ? error.action : clip(error.message, 300);
  return { ...row, text: "", length: 0, fetch_error: `${error.code}: ${reason}` };
}

function fetchBody(
  page: FetchAnswer,
  maxTokens: number | undefined,
): Record<string, unknown> & { warnings: Warning[] } {
  const html = page.html && startWithin(page.html, maxTokens ?? HTML_TOKENS);
  const message = `html holds ${html?.length} of ${page.html?.length} characters. Raise max_tokens for more.`;
  return {
    status: "ok",
    url: page.url,
    driver: page.driver,
    title: clip(page.title, 500),
    author: page.author && clip(page.author, 200),
    date: page.date,
    text: page.content,
    excerpt: clip(page.excerpt, 1000),
    length: page.content.length,
    total_tokens: page.totalTokens,
    next_cursor: page.nextCursor,
    html,
    warnings: html === page.html ? [] : [{ code: "partial", message }],
  };
}
