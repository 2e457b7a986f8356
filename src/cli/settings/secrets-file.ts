import { type ParseError, parse } from "jsonc-parser";
import { isObject } from "../../tools/arguments.js";
import { usageError } from "../errors.js";
import { readSettingsFile } from "./text-file.js";

// Unlike a .env file's, these values are never expanded or cut at a "#". No message quotes a line.
const ENTRY = /^(?:(?:export|set)\s+|\$env:)?["']?(PWD_)?([^\s="']+?)["']?\s*(?:=|:(?=\s))(.*)$/is;
const QUOTED = /^(?:"((?:\\.|[^"\\])*)"|'([^']*)'|[“‘](.*)[”’])(?:\s+#.*)?$/s;
const COMMENT = /^($|[#;]|\/\/|rem\s)/i;

/** Passwords by hostname, from lines of `PWD_example.com=password` or from a JSON object. */
export async function readSecretsFile(
  file: string,
): Promise<{ secrets: Record<string, string>; notices: string[] }> {
  const text = await readSettingsFile(file);
  if (/^\s*\{/.test(text.replace(/^[ \t]*\/\/.*/gm, "")))
    return { secrets: fromJson(text, file), notices: [] };
  const secrets = new Map<string, string>();
  const notices: string[] = [];
  for (const [index, line] of text.split("\n").entries()) {
    if (COMMENT.test(line.trim())) continue;
    const place = `${file}, line ${index + 1}`;
    const [, prefix, name, value] = ENTRY.exec(line.trim()) ?? [];
    if (!name || value === undefined) throw usageError(`${place} is not PWD_<hostname>=<password>.`);
    // The file may hold other variables too.
    if (!prefix && !/\.|^localhost$/i.test(name)) {
      notices.push(`${place} was passed over: its name does not begin with PWD_.`);
      continue;
    }
    const host = name.toLowerCase();
    const password = passwordIn(value, place);
    if ((secrets.get(host) ?? password) !== password) {
      throw usageError(`${place} gives a second password for its hostname. Keep one of them.`);
    }
    secrets.set(host, password);
  }
  if (secrets.size === 0) notices.push(`${file} holds no password.`);
  return { secrets: Object.fromEntries(secrets), notices };
}

function passwordIn(value: string, place: string): string {
  const written = value.trim();
  const [isQuoted, double, single, curly] = QUOTED.exec(written) ?? [];
  if (isQuoted) return single ?? curly ?? double?.replace(/\\(["\\])/g, "$1") ?? "";
  if (/^["']/.test(written)) {
    throw usageError(
      `${place}: the password begins with a quote that does not enclose it. Put it in double quotes, with \\" for each one inside.`,
    );
  }
  if (/\s#/.test(written)) {
    throw usageError(
      `${place}: the " #" could begin a comment or belong to the password. Put the password in quotes.`,
    );
  }
  return written;
}

function fromJson(text: string, file: string): Record<string, string> {
  const errors: ParseError[] = [];
  const data: unknown = parse(text, errors, { allowTrailingComma: true });
  if (
    errors.length > 0 ||
    !isObject(data) ||
    Object.values(data).some((value) => typeof value !== "string")
  ) {
    throw usageError(`${file} is not a JSON object of strings, such as { "example.com": "password" }.`);
  }
  const hostOf = (name: string): string => name.replace(/^PWD_/i, "").toLowerCase();
  return Object.fromEntries(Object.entries(data).map(([name, value]) => [hostOf(name), String(value)]));
}
