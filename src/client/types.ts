import type { Action, Attempt } from "../core/answers.js";
import type { ActionRequest, CaptchaStrategy } from "../core/captcha.js";
import type { Driver, DriverHealth } from "../core/driver.js";
import type { Freshness, QueryFilters, SearchEngine } from "../core/engine.js";
import type { NetworkOptions } from "../core/guard.js";
import type { PageField } from "../core/page-fields.js";
import type { Store } from "../core/store.js";
import type { Given } from "../core/util/optional.js";
import type { PacingOptions } from "../pacing/options.js";

/** Takes the library's log lines. `console` fits. */
export type Logger = Partial<
  Record<"debug" | "info" | "warn", ((message: string, fields: Record<string, unknown>) => void) | undefined>
>;

/**
 * Scores passages for a query with a model of your own: one finite number for each text, where higher is better.
 * It gets at most 50 texts of 2,000 characters, after redaction. `signal` aborts with the call, or when it is late.
 */
export type Rerank = (
  query: string,
  texts: string[],
  options: { signal: AbortSignal },
) => ArrayLike<number> | PromiseLike<ArrayLike<number>>;

/** The options of a `SearchClient`. */
export interface SearchClientOptions {
  /** In order of preference. Default: Google, DuckDuckGo, Bing. */
  engines?: SearchEngine[] | undefined;
  /** `spread` (the default) asks the first engine that is ready; `ordered` waits for its turn. */
  routing?: "spread" | "ordered" | undefined;
  /** Each starts on first use, and the first is the default. Default: stealth, relay, http. */
  drivers?: Driver[] | undefined;
  /** The driver that loads pages when a call names none: a driver's name, or `"auto"`. Default: the first. */
  fetchDriver?: string | undefined;
  /** What happens when a page shows a CAPTCHA or a login. Default: `handOff()`. */
  captcha?: CaptchaStrategy | undefined;
  /** The rate limit and backoff for each engine. `false` turns off both. */
  pacing?: PacingOptions | false | undefined;
  /** Keeps search answers for `ttlMs` (default: 600000). */
  cache?: { ttlMs?: number | undefined } | false | undefined;
  /** Which hosts may be reached, and a proxy. By default private addresses are refused, against SSRF. */
  network?: NetworkOptions | undefined;
  /** Where profiles and state are kept. Default: the platform's per-user folder. */
  stateDir?: string | undefined;
  /** Holds pacing, cooldowns and the cache. Default: files in `stateDir`. */
  store?: Store | undefined;
  /** Pages fetched at once. Default: 5. */
  maxFetchTabs?: number | undefined;
  /** Pages fetched at once from one host. Default: 3. */
  maxFetchTabsPerHost?: number | undefined;
  /** Tabs held for a person at once. Default: 5. */
  maxHeldTabs?: number | undefined;
  /** How long a resume token lives. Default: 300000. `resume` renews it, up to three times this in all. */
  tokenTtlMs?: number | undefined;
  /** How long one page of an engine may take. Default: 15000. */
  pageTimeoutMs?: number | undefined;
  /** Orders the passages for a `query`. If it fails or takes over 10 s, the built-in order is used, with a warning. */
  rerank?: Rerank | undefined;
  /** Gets a line for each attempt, wait, cooldown and challenge. Default: no logging. */
  logger?: Logger | undefined;
}

/** What every call takes. */
export interface CallOptions {
  /** A driver's name, or `"auto"`: plain HTTP for pages that read the same that way. Default: the first driver. */
  driver?: string | undefined;
  /** The deadline. Time spent waiting for a person does not count. */
  timeoutMs?: number | undefined;
  /** The longest that this call waits for a person. Default: what the strategy says. */
  waitMs?: number | undefined;
  /** A bound on the whole call, queues and waiting for a person included. It only ever shortens the two above. */
  withinMs?: number | undefined;
  /** A strategy for this call alone. Without a `solvePage` of its own, it uses that of the client's. */
  captcha?: CaptchaStrategy | undefined;
  /** Gets the events of this call only. */
  onEvent?: ((event: ClientEvent) => void) | undefined;
  /** Aborts the call, which then rejects with the signal's reason. */
  signal?: AbortSignal | undefined;
}

/** The options of `search`. Its deadline is 240 s by default, queueing included. */
export interface SearchOptions extends Given<Omit<QueryFilters, "freshness">>, CallOptions {
  /** How recent results must be. */
  freshness?: Given<Freshness> | undefined;
  /** Up to 100; further pages are loaded to reach it. Default: the first page's results, at most 10. */
  limit?: number | undefined;
  /** Ask this engine alone. */
  engine?: string | undefined;
  /** Ask only these engines, in this order of preference, with failover among them. Default: all of the client's. */
  engines?: string[] | undefined;
  /** Ask several engines at once and fuse their ranks: all of them, or those named. */
  merge?: boolean | string[] | undefined;
  /** `false` neither reads nor fills the cache. */
  cache?: boolean | undefined;
}

/** The options of `fetch`. Its deadline is 30 s by default, from when it has a tab. */
export interface FetchOptions extends CallOptions {
  /** The format of `content`. Default: `markdown`. */
  format?: "markdown" | "text" | undefined;
  /** For a page that does not fit: gives the passages most relevant to this, in page order, with `[…]` at each gap. */
  query?: string | undefined;
  /** The most estimated tokens that `content` holds. Default: 8000. */
  maxTokens?: number | undefined;
  /** The `nextCursor` of an earlier answer for this URL. */
  cursor?: string | undefined;
  /** Adds the fields of these names, which `maxTokens` does not limit. Default: none. */
  include?: readonly PageField[] | undefined;
  /** `false` keeps the text of links and drops their targets, which saves tokens. Default: true. */
  linkUrls?: boolean | undefined;
  /** Adds the page's `html`, which `maxTokens` does not limit. */
  includeHtml?: boolean | undefined;
  /** Gives the whole page, not just its main content. */
  fullPage?: boolean | undefined;
  /** The pages of a PDF to read, from 1: `"7"`, `"30-45"`, `"30-"` or `"1,4-6"`. Default: all. */
  pages?: string | undefined;
  /** Gives CSV as a Markdown table, and a feed as a list of entries. Default: only with a `query`. */
  convert?: boolean | undefined;
  /** Accepts a cached copy up to this old, and caches the page in the client's store. Default: 0, no caching. */
  maxAgeMs?: number | undefined;
  /** Rewrites the page's text before the budget cuts it, so that no half of a secret is left. */
  redact?: ((text: string) => string) | undefined;
}

/** The options of `fetchMany`. Each page has `timeoutMs` to itself, and `withinMs` bounds the whole call. */
export interface FetchManyOptions extends Omit<FetchOptions, "cursor" | "waitMs" | "captcha"> {
  /** For each page; with `query`, for all pages together. Default: 8000. */
  maxTokens?: number | undefined;
}

/** The options of `searchAndFetch`. `timeoutMs` covers the search and the pages together. */
export interface SearchAndFetchOptions
  extends SearchOptions,
    Pick<FetchOptions, "format" | "redact" | "include" | "linkUrls" | "maxAgeMs"> {
  /** Results to read. Default: 5. */
  limit?: number | undefined;
  /** Shared among all the pages. Default: 6000. */
  maxTokens?: number | undefined;
}

/** The options of `resume`. */
export type ResumeOptions = Pick<CallOptions, "waitMs" | "timeoutMs" | "withinMs" | "onEvent" | "signal">;

/** The options of `login`. */
export interface LoginOptions extends Pick<CallOptions, "driver" | "signal"> {
  /** How long to wait for the person. Default: 600000 with a window or `onAction`, else what the strategy says. */
  waitMs?: number | undefined;
  /** Whether to use a window, not just `solveUrl`. Default: if there is a display. */
  window?: boolean | undefined;
  /** Told where to send the person. Default: as the client's strategy does it. */
  onAction?: ((request: ActionRequest) => unknown) | undefined;
  /** Resolve it to say that the person has finished. */
  done?: Promise<unknown> | undefined;
}

/** What happens during calls, by `type`. */
export type ClientEvent =
  | ({ type: "attempt" } & Attempt)
  | { type: "wait"; engine: string; waitMs: number }
  | { type: "cooldown"; engine: string; driver: string; durationMs: number; reason: "blocked" | "challenge" }
  | ({ type: "challenge" } & ActionRequest)
  | { type: "solved"; action: Action; url: string; engine?: string; driver: string };

/** One engine, as the default driver would find it. */
export interface EngineHealth {
  name: string;
  /** `unknown` when the store cannot be reached. */
  state: "ready" | "busy" | "cooldown" | "challenged" | "unknown";
  /** How long a new search would wait for its slot. */
  waitMs: number;
  /** What is left of its cooldown. */
  cooldownMs: number;
}

/** What `health` resolves to. */
export interface Health {
  version: string;
  engines: EngineHealth[];
  drivers: (DriverHealth & { name: string })[];
  queues: { searchQueued: number; fetchQueued: number; inFlight: number; maxFetchTabs: number };
  /** Challenges that wait for a person. */
  pendingActions: ActionRequest[];
  /** Why the store cannot be used, if so. */
  storeProblem?: string;
}
