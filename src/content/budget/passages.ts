import { type Block, cutWithin, type Outline, skipSpace } from "./blocks.js";
import { framed, type Portion } from "./portion.js";
import { scoreTexts } from "./scoring.js";
import { reach, weigh } from "./tokens.js";

const PASSAGE_TOKENS = 200;
/** Smaller passages would be too many to rank, and too short to match a word. */
const LEAST_PASSAGE_TOKENS = 20;
/** A longer heading is a passage itself, since it would be repeated above all that follows. */
const HEADING_CHARACTERS = 300;
/** Code and tables are of little use in pieces, so they stay whole for longer. */
const FRAMED_PASSAGE_TOKENS = 600;
/** A passage's share of its neighbour's score: the code sample after the sentence that matches. */
const NEIGHBOUR_SHARE = 0.3;
const GAP = "\n\n";

interface Passage {
  position: number;
  /** Where it begins in the page. */
  start: number;
  text: string;
  /** The headings above it, outermost first. */
  headings: Block[];
}

/** A page's passages, the most relevant first. The `matching` ones come before the rest, which keep page order. */
export interface Ranking {
  outline: Outline;
  passages: Passage[];
  matching: number;
}

/** Ranks passages that are cut to fit, with room to spare, in answers of `maxTokens`. */
export function rankPassages(outline: Outline, query: string, maxTokens: number): Ranking {
  const passages = splitPassages(outline, Math.max(LEAST_PASSAGE_TOKENS, maxTokens * 0.75));
  const headingOf = ({ headings }: Passage): string =>
    headings
      .slice(-2)
      .map((block) => textOf(outline, block))
      .join(" ");
  const own = scoreTexts(
    query,
    passages.map((passage) => `${headingOf(passage)} ${passage.text}`),
  );
  const scores = passages.map((passage, index) => {
    const beside = [index - 1, index + 1].filter((other) => passages[other]?.headings === passage.headings);
    return Math.max(own[index] ?? 0, ...beside.map((other) => (own[other] ?? 0) * NEIGHBOUR_SHARE));
  });
  // A word that is all over the page, such as its title, does not make a passage relevant.
  const floor = scores.reduce((a, b) => Math.max(a, b), 0) * 0.1;
  const scoreOf = ({ position }: Passage): number =>
    (scores[position] ?? 0) > floor ? (scores[position] ?? 0) : 0;
  return {
    outline,
    passages: passages.toSorted((a, b) => scoreOf(b) - scoreOf(a)),
    matching: passages.filter((passage) => scoreOf(passage) > 0).length,
  };
}

/**
 * The best passages that fit the budget, in page order under their headings. `offset` counts the characters
 * given so far, so that a passage which one answer has to cut goes on in the next.
 */
export function readRelevant(
  { outline, passages, matching }: Ranking,
  offset: number,
  maxTokens: number,
): Portion {
  let total = 0;
  const ends = passages.map(({ text }) => {
    total += text.length;
    return total;
  });
  const portion = (content: string, used: number): Portion =>
    offset + used < total ? { content, next: offset + used } : { content };
  const from = ends.findIndex((end) => end > offset);
  const begun = passages[from];
  if (!begun) return { content: "" };
  const first = { ...begun, text: begun.text.slice(offset - (ends[from] ?? 0)) };
  const costOf = (headings: Block[], text: string): number =>
    weigh([...headings.map((block) => textOf(outline, block)), text, ""].join(GAP));
  // The nearest heading says the most, so the outer ones go first.
  while (first.headings.length > 0 && costOf(first.headings, first.text) > maxTokens)
    first.headings = first.headings.slice(1);
  if (costOf([], first.text) > maxTokens) {
    const end = weigh(first.text) <= maxTokens ? first.text.length : cutWithin(first.text, 0, maxTokens);
    return portion(first.text.slice(0, end).trimEnd(), skipSpace(first.text, end, 0));
  }

  const chosen: Passage[] = [];
  const headings = new Set<Block>();
  let left = maxTokens;
  for (const passage of [first, ...passages.slice(from + 1, from < matching ? matching : undefined)]) {
    const fresh = passage.headings.filter((block) => !headings.has(block));
    left -= costOf(fresh, passage.text);
    if (left < 0) break;
    chosen.push(passage);
    for (const block of fresh) headings.add(block);
  }
  const parts = [...[...headings].map((block) => ({ ...block, text: textOf(outline, block) })), ...chosen];
  const content = parts.sort((a, b) => a.start - b.start).map(({ text }) => text);
  return portion(content.join(GAP), (ends[from + chosen.length - 1] ?? 0) - offset);
}

function splitPassages({ text, blocks }: Outline, mostTokens: number): Passage[] {
  const passages: Passage[] = [];
  let headings: Block[] = [];
  for (const block of blocks) {
    const { level, frame } = block;
    if (level && block.end - block.start <= HEADING_CHARACTERS) {
      headings = [...headings.filter((above) => (above.level ?? 0) < level), block];
      continue;
    }
    const size = Math.min(mostTokens, frame ? FRAMED_PASSAGE_TOKENS : PASSAGE_TOKENS);
    const overhead = weigh((frame?.open ?? "") + (frame?.close ?? ""));
    const shape = overhead > size / 3 ? { ...block, frame: undefined } : block;
    const room = shape.frame ? size - overhead : size;
    for (let start = block.start; start < block.end; ) {
      const end = reach(text, start, room) >= block.end ? block.end : cutWithin(text, start, room);
      passages.push({
        position: passages.length,
        start,
        text: framed(text, shape, shape, start, end),
        headings,
      });
      start = skipSpace(text, end, room);
    }
  }
  return passages;
}

function textOf({ text }: Outline, { start, end }: Block): string {
  return text.slice(start, end);
}
