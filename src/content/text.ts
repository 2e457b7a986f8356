// biome-ignore lint/suspicious/noControlCharactersInRegex: terminal escape sequences start with ESC.
const ANSI_ESCAPE = /\x1b(?:\[[0-?]{0,60}[ -/]?[@-~]|\][^\x07\x1b\n]{0,2000}(?:\x07|\x1b\\)|\(B)/g;
/** Controls and the characters that Unicode says to render as nothing. Group 1 is a flag made of tag characters. */
const INVISIBLE =
  /(\u{1f3f4}\u{e0067}\u{e0062}[\u{e0061}-\u{e007a}]{3}\u{e007f})|[^\P{Cc}\t\n\r\f]|[\ufff9-\ufffb]|(?![\p{Variation_Selector}\p{Join_Control}])\p{Default_Ignorable_Code_Point}/gu;
const MODIFIERS = /[\p{Variation_Selector}\p{Join_Control}]+/gu;
/** A quick test that passes most text. */
const MAYBE_INVISIBLE =
  /[^\t\n\r -~\u00a0-\u00ac\u00ae-\u02ff\u0370-\u061b\u061d-\u115e\u1161-\u17b3\u2010-\u2029\u3000-\u3163\u3165-\ud7ff]/;
/** The Arabic, Syriac, Indic and South-East Asian scripts, in which joiners are part of spelling. */
const JOINING_SCRIPT = /[\u0600-\u109f\u1780-\u18af\ua800-\uabff\ufb50-\ufdff\ufe70-\ufefc]/;

const DATA_URI =
  /\bdata:(?:[a-z]{1,20}\\?\/[\w.+-]{1,80})?(?:;[\w=.-]{1,40}){0,4},(?:[\w+/=%.~-]|\\\/){16}[\w+/=%.~-]*(?:\\\/[\w+/=]*)*/gi;

const EXCERPT_LENGTH = 300;

/** Whether a run of joiners and variation selectors is one that writing or an emoji needs in its place. */
function isMeaningful(run: string, before: string, after: string): boolean {
  if (/^\p{Join_Control}{1,2}$/u.test(run) && JOINING_SCRIPT.test(before + after)) return true;
  if (/[\p{Extended_Pictographic}\p{Emoji_Modifier}]$/u.test(before)) {
    const joins = /^\ufe0f?\u200d$/.test(run) && /^\p{Extended_Pictographic}/u.test(after);
    return joins || run === "\ufe0e" || run === "\ufe0f";
  }
  if (run === "\ufe0f") return after[0] === "\u20e3";
  if (/\p{Script=Han}$/u.test(before)) return /^[\ufe00-\ufe02\u{e0100}-\u{e011f}]$/u.test(run);
  return /^[\u180b-\u180f]$/.test(run) && /\p{Script=Mongolian}$/u.test(before);
}

/** Removes terminal colours and the characters that render as nothing, which can carry text past a reader. */
export function withoutInvisible(text: string): string {
  if (!MAYBE_INVISIBLE.test(text)) return text;
  // Modifiers are judged last, because removing the other characters can join them into one run.
  const rest = text.replace(ANSI_ESCAPE, "").replace(INVISIBLE, "$1");
  return rest.replace(MODIFIERS, (run, index: number) => {
    const end = index + run.length;
    return isMeaningful(run, rest.slice(Math.max(index - 2, 0), index), rest.slice(end, end + 2)) ? run : "";
  });
}

/** Replaces data URIs that are written out in text: they cost many tokens and say nothing. */
export function withoutDataUris(text: string): string {
  return text.replace(DATA_URI, "(data URI)");
}

/** Text for a field such as a title: on one line, and cut at a word if it is longer than `limit`. */
export function oneLine(text: string, limit = 500): string {
  const line = withoutDataUris(withoutInvisible(text)).replace(/\s+/g, " ").trim();
  if (line.length <= limit) return line;
  const space = line.lastIndexOf(" ", limit - 1);
  return `${line.slice(0, space > limit * 0.7 ? space : limit - 1).replace(/[\ud800-\udbff]$/, "")}…`;
}

/** Whether `whole` has most of the words of `part`. */
export function isSaidIn(part: string, whole: string): boolean {
  const words =
    part
      .slice(0, 500)
      .toLowerCase()
      .match(/[\p{L}\p{N}]+/gu) ?? [];
  const said = whole.slice(0, 1000).toLowerCase();
  return words.filter((word) => said.includes(word)).length >= words.length * 0.7;
}

/** The start of `text`, from its first full paragraph if it has one early on. */
export function excerptOf(text: string): string {
  const blocks = text.slice(0, 5000).split("\n\n");
  const first = blocks.findIndex((block) => weightOf(block) >= 60);
  return oneLine(blocks.slice(Math.max(first, 0)).join(" "), EXCERPT_LENGTH);
}

/** How much `text` says: its characters without spaces, where one of Chinese, Japanese or Korean is three. */
export function weightOf(text: string): number {
  let weight = 0;
  for (let index = 0; index < text.length; index++) {
    const code = text.charCodeAt(index);
    if (code > 32 && code !== 0xa0) weight += code >= 0x2e80 && code < 0xd800 ? 3 : 1;
  }
  return weight;
}

/** The alternatives of a regular expression, from a list that spans lines. */
export function anyOf(words: string): string {
  return words.trim().replace(/\s*\n\s*/g, "|");
}
