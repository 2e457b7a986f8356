import type { EngineResult } from "../core/engine.js";
import { agoOf, lettersOf, monthOf, type Unit } from "./date-words.js";

/** What is needed to interpret a page's dates. */
export interface DateContext {
  now: Date;
  /** The language of the page's interface. */
  language?: string | undefined;
}

export type DatedSnippet = Pick<EngineResult, "snippet" | "date" | "dateText">;

const MAX_DATE_LENGTH = 40;
/** What engines put between a date and a snippet. A date that runs on into a sentence has none of them. */
const LEAD = /^(.{3,40}?)(?:\s?[·—]\s?|\s\.\.\.\s)/;
/** The letters that may separate the numbers of an all-numeric date. */
const NUMERIC_LETTERS = /^(?:|年月日|년월일|thg|thángnăm|tháng|г|р|r)$/;
const SECONDS = { second: 1, minute: 60, hour: 3600, day: 86_400, week: 604_800 };
/** The Thai calendar's years are this far ahead. */
const BUDDHIST_ERA = 543;

/** Takes a leading date off a snippet in which no element marks one. */
export function splitDate(text: string, context: DateContext): DatedSnippet {
  const [lead, dateText] = LEAD.exec(text) ?? [];
  // Without a day or an amount, as in "1984 — a novel" or "Today · ...", it is the page's own prose.
  const isDefinite = dateText !== undefined && numbersIn(dateText).some((number) => number < 100);
  const date = isDefinite ? isoDate(dateText, context) : undefined;
  if (!lead || !dateText || !date) return { snippet: text };
  return { snippet: text.slice(lead.length).trim(), date, dateText: withoutBidiMarks(dateText) };
}

/** A snippet with the date that the markup sets apart. Wording that is not understood gives no `date`. */
export function withDate(snippet: string, dateText: string, context: DateContext): DatedSnippet {
  if (dateText === "") return splitDate(snippet, context);
  const date = isoDate(dateText, context);
  return { snippet, ...(date && { date }), dateText: withoutBidiMarks(dateText) };
}

/** A Unix time in ISO 8601, if it is a plausible one in seconds. */
export function isoTime(seconds: unknown): string | undefined {
  const time = Math.floor(Number(seconds));
  return time > 0 && time < 1e10 ? new Date(time * 1000).toISOString().replace(".000", "") : undefined;
}

/** `text` in ISO 8601, as a day, a month or a year, if the whole of it is a date. */
export function isoDate(text: string, context: DateContext): string | undefined {
  if (text.length > MAX_DATE_LENGTH) return undefined;
  // A time of day comes without its zone, so only the day is known.
  const day = text.replace(/T\d\d:[\d:.]+Z?$/, "");
  const numbers = numbersIn(day);
  const letters = lettersOf(day);
  if (numbers.length === 3)
    return NUMERIC_LETTERS.test(letters) ? numericDate(numbers, day, context) : undefined;
  const year = numbers.find((number) => number >= 1000);
  if (numbers.length > 3) return undefined;
  if (year === undefined) return numbers.length < 2 ? relativeDate(numbers[0], letters, context) : undefined;
  if (letters === "") return numbers.length === 1 ? calendarDate(year) : undefined;
  const month = monthOf(letters, context.language);
  const dayOfMonth = numbers[1 - numbers.indexOf(year)];
  return month === undefined ? undefined : calendarDate(year, month, dayOfMonth);
}

function numericDate(
  [a = 0, b = 0, c = 0]: number[],
  text: string,
  context: DateContext,
): string | undefined {
  if (a >= 1000) return calendarDate(a, b, c);
  if (b > 12) return calendarDate(c, a, b);
  if (a > 12 || a === b || !text.includes("/")) return calendarDate(c, b, a);
  // 3/4/2024 is in March or in April, and only the page's locale can tell which.
  if (/^en-us$/i.test(context.language ?? "")) return calendarDate(c, a, b);
  return /^(?:en)?$/i.test(context.language ?? "") ? calendarDate(c) : calendarDate(c, b, a);
}

function calendarDate(written: number, month?: number, day?: number): string | undefined {
  const year = written > 2400 ? written - BUDDHIST_ERA : written;
  if (year < 1000 || year > 2200) return undefined;
  const date = new Date(Date.UTC(year, (month ?? 1) - 1, day ?? 1));
  if (date.getUTCMonth() !== (month ?? 1) - 1 || date.getUTCDate() !== (day ?? 1)) return undefined;
  return date.toISOString().slice(0, day ? 10 : month ? 7 : 4);
}

function relativeDate(number: number | undefined, letters: string, context: DateContext): string | undefined {
  const ago = letters === "" ? undefined : agoOf(letters, context.language);
  if (!ago || (number === undefined) === (ago.amount === undefined)) return undefined;
  return dateBefore(context.now, number ?? ago.amount ?? 0, ago.unit);
}

function dateBefore(now: Date, amount: number, unit: Unit): string | undefined {
  if (unit === "year") return calendarDate(now.getUTCFullYear() - amount);
  const then =
    unit === "month"
      ? new Date(Date.UTC(now.getUTCFullYear(), now.getUTCMonth() - amount))
      : new Date(now.getTime() - amount * SECONDS[unit] * 1000);
  const day = unit === "month" || unit === "week" ? undefined : then.getUTCDate();
  return calendarDate(then.getUTCFullYear(), then.getUTCMonth() + 1, day);
}

/** The numbers in `text`, whether in Latin, Arabic or Persian digits. */
function numbersIn(text: string): number[] {
  const latin = text.replace(/[٠-٩۰-۹]/g, (digit) => String(digit.charCodeAt(0) % 16));
  return latin.match(/\d+/g)?.map(Number) ?? [];
}

function withoutBidiMarks(text: string): string {
  return text.replace(/\p{Bidi_Control}/gu, "").trim();
}
