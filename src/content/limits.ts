import { SearchwrightError } from "../core/errors.js";

/** What extraction accepts. Past one, it fails with `too_large`. */
export const CONTENT_LIMITS = {
  /** Below the 512 at which Chromium flattens a page, so that every driver gives the same answer. */
  depth: 500,
  elements: 500_000,
  /** Of Markdown, or of the text in a PDF. */
  outputCharacters: 20_000_000,
  pdfPages: 500,
  /** All of a PDF's streams, images aside, once decompressed. */
  pdfStreamBytes: 100 * 1024 * 1024,
  workerHeapMb: 768,
} as const;

/** The error for a document that has more of `what` than `limit`. */
export function overLimit(limit: number, what: string): SearchwrightError {
  return new SearchwrightError(
    "too_large",
    `The document has more than ${limit.toLocaleString("en-US")} ${what}, which is the limit. Look for a smaller version of it.`,
  );
}
