/** What the answer for one file must hold. */
export interface FidelityCase {
  id: string;
  file: string;
  must: string[];
  mustNot: string[];
  /** Regular expressions. */
  mustMatch?: string[];
  /** Strings that are looked for before Markdown escapes are removed. */
  mustRaw?: string[];
  /** The field that is checked in place of `content`. */
  field?: "title" | "author" | "date";
  /** Line ends are not collapsed. */
  keepLines?: boolean;
  /** A warning also passes, because the fault is the silence. */
  orWarning?: boolean;
}

/** The checks of a case that `value` fails, in words. */
export function failedChecks(expected: Omit<FidelityCase, "id" | "file">, value: string): string[] {
  const text = value
    .replace(/\\([!-/:-@[-`{-~])/g, "$1")
    .replaceAll("**", "")
    .replaceAll("|", " | ")
    .replace(expected.keepLines ? /[^\S\n]+/g : /\s+/g, " ");
  const { must, mustNot, mustMatch = [], mustRaw = [] } = expected;
  return [
    ...must.filter((part) => !text.includes(part)).map((part) => `lacks "${part}"`),
    ...mustNot.filter((part) => text.includes(part)).map((part) => `has "${part}"`),
    ...mustMatch.filter((source) => !RegExp(source).test(text)).map((source) => `does not match /${source}/`),
    ...mustRaw.filter((part) => !value.includes(part)).map((part) => `lacks "${part}" as written`),
  ];
}
