import type { Answer, FetchAnswer, ReadResult, SearchAnswer, Warning } from "../../core/answers.js";
import type { EngineResult } from "../../core/engine.js";
import { describeValue } from "../../core/util/describe-value.js";
import type { ToolCall, ToolOutput } from "../tool.js";
import { ANSWER_TOKENS, clip, fitRows, sizeOf, startWithin } from "./budget.js";
import { snakeCased } from "./wording.js";

const HTML_TOKENS = 6000;

/** One result of `search` or `search_and_fetch`. */
interface SearchRow extends Omit<EngineResult, "dateText" | "imageUrl" | "thumbnailUrl" | "durationSeconds"> {
  date_text?: string;
  image_url?: string;
  thumbnail_url?: string;
  duration_seconds?: number;
  text?: string;
  fetch_error?: string | null;
}

/** What the command line reads of a successful `search` or `search_and_fetch`. */
export interface SearchBody {
  status: "ok";
  engine: string;
  driver: string;
  results: SearchRow[];
  warnings: Warning[];
}

/** An answer with localvily's fields, and ours beside them. `args` are those of the call that began it. */
export function okOutput(answer: Answer, args: Record<string, unknown>, call: ToolCall): ToolOutput {
  const maxTokens = typeof args.max_tokens === "number" ? args.max_tokens : undefined;
  const body = answer.kind === "search" ? searchBody(answer, maxTokens) : fetchBody(answer, maxTokens);
  const warnings = [...answer.warnings, ...body.warnings, ...ignoredWarnings(call)];
  const driver = args.driver === "cloak" ? args.driver : answer.driver;
  return { value: { status: "ok", ...body, driver, warnings } };
}

/** A warning for each argument that was sent and that the tool does not have. */
export function ignoredWarnings({ ignored }: ToolCall): Warning[] {
  return ignored.slice(0, 5).map((name) => ({
    code: "unsupported_option",
    message: `There is no argument ${describeValue(name)}; it was ignored.`,
  }));
}

function searchBody(answer: SearchAnswer<ReadResult>, maxTokens?: number): { warnings: Warning[] } {
  const { kind, fetchedAt, results, attempts, ...fields } = answer;
  // Text that the caller asked for by `max_tokens` comes on top of the usual size.
  const texts = maxTokens ? sizeOf(results.map(({ page }) => page?.content)) : 0;
  const { rows, warnings } = fitRows(results, rowOf, ANSWER_TOKENS + texts);
  const tried = attempts.map(({ engine, outcome }) => ({ engine, outcome }));
  return { ...snakeCased({ ...fields, count: rows.length, results: rows, attempts: tried }), warnings };
}

function rowOf({ rank, engine, page, error, ...fields }: ReadResult): object {
  if (page) {
    const { content: text, nextCursor } = page;
    return snakeCased({ ...fields, text, length: text.length, fetchError: null, nextCursor });
  }
  if (!error) return snakeCased(fields);
  const reason = error.code === "action_required" ? error.action : clip(error.message, 300);
  return snakeCased({ ...fields, text: "", length: 0, fetchError: `${error.code}: ${reason}` });
}

function fetchBody(page: FetchAnswer, maxTokens?: number): { warnings: Warning[] } {
  const { kind, fetchedAt, status, contentType, format, language, tokens, content, ...fields } = page;
  const html = page.html && startWithin(page.html, maxTokens ?? HTML_TOKENS);
  const message = `html holds ${html?.length} of ${page.html?.length} characters. Raise max_tokens for more.`;
  const clipped = {
    title: clip(page.title, 500),
    author: page.author && clip(page.author, 200),
    excerpt: clip(page.excerpt, 1000),
    html,
  };
  return {
    ...snakeCased({ ...fields, ...clipped, text: content, length: content.length }),
    warnings: html === page.html ? [] : [{ code: "partial", message }],
  };
}
