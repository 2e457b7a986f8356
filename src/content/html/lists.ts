import { childElements, type Element } from "./tree.js";

const LIST_TYPES = new Map([
  ["a", "lower-alpha"],
  ["A", "upper-alpha"],
  ["i", "lower-roman"],
  ["I", "upper-roman"],
]);
const NUMERALS = {
  m: 1000,
  cm: 900,
  d: 500,
  cd: 400,
  c: 100,
  xc: 90,
  l: 50,
  xl: 40,
  x: 10,
  ix: 9,
  v: 5,
  iv: 4,
  i: 1,
};

function roman(value: number): string {
  const [numeral, worth] = Object.entries(NUMERALS).find(([, amount]) => amount <= value) ?? [];
  return numeral && worth ? numeral + roman(value - worth) : "";
}

function alphabetic(value: number): string {
  return value < 1
    ? ""
    : alphabetic(Math.floor((value - 1) / 26)) + String.fromCharCode(97 + ((value - 1) % 26));
}

/** A number in a CSS counter style. Styles other than letters and Roman numerals give digits. */
function formatCounter(value: number, style: string): string {
  const isRoman = style.endsWith("roman") && value < 4000;
  const letters = isRoman ? roman(value) : /(alpha|latin)$/.test(style) ? alphabetic(value) : "";
  return (style.startsWith("upper") ? letters.toUpperCase() : letters) || String(value);
}

/** Generated text with its counters written out. */
export function withCounters(text: string): string {
  return text.replace(/counter\((-?\d{1,10}),([\w-]+)\)/g, (_match, value, style) =>
    formatCounter(Number(value), style),
  );
}

function integerOf(value: string | undefined): number | undefined {
  return /^\s*-?\d{1,8}\s*$/.test(value ?? "") ? Number(value) : undefined;
}

/** Sets `marker` on each item of a list that shows a number or letter, before any item can be pruned. */
export function numberItems(list: Element): void {
  const items = childElements(list).filter(({ tag }) => tag === "li");
  const isReversed = list.attrs.reversed !== undefined;
  let next = integerOf(list.attrs.start) ?? (isReversed ? items.length : 1);
  for (const item of items) {
    const value = integerOf(item.attrs.value) ?? next;
    next = value + (isReversed ? -1 : 1);
    const { listStyle, before, ...rest } = item.layout;
    const type = LIST_TYPES.get(item.attrs.type ?? list.attrs.type ?? "");
    const style = listStyle ?? type ?? (list.tag === "ol" ? "decimal" : "none");
    if (before?.includes("counter(")) {
      item.marker = withCounters(before).trim().replace(/^\d+$/, "$&.");
      item.layout = rest;
    } else if (style.startsWith('"'))
      item.marker = /[\p{L}\p{N}✓✔✗✘✅❌]/u.test(style) ? style.slice(1, -1).trim() : undefined;
    else if (!/^(none|disc|circle|square|disclosure-)/.test(style))
      item.marker = `${formatCounter(value, style)}.`;
  }
}
