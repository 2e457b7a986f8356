import type { PageDocument } from "../document.js";
import { CONTENT_LIMITS, overLimit } from "../limits.js";
import { reach, weigh } from "./tokens.js";

/** A paragraph, list, table, code block or heading, as a range of the text. */
export interface Block {
  start: number;
  end: number;
  /** 1 to 6 for a heading. */
  level?: number;
  /** For code and tables, the lines that a part cut from the block needs before and after it. */
  frame?: { open: string; close: string };
}

/** A page's content in one format, with its structure. */
export interface Outline {
  text: string;
  blocks: Block[];
}

/** In a text with more paragraphs than this, short neighbours are joined, which bounds the memory of ranking. */
const MAX_PARAGRAPHS = 100_000;

const FENCE = /^\s*(`{3,}(?=[^`]*$)|~{3,})/;
const HEADING = /^(#{1,6}) +\S/;
const TABLE_HEAD = /^\|.*\n\|[ :|-]+\n/;

export function outlineOf(document: PageDocument, format: "markdown" | "text"): Outline {
  const marked = { text: document.markdown, blocks: splitBlocks(document.markdown, true) };
  if (format === "markdown") return marked;
  // Plain text has no marks, so its headings are known by their words.
  const words = ({ text }: Outline, { start, end }: Block): string =>
    text
      .slice(start, end)
      .replace(/\]\([^)]*\)/g, "")
      .replace(/[^\p{L}\p{N}]/gu, "");
  const levels = new Map(
    marked.blocks.filter(({ level }) => level).map((block) => [words(marked, block), block.level]),
  );
  const plain = { text: document.text, blocks: splitBlocks(document.text, false) };
  for (const block of plain.blocks)
    if (block.end - block.start < 300) block.level = levels.get(words(plain, block));
  return plain;
}

function splitBlocks(text: string, isMarkdown: boolean): Block[] {
  const blocks: Block[] = [];
  let current: Block | undefined;
  let fence: string | undefined;
  let start = 0;
  const minLength = Math.floor(text.length / MAX_PARAGRAPHS);
  for (const [, line = ""] of text.matchAll(/([^\n]*)\n?/g)) {
    if (blocks.length > CONTENT_LIMITS.elements)
      throw overLimit(CONTENT_LIMITS.elements, "headings and code blocks");
    const end = start + line.length;
    const endsParagraph = line.trim() === "" && start - (current?.start ?? 0) > minLength;
    const mark = isMarkdown ? FENCE.exec(line)?.[1] : undefined;
    const level = isMarkdown && !fence ? HEADING.exec(line)?.[1]?.length : undefined;
    if (!fence && (level || mark || endsParagraph)) current = undefined;
    if (fence || line.trim() !== "") {
      if (!current) {
        current = { start, end, level };
        blocks.push(current);
      }
      if (line.trim() !== "") current.end = start + line.trimEnd().length;
    }
    if (fence && mark?.startsWith(fence) && line.trim() === mark) {
      fence = undefined;
      current = undefined;
    } else if (!fence && mark && current) {
      fence = mark;
      current.frame = { open: `${line}\n`, close: `\n${line.slice(0, line.indexOf(mark))}${mark}` };
    } else if (level) current = undefined;
    start = end + 1;
  }
  for (const block of isMarkdown ? blocks : []) {
    const head = TABLE_HEAD.exec(text.slice(block.start, block.end))?.[0];
    if (head) block.frame = { open: head, close: "" };
  }
  return blocks;
}

const BREAKS = [/\n/g, /[.!?]["”’)]?\s|[。！？]/g, /\s/g];

/** Where the text goes on after a cut: past white space, but for the indent of the line that follows. */
export function skipSpace(text: string, offset: number, tokens: number): number {
  const space = /\s*/y;
  space.lastIndex = offset;
  const run = space.exec(text)?.[0] ?? "";
  const indent =
    offset === 0 || `${text[offset - 1]}${run}`.includes("\n") ? run.slice(run.lastIndexOf("\n") + 1) : "";
  return offset + run.length - (weigh(indent) < tokens / 4 ? indent.length : 0);
}

/**
 * Where to cut `text` so that the part from `start` costs at most `tokens`: after a line, else a sentence,
 * else a word, else a character. It always moves on by at least one character.
 */
export function cutWithin(text: string, start: number, tokens: number): number {
  const limit = Math.max(reach(text, start, tokens), start + 1);
  const part = text.slice(start, limit);
  for (const pattern of BREAKS) {
    const last = [...part.matchAll(pattern)].at(-1);
    const end = last ? last.index + last[0].length : 0;
    if (end > part.length / 3) return start + end;
  }
  if (!/[\uD800-\uDBFF]$/.test(part)) return limit;
  return part.length > 1 ? limit - 1 : limit + 1;
}
