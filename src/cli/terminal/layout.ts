/** C0 and C1 controls but for tab and newline, and the characters that reorder or break a line of text. */
const UNSAFE = /[^\P{Cc}\t\n]|[\p{Bidi_Control}\u2028\u2029]/gu;

/** Removes control characters, so that text from a page cannot send escape sequences to the terminal. */
export function printable(text: string): string {
  return text.replace(UNSAFE, "");
}

/** Printable text on one line, so that it cannot pose as another part of the output. */
export function printableLine(text: string): string {
  return printable(text.replace(/\s+/g, " ")).trim();
}

/** JSON with its control characters escaped. It parses to the same value. */
export function printableJson(value: unknown, indent = 2): string {
  const asEscape = (character: string): string =>
    `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return JSON.stringify(value, null, indent).replace(UNSAFE, asEscape);
}

const WIDE =
  /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\p{Emoji_Presentation}\u3000-\u303f\u30fc\uff01-\uff60]/u;
const WORDS = new RegExp(`\\s*(?:\\S*://\\S*|${WIDE.source}\\p{M}*|(?:(?!${WIDE.source})\\S)+)`, "gu");

function columnsOf(text: string): number {
  return [...text.replace(/\p{M}/gu, "")].reduce((sum, character) => sum + (WIDE.test(character) ? 2 : 1), 0);
}

/** The start of `text` that fits in `width` columns. */
export function startOf(text: string, width: number): string {
  let left = width;
  const fits = (character: string): boolean => {
    left -= columnsOf(character);
    return left >= 0;
  };
  return [...text].filter(fits).join("");
}

/** Breaks one line into lines of at most `width` columns. A longer word, such as a URL, stays whole. */
export function wrap(line: string, width: number): string[] {
  const lines = [""];
  for (const word of line.match(WORDS) ?? []) {
    const last = lines.at(-1) ?? "";
    if (last && columnsOf(last + word) > width) lines.push(word.trimStart());
    else lines[lines.length - 1] = last + word;
  }
  return lines;
}

const STYLES = { bold: 1, dim: 2, red: 31, green: 32, yellow: 33, cyan: 36 };

export type AnsiStyle = keyof typeof STYLES;

export interface ParagraphOptions {
  style?: AnsiStyle;
  /** A prefix for the first line. Later lines are indented to match, or with `repeat` get it too. */
  label?: string;
  labelStyle?: AnsiStyle;
  repeat?: boolean;
}

/** Lays text out for one stream. All text that passes through it is made printable. */
export class Layout {
  readonly width: number;
  readonly #colours: boolean;

  constructor(stream: NodeJS.WriteStream) {
    this.width = stream.isTTY ? Math.min(stream.columns || 80, 110) : Number.POSITIVE_INFINITY;
    this.#colours = Boolean(stream.isTTY && !process.env.NO_COLOR && stream.hasColors());
  }

  paint(text: string, style?: AnsiStyle): string {
    return text && style && this.#colours
      ? `\x1b[${STYLES[style]}m${printable(text)}\x1b[0m`
      : printable(text);
  }

  /** Text wrapped to the terminal's width. */
  paragraph(text: string, { label = "", labelStyle, repeat, style }: ParagraphOptions = {}): string {
    const width = Math.max(this.width - label.length, 20);
    const first = this.paint(label, labelStyle);
    const lines = printable(text)
      .split("\n")
      .flatMap((line) => (Number.isFinite(width) ? wrap(line, width) : line))
      .map((line) => this.paint(line, style));
    return first + lines.join(`\n${repeat ? first : " ".repeat(label.length)}`);
  }
}
