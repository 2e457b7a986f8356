import type { Block, Document, Inline, Table } from "@firecrawl/anydoc-wasm";
import { CONTENT_LIMITS, overLimit } from "../limits.js";
import { joinBlocks } from "../markdown/blocks.js";
import type { Rendered } from "../markdown/inline.js";
import { renderText, struck } from "../markdown/marked-text.js";
import { MAX_REPEATED_LENGTH } from "../markdown/pipe-table.js";
import { renderSheet } from "../sheet.js";
import { oneLine } from "../text.js";

/** Counts the sheets and the cells of one workbook, and throws past their limits. */
export class WorkbookSize {
  readonly #counts = { sheets: 0, cells: 0 };
  #grid = { rows: 0, columns: 0, before: 0 };

  add(what: "sheets" | "cells", count = 1): void {
    this.#counts[what] += count;
    if (this.#counts[what] > CONTENT_LIMITS[what]) throw overLimit(CONTENT_LIMITS[what], what);
  }

  /** Notes a value at this place of the current sheet, counted from 1. anydoc builds each empty cell before it. */
  reach(row: number, column: number): void {
    const grid = this.#grid;
    grid.rows = Math.max(grid.rows, row);
    grid.columns = Math.max(grid.columns, column);
    const { gridCells } = CONTENT_LIMITS;
    if (grid.before + grid.rows * grid.columns > gridCells)
      throw overLimit(gridCells, "cells, empty ones included");
  }

  endSheet(): void {
    const { rows, columns, before } = this.#grid;
    this.#grid = { rows: 0, columns: 0, before: before + rows * columns };
  }
}

function inlineText({ kind, text, style, content = [], checked }: Inline): string {
  if (kind === "lineBreak") return " ";
  if (kind === "checkbox") return checked ? "☑" : "☐";
  if (text === undefined) return content.map(inlineText).join("");
  return style?.strike ? struck(text) : text;
}

function blockText({ content = [], list, blocks = [] }: Block): string {
  const inner = [...blocks, ...(list?.items.flatMap((item) => item.blocks) ?? [])];
  return [content.map(inlineText).join(""), ...inner.map(blockText)].join(" ");
}

/** Repeats a merged cell's value in the places that it covers. A title, which is alone in its row, stays single. */
function withMerged(rows: string[][], grid: Table["grid"]): string[][] {
  const isShared = rows.map((row) => row.filter(Boolean).length > 1);
  return grid.map((slots, row) =>
    slots.map(({ originRow = row, originCol }, column) => {
      if (originCol === undefined) return rows[row]?.[column] ?? "";
      const value = rows[originRow]?.[originCol] ?? "";
      const isRepeated = isShared[originRow] && (originCol > 0 || column === 0);
      return isRepeated && value.length <= MAX_REPEATED_LENGTH ? value : "";
    }),
  );
}

/** Each sheet of a workbook as a table under its name. */
export function renderWorkbook({ blocks }: Document): Rendered {
  const size = new WorkbookSize();
  const parts = blocks.map((block) => {
    if (!block.table) {
      const { markdown, text } = renderText(oneLine(blockText(block)));
      return { markdown: markdown && `## ${markdown}`, text };
    }
    const { grid } = block.table;
    const rows = grid.map((row) => row.map(({ cell }) => cell?.blocks.map(blockText).join(" ") ?? ""));
    size.add("sheets");
    for (const row of rows) size.add("cells", row.filter(Boolean).length);
    return renderSheet(withMerged(rows, grid));
  });
  return joinBlocks(parts);
}
