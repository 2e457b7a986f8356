import type { SearchAnswer } from "../../core/answers.js";
import type { EngineResult } from "../../core/engine.js";
import { SearchwrightError } from "../../core/errors.js";
import { describeValue } from "../../core/util/describe-value.js";
import { isWebUrl } from "../../core/util/urls.js";

/** What a page says beside its results, which passes to the answer as it is. */
export type AnswerFields = Pick<SearchAnswer, "correctedQuery" | "related" | "questions">;

/** For each field, a function that gives its value if that is valid. An engine may be a user's own. */
type Validators<T> = { [Name in keyof T]-?: (value: unknown) => T[Name] | undefined };

/** Related searches and questions are outside an answer's budget, so their number and length are limited. */
const MAX_TEXTS = 20;
const MAX_TEXT_LENGTH = 300;

const text = (value: unknown): string | undefined => (typeof value === "string" && value) || undefined;
const texts = (value: unknown): string[] | undefined => {
  const short = Array.isArray(value)
    ? value.filter((item) => text(item) && item.length <= MAX_TEXT_LENGTH)
    : [];
  return short.length > 0 ? short.slice(0, MAX_TEXTS) : undefined;
};
const webUrl = (value: unknown): string | undefined => (isWebUrl(value) ? value : undefined);
const positive = (value: unknown): number | undefined =>
  typeof value === "number" && Number.isFinite(value) && value > 0 ? value : undefined;

const ANSWER_FIELDS: Validators<AnswerFields> = { correctedQuery: text, related: texts, questions: texts };

const ROW_FIELDS: Validators<Omit<EngineResult, "title" | "url">> = {
  snippet: text,
  date: text,
  dateText: text,
  source: text,
  imageUrl: webUrl,
  thumbnailUrl: webUrl,
  width: positive,
  height: positive,
  durationSeconds: positive,
  unresolved: (value) => (value ? true : undefined),
};

export function answerFields(page: object): AnswerFields {
  return validFields(ANSWER_FIELDS, page);
}

/** An engine's rows, checked against the contract. A row with no title or no http(s) URL is dropped. */
export function checkRows(engine: string, rows: unknown): EngineResult[] {
  const fault = (what: string): Error =>
    new SearchwrightError(
      "engine_error",
      `${engine} must give a list of results with a title and an http(s) url; got ${what}.`,
    );
  if (!Array.isArray(rows)) throw fault(describeValue(rows));
  const valid = (rows as Partial<EngineResult>[]).flatMap((row) =>
    typeof row?.title === "string" && isWebUrl(row.url)
      ? { title: row.title, url: row.url, snippet: "", ...validFields(ROW_FIELDS, row) }
      : [],
  );
  if (rows.length > 0 && valid.length === 0) throw fault("rows without them");
  return valid;
}

function validFields<T>(validators: Validators<T>, source: object): Partial<T> {
  const entries = Object.entries<(value: unknown) => unknown>(validators).map(([name, validate]) => [
    name,
    validate(Reflect.get(source, name)),
  ]);
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
}
