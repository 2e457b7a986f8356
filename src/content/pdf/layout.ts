import { escapeInline, escapeLineStarts, type Rendered } from "../markdown/inline.js";
import { weightOf, withoutDataUris, withoutInvisible } from "../text.js";

/** A piece of text as PDF.js reports it. */
interface TextPiece {
  str: string;
  /** A matrix whose last two numbers are the position. */
  transform: number[];
  height: number;
  hasEOL: boolean;
}

/** A line of a page. `y` grows upwards. */
export interface TextLine {
  text: string;
  x: number;
  y: number;
  size: number;
}

const BULLET = /^[•◦▪‣●■]\s*/;
const UNSPACED = /[\u2e80-\u9fff\uff00-\uffef]$/;

export function linesOf(pieces: TextPiece[]): TextLine[] {
  const lines: TextLine[] = [];
  let line: TextLine | undefined;
  let longest = 0;
  for (const { str, transform, height, hasEOL } of pieces) {
    const [x = 0, y = 0] = transform.slice(4);
    if (line && str.trim() && Math.abs(y - line.y) > Math.max(height, line.size) * 0.7) line = undefined;
    if (!line && str.trim()) {
      line = { text: "", x, y, size: 0 };
      longest = 0;
      lines.push(line);
    }
    if (line) {
      line.text += str;
      if (str.trim().length > longest) [longest, line.size] = [str.trim().length, Math.round(height * 2) / 2];
    }
    if (hasEOL) line = undefined;
  }
  return lines.map((one) => ({
    ...one,
    text: withoutInvisible(one.text)
      .replace(/\s+/g, " ")
      .replace(/(?: ?\.){5,}/g, " …")
      .trim(),
  }));
}

function commonest(weighted: [value: number, weight: number][]): number {
  const totals = new Map<number, number>();
  for (const [value, weight] of weighted) totals.set(value, (totals.get(value) ?? 0) + weight);
  return [...totals].sort((a, b) => b[1] - a[1] || a[0] - b[0])[0]?.[0] ?? 0;
}

/** Joins wrapped lines. One that is well short of `fullLength` was ended on purpose, as in a table or a listing. */
function joinLines(lines: TextLine[], fullLength: number): string {
  return lines
    .map(({ text }, index) => {
      const next = lines[index + 1]?.text;
      if (next === undefined) return text;
      if (/\p{Ll}-$/u.test(text) && /^\p{Ll}/u.test(next)) return text.slice(0, -1);
      if (weightOf(text) < fullLength * 0.6) return `${text}\n`;
      return /\S-$/.test(text) || UNSPACED.test(text) ? text : `${text} `;
    })
    .join("");
}

function paragraphsOf(lines: TextLine[]): TextLine[][] {
  const gaps = lines.map((line, index) => Math.round((lines[index - 1]?.y ?? line.y) - line.y));
  const usualGap = commonest(gaps.filter((gap) => gap > 0).map((gap) => [gap, 1]));
  const paragraphs: TextLine[][] = [];
  lines.forEach((line, index) => {
    const previous = lines[index - 1];
    const gap = gaps[index] ?? 0;
    const endsSentence = /[.!?:。]["”)]?$/.test(previous?.text ?? "");
    const widestGap = Math.min(
      Math.max(usualGap * 1.25, line.size * 1.3),
      line.size * (endsSentence ? 1.9 : 2.6),
    );
    const continues =
      previous &&
      Math.abs(previous.size - line.size) < 1 &&
      gap <= widestGap &&
      !BULLET.test(line.text) &&
      // A new column, or an indented first line.
      !(endsSentence && (gap < 0 || line.x - previous.x > line.size * 0.8));
    if (continues) paragraphs.at(-1)?.push(line);
    else paragraphs.push([line]);
  });
  return paragraphs;
}

/** Joins the lines of each page into paragraphs, and takes short ones in larger type for headings. */
export function blocksOf(pages: TextLine[][]): Rendered[] {
  const bodySize = commonest(pages.flat().map((line) => [line.size, line.text.length]));
  const lengths = pages
    .flat()
    .map((line) => weightOf(line.text))
    .sort((a, b) => a - b);
  const fullLength = lengths[Math.floor(lengths.length * 0.75)] ?? 0;
  return pages.flatMap(paragraphsOf).map((lines) => {
    const scale = (lines[0]?.size ?? 0) / bodySize;
    const isHeading = scale >= 1.15 && joinLines(lines, 0).length < 150;
    const text = withoutDataUris(joinLines(lines, isHeading ? 0 : fullLength));
    const markdown = escapeLineStarts(escapeInline(text.replace(BULLET, "")));
    if (BULLET.test(text)) return { markdown: `- ${markdown}`, text };
    return { markdown: isHeading ? `${scale >= 1.6 ? "#" : "##"} ${escapeInline(text)}` : markdown, text };
  });
}
