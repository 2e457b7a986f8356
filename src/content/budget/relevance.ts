import { scoreChunks } from "../ranking/scoring.js";
import { type Chunk, contextsOf } from "./chunks.js";
import { visibleText } from "./layout.js";
import type { PreparedPage } from "./prepared.js";

/** Below this share of the best score, a chunk only has a word that is all over the page. */
const FLOOR = 0.12;
const CANDIDATES = { count: 50, characters: 2000, contextCharacters: 500 };

/** What the user's `rerank` gave a chunk, by the chunk's index. */
export type Reranked = [chunk: number, score: number][];

/** A chunk that `rerank` is asked about. `text` begins with the chunk's headings. */
export interface Candidate {
  page: number;
  chunk: number;
  text: string;
}

/** How relevant the chunks of one page are. */
export interface Relevance {
  /** Up to 1 by the built-in ranking, and from 1 to 2 for what `rerank` favours. 0 for what is not relevant. */
  ranks: Float64Array;
  /** The score that a passage shows. */
  scoreOf(chunk: Chunk): number | undefined;
  hasMatch: boolean;
}

/** Ranks the chunks of all the pages together. */
export async function relevanceOf(
  pages: PreparedPage[],
  query: string,
  reranked: Reranked[] = [],
): Promise<Relevance[]> {
  const scores = scoreChunks(query, await Promise.all(pages.map((page) => page.index())));
  const best = scores.reduce((most, page) => page.reduce((a, b) => Math.max(a, b), most), 0) || 1;
  const given = reranked.flat().map(([, score]) => score);
  const [least, most] = [Math.min(...given), Math.max(...given)];
  return scores.map((page, index) => {
    const ranks = page.map((score) => (score / best > FLOOR ? score / best : 0));
    const own = new Map(reranked[index]);
    for (const [chunk, score] of most > least ? own : []) {
      const share = (score - least) / (most - least);
      ranks[chunk] = share > FLOOR ? 1 + share : 0;
    }
    const builtIn = (chunk: Chunk): number => Math.round(((page[chunk.index] ?? 0) / best) * 1000) / 1000;
    return {
      ranks,
      scoreOf: given.length > 0 ? (chunk) => own.get(chunk.index) : builtIn,
      hasMatch: page.some((score) => score > 0) || ranks.some((rank) => rank > 0),
    };
  });
}

/** The best chunks by the built-in ranking. If few match, others from all over the pages fill the list. */
export function candidatesOf(pages: PreparedPage[], relevance: Relevance[]): Candidate[] {
  const all = pages.flatMap(({ chunks, layout }, page) =>
    chunks
      .filter(({ isContextOnly, block }) => !isContextOnly && block.kind !== "rule")
      .map((chunk) => ({ page, layout, chunk, rank: relevance[page]?.ranks[chunk.index] ?? 0 })),
  );
  const matching = all
    .filter(({ rank }) => rank > 0)
    .sort((a, b) => b.rank - a.rank)
    .slice(0, CANDIDATES.count);
  const others = all.filter(({ rank }) => rank === 0);
  const wanted = Math.min(others.length, CANDIDATES.count - matching.length);
  const spread = Array.from(
    { length: wanted },
    (_, step) => others[Math.floor((step * others.length) / wanted)] ?? [],
  ).flat();
  return [...matching, ...spread].map(({ page, layout, chunk }) => {
    const { block } = chunk;
    const above = contextsOf(chunk).map((outer) => visibleText(layout, outer.block, outer));
    if (block.kind === "table" && chunk.start > block.start)
      above.push(
        visibleText(layout, block, {
          start: block.start,
          end: block.start + (block.frame?.open.length ?? 0),
        }).trim(),
      );
    const text = `${above.join("\n").slice(-CANDIDATES.contextCharacters)}\n${visibleText(layout, block, chunk)}`;
    return { page, chunk: chunk.index, text: text.trim().slice(0, CANDIDATES.characters) };
  });
}
