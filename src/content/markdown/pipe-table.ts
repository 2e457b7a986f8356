import type { Rendered } from "./inline.js";

/** A longer cell is written only in the first of the places that it spans. */
export const MAX_REPEATED_LENGTH = 200;

/** A pipe table whose first row is its header. Short rows are padded, and the text form is tab-separated. */
export function pipeTable(grid: (Rendered | undefined)[][]): Rendered {
  const width = grid.reduce((widest, row) => Math.max(widest, row.length), 0);
  const lineOf = (cell: (column: number) => string): string =>
    `| ${Array.from({ length: width }, (_, column) => cell(column)).join(" | ")} |`;
  const lines = grid.map((row) => lineOf((column) => row[column]?.markdown.replaceAll("|", "\\|") ?? ""));
  lines.splice(
    1,
    0,
    lineOf(() => "---"),
  );
  const text = grid.map((row) => Array.from(row, (cell) => cell?.text ?? "").join("\t")).join("\n");
  return { markdown: lines.join("\n"), text };
}
