import { type Box, commonest, runsOf, shareOf, widthOf } from "./geometry.js";
import { isMonospace, isRightToLeft, type Row, textOf, UNSPACED } from "./lines.js";

/** A line of a paragraph. */
export interface TextLine {
  text: string;
  page: number;
  /** It ends before the margin although the next word would have fitted, as in an address or a poem. */
  isShort: boolean;
}

export interface Paragraph {
  kind: "paragraph";
  lines: TextLine[];
  size: number;
  isBold: boolean;
}

export interface Listing {
  kind: "code";
  page: number;
  text: string;
}

export const BULLET = /^[•◦▪‣●■○∙]\s*/;
export const SENTENCE_END = /[.!?:。！？]["”’)]?(\^\d+|[⁰¹²³⁴-⁹]*)$/;
const ITEM = /^(\d{1,3}[.)]|\(?[a-z]\)|\[\d+\]|[–-]|\^\d+|[⁰¹²³⁴-⁹]+) ?\p{L}/u;

interface Line extends Row {
  text: string;
  isCode: boolean;
  isBold: boolean;
  /** The free space between the edge of the column and the start of the line. */
  indent: number;
  /** The free space after its end. */
  slack: number;
}

/** Chinese and Japanese wrap at any character, so the lines of a paragraph are equally long, except the last. */
function wrapsUnspaced(line: Line, next: Line | undefined): boolean {
  if (!next || SENTENCE_END.test(line.text) || widthOf(line) < line.size * 7) return false;
  const rest = (widthOf(line) - widthOf(next)) / line.size;
  const isLast = rest > -1.5 && next.text.endsWith("。");
  const isFull = Math.abs(rest) < 0.5 && /[、，ぁ-ん]/.test(line.text);
  return UNSPACED.test(line.text.slice(-1)) && UNSPACED.test(next.text.charAt(0)) && (isLast || isFull);
}

function isShort(line: Line, next: Line | undefined, column: Box): boolean {
  if (wrapsUnspaced(line, next)) return false;
  const word = next?.words[0];
  const needed = word && !UNSPACED.test(word.text) ? widthOf(word) + line.size : line.size * 2;
  const continuesSentence =
    !SENTENCE_END.test(line.text) && /^\p{Ll}/u.test(next?.text ?? "") && widthOf(line) > line.size * 15;
  // A column of short lines, such as a list, has no line that shows where its margin is.
  if (widthOf(line) < line.size * 10 && !/^\p{Ll}/u.test(next?.text ?? "")) return true;
  return line.slack > Math.max(needed, widthOf(column) * (continuesSentence ? 0.5 : 0.15));
}

/** A listing keeps its indentation and the alignment within its lines. */
function listingText(lines: Line[]): string {
  const words = lines.flatMap((line) => line.words).filter(({ font }) => font.isMonospace);
  const pitch = commonest(words, (word) => Math.round((widthOf(word) / word.text.length) * 100) / 100) || 1;
  const left = lines.reduce((least, line) => Math.min(least, line.left), Infinity);
  const textOfLine = (line: Line): string => {
    let right = left;
    return line.words
      .map((word) => {
        const spaces = Math.min(Math.max(Math.round((word.left - right) / pitch), 0), 200);
        right = word.right;
        return " ".repeat(spaces) + textOf([word]);
      })
      .join("");
  };
  return lines
    .map(
      (line, index) =>
        `${line.y - (lines[index - 1]?.y ?? line.y) > line.size * 1.9 ? "\n" : ""}${textOfLine(line)}`,
    )
    .join("\n");
}

/** Groups consecutive rows of one column. `hasCode` is false for a document that is all in a typewriter font. */
export function paragraphsOf(
  rows: Row[],
  column: Box,
  page: number,
  hasCode: boolean,
): (Paragraph | Listing)[] {
  const lines = rows.map((row): Line => {
    const margins = [row.left - column.left, column.right - row.right];
    const [indent = 0, slack = 0] = isRightToLeft(row.words) ? margins.reverse() : margins;
    const isBold = shareOf(row.words, ({ font }) => font.isBold) > 0.8;
    return {
      ...row,
      text: textOf(row.words),
      isCode: hasCode && isMonospace(row.words),
      isBold,
      indent,
      slack,
    };
  });
  const gaps = lines.slice(1).map((line, index) => Math.round(line.y - (lines[index]?.y ?? 0)));
  const usualGap = commonest(gaps, (gap) => gap);
  const groups = runsOf(lines, (line, previous, [first = line]) => {
    const gap = line.y - previous.y;
    if (first.isCode) return line.isCode && gap < line.size * 3;
    const endsSentence = SENTENCE_END.test(previous.text);
    const wraps = !endsSentence && !isShort(previous, line, column);
    const widestGap = Math.min(
      Math.max(usualGap * 1.15, line.size * (endsSentence ? 1.3 : 1.55)),
      line.size * (wraps ? 2.6 : 2.05),
    );
    if (Math.abs(previous.size - line.size) >= 1 || gap > widestGap || BULLET.test(line.text)) return false;
    if (wraps) return !(ITEM.test(line.text) && ITEM.test(first.text));
    if (line.isCode || line.isBold !== previous.isBold || ITEM.test(line.text)) return false;
    const isHanging = previous === first && !isShort(previous, line, column);
    return !(
      endsSentence &&
      !isHanging &&
      Math.abs(line.indent - previous.indent) > line.size * 0.8 &&
      (line.indent > previous.indent || previous !== first)
    );
  });
  return groups.map((group) => {
    if (group[0].isCode) return { kind: "code", page, text: listingText(group) };
    // A quotation or an abstract is narrower than its column.
    const margin =
      group.length > 2
        ? group.reduce((least, { slack }) => Math.min(least, slack), widthOf(column) * 0.3)
        : 0;
    return {
      kind: "paragraph",
      size: group[0].size,
      isBold: group.every(({ isBold }) => isBold),
      lines: group.map((line, index) => ({
        text: line.text,
        page,
        isShort: isShort({ ...line, slack: line.slack - margin }, group[index + 1], column),
      })),
    };
  });
}
