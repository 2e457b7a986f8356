import type { Alias, PageIndex } from "./page-index.js";
import { parseQuery, type Query } from "./query.js";

/** BM25's k1 and b. */
const SATURATION = 1.2;
const LENGTH_WEIGHT = 0.6;
/** Shorter chunks count as this long, or a fragment would beat the sentence that explains it. */
const LEAST_LENGTH = 15;
/** How many occurrences a word counts as when it is in a chunk's title, its lead-in, or the page's title. */
const IN_TITLE = 2;
const IN_LEAD_IN = 0.7;
const IN_PAGE_TITLE = 0.2;
/** What is left of a match in a title for the sections inside its own. */
const OUTER_SHARE = 0.4;
/** The bonuses for two words of the query side by side, for a title that they spell out, and for its exact name. */
const PHRASE_BONUS = 0.25;
const TITLE_BONUS = 0.6;
const NAME_BONUS = 8;
const NAVIGATION_SHARE = 0.3;
/** A chunk's share of the score of the one before it and the one after it, in one section. */
const NEXT_SHARE = 0.5;
const PREVIOUS_SHARE = 0.3;

/** A term of the query, weighted by how rare it is in all the pages. */
interface WeightedTerm {
  word: string;
  value: number;
  isWhole: boolean;
}

/**
 * How well each chunk of each page answers the query: BM25F over all the pages, in which a chunk's titles and
 * lead-in are further fields. 0 means that neither the chunk nor its surroundings share a word with the query.
 */
export function scoreChunks(text: string, pages: PageIndex[]): Float64Array[] {
  const query = parseQuery(text, new Set(pages.flatMap(({ language }) => [...language.stopWords])));
  const chunks = pages.reduce((sum, page) => sum + page.chunks.length, 0);
  const usualLength = pages.reduce((sum, page) => sum + page.chunkAt.length, 0) / chunks || 1;
  const terms = query.terms.map(({ word, weight, isWhole }) => {
    const having = pages.reduce(
      (sum, page) => sum + new Set(positionsOf(page, word).map((position) => page.chunkAt[position])).size,
      0,
    );
    return { word, isWhole, value: weight * Math.log(1 + (chunks - having + 0.5) / (having + 0.5)) };
  });
  const distinct = [...new Map(terms.map((term) => [term.word, term])).values()];
  return pages.map((page) => {
    const scores = new Float64Array(page.chunks.length);
    for (const term of distinct) addTerm(scores, page, term, usualLength);
    addPhrases(
      scores,
      page,
      terms.filter(({ isWhole }) => !isWhole),
    );
    addTitles(scores, page, distinct, query);
    return withNeighbours(scores, page, distinct);
  });
}

function positionsOf({ positions, language }: PageIndex, word: string): number[] {
  return positions.get(language.stem(word)) ?? [];
}

function add(scores: Float64Array, index: number, amount: number): void {
  scores[index] = (scores[index] ?? 0) + amount;
}

function addTerm(scores: Float64Array, page: PageIndex, term: WeightedTerm, usualLength: number): void {
  const positions = positionsOf(page, term.word);
  if (positions.length === 0) return;
  const counts = new Float64Array(scores.length);
  for (const position of positions) add(counts, page.chunkAt[position] ?? 0, 1);
  const inherited = new Float64Array(scores.length);
  for (const { index, context } of page.chunks) {
    if (context) {
      const { isTitle } = context.block;
      const direct = counts[context.index] ? (isTitle ? IN_TITLE : IN_LEAD_IN) : 0;
      inherited[index] = Math.max(direct, (inherited[context.index] ?? 0) * (isTitle ? OUTER_SHARE : 1));
    }
    const length = Math.max(LEAST_LENGTH, page.lengths[index] ?? 0) / usualLength;
    const frequency =
      (counts[index] ?? 0) / (1 - LENGTH_WEIGHT + LENGTH_WEIGHT * length) + (inherited[index] ?? 0);
    add(scores, index, (term.value * frequency) / (frequency + SATURATION));
  }
}

/** Rewards each two neighbouring words of the query that a chunk has in order, with at most one word between. */
function addPhrases(scores: Float64Array, page: PageIndex, words: WeightedTerm[]): void {
  words.slice(1).forEach((second, index) => {
    const first = words[index] as WeightedTerm;
    const after = new Set(positionsOf(page, second.word));
    const found = positionsOf(page, first.word).filter((at) => after.has(at + 1) || after.has(at + 2));
    for (const chunk of new Set(found.map((position) => page.chunkAt[position] ?? 0)))
      add(scores, chunk, (PHRASE_BONUS * (first.value + second.value)) / 2);
  });
}

/** Puts what is under a title that the query names above passing mentions, and its opening above its end. */
function addTitles(scores: Float64Array, page: PageIndex, terms: WeightedTerm[], query: Query): void {
  const values = new Map(terms.map(({ word, value }) => [page.language.stem(word), value]));
  const bonusOf = ({ stems, names }: Alias): number => {
    const matched = stems.filter((stem) => values.has(stem));
    const value = [...new Set(matched)].reduce((sum, stem) => sum + (values.get(stem) ?? 0), 0);
    const exact = names.reduce((best, name) => Math.max(best, query.names.get(name) ?? 0), 0);
    const share = names.filter((name) => query.names.has(name)).length / (names.length || 1);
    return (
      TITLE_BONUS * value * (matched.length / (stems.length || 1)) ** 2 +
      NAME_BONUS * exact * Math.sqrt(share)
    );
  };
  const bonuses = new Float64Array(scores.length);
  const counted = new Float64Array(scores.length);
  for (const chunk of page.chunks) {
    const { index, title, block } = chunk;
    const own = Math.max(0, ...(page.aliases.get(chunk) ?? []).map(bonusOf));
    const above = title ? (bonuses[title.index] ?? 0) : 0;
    if (block.isTitle) {
      bonuses[index] = Math.max(
        own * (block.isNavigation && !chunk.isContextOnly ? NAVIGATION_SHARE : 1),
        above * OUTER_SHARE,
      );
      add(scores, index, bonuses[index] ?? 0);
      continue;
    }
    const place = title ? (counted[title.index] ?? 0) : 0;
    if (title) add(counted, title.index, 1);
    add(scores, index, own / 2 + above * (0.7 + 0.3 / (1 + place / 2)));
    // The opening of a definition says what the term is, however often later paragraphs repeat its name.
    if (title?.block.kind === "term" && above >= NAME_BONUS / 2 && place > 0)
      scores[title.index + 1] = Math.max(scores[title.index + 1] ?? 0, scores[index] ?? 0);
  }
}

function withNeighbours(scores: Float64Array, page: PageIndex, terms: WeightedTerm[]): Float64Array {
  const { chunks, language, titleStems } = page;
  const inTitle = terms.reduce(
    (sum, { word, value }) => sum + (titleStems.has(language.stem(word)) ? value : 0),
    0,
  );
  const own = scores.map((score, index) => {
    const chunk = chunks[index];
    if (score === 0 || chunk?.isContextOnly || chunk?.block.kind === "rule") return 0;
    return (score + inTitle * IN_PAGE_TITLE) * (chunk?.block.isNavigation ? NAVIGATION_SHARE : 1);
  });
  return own.map((score, index) => {
    const chunk = chunks[index];
    if (chunk?.block.isTitle || chunk?.block.isNavigation || chunk?.block.kind === "rule") return score;
    const beside = (other: number): number => (chunks[other]?.title === chunk?.title ? (own[other] ?? 0) : 0);
    return Math.max(score, beside(index - 1) * NEXT_SHARE, beside(index + 1) * PREVIOUS_SHARE);
  });
}
