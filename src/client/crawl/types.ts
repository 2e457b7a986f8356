import type { FetchAnswer, PageError, Warning } from "../../core/answers.js";
import type { CallOptions, FetchOptions } from "../types.js";

/** What `map` and `crawl` both take. The default scope is the start URL's host, at or below its folder. */
export interface SiteOptions extends CallOptions {
  /** A driver's name. Default: `auto`, which is plain HTTP where that gives the same content. */
  driver?: string | undefined;
  /** The deadline of each page. Default: 30000. */
  timeoutMs?: number | undefined;
  /** Ends the whole call after this time, with what it has and a `partial` warning. Default: none. */
  withinMs?: number | undefined;
  /** The most URLs of a map, or rows of a crawl. Default: 5000. */
  limit?: number | undefined;
  /** How many links from the start URL to go. Default: 100, or no limit when `limit` is given. */
  maxDepth?: number | undefined;
  /**
   * The paths to take, in place of the start URL's folder. A string matches the start of the path and query, with
   * `*` for any text and a final `$` for the end, as in robots.txt. A `RegExp` is tested against the same text.
   */
  includePaths?: readonly (string | RegExp)[] | undefined;
  /** The paths to leave out, written as in `includePaths`. */
  excludePaths?: readonly (string | RegExp)[] | undefined;
  /** Also takes the hosts below the start URL's, not counting its `www.`. Default: false. */
  includeSubdomains?: boolean | undefined;
  /** `false` ignores robots.txt, for a site of your own. Default: true. */
  robots?: boolean | undefined;
  /** Reads sitemaps and llms.txt, whose pages have depth 1. Default: true, unless `maxDepth` is given. */
  sitemaps?: boolean | undefined;
  /** Also follows links that seem to sign in or out, delete or unsubscribe. Default: false. */
  followActionLinks?: boolean | undefined;
  /** Puts first the pages whose link text and URL match this best. */
  query?: string | undefined;
  /** Accepts cached pages and robots.txt up to this old. Default: 0. */
  maxAgeMs?: number | undefined;
  /** Asked once about each URL that has passed all other rules, except the start URL. `false` leaves it out. */
  filter?: ((link: { url: string; depth: number }) => boolean | Promise<boolean>) | undefined;
  /** Told of each URL in scope that is left out. */
  onSkip?: ((skipped: SkippedUrl) => void) | undefined;
  /** Told after each page how far the call has come. */
  onProgress?: ((progress: SiteProgress) => void) | undefined;
}

/** The options of `map`. */
export interface MapOptions extends SiteOptions {
  /** The most pages to load in search of links. Default: 200. */
  maxLoads?: number | undefined;
}

/** The options of `crawl`. */
export interface CrawlOptions
  extends SiteOptions,
    Pick<
      FetchOptions,
      "format" | "fullPage" | "includeHtml" | "include" | "linkUrls" | "convert" | "redact"
    > {
  /** The most estimated tokens of each page: with `query`, its most relevant passages. Default: the whole page. */
  maxTokens?: number | undefined;
  /**
   * A file that records progress, so that a crawl with the same URL and scope goes on where this one stopped. A
   * row counts as done once the next is asked for. The file is deleted when the crawl ends. Default: none.
   */
  stateFile?: string | undefined;
}

/** Why a URL was left out. Later releases may add reasons. */
export type SkipReason =
  | "robots"
  | "action_link"
  | "file_type"
  | "duplicate"
  | "redirected_out"
  | "repeating_path"
  | "address_refused";

/** A URL in scope that was left out. */
export interface SkippedUrl {
  url: string;
  reason: SkipReason;
}

/** How far a `map` or `crawl` has come. */
export interface SiteProgress {
  /** The page that was just loaded. */
  url: string;
  /** Pages loaded so far. */
  loaded: number;
  /** Pages that are known and still to load. */
  queued: number;
}

/** What a `map` or `crawl` left out. */
export interface SiteReport {
  /** The first 1000 skipped URLs. `onSkip` gets them all. */
  skipped: SkippedUrl[];
  /** How many URLs were skipped for each reason. */
  skippedCounts: Partial<Record<SkipReason, number>>;
  /** A `partial` warning names each limit that cut the call short. */
  warnings: Warning[];
}

/** One URL of a site. */
export interface SiteUrl {
  url: string;
  /** The page's title if it was loaded, or else the text of a link to it. */
  title?: string;
  /** As a sitemap gives it, in ISO 8601. */
  lastModified?: string;
}

/** What `map` resolves to. */
export interface MapAnswer extends SiteReport {
  kind: "map";
  /** The start URL, after redirects. */
  url: string;
  urls: SiteUrl[];
}

/** One page of a crawl, with either `page` or `error`. */
export interface CrawlRow {
  /** After redirects, and without a fragment or tracking parameters. */
  url: string;
  /** How many links led from the start URL to it. */
  depth: number;
  page?: FetchAnswer;
  error?: PageError;
}

/** What a crawl has done so far. */
export interface CrawlSummary extends SiteReport {
  /** Rows with a page. */
  pages: number;
  /** Rows with an error. */
  errors: number;
  /** Rows that earlier runs gave, by `stateFile`. They count towards `limit`. */
  resumed: number;
  /** Pages that are known and still to load. */
  queued: number;
}

/**
 * A crawl, which starts when it is first iterated. If it rejects with `action_required`, it is paused: once the
 * person has acted, iterate it again and it goes on.
 */
export interface Crawl extends AsyncIterableIterator<CrawlRow> {
  readonly summary: CrawlSummary;
}
