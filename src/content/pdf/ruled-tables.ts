import { type Box, boundsOf, contains, heightOf, runsOf, shareOf, widthOf } from "./geometry.js";
import { type Fragment, fragmentOf, fragmentsOf, type Row, rowsOf } from "./lines.js";
import {
  type Grid,
  type GridLine,
  isNumeric,
  mergeLines,
  mergeWrappedLines,
  type Table,
} from "./table-rows.js";
import type { Word } from "./words.js";

/** A table with lines between its cells. It takes its place on the page like one tall fragment. */
export interface RuledTable extends Fragment, Table {}

/** A rule along one axis: `at` is its place on the other. */
interface Segment {
  at: number;
  from: number;
  to: number;
}

/** Rules this many points apart, such as a double border, count as one. */
const TOLERANCE = 3;
/** A page with more rules than this holds a drawing, and joining them takes quadratic time. */
const MAX_SEGMENTS = 1500;

/** Joins the pieces in which a border is drawn, cell by cell. */
function joined(pieces: Segment[]): Segment[] {
  const levels = runsOf(
    pieces.sort((a, b) => a.at - b.at),
    (one, _, [first = one]) => one.at - first.at <= TOLERANCE,
  );
  return levels.flatMap((level) => {
    const { at } = level[0];
    const segments: Segment[] = [];
    for (const { from, to } of level.sort((a, b) => a.from - b.from)) {
      const last = segments.at(-1);
      if (last && from <= last.to + TOLERANCE) last.to = Math.max(last.to, to);
      else segments.push({ at, from, to });
    }
    return segments;
  });
}

const reaches = (segment: Segment, place: number): boolean =>
  place >= segment.from - TOLERANCE && place <= segment.to + TOLERANCE;

interface Frame {
  across: Segment[];
  down: Segment[];
}

/** The sets of rules that touch each other. */
function framesOf(rules: Box[]): Frame[] {
  const flat = rules.filter((rule) => widthOf(rule) >= heightOf(rule));
  const upright = rules.filter((rule) => widthOf(rule) < heightOf(rule));
  const across = new Set(joined(flat.map(({ top, left, right }) => ({ at: top, from: left, to: right }))));
  const down = new Set(joined(upright.map(({ left, top, bottom }) => ({ at: left, from: top, to: bottom }))));
  if (across.size + down.size > MAX_SEGMENTS) return [];
  const takeTouching = (segment: Segment, others: Set<Segment>): Segment[] =>
    [...others].filter(
      (other) => reaches(segment, other.at) && reaches(other, segment.at) && others.delete(other),
    );
  const frames: Frame[] = [];
  for (const first of down) {
    down.delete(first);
    const frame: Frame = { across: [], down: [first] };
    for (const segment of frame.down) {
      const touching = takeTouching(segment, across);
      frame.across.push(...touching);
      frame.down.push(...touching.flatMap((one) => takeTouching(one, down)));
    }
    frames.push(frame);
  }
  return frames;
}

/** The edges of cells along one axis. The ends of the crossing rules close a table that has no outer border. */
function edgesOf(rules: Segment[], crossing: Segment[]): number[] {
  const ends = [Math.min(...crossing.map(({ from }) => from)), Math.max(...crossing.map(({ to }) => to))];
  const places = [...rules.map(({ at }) => at), ...ends].sort((a, b) => a - b);
  return runsOf(places, (place, previous) => place - previous <= TOLERANCE).map(([place]) => place);
}

/** The cell that holds `place`. A merged cell begins at the nearest edge that is ruled beside `beside`. */
function cellIndex(edges: number[], rules: Segment[], place: number, beside: number): number {
  const ruled = rules.findLast((rule) => rule.at <= place && beside >= rule.from && beside <= rule.to);
  return ruled ? edges.findLastIndex((edge) => edge <= ruled.at) : 0;
}

/** The rows between two rules: usually one, but many where only the columns and the header are ruled. */
function rowsOfBand(cells: Word[][], isMostOfTable: boolean): Grid {
  const columnOf = new Map(
    cells.flatMap((words, column) => fragmentsOf(words).map((one) => [one, column] as const)),
  );
  const lines = rowsOf([...columnOf.keys()]).map(
    (row: Row): GridLine => ({
      row,
      cells: cells.map((_, column) =>
        row.fragments.filter((one) => columnOf.get(one) === column).flatMap(({ words }) => words),
      ),
    }),
  );
  const full = lines.filter(
    (line) => line.cells[0]?.length && line.cells.filter((words) => words.length > 0).length > 1,
  );
  const hasStackedNumbers = cells.some(
    (_, column) => full.filter((line) => isNumeric(line.cells[column])).length > 1,
  );
  const isMany = hasStackedNumbers || (isMostOfTable && full.length >= Math.max(3, lines.length * 0.8));
  return isMany ? mergeWrappedLines(lines) : [mergeLines(lines)];
}

function tableOf({ across, down }: Frame, words: Word[]): RuledTable | undefined {
  if (across.length === 0) return undefined;
  const [xs, ys] = [edgesOf(down, across), edgesOf(across, down)];
  if (xs.length < 3 || ys.length < 3) return undefined;
  const box = { left: xs[0] ?? 0, right: xs.at(-1) ?? 0, top: ys[0] ?? 0, bottom: ys.at(-1) ?? 0 };
  const inside = words.filter((word) =>
    contains(box, (word.left + word.right) / 2, word.y - word.size * 0.3),
  );
  for (const rules of [across, down]) rules.sort((a, b) => a.at - b.at);
  const bands = ys.slice(1).map(() => xs.slice(1).map((): Word[] => []));
  for (const word of inside) {
    const [x, y] = [Math.min((word.left + word.right) / 2, word.left + word.size), word.y - word.size * 0.3];
    const band = cellIndex(ys, across, y, x);
    bands[band]?.[cellIndex(xs, down, x, y)]?.push(word);
  }
  const filled = bands.filter((cells) => cells.some((cell) => cell.length > 0));
  const isUsed = xs.slice(1).map((_, column) => filled.some((cells) => cells[column]?.length));
  // The grid lines of a chart enclose little text.
  const isChart = filled.length < bands.length * 0.3 || shareOf(filled.flat(), (cell) => cell.length) < 0.25;
  if (filled.length < 2 || isUsed.filter(Boolean).length < 2 || isChart) return undefined;
  const grid = filled.flatMap((cells) =>
    rowsOfBand(
      cells.filter((_, column) => isUsed[column]),
      cells.flat().length > inside.length * 0.6,
    ),
  );
  const columns = xs
    .slice(1)
    .map((right, column) => ({ ...box, left: (xs[column] ?? 0) + 1, right: right - 1 }))
    .filter((_, column) => isUsed[column]);
  return { ...fragmentOf(inside), ...boundsOf(inside), y: box.top, grid, columns };
}

/** Finds the tables that have rules between their columns, and gives the words outside them as `rest`. */
export function ruledTables(words: Word[], rules: Box[]): { tables: RuledTable[]; rest: Word[] } {
  const tables: RuledTable[] = [];
  let rest = words;
  // The shortest first, so that a table in a framed page is not taken as one of its cells.
  const lengthOf = ({ down }: Frame): number => Math.max(...down.map(({ from, to }) => to - from));
  for (const frame of framesOf(rules).sort((a, b) => lengthOf(a) - lengthOf(b))) {
    const table = tableOf(frame, rest);
    if (!table) continue;
    const taken = new Set(table.words);
    rest = rest.filter((word) => !taken.has(word));
    tables.push(table);
  }
  return { tables, rest };
}
