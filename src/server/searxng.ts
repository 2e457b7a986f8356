import { SEARCH_LIMITS } from "../core/limits.js";
import { describeValue } from "../core/util/describe-value.js";
import type { SearchBody } from "../tools/search/answers.js";
import type { ErrorBody, PausedBody } from "../tools/search/failures.js";
import { Refusal } from "./exchange.js";

const PAGE_SIZE = 10;
const SAFE_SEARCH = [undefined, "moderate", "strict"];

/** SearXNG's parameters as the arguments of `search`, and how many results come before the page. */
export function searxngArguments(sent: Record<string, unknown>): {
  args: Record<string, unknown>;
  skip: number;
} {
  const page = Number(textOf(sent.pageno) || 1);
  if (!Number.isInteger(page) || page < 1 || page * PAGE_SIZE > SEARCH_LIMITS.results) {
    throw new Refusal(
      400,
      "invalid_input",
      `pageno must be from 1 to 10; got ${describeValue(sent.pageno)}.`,
    );
  }
  // "all" and "auto" ask for no language. The second half of "en-US" is a country.
  const [locale, language, region] =
    /^(?!all$)([a-z]{2,3})(?:[-_]([a-z]{2}))?$/i.exec(textOf(sent.language)) ?? [];
  const args = {
    query: sent.q,
    k: page > 1 ? page * PAGE_SIZE : undefined,
    language: language === "zh" ? locale : language,
    region,
    freshness: sent.time_range,
    // Clients send 0 unasked, so it leaves the engine's default.
    safe_search: SAFE_SEARCH[Number(textOf(sent.safesearch))],
  };
  return { args, skip: (page - 1) * PAGE_SIZE };
}

/** A JSON body may hold any value, and not every object can be made a string. */
function textOf(value: unknown): string {
  return typeof value === "string" || typeof value === "number" ? String(value) : "";
}

/** A result of `search` in SearXNG's form. A failure keeps its own fields, and has no `results` to mislead. */
export function searxngBody(body: SearchBody | ErrorBody | PausedBody, skip: number): object {
  if (body.status !== "ok") return body;
  const results = body.results.map(({ url, title, snippet, date }, index) => ({
    url,
    title,
    content: snippet,
    publishedDate: date ?? null,
    engine: body.engine,
    engines: [body.engine],
    positions: [index + 1],
    score: 1 / (index + 1),
    category: "general",
    template: "default.html",
  }));
  const failed = body.attempts.filter(({ outcome }) => outcome !== "ok" && outcome !== "empty");
  return {
    query: body.query,
    number_of_results: results.length,
    results: results.slice(skip),
    answers: [],
    corrections: body.corrected_query ? [body.corrected_query] : [],
    infoboxes: [],
    suggestions: [],
    unresponsive_engines: failed.map(({ engine, outcome }) => [engine, outcome]),
    warnings: body.warnings,
  };
}
