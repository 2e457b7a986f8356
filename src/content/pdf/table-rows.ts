import { runsOf } from "./geometry.js";
import { NUMBER, type Row, textOf } from "./lines.js";
import type { Word } from "./words.js";

/** The rows of a table, the cells of each row, and the lines of text in each cell. */
export type Grid = string[][][];

/** One line of text across a table, divided among its columns. */
export interface GridLine {
  row: Row;
  cells: Word[][];
}

export function isNumeric(words: Word[] | undefined): boolean {
  return words !== undefined && NUMBER.test(words.map(({ text }) => text).join(" "));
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
  const rows = runsOf(lines, ({ row, cells }, previous, run) => {
    const pitch = row.y - previous.row.y;
    const collides = cells.some(
      (words, column) => isNumeric(words) && run.some((line) => isNumeric(line.cells[column])),
    );
    if (collides) return false;
    if (rules.length > 0) return !rules.some((y) => y > previous.row.y && y < row.y);
    // A cell that is centred beside a taller one stands between that one's lines.
    if (pitch < row.size * 0.85) return true;
    if (pitch > row.size * 1.6) return false;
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
