// Writes raised and lowered elements so that their digits cannot join a neighbouring number.
import { type Element, find, isBlock, isElement, namesOf, nodesAfter, textOf } from "../html/tree.js";
import type { InlineBuilder, Marks } from "./inline.js";
import { type Script, scriptText } from "./scripts.js";

const AMOUNT = /(\p{Sc}|\b[A-Z]{3}|\b(?:Rs|kr|Fr)\.?)?\s?(\d[\d.,]*)\s?$/u;

function scriptOf({ tag, layout }: Element): Script | undefined {
  return tag === "sup" || tag === "sub" ? tag : layout.script;
}

/** The start of the text that follows an inline element in its block. */
function textAfter(element: Element): string {
  const next = nodesAfter(element).find((node) => (isElement(node) ? node.size > 0 : node));
  if (next) return isElement(next) && next.size > 50 ? " " : textOf(next).slice(0, 10);
  return element.parent && !isBlock(element.parent) ? textAfter(element.parent) : "";
}

/**
 * The decimal separator that is missing between `before` and `text`, if `text` is the cents of a price.
 * Shops leave it out, and set the cents in an element of their own.
 */
function centsSeparator(before: string, text: string, after: string): string | undefined {
  if (!/^\d\d\s?\p{Sc}?$/u.test(text)) return undefined;
  const [, currency, units] = AMOUNT.exec(before) ?? [];
  const isPrice =
    currency ||
    /^\s*(\p{Sc}|(zł|kr|Kč|lei|Ft|руб|грн|TL|[Ee]uros?|EUR|USD|GBP|CHF|PLN|SEK|NOK|DKK)(?!\p{L}))/u.test(
      text.slice(2) + after,
    );
  if (!units || !isPrice || /[.,]\d\d?$/.test(units) || /^\d/.test(after)) return undefined;
  if (/[.,]$/.test(units)) return "";
  return units.includes(".") ? "," : ".";
}

/** Writes an element that holds the cents of a price, and says whether it did. */
export function writeCents(inline: InlineBuilder, element: Element, marks: Marks): boolean {
  const isNoteLink = element.linked > 0 && !marks.href;
  if (element.size < 2 || element.size > 3 || marks.code || isNoteLink) return false;
  const written = textOf(element);
  if (!/^\s*\d\d/.test(written)) return false;
  const { tail } = inline;
  const isSetAsCents =
    scriptOf(element) === "sup" || /\b(cents?|fraction|decimals?)\b/.test(namesOf(element));
  if (!isSetAsCents && (tail.endsWith(" ") || /^\s/.test(written))) return false;
  const separator = centsSeparator(tail, written.trim(), textAfter(element));
  if (separator === undefined) return false;
  inline.trimEnd();
  inline.write(separator + written.trimStart(), marks);
  return true;
}

/** Writes an inline element, marked if it is raised or lowered. `writeContent` writes it with its formatting. */
export function writeScript(
  inline: InlineBuilder,
  element: Element,
  marks: Marks,
  writeContent: () => void,
): void {
  const script = element.size > 0 && scriptOf(element);
  // A <sup> around an element that CSS raises too is raised once.
  const isRepeat = element.parent?.size === element.size && scriptOf(element.parent) === script;
  if (!script || isRepeat) {
    writeContent();
    return;
  }
  const [text, { tail }, after] = [textOf(element), inline, textAfter(element)];
  const isNumerator = script === "sup" && /^[/⁄]\d*$/.test(after);
  const isFraction = /^\d+$/.test(text) && (isNumerator || (script === "sub" && /\d[/⁄]$/.test(tail)));
  const isLoneWord = /^\s*\p{L}\D*$/u.test(text) && !/[\p{L}\p{N})\]]$/u.test(tail);
  const shifted = isFraction || isLoneWord ? text : scriptText(text, script);
  if (isFraction && /\d$/.test(tail)) inline.write(" ", marks);
  if (shifted === text) writeContent();
  else if (element.tag === "a" || find(element, ({ tag }) => /^(a|math|sup|sub)$/.test(tag))) {
    const isGroup = !/^\s*\w+\s*$/.test(text) || find(element, ({ tag }) => /^su[bp]$/.test(tag));
    inline.write((script === "sup" ? "^" : "_") + (isGroup ? "(" : ""), marks);
    writeContent();
    if (isGroup) inline.write(")", marks);
  } else inline.write(/^\d/.test(after) && /\d$/.test(shifted) ? `${shifted} ` : shifted, marks);
}
