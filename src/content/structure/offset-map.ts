import { plainText } from "./plain.js";

interface Line {
  start: number;
  text: string;
}

/**
 * Carries offsets over from a page's Markdown to another form of it: redacted, without link targets, or plain
 * text. It pairs their lines. An offset in a line that the other form lacks goes to the next line that it has.
 */
export function offsetMap(source: string, target: string): (offset: number) => number {
  if (source === target) return (offset) => offset;
  const [from, to] = [linesOf(source), linesOf(target)];
  const paired = from.length === to.length ? to : align(from, to);
  return (offset) => {
    const index = lastAtOrBefore(from, offset, ({ start }) => start);
    const line = paired[index];
    if (!line || offset >= source.length) return target.length;
    return line.start + Math.min(offset - (from[index]?.start ?? 0), line.text.length);
  };
}

/** The index of the last item whose position is at most `position`, or -1. The items are in order. */
export function lastAtOrBefore<T>(items: T[], position: number, positionOf: (item: T) => number): number {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (positionOf(items[middle] as T) <= position) low = middle + 1;
    else high = middle;
  }
  return low - 1;
}

function linesOf(text: string): Line[] {
  let start = 0;
  return text.split("\n").map((line) => {
    start += line.length + 1;
    return { start: start - line.length - 1, text: line };
  });
}

/** The lines that say something, each with a key that is the same in every form. */
function keyed(lines: Line[]): { index: number; key: string }[] {
  return lines.flatMap(({ text }, index) => {
    if (text === "" || /^[\s>]*```/.test(text)) return [];
    const key = plainText(text).replace(/!\[[^\]]{0,400}\]|^\d+[.)] |[\s*`~\\|#>$:[\]-]/g, "");
    return key ? { index, key } : [];
  });
}

/** The line of `to` for each line of `from`. Between two pairs of equal lines, the others pair up in order. */
function align(from: Line[], to: Line[]): (Line | undefined)[] {
  const [left, right] = [keyed(from), keyed(to)];
  const paired: (Line | undefined)[] = from.map(() => undefined);
  for (let [i, j] = [0, 0]; i < left.length && j < right.length; ) {
    const [skipLeft, skipRight] = nextEqual(left, right, i, j);
    const pair = (a: number, b: number): void => {
      const [line, other] = [left[i + a], right[j + b]];
      if (line && other) paired[line.index] = to[other.index];
    };
    for (let step = 0; step < Math.min(skipLeft, skipRight); step++) pair(step, step);
    pair(skipLeft, skipRight);
    [i, j] = [i + skipLeft + 1, j + skipRight + 1];
  }
  for (let index = from.length - 2; index >= 0; index--) {
    const next = paired[index + 1];
    paired[index] ??= next && { start: next.start, text: "" };
  }
  return paired;
}

/** How many lines to skip on each side to reach the nearest two that are equal, or else the ends. */
function nextEqual(
  left: { key: string }[],
  right: { key: string }[],
  i: number,
  j: number,
): [number, number] {
  if (left[i]?.key === right[j]?.key) return [0, 0];
  const [seenLeft, seenRight] = [new Map<string, number>(), new Map<string, number>()];
  for (let step = 0; i + step < left.length || j + step < right.length; step++) {
    const [a, b] = [left[i + step]?.key, right[j + step]?.key];
    if (a !== undefined && a === b) return [step, step];
    if (a !== undefined && seenRight.has(a)) return [step, seenRight.get(a) ?? 0];
    if (b !== undefined && seenLeft.has(b)) return [seenLeft.get(b) ?? 0, step];
    if (a !== undefined && !seenLeft.has(a)) seenLeft.set(a, step);
    if (b !== undefined && !seenRight.has(b)) seenRight.set(b, step);
  }
  return [left.length - i, right.length - j];
}
