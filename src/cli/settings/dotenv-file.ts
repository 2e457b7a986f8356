import { usageError } from "../errors.js";
import { readSettingsFile } from "./text-file.js";

export type Environment = Readonly<Record<string, string | undefined>>;

// The dotenv package would cut a token at its "#", read "C:\new" as a line break and skip bad lines
// silently. plsearch's and localvily's files were written for python-dotenv, Docker and shells.
const NAME = String.raw`(?:(?:export|set)[^\S\n]+|\$env:)?([\w.-]+)[^\S\n]*(?:=|:(?= ))`;
const QUOTED = String.raw`[^\S\n]*(?:"((?:\\"|[^"])*)"|'([^']*)'|[“‘](.*)[”’])[^\S\n]*(?:#.*)?$`;
const LINE = new RegExp(String.raw`^[^\S\n]*(?:${NAME}(?:${QUOTED}|(.*))|(.*))`, "gim");

/** The variables of a `.env` file, and warnings about skipped lines. `process.env` is not changed. */
export async function readDotenv(
  file: string,
  env: Environment,
): Promise<{ variables: Record<string, string>; notices: string[] }> {
  const text = await readSettingsFile(file);
  const variables: Record<string, string> = Object.create(null);
  const notices: string[] = [];
  const expand = (value: string): string =>
    value.replace(
      /\$\{(\w+)(?::-([^{}]*))?\}/g,
      (all, name, or) => env[name] || variables[name] || (or ?? all),
    );

  for (const { 1: name, 2: double, 3: single, 4: curly, 5: bare, 6: other, index } of text.matchAll(LINE)) {
    // A line may hold a secret, so it is never quoted.
    const place = (): string => `${file}, line ${text.slice(0, index).split("\n").length}`;
    if (name === undefined) {
      if (notices.length < 5 && !/^($|[#;]|\/\/|rem )/i.test(other ?? "")) {
        notices.push(`${place()} was passed over: it is not NAME=value.`);
      }
    } else if (bare === undefined) {
      variables[name] = single ?? curly ?? expand(unescaped(double ?? ""));
    } else if (/^\s*["']/.test(bare)) {
      throw usageError(`${place()}: the value of ${name} must end with the quote that it begins with.`);
    } else {
      variables[name] = expand(bare.replace(/\s#.*/, "").trim());
    }
  }
  return { variables, notices };
}

/** Only `\"` and `\\` are escapes, so that Windows paths stay as they are; a leading `\\server` does too. */
function unescaped(value: string): string {
  return /^\\\\\w/.test(value) ? value : value.replace(/\\(["\\])/g, "$1");
}
