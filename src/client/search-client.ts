import type { IncomingMessage, ServerResponse } from "node:http";
import type { Answer, FetchAnswer, FetchManyAnswer, ReadResult, SearchAnswer } from "../core/answers.js";
import type { Driver } from "../core/driver.js";
import { SearchwrightError } from "../core/errors.js";
import { check } from "../core/util/check.js";
import { abortable, linkedController, waitUpTo } from "../core/util/time.js";
import { type Call, FETCH_TIMEOUT_MS, SEARCH_TIMEOUT_MS } from "./call.js";
import { HeldTabs } from "./challenges/held-tabs.js";
import { PausedCalls } from "./challenges/paused-calls.js";
import type { Step } from "./challenges/step.js";
import { andThen } from "./challenges/step.js";
import { Crawler } from "./crawl/crawler.js";
import { Mapper } from "./crawl/map.js";
import { crawlOptionsSchema, mapOptionsSchema } from "./crawl/options.js";
import { SiteCall } from "./crawl/site-call.js";
import type { Crawl, CrawlOptions, MapAnswer, MapOptions } from "./crawl/types.js";
import { Events } from "./events.js";
import { Fetcher } from "./fetch/fetcher.js";
import { fetchMany } from "./fetch/many-pages.js";
import { fetchResults } from "./fetch/search-results.js";
import { healthOf } from "./health.js";
import { loginRequest, startLogin } from "./login/login.js";
import { loginStrategy } from "./login/strategy.js";
import {
  fetchManyOptionsSchema,
  fetchOptionsSchema,
  loginOptionsSchema,
  resumeOptionsSchema,
  searchAndFetchOptionsSchema,
  searchOptionsSchema,
} from "./options.js";
import type { ClientParts } from "./parts.js";
import { fetchDriverFor, resolveOptions } from "./resolved-options.js";
import { searchRequest } from "./search/request.js";
import { Searcher } from "./search/searcher.js";
import { TimeBudget } from "./time-budget.js";
import type {
  CallOptions,
  ClientEvent,
  FetchManyOptions,
  FetchOptions,
  Health,
  LoginOptions,
  ResumeOptions,
  SearchAndFetchOptions,
  SearchClientOptions,
  SearchOptions,
} from "./types.js";
import { absoluteUrl, urlList } from "./urls.js";
import { ContentWorkers } from "./workers/content-workers.js";

const DEFAULT_PAGES = 5;
const CLOSE_TIMEOUT_MS = 4500;

/** How many open clients use each driver. The last to close frees it. */
const driverUsers = new WeakMap<Driver, number>();

/**
 * Searches the web and reads pages through a browser on this machine. Nothing starts until the first
 * call, and a script that forgets `close` still ends by itself.
 */
export class SearchClient {
  /** The engines' names, in order of preference. */
  readonly engines: readonly string[];
  /** The drivers' names. The first is the default. */
  readonly drivers: readonly string[];
  readonly #parts: ClientParts;
  readonly #paused: PausedCalls;
  readonly #searcher: Searcher;
  readonly #fetcher: Fetcher;
  readonly #lifetime = new AbortController();
  #inFlight = 0;
  #closing?: Promise<void>;

  constructor(options: SearchClientOptions = {}) {
    const resolved = resolveOptions(options);
    const events = new Events(resolved.logger);
    const heldTabs = new HeldTabs(resolved, (event) => events.emit(event));
    this.#parts = { options: resolved, events, heldTabs, workers: new ContentWorkers() };
    this.#paused = new PausedCalls(resolved.tokenTtlMs);
    this.#searcher = new Searcher(this.#parts);
    this.#fetcher = new Fetcher(this.#parts);
    this.engines = resolved.engines.map(({ name }) => name);
    this.drivers = resolved.drivers.map(({ name }) => name);
    for (const driver of resolved.drivers) driverUsers.set(driver, (driverUsers.get(driver) ?? 0) + 1);
  }

  /**
   * Searches, failing over between engines. The results are empty only when an engine said that there are none.
   *
   * @throws A `SearchwrightError` whose `attempts` say why each engine failed.
   *
   * @example
   * ```ts
   * import { SearchClient } from "searchwright";
   *
   * await using web = new SearchClient();
   * const { results } = await web.search("raft vs paxos", { limit: 20, freshness: "year" });
   * ```
   */
  async search(query: string, options: SearchOptions = {}): Promise<SearchAnswer> {
    const checked = check(searchOptionsSchema, options, "search()");
    const request = searchRequest(this.#parts.options, query, checked);
    return this.#run(checked, SEARCH_TIMEOUT_MS, (call) => this.#searcher.search(request, call));
  }

  /**
   * Reads the main content of a page, a PDF or a text file, within a token budget.
   *
   * @example
   * ```ts
   * import { SearchClient } from "searchwright";
   *
   * await using web = new SearchClient();
   * const page = await web.fetch("https://raft.github.io/", { query: "leader election", maxTokens: 500 });
   * ```
   */
  async fetch(url: string | URL, options: FetchOptions = {}): Promise<FetchAnswer> {
    const checked = check(fetchOptionsSchema, options, "fetch()");
    const href = absoluteUrl(url);
    return this.#run(checked, FETCH_TIMEOUT_MS, (call) => this.#fetcher.fetch(href, checked, call));
  }

  /**
   * Reads up to 1,000 URLs, and gives each its `page` or the `error` that it met, in order. No page pauses the call.
   *
   * @example
   * ```ts
   * import { SearchClient } from "searchwright";
   *
   * await using web = new SearchClient();
   * const urls = ["https://raft.github.io/", "https://raft.github.io/raft.pdf"];
   * const { results } = await web.fetchMany(urls, { query: "leader election", maxTokens: 2000 });
   * for (const { url, page, error } of results) console.log(url, page?.content ?? error?.code);
   * ```
   */
  async fetchMany(urls: readonly (string | URL)[], options: FetchManyOptions = {}): Promise<FetchManyAnswer> {
    const checked = check(fetchManyOptionsSchema, options, "fetchMany()");
    const list = urlList(urls);
    // An unknown driver fails the call, not each row.
    fetchDriverFor(this.#parts.options, checked.driver);
    return this.#call(checked, FETCH_TIMEOUT_MS, (call) => fetchMany(this.#fetcher, list, checked, call));
  }

  /**
   * Searches, then reads the top results at once. Each row has its `page`, or the `error` that it met.
   *
   * @example
   * ```ts
   * import { SearchClient } from "searchwright";
   *
   * await using web = new SearchClient();
   * const { results } = await web.searchAndFetch("raft leader election", { limit: 3 });
   * for (const { url, page, error } of results) console.log(url, page?.content ?? error?.code);
   * ```
   */
  async searchAndFetch(
    query: string,
    options: SearchAndFetchOptions = {},
  ): Promise<SearchAnswer<ReadResult>> {
    const checked = check(searchAndFetchOptionsSchema, options, "searchAndFetch()");
    const request = searchRequest(this.#parts.options, query, {
      ...checked,
      limit: checked.limit ?? DEFAULT_PAGES,
    });
    const parts = { ...this.#parts, fetcher: this.#fetcher };
    return this.#run(checked, SEARCH_TIMEOUT_MS + FETCH_TIMEOUT_MS, async (call) => {
      parts.workers.warm();
      return andThen(await this.#searcher.search(request, call), call, (answer, later) =>
        fetchResults(parts, request, answer, checked, later),
      );
    });
  }

  /**
   * Lists a site's URLs from its sitemaps, its llms.txt and its links, and loads as few pages as it can.
   *
   * @example
   * ```ts
   * import { SearchClient } from "searchwright";
   *
   * await using web = new SearchClient();
   * const { urls } = await web.map("https://raft.github.io/", { limit: 100 });
   * ```
   */
  async map(url: string | URL, options: MapOptions = {}): Promise<MapAnswer> {
    const checked = check(mapOptionsSchema, options, "map()");
    return new Mapper(this.#siteCall(url, checked), checked.maxLoads).map();
  }

  /**
   * Reads the pages of a site, each once, only a little ahead of the loop that takes them. `break` stops all work.
   *
   * @example
   * ```ts
   * import { SearchClient } from "searchwright";
   *
   * await using web = new SearchClient();
   * for await (const { url, page, error } of web.crawl("https://raft.github.io/", { limit: 5 })) {
   *   console.log(url, page?.title ?? error?.code);
   * }
   * ```
   */
  crawl(url: string | URL, options: CrawlOptions = {}): Crawl {
    return new Crawler(this.#siteCall(url, check(crawlOptionsSchema, options, "crawl()")));
  }

  /**
   * Finishes a call that rejected with `action_required`, or rejects with it again if the person has yet to act.
   *
   * @example
   * ```ts
   * import { SearchClient, isSearchwrightError } from "searchwright";
   *
   * await using web = new SearchClient();
   * const answer = await web.search("raft vs paxos").catch((error: unknown) => {
   *   if (!isSearchwrightError(error, "action_required") || !error.resumeToken) throw error;
   *   console.log(`Please open ${error.solveUrl}`);
   *   return web.resume(error.resumeToken, { waitMs: 120_000 });
   * });
   * ```
   */
  async resume(resumeToken: string, options: ResumeOptions = {}): Promise<Answer> {
    const checked = check(resumeOptionsSchema, options, "resume()");
    this.#lifetime.signal.throwIfAborted();
    const paused = this.#paused.find(resumeToken);
    return this.#call({ ...checked, captcha: paused.strategy }, paused.timeoutMs, (call) =>
      this.#paused.resume(paused, call, checked.waitMs),
    );
  }

  /** Gives up a paused call, and frees its tab unless another call waits on it. An unknown token is ignored. */
  async cancel(resumeToken: string): Promise<void> {
    this.#paused.cancel(resumeToken);
  }

  /**
   * Shows an engine or a URL to a person on the main profile, to sign in or clear a challenge once. It
   * resolves when the wall has gone, or the person says that they have finished or closes the window.
   *
   * @example
   * ```ts
   * import { SearchClient } from "searchwright";
   *
   * await using web = new SearchClient();
   * await web.login("https://wiki.example.com/"); // Later fetches are signed in.
   * ```
   */
  async login(target: string | URL, options: LoginOptions = {}): Promise<void> {
    const checked = check(loginOptionsSchema, options, "login()");
    const { options: resolved } = this.#parts;
    const request = loginRequest(resolved, target, checked);
    const captcha = loginStrategy(resolved.strategy, checked);
    const parts = { ...this.#parts, searcher: this.#searcher, fetcher: this.#fetcher };
    await this.#run({ ...checked, captcha }, SEARCH_TIMEOUT_MS, (call) => startLogin(parts, request, call));
  }

  /** The state of the engines, drivers, queues and pending actions. It starts no browser. */
  async health(): Promise<Health> {
    this.#lifetime.signal.throwIfAborted();
    const [searchQueued, fetchQueued] = [this.#searcher.queued, this.#fetcher.queued];
    const { maxFetchTabs } = this.#parts.options;
    return healthOf(this.#parts, {
      searchQueued,
      fetchQueued,
      inFlight: this.#inFlight,
      maxFetchTabs,
    });
  }

  /** Listens to one type of event, and returns a function that stops listening. */
  on<Type extends ClientEvent["type"]>(
    type: Type,
    listener: (event: Extract<ClientEvent, { type: Type }>) => unknown,
  ): () => void {
    return this.#parts.events.on(
      (event) => event.type === type && listener(event as Extract<ClientEvent, { type: Type }>),
    );
  }

  /**
   * Serves the pages behind `solveUrl` (`/solve/…`) inside your own HTTP server, which must check the
   * Host header itself. False if the request is not for one of them.
   */
  handleSolveRequest(request: IncomingMessage, response: ServerResponse): boolean {
    return this.#parts.heldTabs.handleSolveRequest(request, response);
  }

  /** Rejects the calls in flight with `closed`, frees held tabs and closes the browser, within 5 s. */
  close(): Promise<void> {
    this.#closing ??= this.#shutDown();
    return this.#closing;
  }

  /** `close`, for `await using`. */
  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  #siteCall(url: string | URL, options: CrawlOptions): SiteCall {
    const client = { fetcher: this.#fetcher, lifetime: this.#lifetime.signal, fetch: this.fetch.bind(this) };
    return new SiteCall({ ...this.#parts, ...client }, absoluteUrl(url), options);
  }

  /** Runs a flow as one call, through any pauses for a person. */
  #run<A extends Answer | undefined>(
    options: CallOptions,
    defaultTimeoutMs: number,
    flow: (call: Call) => Promise<Step<A>>,
  ): Promise<A> {
    return this.#call(options, defaultTimeoutMs, async (call) =>
      this.#paused.finish(await flow(call), call, options.waitMs),
    );
  }

  async #call<A>(
    options: CallOptions,
    defaultTimeoutMs: number,
    work: (call: Call) => Promise<A>,
  ): Promise<A> {
    const { timeoutMs = defaultTimeoutMs, withinMs } = options;
    const strategy = options.captcha ?? this.#parts.options.strategy;
    const budget = new TimeBudget(timeoutMs, withinMs);
    const { signal, release } = linkedController(options.signal, this.#lifetime.signal);
    const onEvent = (event: ClientEvent): void => this.#parts.events.notify(options.onEvent, event);
    this.#inFlight++;
    try {
      signal.throwIfAborted();
      return await abortable(work({ signal, strategy, onEvent, budget }), signal);
    } finally {
      this.#inFlight--;
      release();
    }
  }

  async #shutDown(): Promise<void> {
    const reason = new SearchwrightError("closed", "This client is closed. Make a new SearchClient.");
    this.#lifetime.abort(reason);
    this.#paused.close();
    this.#fetcher.presenter.close();
    const closeDriver = async (driver: Driver): Promise<void> => {
      const users = (driverUsers.get(driver) ?? 1) - 1;
      driverUsers.set(driver, users);
      if (users === 0) await driver.close?.();
    };
    const closing = [
      this.#parts.heldTabs.close(reason),
      this.#parts.workers.close(),
      ...this.#parts.options.drivers.map(closeDriver),
    ];
    await waitUpTo(CLOSE_TIMEOUT_MS, Promise.allSettled(closing));
  }
}
