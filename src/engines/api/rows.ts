import type { EngineResult } from "../../core/engine.js";
import { webUrl, withoutWww } from "../../core/util/urls.js";
import { isoDate, isoTime } from "../dates.js";
import { definedOnly, type JsonObject, objectOf, textOf } from "../fields.js";

/** The objects of a JSON list, or undefined if `value` is no list. */
export function listOf(value: unknown): JsonObject[] | undefined {
  return Array.isArray(value) ? value.map(objectOf) : undefined;
}

/** A row from an API's values. The client checks its URLs. */
export function rowOf(
  values: { title: unknown; url: unknown; snippet: unknown },
  more: Partial<EngineResult>,
): EngineResult {
  return {
    title: textOf(values.title),
    url: textOf(values.url),
    snippet: textOf(values.snippet),
    ...definedOnly(more),
  };
}

/** A date from a timestamp, or else from words such as "3 days ago". */
export function dateOf(
  timestamp: unknown,
  words?: unknown,
  language?: string,
): Pick<EngineResult, "date" | "dateText"> {
  const [written, dateText] = [textOf(timestamp), textOf(words)];
  // Tavily writes HTTP dates, and the others ISO 8601.
  const exact = /^\d{4}-\d\d-\d\d(T[\d:.]+(Z|[+-]\d\d:\d\d)?)?$/.test(written)
    ? written
    : written.endsWith(" GMT") && isoTime(Date.parse(written) / 1000);
  return { date: exact || isoDate(dateText || written, { now: new Date(), language }), dateText };
}

/** The host of a URL without its `www.`, for a news row whose API names no publisher. */
export function hostOf(url: unknown): string | undefined {
  const parsed = webUrl(textOf(url));
  return parsed && withoutWww(parsed.hostname);
}
