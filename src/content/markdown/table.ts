import { childElements, type Element, find, findOutermost, HEADINGS } from "../html/tree.js";
import type { Rendered } from "./inline.js";
import { pipeTable } from "./pipe-table.js";

const MAX_COLUMNS = 100;
/** A table or code block inside a cell is written on one line, which suits only one of up to this size. */
const MAX_NESTED_SIZE = 1500;
const EMPTY: Rendered = { markdown: "", text: "" };

function isCell({ tag }: Element): boolean {
  return tag === "td" || tag === "th";
}

/** The cells of each row of a table, without those of the tables inside it. */
export function rowsOf(table: Element): Element[][] {
  // A browser puts the head first and the foot last, wherever they are written.
  const placeOf = ({ parent }: Element): number =>
    Number(parent?.tag === "tfoot") - Number(parent?.tag === "thead");
  const rows = findOutermost(table, ({ tag }) => tag === "tr").sort((a, b) => placeOf(a) - placeOf(b));
  // ARIA allows wrappers between a row and its cells.
  return rows.map((row) => findOutermost(row, isCell));
}

/** Whether a table that holds tables or code blocks is still one of data, by its headings or its regular shape. */
function isRegular(rows: Element[][], nested: Element[]): boolean {
  const [head = []] = rows;
  if (rows.length < 2 || nested.some(({ size }) => size > MAX_NESTED_SIZE)) return false;
  const isHeading = ({ tag, size }: Element): boolean => tag === "th" && size > 0;
  if (
    head.filter(isHeading).length > 1 ||
    rows.every(([first, second]) => first && second && isHeading(first))
  )
    return true;
  const isShort = ({ size, linked }: Element): boolean => size < 200 && linked <= size / 2;
  return (
    head.length > 1 &&
    head.every(({ size }) => size > 0 && size < 40) &&
    rows.every((row) => row.length === head.length && row.every(isShort))
  );
}

/** The rows of cells of a table of data, or `undefined` for one that only lays out a page. */
export function dataRows(table: Element): Element[][] | undefined {
  if (table.attrs.role === "presentation") return undefined;
  const rows = rowsOf(table);
  const nested = findOutermost(table, ({ tag }) => tag === "table" || tag === "pre");
  if (nested.length > 0 && !isRegular(rows, nested)) return undefined;
  const cells = rows.flat();
  const caption = childElements(table).find(({ tag }) => tag === "caption")?.size ?? 0;
  const holdsAllText = cells.reduce((sum, cell) => sum + cell.size, caption) >= table.size;
  if (!holdsAllText || rows.some((row) => row.length > MAX_COLUMNS)) return undefined;
  if (cells.some(({ tag }) => tag === "th")) return rows;
  const isLayout = cells.some((cell) => cell.size > 600 || find(cell, ({ tag }) => HEADINGS.has(tag)));
  return !isLayout && rows.length > 1 && rows.some((row) => row.length > 1) ? rows : undefined;
}

/** A pipe table. A cell that spans others is written once, and the others stay empty. */
export function renderTable(
  rows: Element[][],
  renderCell: (cell: Element) => Rendered,
): Rendered | undefined {
  const spanOf = (value: string | undefined): number => Math.max(Number.parseInt(value ?? "", 10) || 1, 1);
  const takenUntil: number[] = [];
  const grid = rows
    .map((cells, rowIndex) => {
      const row: Rendered[] = [];
      let column = 0;
      for (const cell of cells) {
        column = Math.max(column, Math.min(spanOf(cell.attrs["aria-colindex"]), MAX_COLUMNS) - 1);
        while (column < MAX_COLUMNS && (takenUntil[column] ?? 0) > rowIndex) column++;
        while (row.length < column) row.push(EMPTY);
        row.push(renderCell(cell));
        const end = Math.max(Math.min(column + spanOf(cell.attrs.colspan), MAX_COLUMNS), column + 1);
        while (column < end) takenUntil[column++] = rowIndex + spanOf(cell.attrs.rowspan);
      }
      return row;
    })
    .filter((row) => row.some((cell) => cell.markdown));
  return grid.length > 0 ? pipeTable(grid) : undefined;
}
