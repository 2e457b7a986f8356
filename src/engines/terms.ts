/** The words of a query, and whether a text has them, across inflections, accents and scripts. */
import { SEARCH_LIMITS } from "../core/limits.js";

/** Words that a relevant result need not repeat: function words, words of intent and parts of URLs. */
const STOP_WORDS = new Set(
  `about after all and any are been before best between but can could did difference does explain find for from
  get good has have help his homepage how into its latest like list make meaning more most much near need new not
  now official online our out page please search shall should show site some tell than that the their them then
  there these they this today top use used using versus very want was way website were what when where which who
  why will with without would you your
  com docs http https login net org signin signup www
  aber auf aus bei das dem den der des die ein eine einen fur ist kann mit nach oder sind und von warum was wie zum
  avec comment dans des est les par pas pour pourquoi que quel quelle qui quoi sur une
  che come como con cual del della las los mas para per por qual sao uma una een het hoe van voor wat
  czy dla jak jest lub sie для или как это что`.split(/\s+/),
);
const OPERATOR =
  /^(?:site|filetype|ext|inurl|url|related|cache|before|after|lang|language|loc|location|ip):/i;
/** Scripts that put no spaces between words. */
const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}]/u;
const DENSE = /[\p{sc=Han}\p{sc=Katakana}\p{sc=Hangul}]/u;
const WORD = /[\p{L}\p{M}\p{N}]+/gu;
const PLAIN_LETTERS: Record<string, string> = { ß: "ss", ø: "o", ł: "l", đ: "d", ı: "i", æ: "ae", œ: "oe" };

/** `text` in lower case and without accents. */
function fold(text: string): string {
  return text
    .normalize("NFKD")
    .toLowerCase()
    .replace(/[\u0300-\u036f]|[\u064b-\u065f]/g, "")
    .replace(/[ßøłđıæœ]/g, (letter) => PLAIN_LETTERS[letter] ?? letter)
    .normalize("NFC");
}

/** The folded words that a query asks for, in order: no operators, and nothing that it excludes. */
export function wordsOf(query: string): string[] {
  const text = query.slice(0, SEARCH_LIMITS.queryLength).replace(/[()]/g, " ");
  const tokens = text.match(/-?(?:\w+:)?"[^"]*"|\S+/g) ?? [];
  return tokens
    .filter((token) => !OPERATOR.test(token) && !/^(?:-.|(?:OR|AND|NOT)$)/.test(token))
    .flatMap((token) => fold(token.replace(/^(?:all)?in(?:title|text|body|anchor):/i, "")).match(WORD) ?? [])
    .flatMap((word) => (UNSPACED.test(word) ? segmentsOf(word) : word));
}

function segmentsOf(text: string): string[] {
  const segments = new Intl.Segmenter("und", { granularity: "word" }).segment(text);
  return Array.from(segments, ({ segment }) => segment);
}

/** Whether a relevant result can be expected to contain the word. Numbers and short words are too often rewritten. */
export function isKeyword(word: string): boolean {
  if (STOP_WORDS.has(word) || /^[\p{N}\p{sc=Hiragana}]+$/u.test(word)) return false;
  return word.length >= (DENSE.test(word) ? 2 : 3);
}

/** Tells whether a text has a folded word, or something near enough to it. */
export type Matcher = (term: string) => boolean;

export function matcherOf(text: string): Matcher {
  const folded = fold(text);
  const words = folded.match(WORD) ?? [];
  const joined = words.join("");
  const initials = words.map((word) => word[0]).join("");
  return (term) => {
    if (DENSE.test(term) || UNSPACED.test(term))
      return joined.includes(term.slice(0, Math.max(2, Math.ceil(term.length / 2))));
    if (term.length <= 3) return words.some((word) => word.startsWith(term)) || initials.includes(term);
    const stem = term.slice(0, Math.max(4, Math.ceil(term.length * 0.6)));
    const isSpelledOut = joined.includes(term) || initials.includes(term);
    return isSpelledOut || folded.includes(stem) || words.some((word) => isTypo(term, word));
  };
}

/** Whether two words differ only in a short stretch, as by a typo, an ending or another spelling. */
function isTypo(a: string, b: string): boolean {
  const shorter = Math.min(a.length, b.length);
  let same = 0;
  while (same < shorter && a[same] === b[same]) same++;
  for (let back = 1; same < shorter && a.at(-back) === b.at(-back); back++) same++;
  const different = Math.max(a.length, b.length) - same;
  return shorter >= 4 && a[0] === b[0] && different <= (same >= 4 ? 2 : 1);
}
