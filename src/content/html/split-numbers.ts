// Without a browser, the boxes of a flex row count as apart. This finds those that spell one number.
import { childElements, type Element, isElement, textOf } from "./tree.js";

const MAX_ROW_SIZE = 30;
const PART = /^[\d.,\p{Sc}]+$/u;
const UNIT = /^(\/|(each|ea|per)\b)/i;
const NUMBER = /^\p{Sc}?(\d+|\d{1,3}([.,]\d{3})+)([.,]\d\d?)?\p{Sc}?$/u;
const PRICE_WITHOUT_POINT = /^(\p{Sc} ?[\d.,]+ \d\d|[\d.,]+ \d\d \p{Sc})$/u;

/** Whether the parts are one number. `12` and `.305` may be two, so it needs a currency or a lone separator. */
function spellsNumber(parts: string[]): boolean {
  const spaced = parts.join(" ");
  if (!NUMBER.test(parts.join(""))) return false;
  const hasSeparator = / [.,] /.test(spaced);
  return /\d \d/.test(spaced)
    ? hasSeparator && parts.every((part) => part.length === 1)
    : hasSeparator || /\p{Sc}/u.test(spaced);
}

/** Joins the boxes of a row that has one for each part of a number, and raises cents that lack their point. */
export function joinNumber(row: Element): void {
  const boxes = row.size < MAX_ROW_SIZE ? childElements(row).filter(({ size }) => size > 0) : [];
  const [first, last] = [boxes[0], boxes.at(-1)];
  if (!first || !last) return;
  // A text between two boxes is a part too, so that `$20` to `30` stays two numbers.
  const nodes = row.children
    .slice(row.children.indexOf(first), row.children.indexOf(last) + 1)
    .filter((node) => (isElement(node) ? node.size > 0 : node.trim()));
  const texts = nodes.map((node) => textOf(node).trim());
  const end = texts.findIndex((text) => !PART.test(text));
  if (end >= 0 && !UNIT.test(texts[end] ?? "")) return;
  const parts = end < 0 ? texts : texts.slice(0, end);
  if (parts.length < 2) return;
  const isWhole = spellsNumber(parts);
  if (!isWhole && !PRICE_WITHOUT_POINT.test(parts.join(" "))) return;
  const cents = isWhole ? -1 : parts.findLastIndex((part) => /\d/.test(part));
  for (const [index, box] of nodes.slice(0, parts.length).entries()) {
    if (!isElement(box)) continue;
    const gap = box === first ? "before" : box === last ? "after" : undefined;
    box.layout = { ...box.layout, gap, script: index === cents ? "sup" : undefined };
  }
}
