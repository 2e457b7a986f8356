/** The words of dates in the engines' common interface languages, taken from `Intl` at first use. */

export type Unit = "second" | "minute" | "hour" | "day" | "week" | "month" | "year";

/** What a phrase such as "days ago" means. `amount` applies when the phrase has no number in it. */
interface Ago {
  unit: Unit;
  amount?: number;
}

const LANGUAGES =
  "en de fr es pt it nl pl ru uk tr zh zh-TW ja ko vi id th ar he hi sv da nb fi cs ro hu el".split(" ");
const UNITS: Unit[] = ["second", "minute", "hour", "day", "week", "month", "year"];
/** Together these amounts produce every plural form of those languages. */
const AMOUNTS = [1, 2, 5, 11, 21];

/** The engines' wordings that differ from those of `Intl`, and what `Intl` has for each. */
const REWORDINGS: [RegExp, string][] = [
  [/^(min|sec|hr)sago$/, "$1ago"],
  [/[之以]前$/, "前"],
  [/^sept$/, "sep"],
];

/** The letters of `text`, which is all that is compared: engines differ in spaces and full stops. */
export function lettersOf(text: string): string {
  const letters = text
    .normalize("NFKC")
    .toLowerCase()
    .replace(/[^\p{L}\p{M}]/gu, "");
  return REWORDINGS.reduce((result, [from, to]) => result.replace(from, to), letters);
}

function monthsIn(language: string): Map<string, number> {
  const months = new Map<string, number>();
  for (const month of ["short", "long"] as const) {
    const options = { day: "numeric", month, year: "numeric", calendar: "gregory", timeZone: "UTC" } as const;
    const format = new Intl.DateTimeFormat(language, options);
    for (let index = 0; index < 12; index++) {
      const parts = format.formatToParts(Date.UTC(2020, index, 15));
      const name = parts.find(({ type }) => type === "month")?.value ?? "";
      if (/\p{N}/u.test(name)) continue;
      months.set(lettersOf(name), index + 1);
      months.set(lettersOf(parts.map(({ value }) => value).join("")), index + 1);
    }
  }
  return months;
}

function agosIn(language: string): Map<string, Ago> {
  const agos = new Map<string, Ago>();
  for (const style of ["short", "long"] as const) {
    const format = new Intl.RelativeTimeFormat(language, { style });
    for (const unit of UNITS) {
      for (const amount of AMOUNTS) {
        const phrase = format.format(-amount, unit);
        const letters = lettersOf(phrase);
        if (!agos.has(letters)) agos.set(letters, /\p{N}/u.test(phrase) ? { unit } : { unit, amount });
      }
    }
  }
  const named = new Intl.RelativeTimeFormat(language, { numeric: "auto" });
  for (const amount of [0, 1]) agos.set(lettersOf(named.format(-amount, "day")), { unit: "day", amount });
  return agos;
}

/** Looks letters up in the page's language first, since languages share some: `lis` is two months. */
function dictionary<T>(
  build: (language: string) => Map<string, T>,
): (letters: string, pageLanguage?: string) => T | undefined {
  const built = new Map<string, Map<string, T>>();
  return (letters, pageLanguage) => {
    const own = /^[a-z]{2}(?![a-z])/.exec(pageLanguage ?? "")?.[0];
    for (const language of own ? [own, ...LANGUAGES] : LANGUAGES) {
      const words = built.get(language) ?? build(language);
      built.set(language, words);
      if (words.has(letters)) return words.get(letters);
    }
    return undefined;
  };
}

/** The month, from 1, that the letters of a date name. */
export const monthOf = dictionary(monthsIn);

/** What the letters of a relative date mean. */
export const agoOf = dictionary(agosIn);
