/** A part of `content` that can be cited by itself. */
export interface Passage {
  /** As `content` has it. Rows come with the head of their table, and code with its fence. */
  text: string;
  /** The headings above it, outermost first, then any term, list item or lead-in that it stands under and `text` lacks. */
  headings: string[];
  /** Opens the page at the passage: by its nearest `#id`, a text fragment, or `#page=N` in a PDF. */
  url: string;
  /** The page of a PDF, from 1. */
  page?: number;
  /** With `query`: up to 1 for the best passage, or else the score that `rerank` gave. */
  score?: number;
}

/** A heading of a page. Fetch its `url` to read from there. */
export interface OutlineEntry {
  /** 1 to 6. */
  level: number;
  text: string;
  url: string;
}

/** A visible link. */
export interface PageLink {
  /** Absolute. */
  url: string;
  /** Empty when the link has no text or label. */
  text: string;
}

/** What a page declares about itself for programs. None of it is checked against what the page shows. */
export interface PageData {
  /** The objects of its JSON-LD scripts. */
  jsonLd: Record<string, unknown>[];
  /** Its Open Graph properties without the `og:`, such as `title` and `image`. The first of each counts. */
  openGraph: Record<string, string>;
  canonicalUrl?: string;
  /** The URLs of its RSS, Atom and JSON feeds. */
  feeds: string[];
}

/** A field that `include` can add to a page. */
export type PageField = "passages" | "outline" | "links" | "data";
