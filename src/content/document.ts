import type { Warning } from "../core/warning.js";
import type { Structure } from "./structure/types.js";

/** A document as `read` gives it. Only its `PageDocument` part is public. */
export type ReadDocument = PageDocument & Structure;

/** The readable content of a page. */
export interface PageDocument {
  /** Empty when the page has none. */
  title: string;
  /** Blocks are separated by blank lines, headings begin with `#`, and links are absolute. */
  markdown: string;
  /** The same content without Markdown syntax, link targets or images. */
  text: string;
  /** The page's own summary, or else the start of its content; at most 300 characters. */
  excerpt: string;
  author?: string;
  /** When it was published, in ISO 8601, only as precise as is known. */
  date?: string;
  /** A BCP 47 tag, such as `en` or `pt-BR`. */
  language?: string;
  /** The number of pages of a PDF, also when only some were read. */
  pageCount?: number;
}

/** What a reader made of a file or page. */
export interface ReadResult {
  document: ReadDocument;
  contentType: string;
  /** What a person would see and `document` lacks. See `incompleteContent`. */
  warnings?: Warning[];
}

/** A file that is not a web page, and how the caller wants it read. */
export interface FileInput {
  url: string;
  bytes: Uint8Array;
  contentType?: string;
  /** The title of a file that has none of its own. */
  name: string;
  pages?: string;
  convert?: boolean;
}

/** Reads one kind of file. */
export type Reader = (file: FileInput) => Promise<ReadResult>;
