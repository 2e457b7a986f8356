import { boundsOf, runsOf, shareOf, widthOf } from "./geometry.js";
import { type Fragment, isMonospace, isRightToLeft, NUMBER } from "./lines.js";

const MAX_GUTTERS_TRIED = 12;
const MAX_DEPTH = 12;

function isLong(fragment: Fragment): boolean {
  return widthOf(fragment) > fragment.size * 8;
}

/** Whether these are mostly long lines, of which many continue a sentence. */
function isProse(fragments: Fragment[]): boolean {
  const long = fragments.filter((fragment) => isLong(fragment) && !isMonospace(fragment.words));
  const continuing = long.filter(({ words }) => /^[\p{Ll}\p{Lo}]/u.test(words[0]?.text ?? ""));
  return continuing.length >= Math.max(2, long.length * 0.3) && long.length >= fragments.length * 0.4;
}

/** In how many turns two sides were drawn: 2 if one was finished before the other was begun. */
function turnsOf(left: Fragment[], right: Fragment[]): number {
  const onLeft = new Set(left);
  const drawn = [...left, ...right].sort((a, b) => a.order - b.order);
  return runsOf(drawn, (a, b) => onLeft.has(a) === onLeft.has(b)).length;
}

/** Whether the two sides of a gutter are columns that are read one after the other, and not parts of a table. */
function areColumns(left: Fragment[], right: Fragment[]): boolean {
  if (Math.min(left.length, right.length) < 2) return false;
  const [one, other] = [boundsOf(left), boundsOf(right)];
  if (Math.min(one.bottom, other.bottom) <= Math.max(one.top, other.top)) return false;
  const sides = [left, right];
  if (sides.every(isProse)) return true;
  // Producers draw a table row by row, and columns one after the other.
  if (turnsOf(left, right) > 2 + Math.min(left.length, right.length) / 10) return false;
  const baselines = new Set(left.map(({ y }) => Math.round(y)));
  const areLevel = shareOf(right, ({ y }) => baselines.has(Math.round(y))) > 0.8;
  const hasNumbers = sides.some(
    (side) => shareOf(side, ({ words }) => words.every(({ text }) => NUMBER.test(text))) > 0.6,
  );
  if (areLevel && hasNumbers) return false;
  const isWide = Math.min(widthOf(one), widthOf(other)) > (left[0]?.size ?? 0) * 6;
  return isWide && (sides.some(isProse) || Math.min(left.length, right.length) >= (areLevel ? 12 : 4));
}

/** Where a gutter could end: just before the left edges that most fragments share. */
function gutterCandidates(fragments: Fragment[]): number[] {
  const sorted = fragments.toSorted((a, b) => a.left - b.left);
  const shared = runsOf(sorted, (one, _, [first = one]) => one.left - first.left < 2)
    .slice(1)
    .filter((run) => run.length >= 2);
  const weight = (run: Fragment[]): number => run.reduce((sum, fragment) => sum + widthOf(fragment), 0);
  const starts = shared
    .sort((a, b) => weight(b) - weight(a))
    .slice(0, MAX_GUTTERS_TRIED)
    .map(([{ left }]) => left - 1);
  // Right-to-left and centred columns have no shared left edge.
  const { left, right } = boundsOf(fragments);
  const ends = runsOf(
    fragments.toSorted((a, b) => b.right - a.right),
    (one, _, [first = one]) => first.right - one.right < 2,
  );
  const [widest] = ends.slice(1).sort((a, b) => weight(b) - weight(a));
  return [...starts, (left + right) / 2, ...(widest ? [widest[0].right + 1] : [])];
}

/** Fragments that are one above the other with no blank band between them. */
function bandsOf<T extends Fragment>(fragments: T[]): T[][] {
  let bottom = -Infinity;
  const sorted = fragments.toSorted((a, b) => a.top - b.top);
  return runsOf(sorted, (fragment, previous) => {
    bottom = Math.max(bottom, previous.bottom);
    return fragment.top < bottom - fragment.size * 0.3;
  });
}

/**
 * Trims the bands that belong to the full-width text around columns: a title block or the short last line of a
 * paragraph above them, and a heading below them.
 */
function withoutSurroundings<T extends Fragment>(run: T[][], above: T[] | undefined, x: number): T[] {
  const emsBetween = (upper: T[] | undefined, lower: T[]): number =>
    upper ? (boundsOf(lower).top - boundsOf(upper).bottom) / (lower[0]?.size ?? 1) : Number.NaN;
  const isLeft = (band: T[]): boolean => band.every(({ left }) => left < x);
  const first = run.findIndex((band) => !isLeft(band) && band.some(({ left }) => left < x));
  const afterTitle = run
    .slice(0, first + 3)
    .findLastIndex((band, index) => emsBetween(run[index - 1], band) > 3);
  const isTail = first === 1 && isLeft(run[0] ?? []) && emsBetween(above, run[0] ?? []) < 0.6;
  const last = run.findLastIndex((band) => !isLeft(band));
  const lastDrawn = Math.max(...(run[last] ?? []).map(({ order }) => order));
  const end = run.findIndex(
    (band, index) =>
      index > last && emsBetween(run[index - 1], band) > 0.7 && band.every(({ order }) => order > lastDrawn),
  );
  return run.slice(Math.max(afterTitle, isTail ? 1 : 0), end < 0 ? undefined : end).flat();
}

/** The stretches of a page that nothing crosses at `x`. */
function stretchesAt<T extends Fragment>(bands: T[][], x: number): T[][] {
  const crosses = (band: T[]): boolean => band.some(({ left, right }) => left < x && right > x);
  return runsOf(bands, (band, previous) => !crosses(band) && !crosses(previous))
    .filter((run) => run.length > 1 || run[0].length > 3)
    .filter(([band]) => !crosses(band))
    .map((run) => withoutSurroundings(run, bands[bands.indexOf(run[0]) - 1], x));
}

/**
 * The first set of columns in a stretch. A short heading or a table between two sets leaves the gutter clear, so
 * only the order of drawing shows it: all that is above it is drawn before all that is below.
 */
function firstColumns<T extends Fragment>(stretch: T[], x: number): [left: T[], right: T[]] | undefined {
  const sidesOf = (some: T[]): [T[], T[]] => [
    some.filter(({ left }) => left < x),
    some.filter(({ left }) => left >= x),
  ];
  const ranks = new Map(stretch.toSorted((a, b) => a.order - b.order).map((one, rank) => [one, rank]));
  let [count, lastRank] = [0, -1];
  const parts = runsOf(bandsOf(stretch), (_, previous) => {
    count += previous.length;
    lastRank = previous.reduce((last, one) => Math.max(last, ranks.get(one) ?? 0), lastRank);
    return lastRank >= count;
  }).map((bands) => sidesOf(bands.flat()));
  const whole = sidesOf(stretch);
  const isWhole = areColumns(...whole);
  // Amid other rows, a few lines side by side are more likely the wrapped cells of a table.
  const found = parts.findIndex(
    (sides) =>
      (isWhole || sides.every((side) => side.length >= 4 && isProse(side))) &&
      turnsOf(...sides) === 2 &&
      areColumns(...sides),
  );
  if (found < 0) return isWhole ? whole : undefined;
  // One column may begin above the other, or end below it.
  const start = parts.slice(0, found).findLastIndex(([, right]) => right.length > 0) + 1;
  const end = parts.findIndex(([left], index) => index > found && left.length > 0);
  return sidesOf(parts.slice(start, end < 0 ? undefined : end).flat(2));
}

/** Cuts a page into regions of one column each, in reading order. */
export function regionsOf<T extends Fragment>(fragments: T[], depth = 0): T[][] {
  if (fragments.length === 0) return [];
  const bands = bandsOf(fragments);
  let best: { columns: T[][]; weight: number } | undefined;
  for (const x of depth < MAX_DEPTH ? gutterCandidates(fragments) : []) {
    for (const stretch of stretchesAt(bands, x)) {
      const onLeft = stretch.filter(({ left }) => left < x).length;
      const weight = stretch.length * 1000 + Math.min(onLeft, stretch.length - onLeft);
      const columns = weight > (best?.weight ?? 0) && firstColumns(stretch, x);
      if (columns) best = { columns, weight };
    }
  }
  if (!best) return [fragments];
  const { columns } = best;
  const inside = new Set(columns.flat());
  const { top } = boundsOf([...inside]);
  const outside = fragments.filter((fragment) => !inside.has(fragment));
  if (isRightToLeft([...inside].flatMap(({ words }) => words))) columns.reverse();
  const parts = [outside.filter((one) => one.top < top), ...columns, outside.filter((one) => one.top >= top)];
  return parts.flatMap((part) => regionsOf(part, depth + 1));
}
