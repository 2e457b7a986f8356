import type { Answer, FetchAnswer, ReadResult, SearchAnswer, Warning } from "../../core/answers.js";
import type { EngineResult } from "../../core/engine.js";
import type { Passage } from "../../core/page-fields.js";
import { describeValue } from "../../core/util/describe-value.js";
import type { ToolCall, ToolOutput } from "../tool.js";
import { ANSWER_TOKENS, clip, fitRows, sizeOf, startWithin } from "./budget.js";
import { pageFields } from "./page-fields.js";
import { snakeCased } from "./wording.js";

const HTML_TOKENS = 6000;

/** One result of `search` or `search_and_fetch`. */
interface SearchRow
  extends Omit<EngineResult, "dateText" | "imageUrl" | "thumbnailUrl" | "durationSeconds">,
    Pick<FetchAnswer, "outline" | "links"> {
  date_text?: string;
  image_url?: string;
  thumbnail_url?: string;
  duration_seconds?: number;
  text?: string;
  passages?: Pick<Passage, "text" | "url">[];
  data?: object;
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
  const body = answer.kind === "search" ? searchBody(answer, args) : fetchBody(answer, args);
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

function searchBody(
  answer: SearchAnswer<ReadResult>,
  args: Record<string, unknown>,
): { warnings: Warning[] } {
  const { kind, fetchedAt, results, attempts, ...fields } = answer;
  // Text that the caller asked for by `max_tokens` comes on top of the usual size.
  const pages = new Map(results.map(({ page }) => [page, page && pageRow(page, args, results.length)]));
  const texts = args.max_tokens ? sizeOf([...pages.values()]) : 0;
  const { rows, warnings } = fitRows(
    results,
    (result) => rowOf(result, pages.get(result.page)),
    ANSWER_TOKENS + texts,
  );
  const tried = attempts.map(({ engine, outcome }) => ({ engine, outcome }));
  return { ...snakeCased({ ...fields, count: rows.length, results: rows, attempts: tried }), warnings };
}

function pageRow(page: FetchAnswer, args: Record<string, unknown>, count: number): object {
  const { fields, warnings } = pageFields(page, args, count);
  const all = [...page.warnings, ...warnings];
  return {
    ...fields,
    fetchError: null,
    nextCursor: page.nextCursor,
    ...(all.length > 0 && { warnings: all }),
  };
}

function rowOf({ rank, engine, page, error, ...fields }: ReadResult, pageRow?: object): object {
  if (page) return snakeCased({ ...fields, ...pageRow });
  if (!error) return snakeCased(fields);
  const reason = error.code === "action_required" ? error.action : clip(error.message, 300);
  return snakeCased({ ...fields, text: "", length: 0, fetchError: `${error.code}: ${reason}` });
}

function fetchBody(page: FetchAnswer, args: Record<string, unknown>): { warnings: Warning[] } {
  const { kind, fetchedAt, status, contentType, format, language, tokens, content, passages, ...fields } =
    page;
  const given = pageFields(page, args);
  const html = page.html && startWithin(page.html, Number(args.max_tokens ?? HTML_TOKENS));
  const message = `html holds ${html?.length} of ${page.html?.length} characters. Raise max_tokens for more.`;
  const clipped = {
    title: clip(page.title, 500),
    author: page.author && clip(page.author, 200),
    excerpt: clip(page.excerpt, 1000),
    html,
  };
  return {
    ...snakeCased({ ...fields, ...clipped, ...given.fields }),
    warnings: [...given.warnings, ...(html === page.html ? [] : [{ code: "partial", message }])],
  };
}
