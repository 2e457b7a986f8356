import { type Block, cutWithin, type Outline, skipSpace } from "./blocks.js";
import { framed, type Portion } from "./portion.js";
import { scoreTexts } from "./scoring.js";
import { reach, weigh } from "./tokens.js";

const PASSAGE_TOKENS = 200;
/** Code and tables are of little use in pieces, so they stay whole for longer. */
const FRAMED_PASSAGE_TOKENS = 600;
/** A passage's share of its neighbour's score: the code sample after the sentence that matches. */
const NEIGHBOUR_SHARE = 0.3;
const GAP = "\n\n";

interface Passage {
  position: number;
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

/** Ranks passages that each fit, with room to spare, in answers of `maxTokens`. */
export function rankPassages(outline: Outline, query: string, maxTokens: number): Ranking {
  const passages = splitPassages(outline, maxTokens * 0.75);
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

/** The best passages from `offset` in the ranking that fit the budget, in page order under their headings. */
export function readRelevant(
  { outline, passages, matching }: Ranking,
  offset: number,
  maxTokens: number,
): Portion {
  const chosen: Passage[] = [];
  const headings = new Set<Block>();
  let left = maxTokens;
  for (const passage of passages.slice(offset, offset < matching ? matching : undefined)) {
    const fresh = passage.headings.filter((block) => !headings.has(block));
    const cost = weigh([...fresh.map((block) => textOf(outline, block)), passage.text, ""].join(GAP));
    if (cost > left) break;
    left -= cost;
    chosen.push(passage);
    for (const block of fresh) headings.add(block);
  }
  const next = offset + Math.max(1, chosen.length);
  const more = next < passages.length ? { next } : {};
  if (chosen.length === 0) {
    const text = passages[offset]?.text ?? "";
    return {
      content:
        reach(text, 0, maxTokens) === text.length ? text : text.slice(0, cutWithin(text, 0, maxTokens)),
      ...more,
    };
  }
  const parts = chosen
    .sort((a, b) => a.position - b.position)
    .flatMap(({ headings: above, text }) => [
      ...above.filter((block) => headings.delete(block)).map((block) => textOf(outline, block)),
      text,
    ]);
  return { content: parts.join(GAP), ...more };
}

function splitPassages({ text, blocks }: Outline, mostTokens: number): Passage[] {
  const passages: Passage[] = [];
  let headings: Block[] = [];
  for (const block of blocks) {
    const { level, frame } = block;
    if (level) {
      headings = [...headings.filter((above) => (above.level ?? 0) < level), block];
      continue;
    }
    const size = Math.min(mostTokens, frame ? FRAMED_PASSAGE_TOKENS : PASSAGE_TOKENS);
    const overhead = weigh((frame?.open ?? "") + (frame?.close ?? ""));
    const shape = overhead > size / 3 ? { ...block, frame: undefined } : block;
    const room = shape.frame ? size - overhead : size;
    for (let start = block.start; start < block.end; ) {
      const end = reach(text, start, room) >= block.end ? block.end : cutWithin(text, start, room);
      passages.push({ position: passages.length, text: framed(text, shape, shape, start, end), headings });
      start = skipSpace(text, end, room);
    }
  }
  return passages;
}

function textOf({ text }: Outline, { start, end }: Block): string {
  return text.slice(start, end);
}
