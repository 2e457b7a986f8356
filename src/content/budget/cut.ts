import { reach, weigh } from "./tokens.js";

export const SENTENCE_END = /(?<!\b(?:e\.g|i\.e|vs))[.!?؟।]["”’)]?\s|[。！？]/g;
const LINE_FIRST = [/\n/g, SENTENCE_END, /\s/g];
const SENTENCE_FIRST = [SENTENCE_END, /\n/g, /\s/g];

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
 * else a word, else a character. In prose a sentence comes before a line.
 * It always moves on by at least one character.
 */
export function cutWithin(text: string, start: number, tokens: number, isProse = false): number {
  const limit = Math.max(reach(text, start, tokens), start + 1);
  const part = text.slice(start, limit);
  for (const pattern of isProse ? SENTENCE_FIRST : LINE_FIRST) {
    const last = [...part.matchAll(pattern)].at(-1);
    const end = last ? last.index + last[0].length : 0;
    if (end > part.length / 3) return start + end;
  }
  if (!/[\uD800-\uDBFF]$/.test(part)) return limit;
  return part.length > 1 ? limit - 1 : limit + 1;
}
