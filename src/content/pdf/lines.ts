import { struck, writeScripts } from "../markdown/marked-text.js";
import { scriptText } from "../markdown/scripts.js";
import { withoutInvisible } from "../text.js";
import { boundsOf, commonest, runsOf, shareOf } from "./geometry.js";
import { type Placed, RIGHT_TO_LEFT, SPACE_EMS, textBox, type Word } from "./words.js";

/** Words on one baseline with no wide gap between them: a line of one column, or of one table cell. */
export interface Fragment extends Placed {
  words: Word[];
}

/** The fragments on one baseline, from left to right. */
export interface Row extends Fragment {
  fragments: Fragment[];
}

/** A gap of this many ems may be a gutter. */
const GUTTER_EMS = 0.8;
export const NUMBER = /^[-+−–(]?\p{Sc}?\s?\d[\d.,' ]*\s?[%)\p{Sc}]?$/u;
/** Scripts that are written without spaces between words. */
export const UNSPACED = /[\u0e00-\u0eff\u2e80-\u9fff\uff00-\uffef]/;

export function fragmentOf(words: Word[]): Fragment {
  const body = words.filter(({ script }) => !script);
  const lengthOf = (word: Word): number => word.text.length;
  const size = commonest(body, (word) => Math.round(word.size * 2) / 2, lengthOf);
  const y = (body.find((word) => Math.abs(word.size - size) <= 0.25) ?? words[0])?.y ?? 0;
  const { left, right } = boundsOf(words);
  return { ...textBox(left, right, y, size), y, size, order: words[0]?.order ?? 0, words };
}

/** Whether `word` is raised or lowered beside `base`. */
function scriptOf(word: Word, base: Word): Word["script"] {
  const shift = (base.y - word.y) / base.size;
  const isSmaller = word.size < base.size * 0.9 && word.size > base.size * 0.35;
  const least = isSmaller ? 0.06 : 0.25;
  if (word.isField || base.isField || word.size > base.size * 1.02) return undefined;
  if (shift > least && shift < (isSmaller ? 0.7 : 0.55)) return "sup";
  return shift < -least && shift > -0.45 ? "sub" : undefined;
}

/** Words that a sweep from left to right has joined so far. `base` is the last one on the baseline. */
interface OpenFragment {
  words: Word[];
  base: Word;
  right: number;
}

/** How `word` would continue a fragment: on its baseline, as a script, or as the base of what it holds. */
function relationTo(
  { words, base, right }: OpenFragment,
  word: Word,
  drawsSpaces: boolean,
): "level" | "script" | "base" | undefined {
  const size = Math.max(base.size, word.size);
  const shift = Math.abs(word.y - base.y) / size;
  const gap = (word.left - right) / size;
  if (shift > 0.7 || gap > GUTTER_EMS) return undefined;
  const isSmaller = word.size < base.size * 0.9;
  if (gap < (isSmaller ? 0.45 : 0.12) && word.left > base.right - size * 0.2 && scriptOf(word, base))
    return "script";
  const isMark = words.length <= 3 && base.size < word.size * 0.9 && gap > -0.2;
  if (isMark && scriptOf(base, word) === "sup") return "base";
  // A drop capital shares its baseline with a later line than the one that it begins.
  if (shift > 0.3 || Math.min(base.size, word.size) < size * 0.45) return undefined;
  if (gap < SPACE_EMS * 0.7 || word.font.isMonospace || !NUMBER.test(base.text)) return "level";
  // A number that is aligned right almost touches the next cell.
  const areCells = (gap > 0.45 && NUMBER.test(word.text)) || (drawsSpaces && !word.followsSpace);
  return areCells ? undefined : "level";
}

/** Joins words, which are sorted by their left edge, and marks those that are raised or lowered. */
export function fragmentsOf(words: Word[]): Fragment[] {
  const drawsSpaces = shareOf(words, (word) => word.followsSpace) > 0.05;
  const all: OpenFragment[] = [];
  let open: OpenFragment[] = [];
  for (const word of words) {
    let best: OpenFragment | undefined;
    for (const fragment of open) {
      const isNearer = !best || Math.abs(fragment.base.y - word.y) < Math.abs(best.base.y - word.y);
      if (isNearer && relationTo(fragment, word, drawsSpaces)) best = fragment;
    }
    if (!best) {
      const fragment = { words: [word], base: word, right: word.right };
      open = [...open.filter(({ right, base }) => right + base.size * 2 > word.left), fragment];
      all.push(fragment);
      continue;
    }
    const relation = relationTo(best, word, drawsSpaces);
    if (relation === "base") for (const mark of best.words) mark.script = "sup";
    if (relation === "script") word.script = scriptOf(word, best.base);
    else best.base = word;
    best.words.push(word);
    best.right = Math.max(best.right, word.right);
  }
  return all.map((fragment) => fragmentOf(fragment.words));
}

export function rowOf(fragments: Fragment[]): Row {
  const [only] = fragments.sort((a, b) => a.left - b.left);
  const whole = only && fragments.length === 1 ? only : fragmentOf(fragments.flatMap(({ words }) => words));
  return { ...whole, fragments };
}

/** Groups fragments by baseline, from the top down. */
export function rowsOf(fragments: Fragment[]): Row[] {
  const sorted = fragments.toSorted((a, b) => a.y - b.y);
  return runsOf(
    sorted,
    (one, _, [first = one]) => one.y - first.y < Math.min(one.size, first.size) * 0.45,
  ).map(rowOf);
}

export function isRightToLeft(words: Word[]): boolean {
  const lettered = words.filter(({ text }) => /\p{L}/u.test(text));
  return shareOf(lettered, ({ text }) => RIGHT_TO_LEFT.test(text)) >= 0.4;
}

export function isMonospace(words: Word[]): boolean {
  return shareOf(words, ({ font }) => font.isMonospace) > 0.8;
}

function spaceBetween(previous: Word | undefined, word: Word, right: number): string {
  if (!previous) return "";
  const gap = (word.left - right) / Math.max(word.size, previous.size);
  const areUnspaced = UNSPACED.test(word.text.charAt(0)) && UNSPACED.test(previous.text.slice(-1));
  const least = word.followsSpace ? 0.05 : areUnspaced ? 0.7 : SPACE_EMS;
  return gap > least || gap < -0.6 || word.isField ? " " : "";
}

function spaced(words: Word[]): string {
  return words
    .map((word, index) => spaceBetween(words[index - 1], word, words[index - 1]?.right ?? 0) + word.text)
    .join("");
}

/** The scripts after one base. A pair with a bar between them is a fraction. */
function scriptsText(words: Word[]): string {
  const [raised, lowered] = [
    words.filter(({ script }) => script === "sup"),
    words.filter(({ script }) => script === "sub"),
  ];
  const [above, below] = [spaced(raised), spaced(lowered)];
  if (!below || !raised.some((word) => word.isNumerator))
    return scriptText(below, "sub") + scriptText(above, "sup");
  return ` ${[above, below].map((part) => (/^[\p{L}\p{N}]+$/u.test(part) ? part : `(${part})`)).join("/")}`;
}

const LEFT_TO_RIGHT_RUN =
  /[\p{Sc}#]?[^\P{L}\u0590-\u08ff](?:[^\u0590-\u08ff]*(?:[^\P{L}\u0590-\u08ff]|\p{Nd}))?|(?:(?<![^\s(])[-+−])?\p{Sc}?\p{Nd}(?:[.,:/٫٬-]?\p{Nd})*[%\p{Sc}]?/gu;
const RIGHT_TO_LEFT_RUN = /[\u0590-\u08ff](?:[^\p{L}]*[\u0590-\u08ff])*/gu;
const MIRRORED: Record<string, string> = { "(": ")", ")": "(", "[": "]", "]": "[" };

const reversed = (text: string): string => (text.match(/\P{M}\p{M}*/gu) ?? []).reverse().join("");

/** Right-to-left text in the order of reading, from the order in which it stands on the page. */
function logicalOrder(visual: string): string {
  const text = reversed(visual.replace(LEFT_TO_RIGHT_RUN, reversed));
  // Some producers map a mirrored bracket to the character that was typed, and others to the one that is seen.
  return /^[^([]*[)\]].*[([]/.test(text)
    ? text.replace(/[()[\]]/g, (bracket) => MIRRORED[bracket] ?? "")
    : text;
}

/** A raised numerator and a lowered denominator, after any whole number. */
const FRACTION = /(\d?)\^(\d+[/⁄][₀-₉]+)/g;

/** The text of words on one line, in reading order. Give it to `renderText` when its lines have been joined. */
export function textOf(words: Word[]): string {
  let text = "";
  let previous: Word | undefined;
  let right = 0;
  for (const run of runsOf(words, (word, last) => word.script && last.script)) {
    const [word] = run;
    const piece = word.script ? scriptsText(run) : writeScripts(word.text, scriptText);
    text += spaceBetween(previous, word, right) + (word.isStruck ? struck(piece) : piece);
    previous = word;
    right = boundsOf(run).right;
  }
  if (RIGHT_TO_LEFT.test(text)) {
    text = isRightToLeft(words) ? logicalOrder(text) : text.replace(RIGHT_TO_LEFT_RUN, logicalOrder);
  }
  return withoutInvisible(text)
    .replace(
      FRACTION,
      (_, whole: string, parts: string) =>
        `${whole && `${whole} `}${parts.replace(/[₀-₉]/g, (digit) => digit.normalize("NFKC"))}`,
    )
    .replace(/(?: ?\.){5,}/g, " …")
    .replace(/ {2,}/g, " ")
    .trim();
}
