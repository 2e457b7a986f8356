import { joinBlocks } from "./markdown/blocks.js";
import { escapeLineStarts, type Rendered } from "./markdown/inline.js";
import { renderText } from "./markdown/marked-text.js";
import { pipeTable } from "./markdown/pipe-table.js";
import { withoutInvisible } from "./text.js";

const MAX_TITLE_ROWS = 10;

function filledCount(row: string[]): number {
  return row.filter(Boolean).length;
}

/**
 * The cells of a spreadsheet or CSV file as a table, without its empty rows and columns. Rows with one value
 * above the header, such as a title or a source, become paragraphs.
 */
export function renderSheet(cells: string[][]): Rendered {
  const rows = cells
    .map((row) => row.map((cell) => withoutInvisible(cell).replace(/\s+/g, " ").trim()))
    .filter(filledCount);
  const header = rows.slice(0, MAX_TITLE_ROWS + 1).findIndex((row) => filledCount(row) > 1);
  // In a table of two columns, a row with one value can be a header with an empty corner.
  const isCorner = header > 0 && !rows[header - 1]?.[0] && rows[header]?.[0] && rows[header]?.length === 2;
  const titles = rows.splice(0, isCorner ? header - 1 : header).map((row) => {
    const { markdown, text } = renderText(row.join(""));
    return { markdown: escapeLineStarts(markdown), text };
  });
  const isUsed: boolean[] = [];
  for (const row of rows) for (const [column, cell] of row.entries()) isUsed[column] ||= cell !== "";
  const grid = rows.map((row) => row.filter((_, column) => isUsed[column]).map(renderText));
  return joinBlocks(grid.length > 0 ? [...titles, pipeTable(grid)] : []);
}
