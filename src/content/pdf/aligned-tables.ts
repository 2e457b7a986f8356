import { type Box, boundsOf, overlapOf, runsOf, shareOf, widthOf } from "./geometry.js";
import { type Fragment, isMonospace, type Row, textOf } from "./lines.js";
import { type GridLine, isHalfStep, mergeWrappedLines, type Table } from "./table-rows.js";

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
function overlappingColumns(rows: Row[]): { columns: Column[]; spanning: Fragment[] } {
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
  return { columns: columns.sort((a, b) => a.left - b.left), spanning };
}

function nearestTo<T extends Box>(box: Box, others: T[]): T | undefined {
  return others.toSorted((a, b) => overlapOf(b, box) - overlapOf(a, box))[0];
}

/**
 * Gives each column the heading that is nearest to it, since a centred heading may overlap none of its cells.
 * Only the first column may have none.
 */
function withNearestHeadings(columns: Column[], headings: Column[]): Column[] | undefined {
  const own = columns.map((column) => {
    const heading = nearestTo(column, headings);
    return heading && nearestTo(heading, columns) === column ? heading : undefined;
  });
  const spare = headings.filter((heading) => !own.includes(heading));
  // Where headings are aligned left, a number that is aligned right is nearest to the next one.
  const areCentred = Math.abs((own[0]?.left ?? Number.NaN) - (columns[0]?.left ?? 0)) > 1.5;
  if (own.includes(undefined, 1) || (spare.length > 0 && !areCentred)) return undefined;
  const headed = [
    ...columns.map(({ fragments }, index) => fragments.concat(own[index]?.fragments ?? [])),
    ...spare.map(({ fragments }) => fragments),
  ]
    .map((fragments) => ({ ...boundsOf(fragments), fragments }))
    .sort((a, b) => a.left - b.left);
  return headed.every(({ left }, index) => left > (headed[index - 1]?.right ?? -Infinity))
    ? headed
    : undefined;
}

function columnsOf(rows: Row[], header: Row): { columns: Column[]; spanning: Fragment[] } {
  const [lines = []] = runsOf(rows, (row, previous) => isHalfStep(previous, row));
  const [head, body] = [overlappingColumns(lines), overlappingColumns(rows.slice(lines.length))];
  const headed = head.spanning.length === 0 && withNearestHeadings(body.columns, head.columns);
  if (headed) return { ...body, columns: headed };
  const { columns, spanning } = overlappingColumns(rows);
  return { columns: withHeadersJoined(columns, header.y), spanning };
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

function tableOf(rows: Row[], rules: Box[]): Table | undefined {
  const divided = rows.filter(hasCells);
  if (divided.length < 2) return undefined;
  const { columns, spanning } = columnsOf(rows, divided[0] as Row);
  const cellCount = divided.reduce((sum, { fragments }) => sum + fragments.length, 0);
  const widestGap = ({ fragments }: Row): number =>
    Math.max(...fragments.map((one, index) => one.left - (fragments[index - 1]?.right ?? one.left)));
  // The spaces of justified text can be wide too, but they do not line up.
  const areGapsWide = divided.every((row) => widestGap(row) > row.size * 1.5);
  // A bold header shows a table even where one row below it has nothing to line up with.
  const isHeaded =
    columns.length > 2 &&
    divided.every(({ words }, index) => words.every(({ font }) => font.isBold) === (index === 0));
  const alignedShare = isHeaded && areGapsWide ? 1 : shareOf(columns, isAligned);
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
  const grid = mergeWrappedLines(lines, heights.length >= Math.max(divided.length * 0.5, 3) ? heights : []);
  return { grid, columns, words: rows.flatMap(({ words }) => words) };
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
    else if (end === index && gap < row.size * 1.5) {
      const isInLaterColumn = row.left > (rows[start]?.fragments[0]?.right ?? 0);
      const isWrapped = gap < pitch * 0.85 && /^\p{Ll}/u.test(textOf(row.words));
      if (isInLaterColumn || isWrapped || isHalfStep(previous, row)) end = index + 1;
    }
  }
  return end;
}

/** Divides the rows of one column into tables, which show by their aligned gaps, and runs of other rows. */
export function withAlignedTables(rows: Row[], rules: Box[], hasCode: boolean): (Table | Row)[] {
  const parts: (Table | Row)[] = [];
  for (let start = 0; start < rows.length; ) {
    const row = rows[start] as Row;
    // A listing keeps its own alignment.
    const isListing = hasCode && isMonospace(row.words);
    // The first line of a wrapped heading stands above the headings that are centred beside it.
    const next = rows[start + 1];
    const first = !hasCells(row) && next && isHalfStep(row, next) ? start + 1 : start;
    const candidate =
      hasCells(rows[first] as Row) && !isListing ? rows.slice(start, endOfTable(rows, first)) : [row];
    const table = tableOf(candidate, rules);
    if (table) parts.push(table);
    else parts.push(...candidate);
    start += candidate.length;
  }
  return parts;
}
