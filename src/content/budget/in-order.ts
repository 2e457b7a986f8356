import { lastAtOrBefore } from "../structure/offset-map.js";
import type { Block, Span } from "./blocks.js";
import { cutWithin, skipSpace } from "./cut.js";
import type { Layout } from "./layout.js";
import { reach, weigh } from "./tokens.js";

/** As much of a page as one answer holds. */
export interface Portion {
  content: string;
  /** The ranges of the page that it gives, in page order. */
  spans: Span[];
  /** A fence or table head that costs more than this was left off. */
  frameTokens: number;
}

/** The fence or table head that a part cut from `block` gets, unless it costs more than `frameTokens`. */
export function frameOf({ frame }: Block, frameTokens: number): { open: string; close: string } {
  return frame && weigh(frame.open + frame.close) <= frameTokens ? frame : { open: "", close: "" };
}

/** The text of `span`, with the fence or table head that a cut inside a block would lose. */
export function framed({ text, blocks }: Layout, { start, end }: Span, frameTokens: number): string {
  const blockAt = (offset: number): Block | undefined =>
    blocks[lastAtOrBefore(blocks, offset, (block) => block.start)];
  const [first, last] = [blockAt(start), blockAt(end - 1)];
  const isInside = first && start > first.start && start >= first.start + (first.frame?.open.length ?? 0);
  const open = isInside ? frameOf(first, frameTokens).open : "";
  const close = last && end < last.end ? frameOf(last, frameTokens).close : "";
  return open + text.slice(start, end).trimEnd() + close;
}

/** Reads `range` up to the last block boundary within the budget. Only a block too big for it is cut. */
export function readInOrder(layout: Layout, range: Span, maxTokens: number): Portion {
  const { text, blocks } = layout;
  const frameTokens = maxTokens / 4;
  const rest = blocks.filter(({ start, end }) => end > range.start && start < range.end);
  const [first] = rest;
  if (!first || maxTokens < 1) return { content: "", spans: [], frameTokens };
  const start = skipSpace(text, Math.max(range.start, first.start), maxTokens);
  const upTo = (end: number): Portion => ({
    content: framed(layout, { start, end }, frameTokens),
    spans: [{ start: range.start, end }],
    frameTokens,
  });
  const budget = maxTokens - (start > first.start ? weigh(frameOf(first, frameTokens).open) : 0);
  const limit = reach(text, start, budget);
  const closing = (block: Block): number => weigh(frameOf(block, frameTokens).close);
  const overflow = rest.findIndex((block) =>
    block.end <= range.end ? block.end > limit : range.end > reach(text, start, budget - closing(block)),
  );
  const straddler = rest[overflow];
  if (!straddler) return upTo(range.end);

  // A heading, term or lead-in belongs with what follows it.
  const fitting = rest.slice(0, overflow);
  const last =
    fitting.findLast((block, index) => !isLabel(block) && rest[index + 1]?.leadIn !== block) ??
    fitting.findLast((block) => !isLabel(block));
  const isHuge = weigh(text.slice(straddler.start, straddler.end)) > maxTokens;
  const used = weigh(text.slice(start, Math.max(start, straddler.start)));
  const room = budget - used - closing(straddler) - weigh(frameOf(straddler, frameTokens).open);
  const canCut = room >= maxTokens / 4 && (isHuge || fitting.at(-1)?.kind === "term");
  const whole = last ?? (canCut ? undefined : fitting.at(-1));
  if (whole && !(isHuge && room > maxTokens * 0.75)) return upTo(whole.end);
  return upTo(Math.min(range.end, cutWithin(text, Math.max(start, straddler.start), room)));
}

function isLabel({ kind, isTitle }: Block): boolean {
  return kind === "heading" || Boolean(isTitle);
}
