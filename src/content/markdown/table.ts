import { MAX_COLUMNS } from "../html/data-tables.js";
import type { Element } from "../html/tree.js";
import { joinBlocks } from "./blocks.js";
import type { Rendered } from "./inline.js";
import { MAX_REPEATED_LENGTH, pipeTable } from "./pipe-table.js";

/** Repeats may add this many times a table's own length. */
const MAX_GROWTH = 10;
const EMPTY: Rendered = { markdown: "", text: "" };

/** The cell in each column. One that spans several places is in all of them. */
type Row = (Element | undefined)[];

function spanOf(value: string | undefined): number {
  return Math.max(Number.parseInt(value ?? "", 10) || 1, 1);
}

function gridOf(rows: Element[][]): Row[] {
  /** For each column, the cell that reaches down into it, and the row before which it ends. */
  let above: ({ cell: Element; end: number } | undefined)[] = [];
  let group: Element | undefined;
  return rows.map((cells, index) => {
    // A span ends with its `<thead>` or `<tbody>`.
    const own = cells[0]?.parent?.parent ?? group;
    if (own !== group && /^t(head|body|foot)$/.test(own?.tag ?? "")) above = [];
    group = own;
    const row = Array.from(above, (span) => (span && span.end > index ? span.cell : undefined));
    let column = 0;
    for (const cell of cells) {
      const { colspan, rowspan, "aria-colindex": place } = cell.attrs;
      column = Math.max(column, Math.min(spanOf(place), MAX_COLUMNS) - 1);
      while (row[column]) column++;
      const last = Math.max(Math.min(column + spanOf(colspan), MAX_COLUMNS), column + 1);
      const end = rowspan === "0" ? rows.length : index + spanOf(rowspan);
      for (; column < last; column++) {
        row[column] = cell;
        if (column < MAX_COLUMNS) above[column] = { cell, end };
      }
    }
    return Array.from(row);
  });
}

/** The grid without the rows and columns in which no cell begins, which only spans have made. */
function compacted(grid: Row[]): Row[] {
  const columns = new Set<number>();
  const rows = grid.filter((row, index) => {
    const starts = row.map((cell, at) => cell && cell !== row[at - 1] && cell !== grid[index - 1]?.[at]);
    for (const [at, isStart] of starts.entries()) if (isStart) columns.add(at);
    return starts.includes(true);
  });
  return rows.map((row) => row.filter((_, at) => columns.has(at)));
}

function isHeadingRow(row: Row = []): boolean {
  const isHeading = (cell: Element | undefined): boolean =>
    !cell?.size || cell.tag === "th" || cell.parent?.parent?.tag === "thead";
  return row.every(isHeading) && new Set(row.filter((cell) => cell?.size)).size > 1;
}

/** The number of rows in the header. Each but the last has a heading over several columns. */
function headerDepth(grid: Row[]): number {
  const groupsColumns = (row: Row = []): boolean =>
    isHeadingRow(row) && row.some((cell, at) => cell?.size && cell === row[at + 1]);
  let depth = 1;
  while (depth < grid.length - 1 && groupsColumns(grid[depth - 1]) && isHeadingRow(grid[depth])) depth++;
  return depth;
}

/** The cell that fills a row above the header, and so is the table's title. */
export function titleCell([first = [], second]: Element[][]): Element | undefined {
  return first.length === 1 && spanOf(first[0]?.attrs.colspan) > 1 && isHeadingRow(second)
    ? first[0]
    : undefined;
}

/**
 * A pipe table, which has no spans and one header row. So a value is repeated in each place that it spans, and
 * a heading over several columns is joined to the headings below it.
 */
export function renderTable(
  rows: Element[][],
  renderCell: (cell: Element) => Rendered,
): Rendered | undefined {
  const contents = new Map(rows.flat().map((cell) => [cell, renderCell(cell)]));
  const contentOf = (cell: Element | undefined): Rendered => (cell && contents.get(cell)) ?? EMPTY;
  const grid = compacted(gridOf(rows)).filter((row) => row.some((cell) => contentOf(cell).markdown));
  const depth = headerDepth(grid);
  let allowance = [...contents.values()].reduce((sum, { markdown }) => sum + markdown.length, 0) * MAX_GROWTH;
  const lines = grid.map((row, index) =>
    row.map((cell, at) => {
      const content = contentOf(cell);
      const [isLeft, isAbove] = [cell === row[at - 1], cell === grid[index - 1]?.[at]];
      if (!isLeft && !isAbove) return content;
      // A cell that begins in the first column is the label of its row, as "Total" is.
      const isLabel = isLeft && cell === row[0] && index >= depth - 1;
      if (
        isLabel ||
        !content.text ||
        (isAbove && index < depth) ||
        content.markdown.length > MAX_REPEATED_LENGTH
      )
        return EMPTY;
      allowance -= content.markdown.length;
      return allowance < 0 ? EMPTY : content;
    }),
  );
  const head = lines.splice(0, depth);
  const width = head.reduce((widest, row) => Math.max(widest, row.length), 0);
  const header = Array.from({ length: width }, (_, at) =>
    joinBlocks(
      head.map((row) => row[at] ?? EMPTY),
      () => " / ",
    ),
  );
  return grid.length > 0 ? pipeTable([header, ...lines]) : undefined;
}
