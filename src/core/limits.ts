/** Limits that every driver keeps. Past one, the call fails with `too_large`. */
export const PAGE_LIMITS = {
  /** HTML, text and JSON, counted after decompression; also the HTML of a page that scripts drew. */
  documentBytes: 10 * 1024 * 1024,
  /** A PDF or an office file, counted after decompression. */
  pdfBytes: 30 * 1024 * 1024,
  redirects: 10,
} as const;

/** A meta refresh within this time is followed as a redirect. A slower one is meant to be read first. */
export const MAX_REFRESH_SECONDS = 5;

/** What one search accepts. */
export const SEARCH_LIMITS = { queryLength: 2000, results: 100, domains: 20 } as const;

/** What `include` accepts. */
export const PAGE_FIELDS = ["passages", "outline", "links", "data"] as const;

/** The URLs that one `fetchMany` accepts. */
export const MAX_FETCH_URLS = 1000;

/** The headers of one message, as in Chromium. Sites with long policies and many cookies pass Node's 16 KiB. */
export const MAX_HEADER_BYTES = 256 * 1024;

/** How much of a body a `LinkReply` holds. A page that only redirects says where to within this. */
export const LINK_BODY_BYTES = 64 * 1024;

/** How much of a body `Tab.request` reads. */
export function replyBytes(feed: boolean | undefined): number {
  return feed ? PAGE_LIMITS.documentBytes : LINK_BODY_BYTES;
}
