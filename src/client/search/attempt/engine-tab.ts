import { decodeText } from "../../../content/charset.js";
import type { Tab } from "../../../core/driver.js";
import type { PageEngine, ParsedPage } from "../../../core/engine.js";
import type { Control, PageSnapshot } from "../../../core/page.js";
import { abortable, sleep, withTimeout } from "../../../core/util/time.js";
import { isWebUrl } from "../../../core/util/urls.js";
import { type ClassifiedPage, pollPage } from "../../tabs.js";
import type { ContentWorkers } from "../../workers/content-workers.js";
import { pageFailure } from "../failures.js";
import { checkRows } from "../fields.js";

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
export function parseEnginePage(engine: PageEngine, snapshot: PageSnapshot): ParsedPage {
  const page = engine.parse(snapshot);
  const results = page.kind === "results" ? checkRows(engine.name, page.results) : [];
  return { ...page, results, kind: page.kind === "results" && results.length === 0 ? "unknown" : page.kind };
}

/** A tab on an engine's site: waits for its pages to render, and gets past consent and wait pages. */
export class EngineTab {
  readonly #engine: PageEngine;
  readonly #tab: Tab;
  readonly #scripts: boolean;

  constructor(engine: PageEngine, tab: Tab, scripts: boolean) {
    this.#engine = engine;
    this.#tab = tab;
    this.#scripts = scripts;
  }

  /** Loads and reads a page. Results that are complete in the response body are used without waiting for rendering. */
  async open(requestUrl: string, signal: AbortSignal): Promise<EnginePage> {
    const { url, status, html, bytes, contentType, retryAfter } = await abortable(
      this.#tab.navigate(requestUrl, { signal }),
      signal,
    );
    const served = bytes ? await decodeText(bytes, contentType) : html;
    if (served !== undefined) {
      const snapshot = { url, status, html: served };
      const parsed = parseEnginePage(this.#engine, snapshot);
      const isWhole =
        parsed.kind === "results" && !parsed.incomplete && !parsed.reloadWaitMs && !parsed.decline;
      if (isWhole || bytes) return { snapshot, parsed, retryAfter };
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
    const parsed = parseEnginePage(this.#engine, snapshot);
    if (parsed.kind === "blocked") throw pageFailure(this.#engine.name, parsed.kind, snapshot.status);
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
        classify: (snapshot) => parseEnginePage(this.#engine, snapshot),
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
    return parseEnginePage(this.#engine, await abortable(this.#tab.read({ signal }), signal));
  }

  press(control: Control, signal: AbortSignal): Promise<boolean> {
    return abortable(this.#tab.press(control, { signal }), signal);
  }

  #maxWaitMs(page: EnginePage, declined: boolean, awaitMs: (page: EnginePage) => number): number {
    const { kind, incomplete, proceed, reloadWaitMs } = page.parsed;
    if (reloadWaitMs) return reloadWaitMs;
    if (kind === "pending") return proceed ? 0 : Number.POSITIVE_INFINITY;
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
