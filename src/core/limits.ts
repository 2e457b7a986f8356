/** Limits that every driver keeps. Past one, the call fails with `too_large`. */
export const PAGE_LIMITS = {
  /** HTML, text and JSON, counted after decompression; also the HTML of a page that scripts drew. */
  documentBytes: 10 * 1024 * 1024,
  /** A PDF, counted after decompression. */
  pdfBytes: 30 * 1024 * 1024,
  redirects: 10,
} as const;

/** What one search accepts. */
export const SEARCH_LIMITS = { queryLength: 2000, results: 100, domains: 20 } as const;
