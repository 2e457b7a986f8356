import type { IncomingMessage, ServerResponse } from "node:http";
import type { Answer, FetchAnswer, ReadResult, SearchAnswer } from "../core/answers.js";
import type { Driver } from "../core/driver.js";
import { SearchwrightError } from "../core/errors.js";
import { check } from "../core/util/check.js";
import { abortable, linkedController, waitUpTo } from "../core/util/time.js";
import { type Call, withDeadline } from "./call.js";
import { HeldTabs } from "./challenges/held-tabs.js";
import { andThen, PausedCalls, type Step } from "./challenges/paused-calls.js";
import { Events } from "./events.js";
import { checkUrl, Fetcher } from "./fetch/fetcher.js";
import { FETCH_TIMEOUT_MS, readResults } from "./fetch/read-results.js";
import { Readings, readingOf } from "./fetch/readings.js";
import { healthOf } from "./health.js";
import { LOGIN_QUERY, loginStrategy, loginTarget, openLogin } from "./login/login.js";
import {
  fetchOptionsSchema,
  loginOptionsSchema,
  resumeOptionsSchema,
  searchAndFetchOptionsSchema,
  searchOptionsSchema,
} from "./options.js";
import { driverFor, type ResolvedOptions, resolveOptions } from "./resolved-options.js";
import { searchRequest } from "./search/request.js";
import { Searcher } from "./search/searcher.js";
import type {
  CallOptions,
  ClientEvent,
  FetchOptions,
  Health,
  LoginOptions,
  ResumeOptions,
  SearchAndFetchOptions,
  SearchClientOptions,
  SearchOptions,
} from "./types.js";

const SEARCH_TIMEOUT_MS = 240_000;
const DEFAULT_PAGE_TOKENS = 8000;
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
  readonly #setup: ResolvedOptions;
  readonly #events: Events;
  readonly #desk: HeldTabs;
  readonly #paused: PausedCalls;
  readonly #searcher: Searcher;
  readonly #fetcher: Fetcher;
  readonly #readings = new Readings();
  readonly #life = new AbortController();
  #inFlight = 0;
  #closing?: Promise<void>;

  constructor(options: SearchClientOptions = {}) {
    const setup = resolveOptions(options);
    this.#setup = setup;
    this.#events = new Events(setup.logger);
    this.#desk = new HeldTabs(setup, (event) => this.#events.emit(event));
    this.#paused = new PausedCalls(setup.tokenTtlMs);
    this.#searcher = new Searcher(setup, this.#desk, this.#events);
    this.#fetcher = new Fetcher(setup, this.#desk);
    this.engines = setup.engines.map(({ name }) => name);
    this.drivers = setup.drivers.map(({ name }) => name);
    for (const driver of setup.drivers) driverUsers.set(driver, (driverUsers.get(driver) ?? 0) + 1);
  }

  /** Searches, failing over between engines. The results are empty only when an engine said that there are none. */
  async search(query: string, options: SearchOptions = {}): Promise<SearchAnswer> {
    const checked = check(searchOptionsSchema, options, "search()");
    const request = searchRequest(this.#setup, query, checked);
    return this.#run(checked, SEARCH_TIMEOUT_MS, (call) => this.#searcher.search(request, call));
  }

  /** Reads the main content of a page, a PDF or a text file, within a token budget. */
  async fetch(url: string | URL, options: FetchOptions = {}): Promise<FetchAnswer> {
    const checked = check(fetchOptionsSchema, options, "fetch()");
    const address = checkUrl(url);
    return this.#run(checked, FETCH_TIMEOUT_MS, (call) => this.#fetch(address, checked, call));
  }

  /** Searches, then reads the top results at once. Each row has its `page`, or the `error` that it met. */
  async searchAndFetch(
    query: string,
    options: SearchAndFetchOptions = {},
  ): Promise<SearchAnswer<ReadResult>> {
    const checked = check(searchAndFetchOptionsSchema, options, "searchAndFetch()");
    const request = searchRequest(this.#setup, query, { ...checked, limit: checked.limit ?? DEFAULT_PAGES });
    const parts = { setup: this.#setup, fetcher: this.#fetcher, readings: this.#readings };
    return this.#run(checked, SEARCH_TIMEOUT_MS + FETCH_TIMEOUT_MS, async (call) => {
      this.#fetcher.warm();
      return andThen(await this.#searcher.search(request, call), call, (answer, later) =>
        readResults(parts, answer, { ...checked, driver: request.driver }, later),
      );
    });
  }

  /** Finishes a call that rejected with `action_required`, or rejects with it again if the person has yet to act. */
  async resume(resumeToken: string, options: ResumeOptions = {}): Promise<Answer> {
    const checked = check(resumeOptionsSchema, options, "resume()");
    this.#life.signal.throwIfAborted();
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
   */
  async login(target: string | URL, options: LoginOptions = {}): Promise<void> {
    const checked = check(loginOptionsSchema, options, "login()");
    const driver = driverFor(this.#setup, checked.driver);
    const page = loginTarget(this.#setup, target, driver);
    const captcha = loginStrategy(this.#setup.strategy, checked);
    await this.#run(
      { ...checked, captcha },
      SEARCH_TIMEOUT_MS,
      async (call): Promise<Step<Answer | undefined>> => {
        const held = await withDeadline(call, "Opening the page", ({ signal }) =>
          openLogin({ setup: this.#setup, desk: this.#desk }, page, { driver, done: checked.done, signal }),
        );
        // `resume` has to answer with something, so a resumed login gives the search or page that it unlocked.
        const proceed = async (later: Call): Promise<Step<Answer | undefined>> => {
          if (later === call) return undefined;
          const again = { driver: driver.name, engine: page.engine?.name };
          return page.engine
            ? this.#searcher.search(searchRequest(this.#setup, LOGIN_QUERY, again), later)
            : this.#fetch(page.url, again, later);
        };
        return { kind: "pause", held, proceed };
      },
    );
  }

  /** The state of the engines, drivers, queues and pending actions. It starts no browser. */
  async health(): Promise<Health> {
    this.#life.signal.throwIfAborted();
    const [searchQueued, fetchQueued] = [this.#searcher.queued, this.#fetcher.queued];
    const { maxFetchTabs } = this.#setup;
    return healthOf(this.#setup, this.#desk, {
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
    return this.#events.on(
      (event) => event.type === type && listener(event as Extract<ClientEvent, { type: Type }>),
    );
  }

  /**
   * Serves the pages behind `solveUrl` (`/solve/…`) inside your own HTTP server, which must check the
   * Host header itself. False if the request is not for one of them.
   */
  handleSolveRequest(request: IncomingMessage, response: ServerResponse): boolean {
    return this.#desk.handleSolveRequest(request, response);
  }

  /** Rejects the calls in flight with `closed`, frees held tabs and closes the browser, within 5 s. */
  close(): Promise<void> {
    this.#closing ??= this.#shutDown();
    return this.#closing;
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  async #fetch(url: string, options: FetchOptions, call: Call): Promise<Step<FetchAnswer>> {
    const { cursor, fullPage, includeHtml, maxTokens = DEFAULT_PAGE_TOKENS } = options;
    if (cursor) return this.#readings.follow(cursor, url, options, maxTokens);
    const request = { url, driver: driverFor(this.#setup, options.driver), fullPage, includeHtml };
    return andThen(await this.#fetcher.fetch(request, call), call, async (page) => ({
      ...this.#readings.answer(readingOf(page, options), maxTokens),
      ...(page.html !== undefined && { html: options.redact?.(page.html) ?? page.html }),
    }));
  }

  /** Runs a flow as one call, pauses and all. */
  #run<A extends Answer | undefined>(
    options: CallOptions,
    usualTimeoutMs: number,
    flow: (call: Call) => Promise<Step<A>>,
  ): Promise<A> {
    return this.#call(options, usualTimeoutMs, async (call) =>
      this.#paused.finish(await flow(call), call, options.waitMs),
    );
  }

  async #call<A>(options: CallOptions, usualTimeoutMs: number, work: (call: Call) => Promise<A>): Promise<A> {
    const { timeoutMs = usualTimeoutMs, withinMs = Number.POSITIVE_INFINITY } = options;
    const strategy = options.captcha ?? this.#setup.strategy;
    const times = { timeoutMs, leftMs: timeoutMs, withinMs, endsAt: Date.now() + withinMs };
    const { signal, release } = linkedController(options.signal, this.#life.signal);
    const onEvent = (event: ClientEvent): void => this.#events.tell(options.onEvent, event);
    this.#inFlight++;
    try {
      signal.throwIfAborted();
      return await abortable(work({ signal, strategy, onEvent, ...times }), signal);
    } finally {
      this.#inFlight--;
      release();
    }
  }

  async #shutDown(): Promise<void> {
    const reason = new SearchwrightError("closed", "This client is closed. Make a new SearchClient.");
    this.#life.abort(reason);
    this.#paused.close();
    this.#readings.clear();
    const closeDriver = async (driver: Driver): Promise<void> => {
      const users = (driverUsers.get(driver) ?? 1) - 1;
      driverUsers.set(driver, users);
      if (users === 0) await driver.close?.();
    };
    const closing = [
      this.#desk.close(reason),
      this.#fetcher.close(),
      ...this.#setup.drivers.map(closeDriver),
    ];
    await waitUpTo(CLOSE_TIMEOUT_MS, Promise.allSettled(closing));
  }
}
