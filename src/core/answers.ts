import type { EngineResult, PageFeatures } from "./engine.js";
import type { Action, Attempt, ErrorCode } from "./errors.js";
import type { OutlineEntry, PageData, PageLink, Passage } from "./page-fields.js";
import type { Warning } from "./warning.js";

export type { Action, Attempt, Warning };

/** One organic result. */
export interface SearchResult extends EngineResult {
  /** The position in the answer, from 1. */
  rank: number;
  engine: string;
  /** With `merge`, every engine that found it. */
  engines?: string[];
}

/** What `search` resolves to. */
export interface SearchAnswer<Result extends SearchResult = SearchResult> extends PageFeatures {
  kind: "search";
  query: string;
  /** Empty only when the engine said that it found nothing. */
  results: Result[];
  /** The engine that answered; with `merge`, the first of them. */
  engine: string;
  driver: string;
  attempts: Attempt[];
  warnings: Warning[];
  /** The spelling that the engine searched for, when it says that it changed the query. */
  correctedQuery?: string;
  /** Set when no request was sent. `attempts` and `fetchedAt` then describe the search that was kept. */
  cached?: true;
  /** ISO 8601. */
  fetchedAt: string;
}

/** What `fetch` resolves to. */
export interface FetchAnswer {
  kind: "fetch";
  /** Where the page was found, after redirects. */
  url: string;
  status: number;
  /** The media type, without parameters. */
  contentType: string;
  title: string;
  /** The main content in `format`, or the part of it that fits `maxTokens`. */
  content: string;
  format: "markdown" | "text";
  /** The page's own summary, or else the start of its content; at most 300 characters. */
  excerpt: string;
  author?: string;
  /** ISO 8601, only as precise as is known. */
  date?: string;
  language?: string;
  /** The number of pages of a PDF, also when only some were read. */
  pageCount?: number;
  /** With `includeHtml`. */
  html?: string;
  /** With `include`: what `content` holds, in its order, as parts that can be cited. */
  passages?: Passage[];
  /** With `include`: the headings of the whole page. */
  outline?: OutlineEntry[];
  /** With `include`: every visible link, navigation included, once. */
  links?: PageLink[];
  /** With `include`: what the page declares about itself. */
  data?: PageData;
  /** Estimated tokens in `content`. */
  tokens: number;
  /** Estimated tokens in the whole page's content. */
  totalTokens: number;
  /** Give it to `fetch` as `cursor` to read on in the same copy of the page. */
  nextCursor?: string;
  /** The driver that loaded the page, which for `"auto"` is the one that it chose. */
  driver: string;
  warnings: Warning[];
  /** Set when the page is a cached copy, by `maxAgeMs`. */
  cached?: true;
  /** When the site gave the page, or last confirmed its cached copy. ISO 8601. */
  fetchedAt: string;
}

/** What `fetchMany` resolves to. */
export interface FetchManyAnswer {
  /** One for each URL, in the order given. */
  results: FetchResult[];
}

/** One URL of a `fetchMany`, with either `page` or `error`. */
export interface FetchResult {
  /** As it was given, without any user name or password. */
  url: string;
  page?: FetchAnswer;
  error?: PageError;
}

/** Why one of several pages could not be read. */
export interface PageError {
  code: ErrorCode;
  message: string;
  status?: number;
  /** How long the host asked to be left alone. */
  retryAfterMs?: number;
  /** With `action_required`: what the page asks for. Fetch it alone to let a person act. */
  action?: Action;
}

/** A result of `searchAndFetch`, with either `page` or `error`. */
export interface ReadResult extends SearchResult {
  page?: FetchAnswer;
  error?: PageError;
}

/** What `resume` resolves to: the answer of the call that was paused. Tell them apart by `kind`. */
export type Answer = SearchAnswer<ReadResult> | FetchAnswer;
