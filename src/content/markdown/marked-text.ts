/*
 * Formatting inside plain text. A noncharacter stands on both sides of the formatted part, so that it survives
 * joining, escaping and a library that knows only text.
 */

import { withoutDataUris } from "../text.js";
import { escapeInline, type Rendered } from "./inline.js";
import { type Script, scriptText } from "./scripts.js";

const STRIKE = "\ufdd0";
const SCRIPT_MARKS = { sup: "\ufdd1", sub: "\ufdd2" };
const ANY_MARK = /[\ufdd0-\ufdd2]/;

const FRACTION = /(\d?)\ufdd1(\d+)\ufdd1([/⁄])\ufdd2(\d+)\ufdd2/g;

/** A raised numerator is no exponent. The space parts it from a whole number. */
function fractionText(_match: string, whole: string, above: string, slash: string, below: string): string {
  return `${whole && `${whole} `}${above}${slash}${below}`;
}

export function struck(text: string): string {
  return STRIKE + text + STRIKE;
}

/** Marks text as raised or lowered. */
export function shifted(text: string, script: Script | "baseline" | undefined): string {
  return script && script !== "baseline" ? SCRIPT_MARKS[script] + text + SCRIPT_MARKS[script] : text;
}

/** Writes each `shifted` part. Parts that touch are one, since editors split a number into runs at any digit. */
export function writeScripts(marked: string, write: (text: string, script: Script) => string): string {
  if (!ANY_MARK.test(marked)) return marked;
  return marked
    .replace(/([\ufdd1\ufdd2])\1/g, "")
    .replace(/([\ufdd1\ufdd2])([^\ufdd1\ufdd2]*)\1/g, (_, mark: string, text: string) =>
      write(text, mark === SCRIPT_MARKS.sup ? "sup" : "sub"),
    );
}

/** Plain text, of which parts may be `struck` or `shifted`, as inline Markdown and as text. */
export function renderText(marked: string): Rendered {
  const plain = withoutDataUris(marked);
  if (!ANY_MARK.test(plain)) return { markdown: escapeInline(plain), text: plain };
  const text = writeScripts(plain.replace(FRACTION, fractionText), scriptText).replace(
    /\ufdd0(\s*)\ufdd0/g,
    "$1",
  );
  return { markdown: escapeInline(text).replaceAll(STRIKE, "~~"), text: text.replaceAll(STRIKE, "~~") };
}
