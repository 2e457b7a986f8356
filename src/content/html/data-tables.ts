// Tells tables of data from those that only lay out a page.
import { childElements, type Element, find, findOutermost, HEADINGS } from "./tree.js";

export const MAX_COLUMNS = 100;
/** A table or code block inside a cell is written on one line, which suits only one of up to this size. */
const MAX_NESTED_SIZE = 1500;

/** The cells of each row of a table, without those of the tables inside it. */
export function rowsOf(table: Element): Element[][] {
  // A browser puts the head first and the foot last, wherever they are written.
  const placeOf = ({ parent }: Element): number =>
    Number(parent?.tag === "tfoot") - Number(parent?.tag === "thead");
  const rows = findOutermost(table, ({ tag }) => tag === "tr").sort((a, b) => placeOf(a) - placeOf(b));
  // ARIA allows wrappers between a row and its cells.
  const cells = rows.map((row) => findOutermost(row, ({ tag }) => tag === "td" || tag === "th"));
  return inStatedOrder(rows, cells) ?? cells;
}

/**
 * The rows of a grid that states the place of each row and cell. Such a grid positions them by CSS, writes them
 * in any order, and divides a row where some columns are pinned.
 */
function inStatedOrder(rows: Element[], cells: Element[][]): Element[][] | undefined {
  const columnOf = ({ attrs }: Element): number => Number(attrs["aria-colindex"]);
  if (!cells.every((row) => row.every((cell) => columnOf(cell) > 0))) return undefined;
  const isNumbered = rows.every(({ attrs }) => Number(attrs["aria-rowindex"]) > 0);
  const joined = new Map<number, Element[]>();
  for (const [index, { attrs }] of rows.entries()) {
    const place = isNumbered ? Number(attrs["aria-rowindex"]) : index;
    const row = [...(joined.get(place) ?? []), ...(cells[index] ?? [])];
    if (row.length > MAX_COLUMNS || new Set(row.map(columnOf)).size < row.length) return undefined;
    joined.set(place, row);
  }
  return [...joined]
    .sort(([a], [b]) => a - b)
    .map(([, row]) => row.sort((a, b) => columnOf(a) - columnOf(b)));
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
