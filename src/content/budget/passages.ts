import type { OutlineEntry, Passage } from "../../core/page-fields.js";
import { lastAtOrBefore } from "../structure/offset-map.js";
import { oneLine } from "../text.js";
import type { Span } from "./blocks.js";
import { type Chunk, contextsOf } from "./chunks.js";
import { skipSpace } from "./cut.js";
import { Locator } from "./fragments.js";
import { framed, type Portion } from "./in-order.js";
import { type Layout, visibleText } from "./layout.js";
import type { PreparedPage } from "./prepared.js";
import type { Relevance } from "./relevance.js";
import { weigh } from "./tokens.js";

/** Neighbouring chunks of one section are one passage up to this size. */
const PASSAGE_TOKENS = 250;
const HEADING_CHARACTERS = 300;
const MAX_HEADINGS = 12;
const MAX_OUTLINE_ENTRIES = 5000;

interface Group extends Span {
  chunks: [Chunk, ...Chunk[]];
}

/** What a portion holds, as passages. Headings are in their `headings`, and not passages themselves. */
export function passagesOf(
  page: PreparedPage,
  portion: Portion,
  url: string,
  relevance?: Relevance,
): Passage[] {
  const { layout } = page;
  const locator = new Locator(layout, url);
  const groups = portion.spans.flatMap((span) => groupsOf(page, span, relevance?.ranks));
  return groups
    .filter(({ chunks }) => groups.length === 1 || !chunks.every(({ isContextOnly }) => isContextOnly))
    .map((group) => {
      const [first] = group.chunks;
      const scores = group.chunks.flatMap((chunk) => relevance?.scoreOf(chunk) ?? []);
      return {
        text: framed(layout, group, portion.frameTokens),
        headings: contextsOf(first)
          .slice(-MAX_HEADINGS)
          .map((outer) => oneLine(visibleText(layout, outer.block, outer), HEADING_CHARACTERS)),
        ...locator.to(first.block, group.start),
        ...(scores.length > 0 && { score: Math.max(...scores) }),
      };
    });
}

function groupsOf({ chunks, layout }: PreparedPage, span: Span, ranks?: Float64Array): Group[] {
  const indexAt = (offset: number): number => lastAtOrBefore(chunks, offset, ({ start }) => start);
  const groups: Group[] = [];
  let open: Group | undefined;
  for (const chunk of chunks.slice(Math.max(0, indexAt(span.start)), indexAt(span.end - 1) + 1)) {
    const { kind } = chunk.block;
    const start = span.start > chunk.start ? skipSpace(layout.text, span.start, 0) : chunk.start;
    const end = Math.min(chunk.end, span.end);
    if (start >= end || kind === "rule" || (kind === "heading" && chunk.isContextOnly)) open = undefined;
    else if (open && belongsTo(open, chunk, layout, ranks)) {
      open.chunks.push(chunk);
      open.end = end;
    } else {
      open = { start, end, chunks: [chunk] };
      groups.push(open);
    }
  }
  return groups;
}

/** Whether the chunk that follows a group is part of the same passage. */
function belongsTo(group: Group, chunk: Chunk, { text, anchors }: Layout, ranks?: Float64Array): boolean {
  const anchorAt = (offset: number) => anchors[lastAtOrBefore(anchors, offset, (anchor) => anchor.offset)];
  const last = group.chunks.at(-1) ?? group.chunks[0];
  const [before, here] = [anchorAt(group.start), anchorAt(chunk.start)];
  if (chunk.block.isTitle || before?.page !== here?.page) return false;
  if (chunk.context === last) return true;
  if (last.block.isTitle || chunk.title !== last.title || before !== here) return false;
  // A much better paragraph begins a passage, so that the link leads to it and not to its neighbour.
  const isBetter =
    chunk.block.kind === "text" && (ranks?.[chunk.index] ?? 0) > 2 * (ranks?.[last.index] ?? 0);
  return !isBetter && weigh(text.slice(group.start, chunk.end)) <= PASSAGE_TOKENS;
}

/** The headings of the whole page, and whether the limit left some out. */
export function outlineOf(layout: Layout, url: string): { entries: OutlineEntry[]; isCut: boolean } {
  const locator = new Locator(layout, url);
  const headings = layout.blocks.filter(({ level }) => level);
  const entries = headings.slice(0, MAX_OUTLINE_ENTRIES).map((block) => ({
    level: block.level ?? 1,
    text: oneLine(visibleText(layout, block), HEADING_CHARACTERS),
    url: locator.to(block, block.start).url,
  }));
  return { entries, isCut: headings.length > entries.length };
}
