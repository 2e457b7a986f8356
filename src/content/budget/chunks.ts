import { lastAtOrBefore } from "../structure/offset-map.js";
import { type Block, type Span, shortestBlock } from "./blocks.js";
import { cutWithin, SENTENCE_END, skipSpace } from "./cut.js";
import type { Layout } from "./layout.js";
import { reach, weigh } from "./tokens.js";

const PROSE_TOKENS = 150;
/** Code is of little use in pieces, so it stays whole for longer. */
const CODE_TOKENS = 300;
/** Smaller chunks would be too many to rank, and too short to match a word. */
const LEAST_TOKENS = 20;
/** Of a longer paragraph, only the last sentence goes with the list or code that it introduces. */
const LEAD_IN_TOKENS = 50;

/** What is ranked and chosen: a title, a table row, or a few sentences or lines. A page's chunks cover all of it. */
export interface Chunk extends Span {
  index: number;
  block: Block;
  /** The chunk without which it would lose its meaning: its lead-in, list item, term or heading. */
  context?: Chunk;
  /** The nearest title among its contexts. */
  title?: Chunk;
  /** Set for a title that has something under it, and so is never given alone. */
  isContextOnly?: boolean;
  /** For a term, the index of the first term inside its definition. */
  firstNested?: number;
}

/** The size of chunks that fit, with room for their context, in answers of `maxTokens`. */
export function chunkTokensFor(maxTokens: number): number {
  return Math.min(CODE_TOKENS, Math.max(LEAST_TOKENS, Math.floor(maxTokens * 0.75)));
}

export function splitChunks(layout: Layout, chunkTokens: number): Chunk[] {
  const chunks: Chunk[] = [];
  const ends = new Map<Block | undefined, { first: Chunk; last: Chunk }>();
  const leadIns = new Set(layout.blocks.map(({ leadIn }) => leadIn));
  const pageStarts = layout.anchors.flatMap(({ page, offset }) => (page ? offset : []));
  for (const block of layout.blocks) {
    let { parent } = block;
    // A parent that shows nothing in this form, such as an image, has no chunk.
    while (parent && !ends.has(parent)) parent = parent.parent;
    const context = ends.get(block.leadIn)?.last ?? ends.get(parent)?.first;
    const spans = block.isTitle ? [block] : spansOf(layout.text, block, chunkTokens, pageStarts);
    if (leadIns.has(block)) spans.push(...splitLastSentence(layout.text, spans.pop() ?? block));
    for (const { start, end } of spans) {
      const title = context?.block.isTitle ? context : context?.title;
      const chunk: Chunk = { index: chunks.length, start, end, block, context, title };
      if (title) title.isContextOnly = true;
      const outer = block.kind === "term" ? termOf(chunk) : undefined;
      if (outer) outer.firstNested ??= chunk.index;
      chunks.push(chunk);
      ends.set(block, { first: ends.get(block)?.first ?? chunk, last: chunk });
    }
  }
  return chunks;
}

/** All that a chunk needs around it, outermost first. */
export function contextsOf(chunk: Chunk): Chunk[] {
  const contexts: Chunk[] = [];
  for (let outer = chunk.context; outer; outer = outer.context) contexts.push(outer);
  return contexts.reverse();
}

/** The term of the innermost definition that holds `chunk`. */
export function termOf(chunk: Chunk): Chunk | undefined {
  let { title } = chunk;
  while (title && title.block.kind !== "term") title = title.title;
  return title;
}

function spansOf(text: string, block: Block, chunkTokens: number, pageStarts: number[]): Span[] {
  const { kind, frame } = block;
  const tokens = frame ? chunkTokens : Math.min(chunkTokens, kind === "code" ? CODE_TOKENS : PROSE_TOKENS);
  const isProse = kind !== "code" && kind !== "table";
  const spans: Span[] = [];
  for (let start = block.start; start < block.end; ) {
    const nextPage = pageStarts[lastAtOrBefore(pageStarts, start, (offset) => offset) + 1];
    let stop = Math.min(block.end, nextPage ?? Infinity);
    let from = start;
    if (kind === "table") {
      if (start === block.start) from += frame?.open.length ?? 0;
      const rowEnd = text.slice(from, Math.min(stop, from + tokens * 4)).indexOf("\n", shortestBlock(text));
      if (rowEnd >= 0) stop = from + rowEnd;
    }
    const cut = reach(text, from, tokens, stop) >= stop ? stop : cutWithin(text, from, tokens, isProse);
    const end = start + text.slice(start, cut).trimEnd().length;
    if (end > start) spans.push({ start, end });
    start = skipSpace(text, cut, tokens);
  }
  return spans;
}

function splitLastSentence(text: string, span: Span): Span[] {
  const paragraph = text.slice(span.start, span.end);
  const last = [...paragraph.slice(0, -15).matchAll(SENTENCE_END)].at(-1);
  if (!last || weigh(paragraph) <= LEAD_IN_TOKENS) return [span];
  const end = span.start + last.index + last[0].trimEnd().length;
  return [
    { start: span.start, end },
    { start: skipSpace(text, end, 0), end: span.end },
  ];
}
