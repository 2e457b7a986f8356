import { type Element, find, findOutermost, HEADINGS, isElement } from "../html/tree.js";
import type { Rendered } from "./inline.js";

const MAX_COLUMNS = 100;
const EMPTY: Rendered = { markdown: "", text: "" };

function cellsOf(row: Element): Element[] {
  return row.children.filter(isElement).filter(({ tag }) => tag === "td" || tag === "th");
}

/** The rows of cells of a table of data, or `undefined` for one that only lays out a page. */
export function dataRows(table: Element): Element[][] | undefined {
  if (table.attrs.role === "presentation") return undefined;
  if (find(table, ({ tag }) => tag === "table" || tag === "pre")) return undefined;
  const rows = findOutermost(table, ({ tag }) => tag === "tr").map(cellsOf);
  const cells = rows.flat();
  const caption = find(table, ({ tag }) => tag === "caption")?.size ?? 0;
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
        while (column < MAX_COLUMNS && (takenUntil[column] ?? 0) > rowIndex) column++;
        while (row.length < column) row.push(EMPTY);
        row.push(renderCell(cell));
        const end = Math.max(Math.min(column + spanOf(cell.attrs.colspan), MAX_COLUMNS), column + 1);
        while (column < end) takenUntil[column++] = rowIndex + spanOf(cell.attrs.rowspan);
      }
      return row;
    })
    .filter((row) => row.some((cell) => cell.markdown));
  if (grid.length === 0) return undefined;
  const width = grid.reduce((widest, row) => Math.max(widest, row.length), 0);
  const lineOf = (cell: (column: number) => string): string =>
    `| ${Array.from({ length: width }, (_, column) => cell(column)).join(" | ")} |`;
  const lines = grid.map((row) => lineOf((column) => row[column]?.markdown.replaceAll("|", "\\|") ?? ""));
  lines.splice(
    1,
    0,
    lineOf(() => "---"),
  );
  const text = grid.map((row) => row.map((cell) => cell.text).join("\t")).join("\n");
  return { markdown: lines.join("\n"), text };
}
