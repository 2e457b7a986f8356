import { type Box, overlapOf, runsOf } from "./geometry.js";
import { NUMBER, type Row, textOf } from "./lines.js";
import type { Word } from "./words.js";

/** The rows of a table, the cells of each row, and the lines of text in each cell. */
export type Grid = string[][][];

export interface Table {
  grid: Grid;
  /** Where the columns of `grid` stand on the page. */
  columns: Box[];
  words: Word[];
}

/** One line of text across a table, divided among its columns. */
export interface GridLine {
  row: Row;
  cells: Word[][];
}

export function isNumeric(words: Word[] | undefined): boolean {
  return words !== undefined && NUMBER.test(words.map(({ text }) => text).join(" "));
}

/** Whether two rows are less than a line apart: a cell that is centred beside a taller one stands between its lines. */
export function isHalfStep(upper: Row, lower: Row): boolean {
  return lower.y - upper.y < lower.size * 0.85;
}

/** Makes one row of a table from the lines that its cells wrap over. */
export function mergeLines(lines: GridLine[]): string[][] {
  return (lines[0]?.cells ?? []).map((_, column) =>
    lines.map(({ cells }) => textOf(cells[column] ?? [])).filter(Boolean),
  );
}

/** Divides lines into rows where no rule does. `rules` are the heights of rules between all rows, if there are such. */
export function mergeWrappedLines(lines: GridLine[], rules: number[] = []): Grid {
  const pitches = lines.slice(1).map(({ row }, index) => row.y - (lines[index]?.row.y ?? 0));
  const usualPitch = pitches.toSorted((a, b) => a - b)[Math.floor(pitches.length * 0.75)] ?? 0;
  // Two half steps show how far apart the lines of one cell are.
  const linePitch = lines.reduce((widest, { row }, index) => {
    const [above, below] = [lines[index - 1]?.row, lines[index + 1]?.row];
    const isCentred = above && below && isHalfStep(above, row) && isHalfStep(row, below);
    return isCentred ? Math.max(widest, below.y - above.y) : widest;
  }, 0);
  const rows = runsOf(lines, ({ row, cells }, previous, run) => {
    const pitch = row.y - previous.row.y;
    const collides = cells.some(
      (words, column) => isNumeric(words) && run.some((line) => isNumeric(line.cells[column])),
    );
    if (collides) return false;
    if (rules.length > 0) return !rules.some((y) => y > previous.row.y && y < row.y);
    if (isHalfStep(previous.row, row)) return true;
    if (pitch > row.size * 1.6 || (linePitch > 0 && pitch > linePitch * 1.15)) return false;
    const filled = cells.filter((words) => words.length > 0);
    const continuesCells = cells.every(
      (words, column) => words.length === 0 || run.some((line) => line.cells[column]?.length),
    );
    if (!continuesCells || filled.some(isNumeric)) return false;
    const isLowerCase = filled.every(([word]) => /^[\p{Ll}(]/u.test(word?.text ?? ""));
    const isPartial = filled.length < cells.length;
    return (
      pitch < usualPitch * 0.85 || (isPartial && isLowerCase) || (!cells[0]?.length && filled.length === 1)
    );
  });
  return rows.map(mergeLines);
}

/**
 * Puts a table that goes on from the previous page under that page's header, with a column that is empty on this
 * page in its place. It goes on if it has the same columns and begins with amounts where the header has words.
 */
export function continuedTable<T extends Table>(table: T, previous: Table): T {
  const [header = []] = previous.grid;
  const matches = table.columns.map((column) =>
    previous.columns.flatMap((other, index) => (overlapOf(column, other) > 0 ? index : [])),
  );
  const places = matches.flat();
  if (matches.some(({ length }) => length !== 1) || new Set(places).size < places.length) return table;
  const isAmount = ([text = ""]: string[]): boolean => NUMBER.test(text) && !/^(19|20)\d\d$/.test(text);
  if (header.some(isAmount) || !table.grid[0]?.some(isAmount)) return table;
  const rows = table.grid.map((row) => header.map((_, index) => row[places.indexOf(index)] ?? []));
  return { ...table, columns: previous.columns, grid: [header, ...rows] };
}
