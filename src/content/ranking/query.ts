import { normalize } from "./languages.js";
import { analyze, isCjk, segmentsOf, tokensOf } from "./words.js";

/** A word to look for, not yet stemmed. */
export interface QueryTerm {
  word: string;
  weight: number;
  /** Set for a whole name, which takes no place in the order of the words. */
  isWhole: boolean;
}

/** What a query asks for. */
export interface Query {
  terms: QueryTerm[];
  /** What a title may be called, exactly as typed, with how sure it is that a name was meant. */
  names: Map<string, number>;
}

const MAX_TERMS = 100;
const SEARCH_OPERATOR = /(^|\s)-?(site|filetype|inurl|before|after):\S+/gi;
const QUOTED = /`([^`]+)`|["“«]([^"”»]+)["”»]/g;
const WHOLE_WEIGHT = 1.5;
const PLAIN_NAME_WEIGHT = 0.1;
const SPELLED_NAME_WEIGHT = 0.5;
const MAX_NAME_PARTS = 5;

export function parseQuery(text: string, stopWords: Set<string>): Query {
  const query = text.replace(SEARCH_OPERATOR, " ");
  const quoted = [...query.matchAll(QUOTED)].map(([, code, words]) => (code ?? words ?? "").trim());
  const tokens = tokensOf(query).flatMap((token) =>
    isCjk(token) ? segmentsOf(token).map(({ segment }) => segment) : token,
  );
  const isStopWord = (word: string): boolean => stopWords.has(normalize(word)) && !quoted.includes(word);
  const telling = termsOf(tokens, isStopWord);
  const terms = telling.length > 0 ? telling : termsOf(tokens, () => false);

  const names = new Map(spelledNames(tokens.slice(0, MAX_TERMS)).map((name) => [name, SPELLED_NAME_WEIGHT]));
  for (const name of namesOf(query.replace(/[`"“”«»]|[?.!]+\s*$/g, " "))) {
    if (!/^\p{L}\p{Ll}*$/u.test(name)) names.set(name, /^[\p{N}\p{Lu}]+$/u.test(name) ? 0.4 : 1);
    else if (telling.length === 0 || !isStopWord(name)) names.set(name, PLAIN_NAME_WEIGHT);
  }
  for (const phrase of quoted) {
    for (const name of [...namesOf(phrase), phrase]) names.set(name, 1);
  }
  return { terms: terms.slice(0, MAX_TERMS), names };
}

/** The names that neighbouring words could be the parts of: `work_mem` for "work mem". */
function spelledNames(words: string[]): string[] {
  return words.flatMap((_, start) => {
    const parts = words.slice(start, start + MAX_NAME_PARTS).map(normalize);
    return parts.slice(1).map((_, index) => parts.slice(0, index + 2).join("_"));
  });
}

/** The names in a title or query, without their arguments and values: `--depth` of `--depth=<n>`. */
export function namesOf(text: string): string[] {
  return text
    .split(/\s+/)
    .map((word) => word.replace(/(?<=\w)[(=[<].*|(?<=.)[,;:]$/, ""))
    .filter(Boolean);
}

function termsOf(tokens: string[], isStopWord: (word: string) => boolean): QueryTerm[] {
  return tokens.flatMap((token) => {
    if (isStopWord(token)) return [];
    const { parts, wholes } = analyze(token);
    if (wholes.length === 0) {
      const words = parts.length > 1 ? parts.filter((part) => !isStopWord(part)) : parts;
      const weight = token[0] === "-" ? WHOLE_WEIGHT : isCjk(token) ? 0.5 : 1;
      return words.map((word) => ({ word, weight, isWhole: false }));
    }
    const weight = WHOLE_WEIGHT / Math.sqrt(wholes.length);
    const named = wholes.map((word) => ({ word, weight, isWhole: true }));
    // One character of a word says little, and `-word` is either a flag or a word that a search excludes.
    if (isCjk(token)) return named;
    if (/^-[^-]/.test(token)) return named.slice(0, 1);
    return [
      ...named,
      ...parts.map((word) => ({ word, weight: 1 / Math.max(2, parts.length), isWhole: false })),
    ];
  });
}
