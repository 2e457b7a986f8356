import type { Control, LinkReply, PageSnapshot } from "./page.js";
import type { Warning } from "./warning.js";

/** What is searched for: web pages, news articles, pictures or videos. */
export type Category = "web" | "news" | "images" | "videos";

/** How strictly an engine filters adult content. */
export type SafeSearch = "off" | "moderate" | "strict";

/** How recent results must be. `from` and `to` are days, written `YYYY-MM-DD`; either may be left out. */
export type Freshness = "day" | "week" | "month" | "year" | { from?: string; to?: string };

/** The filters of a search. Engines get them checked and normalised. */
export interface QueryFilters {
  /** What to search for. Only engines that list it in `categories` are asked. Default: `web`. */
  category?: Category;
  /** An ISO 639 code such as `de`, or with its script or region, such as `zh-TW`. */
  language?: string;
  /** An ISO 3166 code such as `DE`. Engines get it in upper case. */
  region?: string;
  /** How strictly adult content is filtered. Default: as the engine chooses. */
  safeSearch?: SafeSearch;
  /** Only results from this period. */
  freshness?: Freshness;
  /** Only results from these domains and their subdomains. */
  includeDomains?: string[];
  /** No results from these domains and their subdomains. */
  excludeDomains?: string[];
}

/** One organic result, as an engine parses it. */
export interface EngineResult {
  /** The title as the engine shows it. */
  title: string;
  /** The destination, or with `unresolved` the engine's absolute redirect link to it. For a picture, its page. */
  url: string;
  /** The text under the title, without its leading date. It may be empty. */
  snippet: string;
  /** ISO 8601, only as precise as is known. */
  date?: string;
  /** The date in the engine's own words. */
  dateText?: string;
  /** Set when `url` is the engine's redirect link, because only a request can tell where it leads. */
  unresolved?: true;
  /** The publisher of an article, or the site that hosts a video, as the engine names it. */
  source?: string;
  /** The picture itself, or an article's picture, at its publisher. */
  imageUrl?: string;
  /** The engine's small copy of the picture, or a still of the video. */
  thumbnailUrl?: string;
  /** The picture's width in pixels. */
  width?: number;
  /** The picture's height in pixels. */
  height?: number;
  /** The video's length. */
  durationSeconds?: number;
}

/** What a page of web results offers beside them. Each list is left out when the page has none. */
export interface PageFeatures {
  /** Other queries that the engine suggests. */
  related?: string[];
  /** The questions under "People also ask", without their answers. */
  questions?: string[];
}

/** What a page is. `pending` means that scripts have yet to render it, and `login` that it demands a sign-in. */
export type PageKind =
  "results" | "empty" | "captcha" | "login" | "consent" | "pending" | "blocked" | "unknown";

/** A page for an engine to read. */
export interface ParseInput extends PageSnapshot {
  /** What dates such as "3 days ago" count from. Defaults to the present. */
  now?: Date | number;
  /** What the page was asked for. For a JSON feed, `html` is its body. Default: as `url` shows, else `web`. */
  category?: Category;
}

/** What `parse` found on a page. */
export interface ParsedPage extends PageFeatures {
  /** What the page is. Use `empty` only when the page itself says that there are no results. */
  kind: PageKind;
  /** In page order; empty unless `kind` is `results`. */
  results: EngineResult[];
  /** Leads to more results, on a new page or on this one. */
  next?: Control;
  /** The absolute URL of more results, for a feed or an endless list, which has no `next` to press. */
  nextUrl?: string;
  /** On a `pending` page that only holds a token: the absolute URL of the feed with its results. */
  feedUrl?: string;
  /** Why the page's form shows that its results are for some other query, as a sentence. */
  offTopic?: string;
  /** Declines a consent page, or a consent dialog that covers the results. */
  decline?: Control;
  /** Leaves a `pending` page that waits to be pressed. It matches only once it can be pressed. */
  proceed?: Control;
  /** The query that the page says it used in place of the one asked for. */
  correctedQuery?: string;
  /** The query that the page's own links carry, which reveals a query that was silently shortened. */
  linkedQuery?: string;
  /** Set when the markup shows that scripts will add results, so the page should be read once rendered. */
  incomplete?: boolean;
  /** Set on a provisional page, which a script is about to load again: how long to wait for that. */
  reloadWaitMs?: number;
  /** Set when a CAPTCHA covers the results. They are valid, but `next` cannot be pressed. */
  captchaDialog?: boolean;
}

/** What a page engine is told when it builds a request. */
export interface RequestOptions extends QueryFilters {
  /** Whether the driver in use runs scripts. */
  scripts: boolean;
}

/** The first page of a search. */
export interface EngineRequest {
  /** The absolute URL to load. */
  url: string;
  /** An `unsupported_option` for each filter that the engine cannot honour. */
  warnings?: Warning[];
}

/**
 * What the reply to a redirect link means. `target` is the destination, and `hop` another link to follow. `hold` is
 * a wait page, `pushback` a block or rate limit that ends all resolving, and `failed` a failure of this link alone.
 */
export type LinkStep = { kind: "target" | "hop"; url: string } | { kind: "hold" | "pushback" | "failed" };

/** What the wait page of a held link asks for. */
export interface LinkHold {
  /** The absolute URL to request after the delay. */
  url: string;
  /** How long to wait. */
  delayMs: number;
}

/** An engine's rate limit: a minimum gap, a token bucket, and a cooldown after a block. */
export interface EnginePacing {
  /** The least time between two requests to one engine; jitter adds to it. Default: 2000. */
  minGapMs?: number | undefined;
  /** The token bucket's size: how many searches may be sent at that gap. Default: 5. */
  burst?: number | undefined;
  /** How long the bucket takes to gain one token. Default: 20000. */
  refillMs?: number | undefined;
  /** The first cooldown after a block or challenge. It doubles with each repeat, up to 12 times this. Default: 300000. */
  cooldownMs?: number | undefined;
}

/** What both kinds of engine have. */
export interface EngineBase {
  /** Names the engine in options and answers, and identifies its rate limit. */
  readonly name: string;
  /** The categories that it may be asked for. Default: `["web"]`. */
  readonly categories?: readonly Category[];
  /** Use it only when the others fail or cannot meet the deadline. */
  readonly fallbackOnly?: boolean;
  /** The engine's base URL. Its searches may reach this host and port even at a private IP address. */
  readonly baseUrl?: string;
  /** Its own rate limit, whose fields replace those of the client's `pacing`. */
  readonly pacing?: EnginePacing | undefined;
}

/** An engine that is read from its web pages. It is pure: a driver does the loading. */
export interface PageEngine extends EngineBase {
  /** Builds the URL of the first page. Later pages are reached through `ParsedPage.next` or `nextUrl`. */
  request(query: string, options: RequestOptions): EngineRequest;
  /** Classifies a page and reads its results. It may be called many times while the page loads. */
  parse(page: ParseInput): ParsedPage;
  /** Reads the reply to an `unresolved` link. Without it, a redirect to another origin is the target. */
  readLink?(reply: LinkReply): LinkStep;
  /** For a reply that `readLink` calls a `hold`: when and where to ask again, if the wait page says so. */
  readHold?(reply: LinkReply): LinkHold | undefined;
  /** Whether `url` is one of the engine's own redirect links, which leads to a page but is none itself. */
  isLink?(url: string): boolean;
  /** The engine's sign-in page, which leads on to `returnTo`. `login()` shows it when there is no CAPTCHA to solve. */
  signInUrl?(returnTo: string): string;
  /** Set when the engine's empty pages are unreliable, so that another engine should confirm them. */
  readonly confirmEmpty?: boolean;
  /** Set when it serves nothing to a driver that runs no scripts, so that others are tried first. */
  readonly needsScripts?: boolean;
}

/** What an API engine is given with the query. */
export interface ApiSearchOptions extends QueryFilters {
  /** How many results the caller wants. */
  limit: number;
  /** `fetch` behind the SSRF guard and the proxy. */
  fetch: typeof fetch;
  /** Aborts when the call is cancelled or times out. */
  signal: AbortSignal;
}

/** An engine that calls an API by itself. Throw a `SearchwrightError` to name the reason for a failure. */
export interface ApiEngine extends EngineBase {
  /** Runs one search, and gives its results in rank order. */
  search(
    query: string,
    options: ApiSearchOptions,
  ): Promise<{ results: EngineResult[]; warnings?: Warning[]; correctedQuery?: string } & PageFeatures>;
}

/**
 * A source of results: a `PageEngine`, which a driver loads, or an `ApiEngine`. Both get rate limiting and failover.
 *
 * @example
 * ```ts
 * import { SearchClient, type SearchEngine } from "searchwright";
 *
 * const wiki: SearchEngine = {
 *   name: "wiki",
 *   async search(query, { fetch }) {
 *     const response = await fetch(`https://wiki.example/api?q=${encodeURIComponent(query)}`);
 *     return { results: (await response.json()) as { title: string; url: string; snippet: string }[] };
 *   },
 * };
 * const web = new SearchClient({ engines: [wiki] });
 * ```
 */
export type SearchEngine = PageEngine | ApiEngine;
