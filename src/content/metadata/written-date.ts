import { isoDate } from "../../engines/dates.js";

/** A date in a line of text, with the text on both sides of it. */
export interface WrittenDate {
  date: string;
  /** The text since the previous date, or since the start of the line. */
  before: string;
  after: string;
}

const YEAR = String.raw`(?:19|20)\d\d`;
const DAY = String.raw`\d\d?(?:st|nd|rd|th|er|º|\.)?`;
/** The alphabets from Latin to Thai and Vietnamese. With `\p{L}`, compiling `DATE` takes a third of a second. */
const LETTER = String.raw`[a-z\u00c0-\u1fff]`;
const MONTH = String.raw`${LETTER}{3,12}\.?`;
const DATE = new RegExp(
  String.raw`(?<![\d./-])(?:${[
    String.raw`${YEAR}(?:[-/.]\d\d?[-/.]\d\d?|\. \d\d?\. \d\d?| ?[年년] ?\d\d? ?[月월] ?\d\d? ?[日일])`,
    String.raw`\d\d?(?:\. ?\d\d?\. ?|/\d\d?/|-\d\d?-)${YEAR}`,
    String.raw`(?<!\bv|version:? )\d\d\.\d\d\.[0-3]\d|\d\d?/\d\d?/[0-3]\d(?!/)`,
    `${DAY}[ -]?(?:de |of )?${MONTH} ?,?[ -](?:del? )?${YEAR}`,
    `(?<!${LETTER})${MONTH} ${DAY} ?,? ${YEAR}`,
  ].join("|")})(?!\d|\.\d)`,
  "gi",
);

/** A date as `isoDate` reads it: without ordinal endings and prepositions, and with the century. */
function plainForm(written: string): string {
  return written
    .replace(/(?<=\d)(st|nd|rd|th|er|º)(?!\p{L})| (del?|of)(?= )/giu, "")
    .replace(/^(\d\d?[./]\d\d?[./])(\d\d)$/, "$120$2")
    .replace(/jänner/i, "Januar");
}

/** The whole dates in `text`. One whose day and month could be swapped counts only if `language` decides. */
export function datesIn(text: string, language: string | undefined): WrittenDate[] {
  const dates: WrittenDate[] = [];
  if (!/\d\d/.test(text)) return dates;
  let start = 0;
  for (const { 0: written, index } of text.slice(0, 300).matchAll(DATE)) {
    const date = isoDate(plainForm(written), { now: new Date(), language: language?.toLowerCase() });
    if (date?.length !== 10) continue;
    const end = index + written.length;
    dates.push({ date, before: text.slice(start, index).trim(), after: text.slice(end).trim() });
    start = end;
  }
  return dates;
}
