import { shifted } from "../markdown/marked-text.js";
import type { Script } from "../markdown/scripts.js";
import type { Glyph } from "./drawing.js";
import type { Font } from "./fonts.js";
import { type Box, heightOf, type Matrix, runsOf, shareOf, transformPoint, widthOf } from "./geometry.js";

/** Text with a position. `y` is its baseline, and `order` its place in the order of drawing. */
export interface Placed extends Box {
  y: number;
  size: number;
  order: number;
}

/** Glyphs in one font with no gap between them, from left to right. */
export interface Word extends Placed {
  text: string;
  font: Font;
  /** A space was drawn before it. */
  followsSpace: boolean;
  isField?: boolean;
  script?: Script;
  isStruck?: boolean;
  /** It stands on a fraction bar. */
  isNumerator?: boolean;
}

/** A gap between glyphs of more than this many ems is a space. Kerning is narrower. */
export const SPACE_EMS = 0.15;

const COMBINING: Record<string, string> = Object.fromEntries(
  [..."`´ˆ˜¯˘˙¨˚˝ˇ¸˛"].map((accent, index) => [
    accent,
    "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327\u0328".charAt(index),
  ]),
);
const MARK = /^\p{Mn}+$/u;
export const RIGHT_TO_LEFT = /[\u0590-\u065f\u066e-\u06ef\u06fa-\u08ff]/;

/** The box of text on the baseline `y`, with the ascent and descent of a typical font. */
export function textBox(left: number, right: number, y: number, size: number): Box {
  return { left, right, top: y - size * 0.75, bottom: y + size * 0.2 };
}

/** The matrix that makes text of this direction horizontal. */
export function uprightMatrix(angle: number): Matrix {
  const [cos, sin] = [Math.cos((angle * Math.PI) / 180), Math.sin((angle * Math.PI) / 180)];
  return [cos, -sin, sin, cos, 0, 0];
}

/** Drops a glyph that overprints the one before it, and joins a separately drawn accent to its letter. */
function withoutOverprints(glyphs: Glyph[]): Glyph[] {
  const kept: Glyph[] = [];
  for (const glyph of glyphs) {
    const last = kept.at(-1);
    if (last && Math.abs(glyph.y - last.y) < glyph.size * 0.4) {
      const offset = Math.abs(glyph.x + glyph.width / 2 - last.x - last.width / 2);
      const isOver = offset < Math.max(glyph.width, last.width) * 0.45;
      if (isOver && glyph.text === last.text) continue;
      const [accent, letter] = COMBINING[last.text] ? [last, glyph] : [glyph, last];
      if (isOver && COMBINING[accent.text] && /\p{L}/u.test(letter.text)) {
        const text = `${letter.text.replace("ı", "i")}${COMBINING[accent.text]}`.normalize();
        kept[kept.length - 1] = { ...letter, text };
        continue;
      }
    }
    kept.push(glyph);
  }
  return kept;
}

/** Raises the superior figures of a font, which have the size and baseline of its other digits but are narrower. */
function withSuperiorFigures(glyphs: Glyph[]): Glyph[] {
  const digits = glyphs.filter(({ text }) => text.length === 1 && text >= "0" && text <= "9");
  const widest = new Map<Font, Record<string, number>>();
  // A proportional 1 is narrow too, so it is compared only with other ones.
  const classOf = (text: string): string => (text === "1" ? "one" : "other");
  for (const { font, text, naturalWidth } of digits) {
    const widths = widest.get(font) ?? {};
    widths[classOf(text)] = Math.max(widths[classOf(text)] ?? 0, naturalWidth);
    widest.set(font, widths);
  }
  const superior = new Set(
    digits.filter(
      ({ font, text, naturalWidth }) =>
        naturalWidth < Math.min((widest.get(font)?.[classOf(text)] ?? 0) * 0.7, 0.42),
    ),
  );
  return glyphs.map((glyph) =>
    superior.has(glyph) ? { ...glyph, text: shifted(glyph.text, "sup") } : glyph,
  );
}

/** Drops a word that is drawn again almost in the same place, for a shadow or a bold effect. */
function withoutDuplicates(words: Word[]): Word[] {
  const seen = new Map<string, Word[]>();
  return words.filter((word) => {
    const others = seen.get(word.text) ?? [];
    const reach = Math.min(word.size * 0.3, widthOf(word) * 0.45);
    for (let index = others.length - 1; (others[index]?.left ?? -Infinity) >= word.left - reach; index--) {
      if (Math.abs((others[index]?.y ?? 0) - word.y) < word.size * 0.3) return false;
    }
    others.push(word);
    seen.set(word.text, others);
    return true;
  });
}

/**
 * Joins the glyphs of letter-spaced words, which come in the order of drawing. A space that is drawn beside them
 * shows that their own gaps are not spaces.
 */
function withSpacedLettersJoined(words: Word[]): Word[] {
  const runs = runsOf(
    words,
    (word, previous) =>
      !word.followsSpace &&
      word.font === previous.font &&
      word.y === previous.y &&
      word.left > previous.right &&
      word.left - previous.right < word.size * 0.45 &&
      [word, previous].every(({ text, isField, isStruck }) => text.length <= 2 && !isField && !isStruck),
  );
  const isSpace = (word?: Word, previous?: Word): boolean =>
    !!word?.followsSpace &&
    !!previous &&
    word.y === previous.y &&
    word.left - previous.right < word.size * 1.5;
  return runs.flatMap((run, index) => {
    const last = run.at(-1) ?? run[0];
    const isBesideSpace = isSpace(run[0], runs[index - 1]?.at(-1)) || isSpace(runs[index + 1]?.[0], last);
    if (run.length < 3 || !isBesideSpace || shareOf(run, ({ text }) => text.length === 1) < 0.6) return run;
    return { ...run[0], right: last.right, text: run.map(({ text }) => text).join("") };
  });
}

/** The words of glyphs that all run in the direction `angle`, made horizontal and sorted by their left edge. */
export function wordsOf(glyphs: Glyph[], angle: number, rules: Box[]): Word[] {
  const matrix = uprightMatrix(angle);
  const upright = withSuperiorFigures(glyphs).map((glyph) => {
    if (angle === 0) return glyph;
    const [x, y] = transformPoint(matrix, glyph.x, glyph.y);
    return { ...glyph, x, y };
  });
  const words: Word[] = [];
  let followsSpace = false;
  const { struck, numerators } = ruledGlyphs(upright, rules);
  for (const glyph of withoutOverprints(upright)) {
    const { text: logical, x, y, width, size, font, isField } = glyph;
    const isStruck = struck.has(glyph);
    if (logical === " ") followsSpace = true;
    if (!logical.trim()) continue;
    // A whole line is reversed later, so the letters of a right-to-left ligature go in reversed.
    const text =
      logical.length > 1 && RIGHT_TO_LEFT.test(logical) ? [...logical].reverse().join("") : logical;
    const word = words.at(-1);
    const isSame =
      word?.font === font &&
      word.isStruck === isStruck &&
      Math.abs(word.size - size) < 0.1 &&
      Math.abs(word.y - y) < size * 0.1;
    const gap = word ? (x - word.right) / size : Infinity;
    if (word && text >= "\u0300" && MARK.test(text) && Math.abs(gap) < 1) word.text += text;
    else if (isSame && !followsSpace && !isField && gap < SPACE_EMS && gap > -0.3) {
      word.text += text;
      word.right = x + width;
    } else {
      words.push({
        text,
        ...textBox(x, x + width, y, size),
        y,
        size,
        font,
        followsSpace,
        isField,
        isStruck,
        isNumerator: numerators.has(glyph),
        order: words.length,
      });
    }
    followsSpace = false;
  }
  return withoutDuplicates(withSpacedLettersJoined(words).sort((a, b) => a.left - b.left));
}

/** The glyphs that a rule strikes out, and those that stand on a fraction bar. */
function ruledGlyphs(glyphs: Glyph[], rules: Box[]): { struck: Set<Glyph>; numerators: Set<Glyph> } {
  const found = { struck: new Set<Glyph>(), numerators: new Set<Glyph>() };
  if (rules.length === 0) return found;
  const bands: Glyph[][] = [];
  const bandOf = (y: number): number => Math.abs(Math.floor(y / 16));
  for (const glyph of glyphs) {
    bands[bandOf(glyph.y)] ??= [];
    bands[bandOf(glyph.y)]?.push(glyph);
  }
  for (const rule of rules.filter((one) => widthOf(one) > heightOf(one))) {
    const middle = (rule.top + rule.bottom) / 2;
    const depthOf = ({ y, size }: Glyph): number => (y - middle) / size;
    const near = [-1, 0, 1].flatMap((step) =>
      (bands[bandOf(middle) + step] ?? []).filter(
        ({ x, width }) => x + width / 2 > rule.left && x + width / 2 < rule.right,
      ),
    );
    const struck = near.filter((glyph) => depthOf(glyph) > 0.15 && depthOf(glyph) < 0.5);
    // A grid line of a chart can cross a label too, but it is much longer than the label.
    const covered = struck.reduce((sum, { width }) => sum + width, 0);
    if (covered >= widthOf(rule) * 0.7) for (const glyph of struck) found.struck.add(glyph);
    if (!near.some((glyph) => depthOf(glyph) > 0.5 && depthOf(glyph) < 1.3 && widthOf(rule) < glyph.size * 8))
      continue;
    for (const glyph of near) if (depthOf(glyph) < 0 && depthOf(glyph) > -0.6) found.numerators.add(glyph);
  }
  return found;
}
