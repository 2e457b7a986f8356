import { SearchwrightError } from "../core/errors.js";

/** What extraction accepts. Past one, it fails with `too_large`. */
export const CONTENT_LIMITS = {
  /** Below the 512 at which Chromium flattens a page, so that every driver gives the same answer. */
  depth: 500,
  elements: 500_000,
  /** Of Markdown, or of the text in a PDF. */
  outputCharacters: 20_000_000,
  pdfPages: 500,
  /** One stream of a PDF, once decompressed. Images are never decompressed. */
  pdfStreamMb: 32,
  /** All the large streams of a PDF together. */
  pdfStreamsMb: 256,
  /** The parts of an Office, OpenDocument or EPUB file that hold text. Images are never unpacked. */
  unpackedMb: 64,
  archiveEntries: 20_000,
  /** In one part of such a file, or in a feed. */
  xmlElements: 2_000_000,
  sheets: 500,
  /** Those with a value, in all sheets together. */
  cells: 250_000,
  /** Empty ones too, up to the last row and column that have a value. */
  gridCells: 1_000_000,
  wasmMemoryMb: 1024,
  workerHeapMb: 768,
  deadlineMs: 20_000,
} as const;

/** The error for a document that has more of `what` than `limit`. */
export function overLimit(limit: number, what: string): SearchwrightError {
  return new SearchwrightError(
    "too_large",
    `The document has more than ${limit.toLocaleString("en-US")} ${what}, which is the limit. Look for a smaller version of it.`,
  );
}
