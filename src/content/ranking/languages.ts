/** The stemmers and stop words that a page's text needs. */
export interface Language {
  /** Takes a word from `normalize`. */
  stem(word: string): string;
  stopWords: Set<string>;
}

/** For each script, the stemmer of each language tag. The first is used when the page declares none of them. */
const STEMMERS: [script: RegExp, names: Record<string, string>][] = [
  [
    /\p{sc=Latin}/u,
    {
      en: "english",
      da: "danish",
      de: "german",
      es: "spanish",
      fi: "finnish",
      fr: "french",
      hu: "hungarian",
      id: "indonesian",
      it: "italian",
      lt: "lithuanian",
      nb: "norwegian",
      nl: "dutch",
      no: "norwegian",
      pt: "portuguese",
      ro: "romanian",
      sv: "swedish",
      tr: "turkish",
    },
  ],
  [/\p{sc=Cyrillic}/u, { ru: "russian", bg: "bulgarian", uk: "ukrainian" }],
  [/\p{sc=Arabic}/u, { ar: "arabic" }],
  [/\p{sc=Devanagari}/u, { hi: "indian", ne: "nepali" }],
  [/\p{sc=Greek}/u, { el: "greek" }],
  [/\p{sc=Armenian}/u, { hy: "armenian" }],
  [/\p{sc=Tamil}/u, { ta: "tamil" }],
];
type Stem = (word: string) => string;
/** Where a stemmer by itself gives two forms of a word different stems. */
const CORRECTIONS: Record<string, (word: string, stem: Stem) => string> = {
  // These two know their commonest ending only with the accents that `normalize` removes.
  spanish: (word, stem) => stem(word.replace(/cion$/, "ción")),
  portuguese: (word, stem) =>
    stem(
      word
        .replace(/(?<=..)oes$/, "ao")
        .replace(/cao$/, "ção")
        .replace(/ao$/, "ão"),
    ),
  // It takes the end of जुर्माना for a verb's, but not that of जुर्मानों.
  indian: (word, stem) => stem(word).replace(/(?<=...)ा?[नत]$/u, ""),
};
/** Letters that are typed for one another. */
const VARIANTS: Record<string, string> = { œ: "oe", "\u0901": "\u0902", ک: "ك", ی: "ي" };
/** The digits of Arabic, Persian, Devanagari, Bengali and Thai. Each set begins at 0 or 6 in its row of 16. */
const DIGIT = /[٠-٩۰-۹०-९০-৯๐-๙]/g;
const STOP_WORDS_ONLY: [script: RegExp, name: string][] = [
  [/\p{sc=Han}/u, "mandarin"],
  [/\p{sc=Hiragana}/u, "japanese"],
];
/** Words of questions that the lists lack. There is no list for Thai. */
const QUESTION_WORDS =
  "a vs s такое делает какой какая какое какие каков क्या कैसे कब อะไร อย่างไร คือ ที่ ของ การ และ ใน เป็น ได้ ไหม มี";
/** Frequent words that tell the larger languages in Latin script apart, for a page that declares none. */
const MARKERS = {
  en: /\b(the|and|with)\b/g,
  de: /\b(der|und|nicht)\b/g,
  es: /\b(el|los|las)\b/g,
  fr: /\b(les|est|dans)\b/g,
  it: /\b(che|della|sono)\b/g,
  nl: /\b(het|een|niet)\b/g,
  pt: /\b(não|uma|são)\b/g,
};
const SAMPLE_CHARACTERS = 20_000;
/** Longer words are not language, and would be slow to stem. */
const MAX_WORD_LENGTH = 40;

/** A word in lower case, without the accents and vowel marks that people leave out when they type. */
export function normalize(word: string): string {
  const lower = word.toLowerCase();
  if (/^[ -~]*$/.test(lower)) return lower;
  return lower
    .normalize("NFKD")
    .replace(/(?<!и)\u0306|[\u0300-\u0305\u0307-\u036f\u0640\u064b-\u065f\u093c]/g, "")
    .normalize("NFC")
    .replace(/œ|\u0901|ک|ی/g, (letter) => VARIANTS[letter] ?? letter)
    .replace(DIGIT, (digit) => `${(digit.charCodeAt(0) - (/[०-৯]/.test(digit) ? 6 : 0)) % 16}`)
    .replace(/^و(?=ال..)/, "");
}

function guessedCode(text: string): string {
  const sample = text.slice(0, SAMPLE_CHARACTERS);
  const counts = Object.entries(MARKERS).map(([code, words]) => ({
    code,
    count: sample.match(words)?.length ?? 0,
  }));
  return counts.reduce((best, next) => (next.count > Math.max(best.count, 2) ? next : best)).code;
}

/** Loads what the scripts in `text` need. `tag` is the language that the page declares. */
export async function languageOf(text: string, tag = ""): Promise<Language> {
  const code = tag.toLowerCase().split("-")[0] || guessedCode(text);
  const used = STEMMERS.filter(([script]) => script.test(text)).map(([script, names]) => ({
    script,
    name: Object.hasOwn(names, code) ? names[code] : Object.values(names)[0],
  }));
  const stemmers = await Promise.all(
    used.map(async ({ script, name }) => {
      const { stemmer }: { stemmer: Stem } = await import(`@orama/stemmers/${name}`);
      const correct = CORRECTIONS[name ?? ""];
      return { script, stemmer: correct ? (word: string) => correct(word, stemmer) : stemmer };
    }),
  );
  const unstemmed = STOP_WORDS_ONLY.flatMap(([script, name]) => (script.test(text) ? name : []));
  const lists: { stopwords: string[] }[] = await Promise.all(
    ["english", ...used.map(({ name }) => name), ...unstemmed].map(
      (name) => import(`@orama/stopwords/${name}`),
    ),
  );
  return {
    stem(word) {
      if (word.length > MAX_WORD_LENGTH || /[^\p{L}\p{M}]/u.test(word)) return word;
      return stemmers.find(({ script }) => script.test(word))?.stemmer(word) || word;
    },
    stopWords: new Set(
      [...lists.flatMap(({ stopwords }) => stopwords), ...QUESTION_WORDS.split(" ")].map(normalize),
    ),
  };
}
