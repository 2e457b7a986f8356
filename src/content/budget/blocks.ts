import { CONTENT_LIMITS, overLimit } from "../limits.js";
import { LINE_PREFIX } from "../structure/plain.js";

/** A range of a page's text. */
export interface Span {
  start: number;
  end: number;
}

/** A paragraph, list item, table, code block or heading. An `item` is the first paragraph of a list item. */
export interface Block extends Span {
  kind: "text" | "item" | "table" | "code" | "heading" | "term" | "rule";
  /** 1 to 6 for a heading. */
  level?: number;
  /** For code and tables, the lines that a part cut from the block needs before and after it. */
  frame?: { open: string; close: string };
  /** Set when it names what follows it, as a heading or term does. */
  isTitle?: boolean;
  /** Set when it only points elsewhere, as a line of a table of contents does. */
  isNavigation?: boolean;
  /** The heading, term or list item that it stands under. */
  parent?: Block;
  /** The paragraph that introduces it. */
  leadIn?: Block;
}

/** In a text with more paragraphs than this, short neighbours are joined, which bounds the memory of ranking. */
const MAX_PARAGRAPHS = 100_000;

const FENCE = /^(`{3,}(?=[^`]*$)|~{3,})/;
const HEADING = /^(#{1,6}) +\S/;
const TABLE_HEAD = /^ *\|.*\n *\|[ :|-]+\n/;

/** The length up to which a paragraph or row of `text` is joined to the next. */
export function shortestBlock(text: string): number {
  return Math.floor(text.length / MAX_PARAGRAPHS);
}

/** The blocks of a Markdown text. A block always ends before a line that begins at one of `breaks`. */
export function splitBlocks(text: string, breaks: Set<number>): Block[] {
  const blocks: Block[] = [];
  let current: Block | undefined;
  let fence: string | undefined;
  let start = 0;
  const minLength = shortestBlock(text);
  for (const [, line = ""] of text.matchAll(/([^\n]*)\n?/g)) {
    if (blocks.length > CONTENT_LIMITS.elements)
      throw overLimit(CONTENT_LIMITS.elements, "headings and code blocks");
    const isBlank = line.trim() === "";
    const prefix = isBlank ? "" : (LINE_PREFIX.exec(line)?.[0] ?? "");
    const isItem = /[^\s>]/.test(prefix);
    const mark = FENCE.exec(line.slice(prefix.length))?.[1];
    const level = fence ? undefined : HEADING.exec(line)?.[1]?.length;
    const endsParagraph = (isBlank || isItem) && start - (current?.start ?? 0) > minLength;
    if (!fence && (level || mark || endsParagraph || breaks.has(start))) current = undefined;
    if (!isBlank) {
      if (!current) {
        const kind = level ? "heading" : mark ? "code" : isItem ? "item" : line === "---" ? "rule" : "text";
        current = { start, end: start, kind, level };
        blocks.push(current);
      } else if (current.kind === "rule") current.kind = "text";
      current.end = start + line.trimEnd().length;
    }
    if (fence && !isItem && mark?.startsWith(fence) && line.slice(prefix.length).trimEnd() === mark) {
      fence = undefined;
      current = undefined;
    } else if (!fence && mark && current) {
      fence = mark;
      current.frame = { open: `${line}\n`, close: `\n${prefix.replace(/[^\s>]/g, " ")}${mark}` };
    } else if (level) current = undefined;
    start += line.length + 1;
  }
  for (const block of blocks) {
    if (block.kind === "text" && TABLE_HEAD.test(text.slice(block.start, block.end))) block.kind = "table";
  }
  return blocks;
}

/** The header of a table, which is two lines in Markdown and one in plain text. */
export function tableHead(table: string): string {
  return TABLE_HEAD.exec(table)?.[0] ?? table.slice(0, table.indexOf("\n") + 1);
}
