import { parse } from "csv-parse/sync";
import { CONTENT_LIMITS, overLimit } from "./limits.js";
import type { Rendered } from "./markdown/inline.js";
import { renderSheet } from "./sheet.js";

/** The comma is last, and loses a tie: a file with another delimiter often has decimal commas in every row. */
const DELIMITERS = ["\t", ";", "|", ","];
const SAMPLE_ROWS = 100;
const LENIENT = { relax_column_count: true, relax_quotes: true, skip_empty_lines: true };
/** Excel reads the delimiter from a first line such as `sep=;`. */
const DECLARED_DELIMITER = /^"?sep=(.)"?\n/i;

/** The share of the first rows that `delimiter` divides into the same number of fields, above one. */
function regularity(text: string, delimiter: string): number {
  const rows = parse(text.slice(0, 100_000), {
    ...LENIENT,
    delimiter,
    to: SAMPLE_ROWS,
    skip_records_with_error: true,
  });
  const counts = new Map<number, number>();
  for (const { length } of rows) if (length > 1) counts.set(length, (counts.get(length) ?? 0) + 1);
  return Math.max(0, ...counts.values()) / Math.max(rows.length, 1);
}

/** Whether text that nothing declares as CSV has the same number of fields on each of its lines. */
export function looksLikeCsv(text: string): boolean {
  return text.includes("\n") && DELIMITERS.some((delimiter) => regularity(text, delimiter) >= 0.95);
}

/** Delimited text as a table. Values stay as they are written. It throws if a quote is never closed. */
export function renderCsv(text: string): Rendered {
  const [declaration = "", declared] = DECLARED_DELIMITER.exec(text) ?? [];
  const scores = DELIMITERS.map((delimiter) => regularity(text, delimiter));
  const best = Math.max(...scores);
  const delimiter = declared ?? (best > 0 ? DELIMITERS[scores.indexOf(best)] : ",");
  const { gridCells } = CONTENT_LIMITS;
  let [height, width] = [0, 0];
  const rows = parse(text.slice(declaration.length), {
    ...LENIENT,
    delimiter,
    // A space before an opening quote would make the quote part of the value.
    ltrim: delimiter !== "\t",
    on_record: (row: string[]) => {
      width = Math.max(width, row.findLastIndex(Boolean) + 1);
      if (++height * width > gridCells) throw overLimit(gridCells, "cells");
      return row;
    },
  });
  return renderSheet(rows);
}
