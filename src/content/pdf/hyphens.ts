import { UNSPACED } from "./lines.js";

/** Words that begin or end a compound far more often than they are a syllable. */
const COMPOUND =
  /^(well|self|non|half|cross|(twen|thir|for|fif|six|seven|eigh|nine)ty)-|-(based|like|specific|known)$|ly-.+ed$/;

/**
 * Gives `line` with the ending that joins it to `next`: a space, its hyphen or neither. The document's other words
 * decide whether a hyphen stays.
 */
export type JoinLines = (line: string, next: string) => string;

/** `vocabulary` holds the words of the document in lower case, without those that a line end divides. */
export function lineJoiner(vocabulary: Set<string>): JoinLines {
  return (line, next) => {
    const end = line.slice(-60);
    if (UNSPACED.test(end.slice(-1)) && UNSPACED.test(next.charAt(0))) return line;
    if (/\S[–—]$|:\/\/\S*[/_=&?]$/.test(end)) return line;
    if (!/\S[-‐]$/.test(end)) return `${line} `;
    // "pre- and post-war"
    if (/^(and|or|und|oder) \S+-/.test(next)) return `${line} `;
    const [, before = "", head = ""] = /([-/]?)(\p{L}+)[-‐]$/u.exec(end) ?? [];
    const [tail = ""] = (head === head.toUpperCase() ? /^\p{Lu}{2,}/u : /^\p{Ll}+/u).exec(next) ?? [];
    if (head.length < 2 || !tail) return line;
    const has = (word: string): boolean => vocabulary.has(word.toLowerCase());
    if (has(head + tail)) return line.slice(0, -1);
    const areWords = [head, tail].every((part) => part.length > 3 && has(part));
    const isCompound =
      before || areWords || has(`${head}-${tail}`) || COMPOUND.test(`${head}-${tail}`.toLowerCase());
    return isCompound ? line : line.slice(0, -1);
  };
}

export function vocabularyOf(lines: Iterable<string>): Set<string> {
  const vocabulary = new Set<string>();
  let isDivided = false;
  for (const line of lines) {
    const words: string[] = line.toLowerCase().match(/\p{L}+(?:-\p{L}+)?/gu) ?? [];
    if (isDivided) words.shift();
    isDivided = /\p{L}[-‐]$/u.test(line.slice(-3));
    if (isDivided) words.pop();
    for (const word of words) vocabulary.add(word);
  }
  return vocabulary;
}
