import { type Box, boundsOf, overlapOf, runsOf, shareOf, widthOf } from "./geometry.js";
import { type Fragment, isMonospace, type Row, textOf } from "./lines.js";
import { type Grid, type GridLine, mergeWrappedLines } from "./table-rows.js";

/** What begins an item of a list, a note or a numbered heading. */
const LABEL = /^([•◦▪‣●■○∙·*–—-]|\(?(\d{1,3}|[a-z]|[ivx]+)[.)]|\[\w+\]|\d+(\.\d+)+\.?)$/i;

interface Column extends Box {
  fragments: Fragment[];
}

/** Whether a row has gaps that could be between cells. */
function hasCells({ fragments }: Row): boolean {
  const [first, second] = fragments;
  if (!first || !second) return false;

  const isItem =
    fragments.length === 2 && LABEL.test(textOf(first.words)) && second.left - first.right < first.size * 2.5;
  return !isItem;
}

/**
 * The columns that rows have in common. Rows with the usual number of cells are placed first and those with fewer
 * last, so that a cell that spans two columns does not merge them.
 */
function columnsOf(rows: Row[]): { columns: Column[]; spanning: Fragment[] } {
  const columns: Column[] = [];
  const spanning: Fragment[] = [];
  const usual =
    rows.map(({ fragments }) => fragments.length).sort((a, b) => a - b)[Math.floor(rows.length * 0.75)] ?? 0;
  const rank = ({ fragments }: Row): number =>
    fragments.length >= usual ? fragments.length - usual : 1000 - fragments.length;
  for (const fragment of rows.toSorted((a, b) => rank(a) - rank(b)).flatMap(({ fragments }) => fragments)) {
    const [column, another] = columns.filter((one) => overlapOf(one, fragment) > 0);
    if (another) spanning.push(fragment);
    else if (column) Object.assign(column, boundsOf([column, fragment])).fragments.push(fragment);
    else columns.push({ ...boundsOf([fragment]), fragments: [fragment] });
  }
  return {
    columns: withHeadersJoined(
      columns.sort((a, b) => a.left - b.left),
      rows[0]?.y ?? 0,
    ),
    spanning,
  };
}

/** Joins a column that has no heading to its neighbour. A left-aligned heading may not overlap its right-aligned numbers. */
function withHeadersJoined(columns: Column[], headerY: number): Column[] {
  const hasCellAt = ({ fragments }: Column, height: number): boolean =>
    fragments.some(({ y, size }) => Math.abs(y - height) < size * 0.45);
  return runsOf(columns, (column, previous, run) => {
    const isOneHeaded = run.length === 1 && hasCellAt(previous, headerY) !== hasCellAt(column, headerY);
    // The first column has no heading in many tables, and one that holds cells of its own is not a heading.
    if (
      !isOneHeaded ||
      (hasCellAt(column, headerY) && (previous === columns[0] || column.fragments.length > 1))
    )
      return false;
    return !column.fragments.some(({ y }) => hasCellAt(previous, y));
  }).map((run) => ({ ...boundsOf(run), fragments: run.flatMap(({ fragments }) => fragments) }));
}

/** Whether most cells of a column share a left edge, a right edge or a centre. */
function isAligned({ fragments }: Column): boolean {
  const edges = [(box: Box) => box.left, (box: Box) => box.right, (box: Box) => (box.left + box.right) / 2];
  return edges.some((edgeOf) => {
    const places = fragments.map(edgeOf).sort((a, b) => a - b);
    return runsOf(places, (place, previous) => place - previous < 1.5).some(
      (run) => run.length >= Math.max(2, places.length * 0.4),
    );
  });
}

function gridOf(rows: Row[], rules: Box[]): Grid | undefined {
  const divided = rows.filter(hasCells);
  if (divided.length < 2) return undefined;
  const { columns, spanning } = columnsOf(rows);
  const cellCount = divided.reduce((sum, { fragments }) => sum + fragments.length, 0);
  const widestGap = ({ fragments }: Row): number =>
    Math.max(...fragments.map((one, index) => one.left - (fragments[index - 1]?.right ?? one.left)));
  // The spaces of justified text can be wide too, but they do not line up.
  const areGapsWide = divided.every((row) => widestGap(row) > row.size * 1.5);
  const alignedShare = shareOf(columns, isAligned);
  if (columns.length < 2 || spanning.length > cellCount * 0.25) return undefined;
  if (divided.length === 2 ? !areGapsWide || alignedShare < 0.3 : alignedShare < (areGapsWide ? 0.3 : 0.6))
    return undefined;
  const lines = rows.map((row): GridLine => {
    const cells = columns.map((): Fragment["words"] => []);
    for (const fragment of row.fragments)
      cells[columns.findIndex((one) => overlapOf(one, fragment) >= 0)]?.push(...fragment.words);
    return { row, cells };
  });
  const box = boundsOf(rows);
  const between = rules.filter(
    (rule) =>
      rule.top > box.top &&
      rule.top < box.bottom &&
      overlapOf(rule, box) > 0 &&
      widthOf(rule) > (rows[0]?.size ?? 0) * 2,
  );
  const heights = [...new Set(between.map(({ top }) => Math.round(top)))];
  return mergeWrappedLines(lines, heights.length >= Math.max(divided.length * 0.5, 3) ? heights : []);
}

/** Whether a row with one fragment can be in the table that `rows` begin: a wrapped cell, or a subheading. */
function fitsIn(row: Row, rows: Row[]): boolean {
  const divided = rows.filter(hasCells).slice(-3);
  return (
    divided.some(({ fragments }) => fragments.filter((one) => overlapOf(one, row) > 0).length <= 1) &&
    row.size < (divided[0]?.size ?? 0) * 1.15
  );
}

/** The row after the last that may belong to a table that begins at `start`. */
function endOfTable(rows: Row[], start: number): number {
  let end = start + 1;
  let pitch = 0;
  for (let index = end; index < rows.length && index < end + 8; index++) {
    const [previous, row] = [rows[index - 1], rows[index]] as [Row, Row];
    const gap = row.y - previous.y;
    if (gap > (pitch ? Math.max(pitch * 2.2, row.size * 2.2) : row.size * 4)) break;
    pitch = Math.max(pitch, Math.min(gap, row.size * 2.5));
    if (hasCells(row)) end = index + 1;
    else if (!fitsIn(row, rows.slice(Math.max(start, index - 12), index))) break;
    else if (end === index && gap < row.size * 1.5 && row.left > (rows[start]?.fragments[0]?.right ?? 0))
      end = index + 1;
  }
  return end;
}

/** Divides the rows of one column into tables, which show by their aligned gaps, and runs of other rows. */
export function withAlignedTables(
  rows: Row[],
  rules: Box[],
  hasCode: boolean,
): ({ grid: Grid; rows: Row[] } | Row)[] {
  const parts: ({ grid: Grid; rows: Row[] } | Row)[] = [];
  for (let start = 0; start < rows.length; ) {
    const row = rows[start] as Row;
    // A listing keeps its own alignment.
    const isListing = hasCode && isMonospace(row.words);
    const candidate = hasCells(row) && !isListing ? rows.slice(start, endOfTable(rows, start)) : [row];
    const grid = gridOf(candidate, rules);
    if (grid) parts.push({ grid, rows: candidate });
    else parts.push(...candidate);
    start += candidate.length;
  }
  return parts;
}
