import type { EngineResult, ParsedPage, QueryFilters } from "../core/engine.js";
import { isTelling, matcherOf, wordsOf } from "./terms.js";
import { percentDecoded, webUrl } from "./urls.js";

type Results = Pick<ParsedPage, "results" | "correctedQuery" | "linkedQuery">;

/** Fewer results than this are too little to judge by. */
const MIN_RESULTS = 3;
/** Bounds on the work for one page. Engines read no more words than this, and rank the best first. */
const MAX = { words: 32, results: 20, characters: 1000 };
/** A page is sound if its results hold this share of the query's later words, on average. */
const SOUND_COVERAGE = 0.15;
const SCRIPTS = [
  /\p{sc=Latin}/gu,
  /\p{sc=Cyrillic}/gu,
  /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]/gu,
  /\p{sc=Hangul}/gu,
  /\p{sc=Arabic}/gu,
  /\p{sc=Devanagari}/gu,
  /\p{sc=Greek}/gu,
  /\p{sc=Hebrew}/gu,
  /\p{sc=Thai}/gu,
];

/**
 * Why a well-formed page does not answer `query`, as a sentence, or nothing if it seems to. A false alarm
 * costs more than a miss, so whatever cannot be judged passes.
 */
export function offTopicReason(query: string, page: Results, filters: QueryFilters = {}): string | undefined {
  const { correctedQuery, linkedQuery } = page;
  if (linkedQuery && wasCut(correctedQuery ?? query, linkedQuery)) {
    return `The engine cut the query to "${wordsOf(linkedQuery).join(" ")}" without saying so.`;
  }
  const results = page.results.slice(0, MAX.results);
  if (results.length < MIN_RESULTS) return undefined;
  const reason = mismatch(query, results, filters);
  return reason && correctedQuery ? mismatch(correctedQuery, results, filters) : reason;
}

/** Whether `linked` is `query` with words that matter left out. */
function wasCut(query: string, linked: string): boolean {
  const asked = wordsOf(query).slice(0, MAX.words);
  const kept = wordsOf(linked);
  const isPart = kept.length > 0 && kept.every((word) => asked.includes(word));
  return isPart && asked.some((word) => isTelling(word) && !kept.includes(word));
}

function mismatch(query: string, results: EngineResult[], filters: QueryFilters): string | undefined {
  const words = [...new Set(wordsOf(query))].slice(0, MAX.words);
  const [first = ""] = words;
  const terms = words.filter(isTelling);
  const matchers = results.map((result) => matcherOf(searchableText(result)));
  const later = terms.filter((term) => term !== first);
  const hitsOf = (wanted: string[]): number[] => matchers.map((has) => wanted.filter(has).length);
  const firstShare = matchers.filter((has) => has(first)).length / results.length;

  if (later.length === 0) {
    // A lone short word may be an abbreviation of what the results spell out.
    if (terms.length === 0 || firstShare > 0 || first.length < 5) return undefined;
  } else if (isCovered(hitsOf(later), later.length)) return undefined;

  if (firstShare >= 0.5) {
    // Either side of an OR is enough, and words in another script than the first may have been translated.
    const isExcused = /\sOR\s|\|/.test(query) || later.every((term) => scriptOf(term) !== scriptOf(first));
    return isExcused ? undefined : `The results match only the first word of the query, "${first}".`;
  }
  if (mayBeTranslated(query, terms, results, filters)) return undefined;
  return "The results do not match the words of the query.";
}

/** Whether results with so many `hits` each, out of `terms` words, answer the query. */
function isCovered(hits: number[], terms: number): boolean {
  const total = hits.reduce((sum, count) => sum + count, 0);
  if (total / hits.length / terms >= SOUND_COVERAGE) return true;
  // A long or rare query may have only one real answer, among loose matches.
  return hits.some((count) => count >= (terms <= 2 ? terms : Math.max(2, Math.min(5, terms * 0.6))));
}

function searchableText({ title, snippet, url, unresolved }: EngineResult): string {
  const parts = [title, snippet, unresolved ? "" : percentDecoded(url.replace(/^https?:\/\/(?:www\.)?/, ""))];
  return parts.map((part) => part.slice(0, MAX.characters)).join(" ");
}

/**
 * Results in another script than the query's cannot be compared with it. They pass, unless they look
 * like a decoy page: mostly from one site, when neither a site nor a language was asked for.
 */
function mayBeTranslated(
  query: string,
  terms: string[],
  results: EngineResult[],
  filters: QueryFilters,
): boolean {
  const titles = results.map(({ title }) => title.slice(0, MAX.characters));
  const script = scriptOf(terms.join(""));
  if (titles.filter((title) => scriptOf(title) === script).length * 2 >= titles.length) return false;
  if (filters.language || filters.includeDomains?.length || /(?<!-)\bsite:/i.test(query)) return true;
  const hosts = results.flatMap(({ url, unresolved }) => (unresolved ? [] : [webUrl(url)?.hostname]));
  return !hosts.some(
    (host) => hosts.filter((other) => other === host).length > Math.max(4, results.length / 2),
  );
}

/** The script that most of `text` is in. Latin names turn up in every language, so they count for less. */
function scriptOf(text: string): number {
  const counts = SCRIPTS.map((script, index) => (text.match(script)?.length ?? 0) * (index === 0 ? 0.5 : 1));
  return counts.indexOf(Math.max(...counts));
}
