import { decodeText } from "../../../content/charset.js";
import type { Tab } from "../../../core/driver.js";
import type { Category, PageEngine, ParsedPage } from "../../../core/engine.js";
import type { Control, PageSnapshot } from "../../../core/page.js";
import { abortable, sleep, withTimeout } from "../../../core/util/time.js";
import { nextTurn } from "../../../core/util/turns.js";
import { isWebUrl, webUrl } from "../../../core/util/urls.js";
import { type ClassifiedPage, pollPage } from "../../tabs.js";
import type { ContentWorkers } from "../../workers/content-workers.js";
import { pageFailure } from "../failures.js";
import { checkRows } from "../fields.js";
import type { SearchRequest } from "../request.js";

/** How long scripts get to turn a page that is not understood, or not complete, into one that is. */
const RENDER_WAIT_MS = 1500;
const OVERLAY_MS = 3000;
const MAX_DECLINES = 2;
const PRESS_AGAIN_MS = 250;

export type EnginePage = ClassifiedPage<ParsedPage> & { retryAfter?: string };

export function isAnswer({ kind }: ParsedPage): boolean {
  return kind === "results" || kind === "empty";
}

/** Calls the engine's parser, and checks its rows against the contract. */
export function parseEnginePage(
  engine: PageEngine,
  snapshot: PageSnapshot,
  category: Category = "web",
): ParsedPage {
  const page = engine.parse({ ...snapshot, category });
  const results = page.kind === "results" ? checkRows(engine.name, page.results) : [];
  return { ...page, results, kind: page.kind === "results" && results.length === 0 ? "unknown" : page.kind };
}

/** A tab on an engine's site: waits for its pages to render, and gets past consent and wait pages. */
export class EngineTab {
  readonly #engine: PageEngine;
  readonly #tab: Tab;
  readonly #scripts: boolean;
  readonly #category: Category | undefined;

  constructor(engine: PageEngine, tab: Tab, { driver, filters }: SearchRequest) {
    this.#engine = engine;
    this.#tab = tab;
    this.#scripts = driver.scripts;
    this.#category = filters.category;
  }

  /** Loads and reads a search's first page, or the feed that it leads to. */
  async open(url: string, signal: AbortSignal): Promise<EnginePage> {
    return this.#followFeed(await this.#navigate(url, signal), signal);
  }

  /** Reads the first page that the tab already shows, or the feed that it leads to. */
  async readFirst(signal: AbortSignal): Promise<EnginePage> {
    return this.#followFeed(await this.read(signal), signal);
  }

  /** Reads a feed or a further part of a list. The page asks for it and stays, since engines check the referrer. */
  async request(url: string, signal: AbortSignal): Promise<EnginePage> {
    if (!this.#tab.request) return this.#navigate(url, signal);
    const { status, location, body } = await abortable(
      this.#tab.request(url, { signal, feed: true }),
      signal,
    );
    const target = location && status >= 300 && status < 400 && webUrl(location, url);
    if (target) return this.#navigate(target.href, signal);
    const snapshot = { url, status, html: body };
    return { snapshot, parsed: await this.#parse(snapshot) };
  }

  async #followFeed(page: EnginePage, signal: AbortSignal): Promise<EnginePage> {
    const { feedUrl } = page.parsed;
    if (!feedUrl) return page;
    const feed = await this.request(feedUrl, signal);
    // A person can solve a challenge only if the tab shows it.
    const isUnseen = feed.parsed.kind === "captcha" && feed.snapshot.url === feedUrl;
    return isUnseen ? this.#navigate(feedUrl, signal) : feed;
  }

  /** Loads and reads a page. Results that are complete in the response body are used without waiting for rendering. */
  async #navigate(requestUrl: string, signal: AbortSignal): Promise<EnginePage> {
    const { url, status, html, bytes, contentType, retryAfter } = await abortable(
      this.#tab.navigate(requestUrl, { signal }),
      signal,
    );
    const served = bytes ? await decodeText(bytes, contentType) : html;
    if (served !== undefined) {
      const snapshot = { url, status, html: served };
      const parsed = await this.#parse(snapshot);
      const isWhole =
        parsed.kind === "results" && !parsed.incomplete && !parsed.reloadWaitMs && !parsed.decline;
      if (isWhole || parsed.feedUrl || bytes) return { snapshot, parsed, retryAfter };
    }
    const { snapshot, parsed } = await this.read(signal);
    return { snapshot: { status, ...snapshot }, parsed, retryAfter };
  }

  /** Whether the tab has left its challenge. Rejects if the challenge has become a block. */
  async isPastChallenge(
    kind: "captcha" | "login",
    workers: ContentWorkers,
    signal: AbortSignal,
  ): Promise<boolean> {
    const snapshot = await this.#tab.read({ signal });
    const parsed = await this.#parse(snapshot);
    if (parsed.kind === "blocked") throw pageFailure(this.#engine.name, parsed.kind, snapshot.status);
    if (parsed.feedUrl) return true;
    // A sign-in takes several pages that the engine may not know, so only the search's own answer ends it.
    if (kind === "login") return isAnswer(parsed);
    if (parsed.kind !== "unknown") return parsed.kind !== "captcha" && parsed.kind !== "pending";
    // An engine may end a solve on a page of thanks, or on its home page.
    return (
      (snapshot.status ?? 200) < 400 &&
      isWebUrl(snapshot.url) &&
      !(await workers.detectWall(snapshot, signal))
    );
  }

  /** Reads the page once it has rendered. `awaitMs` says how long to wait for a page of results to change. */
  async read(signal: AbortSignal, awaitMs: (page: EnginePage) => number = () => 0): Promise<EnginePage> {
    let declines = 0;
    for (;;) {
      const page = await pollPage(this.#tab, {
        classify: (snapshot) => this.#parse(snapshot),
        maxWaitMs: (seen) => (this.#scripts ? this.#maxWaitMs(seen, declines > 0, awaitMs) : 0),
        signal,
      });
      const { kind, decline, proceed } = page.parsed;
      if (kind === "pending" && proceed && this.#scripts) {
        await this.press(proceed, signal);
        await sleep(PRESS_AGAIN_MS, signal);
      } else if (kind === "consent" && decline && declines++ < MAX_DECLINES) {
        await this.press(decline, signal);
      } else {
        if (isAnswer(page.parsed) && decline) await this.#dismiss(decline, signal);
        return page;
      }
    }
  }

  /** The page as it is now, without waiting for it to change. */
  async peek(signal: AbortSignal): Promise<ParsedPage> {
    return this.#parse(await abortable(this.#tab.read({ signal }), signal));
  }

  press(control: Control, signal: AbortSignal): Promise<boolean> {
    return abortable(this.#tab.press(control, { signal }), signal);
  }

  async #parse(snapshot: PageSnapshot): Promise<ParsedPage> {
    await nextTurn();
    return parseEnginePage(this.#engine, snapshot, this.#category);
  }

  #maxWaitMs(page: EnginePage, declined: boolean, awaitMs: (page: EnginePage) => number): number {
    const { kind, incomplete, proceed, feedUrl, reloadWaitMs } = page.parsed;
    if (reloadWaitMs) return reloadWaitMs;
    if (kind === "pending") return proceed || feedUrl ? 0 : Number.POSITIVE_INFINITY;
    if (kind === "results") return Math.max(incomplete ? RENDER_WAIT_MS : 0, awaitMs(page));
    if (kind === "consent") return declined ? RENDER_WAIT_MS : 0;
    return kind === "unknown" && (page.snapshot.status ?? 200) < 400 ? RENDER_WAIT_MS : 0;
  }

  /** The results behind a consent dialog are already read, so a failure to close it is ignored. */
  async #dismiss(decline: Control, signal: AbortSignal): Promise<void> {
    const limit = { ms: OVERLAY_MS, signal, onTimeout: () => new Error("The dialog stayed") };
    await withTimeout(limit, (within) => this.press(decline, within)).catch(() => {});
  }
}
