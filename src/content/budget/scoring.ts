const SATURATION = 1.2;
const LENGTH_WEIGHT = 0.6;
const STOP_WORDS = new Set(
  "a an and are as at be by can do does for from how i in is it of on or that the this to vs was what when where which who why with".split(
    " ",
  ),
);
const UNSPACED = "\\p{sc=Han}\\p{sc=Hiragana}\\p{sc=Katakana}\\p{sc=Hangul}\\p{sc=Thai}ー";
const WORD = new RegExp(`([${UNSPACED}]+)|(?:(?![${UNSPACED}])[\\p{L}\\p{N}\\p{M}])+`, "gu");

/** How well each text answers the query, by BM25 among these texts. 0 means that they share no word. */
export function scoreTexts(query: string, texts: string[]): number[] {
  const words = query.replace(/(^|\s)(-\S+|(site|filetype|inurl|before|after):\S+)/gi, " ").split(/\s+/);
  const telling = words.filter((word) => !STOP_WORDS.has(word.toLowerCase()));
  const wanted = new Set(termsOf((telling.length > 0 ? telling : words).join(" ")));
  const spread = new Map<string, number>();
  const counted = texts.map((text) => {
    // A link's address is not something that a reader sees.
    const terms = termsOf(text.replace(/\]\(https?:[^)\s]*\)/g, " "));
    const counts = new Map<string, number>();
    for (const term of terms) if (wanted.has(term)) counts.set(term, (counts.get(term) ?? 0) + 1);
    for (const term of counts.keys()) spread.set(term, (spread.get(term) ?? 0) + 1);
    return { counts, length: terms.length };
  });
  const usualLength = counted.reduce((sum, { length }) => sum + length, 0) / texts.length || 1;
  return counted.map(({ counts, length }) => {
    const damping = SATURATION * (1 - LENGTH_WEIGHT + (LENGTH_WEIGHT * length) / usualLength);
    let score = 0;
    for (const [term, count] of counts) {
      const having = spread.get(term) ?? 0;
      const rarity = Math.log(1 + (texts.length - having + 0.5) / (having + 0.5));
      score += (rarity * count) / (count + damping);
    }
    return score;
  });
}

/** Word stems, and for scripts written without spaces, characters and their pairs. */
export function termsOf(text: string): string[] {
  const plain = text
    .toLowerCase()
    .normalize("NFKD")
    .replace(/[\u0300-\u036f]/g, "")
    .normalize("NFC");
  const terms: string[] = [];
  for (const [word, unspaced] of plain.matchAll(WORD)) {
    if (!unspaced) terms.push(stemOf(word));
    else
      [...unspaced].forEach(
        (character, index, all) => void terms.push(character, character + (all[index + 1] ?? " ")),
      );
  }
  return terms;
}

/** Crude, but the same on both sides: English endings go, and a long word is known by its start. */
function stemOf(word: string): string {
  if (/\d/.test(word)) return word;
  return word.replace(/(?<=.{3})(ions?|ings?|ies|ed|es|e|y|(?<!s)s)$/, "").slice(0, 7);
}
