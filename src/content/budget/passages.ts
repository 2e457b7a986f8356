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
  const groups = portion.spans.flatMap((span) => groupsOf(page, span));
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

function groupsOf({ chunks, layout }: PreparedPage, span: Span): Group[] {
  const { text, anchors } = layout;
  const anchorAt = (offset: number) => anchors[lastAtOrBefore(anchors, offset, (anchor) => anchor.offset)];
  const groups: Group[] = [];
  let open: Group | undefined;
  const from = Math.max(
    0,
    lastAtOrBefore(chunks, span.start, ({ start }) => start),
  );
  for (const chunk of chunks.slice(from, lastAtOrBefore(chunks, span.end - 1, ({ start }) => start) + 1)) {
    const { block } = chunk;
    const start = span.start > chunk.start ? skipSpace(text, span.start, 0) : chunk.start;
    const end = Math.min(chunk.end, span.end);
    if (start >= end || block.kind === "rule" || (block.kind === "heading" && chunk.isContextOnly)) {
      open = undefined;
      continue;
    }
    const last = open?.chunks.at(-1);
    const isSameSection =
      !block.isTitle && (chunk.title === last || (!last?.block.isTitle && chunk.title === last?.title));
    const isSamePlace = open && anchorAt(start) === anchorAt(open.start);
    const isTied = chunk.context === last && anchorAt(start)?.page === anchorAt(last?.start ?? 0)?.page;
    if (
      open &&
      isSameSection &&
      (isTied || (isSamePlace && weigh(text.slice(open.start, end)) <= PASSAGE_TOKENS))
    ) {
      open.chunks.push(chunk);
      open.end = end;
    } else {
      open = { start, end, chunks: [chunk] };
      groups.push(open);
    }
  }
  return groups;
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
