import { type Block, cutWithin, type Outline, skipSpace } from "./blocks.js";
import { reach, weigh } from "./tokens.js";

/** As much of a page as one answer holds. */
export interface Portion {
  content: string;
  /** Where the next portion begins, if there is more. */
  next?: number;
}

/** The text from `start` to `end`, with the fence or table head that a cut inside a block would lose. */
export function framed(text: string, first: Block, last: Block, start: number, end: number): string {
  const open = start > first.start ? (first.frame?.open ?? "") : "";
  const close = end < last.end ? (last.frame?.close ?? "") : "";
  return open + text.slice(start, end).trimEnd() + close;
}

/** Reads on from `offset`, up to the last block boundary within the budget. Only a block too big for it is cut. */
export function readInOrder({ text, blocks }: Outline, offset: number, maxTokens: number): Portion {
  const from = blocks.findIndex((block) => block.end > offset);
  const rest = from < 0 ? [] : blocks.slice(from).map((block) => withinBudget(block, maxTokens));
  const [first] = rest;
  if (!first) return { content: "" };
  const start = skipSpace(text, Math.max(offset, first.start), maxTokens);
  const budget = maxTokens - (start > first.start ? weigh(first.frame?.open ?? "") : 0);
  const limit = reach(text, start, budget);
  const overflow = rest.findIndex((block) => block.end > limit);
  const straddler = rest[overflow];
  if (!straddler) return { content: framed(text, first, rest.at(-1) ?? first, start, text.length) };

  // A heading belongs with what follows it.
  const last = rest.slice(0, overflow).findLast((block) => !block.level);
  const isHuge = weigh(text.slice(straddler.start, straddler.end)) > maxTokens;
  const used = weigh(text.slice(start, Math.max(start, straddler.start)));
  const room = budget - used - weigh(straddler.frame?.close ?? "") - weigh(straddler.frame?.open ?? "");
  const whole = last ?? (room < maxTokens / 4 || !isHuge ? rest[overflow - 1] : undefined);
  if (whole && !(isHuge && room > maxTokens * 0.75)) {
    return { content: framed(text, first, whole, start, whole.end), next: whole.end };
  }
  const end = cutWithin(text, Math.max(start, straddler.start), room);
  const more = end < (blocks.at(-1)?.end ?? 0);
  return { content: framed(text, first, straddler, start, end), ...(more && { next: end }) };
}

/** A frame that would take much of the budget is left off. */
function withinBudget(block: Block, maxTokens: number): Block {
  const { frame } = block;
  return frame && weigh(frame.open + frame.close) > maxTokens / 4 ? { ...block, frame: undefined } : block;
}
