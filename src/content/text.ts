/**
 * Characters that draw nothing and so can carry text past a reader: controls, tag characters, bidi
 * overrides, zero-width spaces, and runs of joiners or variation selectors longer than writing needs.
 */
const INVISIBLE =
  /[^\P{Cc}\t\n\r\f]|[\u00ad\u200b\u202a-\u202e\u2060-\u2069\ufeff\u{e0000}-\u{e007f}]|[\p{Variation_Selector}\p{Join_Control}]{3,}/gu;
const MAYBE_INVISIBLE = /[^\t\n\r -~\u00a0-\u00ac\u00ae-\u1800\u2010-\u2029\u3000-\ud7ff]/;

const DATA_URI =
  /\bdata:(?:[a-z]{1,20}\\?\/[\w.+-]{1,80})?(?:;[\w=.-]{1,40}){0,4},(?:[\w+/=%.~-]|\\\/){16}[\w+/=%.~-]*(?:\\\/[\w+/=]*)*/gi;

const EXCERPT_LENGTH = 300;

export function withoutInvisible(text: string): string {
  return MAYBE_INVISIBLE.test(text) ? text.replace(INVISIBLE, "") : text;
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
