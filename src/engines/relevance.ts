import type { EngineResult, ParsedPage, QueryFilters } from "../core/engine.js";
import { percentDecoded, webUrl } from "../core/util/urls.js";
import { baseLanguage } from "./request.js";
import { isKeyword, type Matcher, matcherOf, wordsOf } from "./terms.js";

type Results = Pick<ParsedPage, "results" | "correctedQuery" | "linkedQuery">;

/** A page with fewer results than this is never called off topic. */
const MIN_RESULTS = 3;
/** Bounds on the work for one page. Engines read no more words than this, and rank the best first. */
const MAX = { words: 32, results: 20, characters: 1000 };
/** A page is relevant if its results hold this fraction of the query's words after the first, on average. */
const MIN_COVERAGE = 0.15;
const SCRIPTS = [
  /\p{sc=Latin}/u,
  /\p{sc=Cyrillic}/u,
  /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]/u,
  /\p{sc=Hangul}/u,
  /\p{sc=Arabic}/u,
  /\p{sc=Devanagari}/u,
  /\p{sc=Greek}/u,
  /\p{sc=Hebrew}/u,
  /\p{sc=Thai}/u,
];

/**
 * Why a well-formed page does not answer `query`, as a sentence, or nothing if it seems to. A false positive
 * costs more than a false negative, so a doubtful page passes.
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
  return isPart && asked.some((word) => isKeyword(word) && !kept.includes(word));
}

function mismatch(query: string, results: EngineResult[], filters: QueryFilters): string | undefined {
  const words = [...new Set(wordsOf(query))].slice(0, MAX.words);
  const first = firstWord(query, words);
  const terms = words.filter(isKeyword);
  const later = terms.filter((term) => !first.includes(term));
  const matchers = results.map((result) =>
    matcherOf(`${heading(result)} ${result.snippet.slice(0, MAX.characters)}`),
  );
  const lead = first.some(isKeyword) ? first.filter(isKeyword) : first;
  const withFirst = matchers.filter((has) => lead.some(has)).length;
  // A lone short word may be an abbreviation of what the results spell out.
  const isRelevant =
    later.length > 0 ? coversTerms(later, results, matchers) : withFirst > 0 || terms.join("").length < 5;
  if (isRelevant || asksForTranslation(query, filters)) return undefined;

  const isComparable = isWrittenLike(later.length > 0 ? later : terms, results);
  if (withFirst * 2 >= results.length) {
    const hasAlternatives = /\sOR\s|\|/.test(query);
    return isComparable && !hasAlternatives
      ? `The results match only the query's first word, "${first.join(" ")}".`
      : undefined;
  }
  // The results for a long question can each have a different few of its words.
  const seen = terms.filter((term) => matchers.some((has) => has(term)));
  if (seen.length >= Math.max(3, terms.length / 2)) return undefined;
  return isComparable || looksLikeDecoy(query, results, filters)
    ? "The results do not match the query's words."
    : undefined;
}

/** The query up to its first space, which may be several `words`, as in `node.js` or in Chinese. */
function firstWord(query: string, words: string[]): string[] {
  const leading = wordsOf(query.split(/\s+/).find((token) => wordsOf(token).length > 0) ?? "");
  return leading.length < words.length ? leading : words.slice(0, 1);
}

function coversTerms(terms: string[], results: EngineResult[], matchers: Matcher[]): boolean {
  const hits = matchers.map((has) => terms.filter(has).length);
  const total = hits.reduce((sum, count) => sum + count, 0);
  if (total / hits.length / terms.length >= MIN_COVERAGE) return true;
  // A rare query may have one real answer among loose matches. A word or two in a snippet can be chance.
  if (terms.length > 2) return hits.some((count) => count >= Math.min(5, terms.length * 0.6));
  return results.some((result) => terms.every(matcherOf(heading(result))));
}

/** A result's title and URL. An unresolved link says nothing of its page. */
function heading({ title, url, unresolved }: EngineResult): string {
  const location = unresolved ? "" : url.replace(/^https?:\/\/(?:www\.)?/, "").slice(0, MAX.characters);
  return `${title.slice(0, MAX.characters)} ${percentDecoded(location)}`;
}

/** A query that may be English, with results asked for in another language, can be answered in other words. */
function asksForTranslation(query: string, { language }: QueryFilters): boolean {
  return language !== undefined && baseLanguage(language) !== "en" && /^\p{ASCII}*$/u.test(query);
}

/** Whether most results use the script of `terms`. If not, they may well be right, in another language. */
function isWrittenLike(terms: string[], results: EngineResult[]): boolean {
  const scripts = SCRIPTS.filter((script) => terms.some((term) => script.test(term)));
  const alike = results.filter(({ title }) => scripts.some((script) => script.test(title)));
  return alike.length * 2 > results.length;
}

/** Decoy pages come mostly from one site, when neither a site nor a language was asked for. */
function looksLikeDecoy(query: string, results: EngineResult[], filters: QueryFilters): boolean {
  if (filters.language || filters.includeDomains?.length || /(?<!-)\bsite:/i.test(query)) return false;
  const hosts = results.flatMap(({ url, unresolved }) => (unresolved ? [] : [webUrl(url)?.hostname]));
  return hosts.some(
    (host) => hosts.filter((other) => other === host).length > Math.max(4, results.length / 2),
  );
}
