import { normalize } from "./languages.js";

/** Scripts that are matched by characters and their pairs, which finds a word however its neighbours split. */
const CJK = "\\p{sc=Han}\\p{sc=Hiragana}\\p{sc=Katakana}\\p{sc=Hangul}ー";
/** Scripts without spaces whose words only a dictionary can find. */
const UNSPACED = "\\p{sc=Thai}\\p{sc=Lao}\\p{sc=Khmer}\\p{sc=Myanmar}";
const LETTER = `(?:\\w|(?![${CJK}${UNSPACED}])[\\p{L}\\p{N}\\p{M}])`;
/** An operator or special variable that stands by itself, such as `->>` or `$?`, but no rule or ellipsis. */
const OPERATOR = `(?<![^\\s(‘“"'\`])(?!---|\\.\\.\\.)[!#-&*+\\-./:<-@^|~]{2,4}?(?=[?,]?(?![^\\s)’”"'\`]))`;
/** Runs are bounded, because the time that `Intl.Segmenter` takes grows with the square of its input. */
const TOKEN = new RegExp(
  `(?:(?<![\\w-])--?)?${LETTER}{1,100}(?:(?:[./-]|::)${LETTER}{1,100}){0,10}|[${CJK}]{1,200}|[${UNSPACED}]{1,200}|${OPERATOR}`,
  "gu",
);
const IS_CJK = new RegExp(`^[${CJK}]`, "u");
const IS_UNSPACED = new RegExp(`^[${UNSPACED}]`, "u");
const PART_BOUNDARY = /[_-]+|(?<=\p{Ll})(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll}{2})/u;

let segmenter: Intl.Segmenter | undefined;

/** The words of a short text, by the platform's dictionaries and rules. */
export function segmentsOf(text: string): Intl.SegmentData[] {
  segmenter ??= new Intl.Segmenter("en", { granularity: "word" });
  return [...segmenter.segment(text)].filter(({ isWordLike }) => isWordLike);
}

/** The words, names such as `os.path.join`, flags, operators and runs of unspaced script in `text`. */
export function tokensOf(text: string): string[] {
  return text.match(TOKEN) ?? [];
}

export function isCjk(token: string): boolean {
  return IS_CJK.test(token);
}

/** What a token is matched by: its `parts` in order, and the `wholes` that they make up. A plain word is one part. */
export function analyze(token: string): { parts: string[]; wholes: string[] } {
  if (isCjk(token)) {
    const parts = [...token.normalize("NFKC")];
    return { parts, wholes: parts.slice(1).map((character, index) => parts[index] + character) };
  }
  if (IS_UNSPACED.test(token))
    return { parts: segmentsOf(token).map(({ segment }) => normalize(segment)), wholes: [] };
  // `-x` and `-X` are different flags.
  if (/^-\w$|^[^\p{L}\p{N}_]+$/u.test(token)) return { parts: [token], wholes: [] };
  const name = token.replace(/^-+/, "");
  const members = name.split(/[./]|::/);
  const parts = members.flatMap((member) => member.split(PART_BOUNDARY).filter(Boolean)).map(normalize);
  // People leave out the sign in `e-mail` and `Node.js`.
  const joined = token.replace(/^(\p{L}+)[.-](\p{L}+)$/u, "$1$2");
  const wholes = [...new Set([token, name, joined, ...members].map(normalize))].filter(
    (whole) => !parts.includes(whole),
  );
  return { parts, wholes };
}
