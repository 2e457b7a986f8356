import { createError } from "../../core/advice.js";
import type { Tab } from "../../core/driver.js";
import type { PageEngine, ParsedPage } from "../../core/engine.js";
import { SearchwrightError } from "../../core/errors.js";
import type { Control, PageSnapshot } from "../../core/page.js";
import { retryAfterMs } from "../../core/util/retry-after.js";
import { abortable, sleep, withTimeout } from "../../core/util/time.js";
import { isWebUrl } from "../../core/util/urls.js";
import type { ClassifiedPage } from "../tabs.js";
import { pollPage } from "../tabs.js";
import type { ContentWorkers } from "../workers/content-workers.js";
import { checkRows } from "./rows.js";

/** How long scripts get to turn a page that is not understood, or not complete, into one that is. */
const DRAWING_MS = 1500;
const OVERLAY_MS = 3000;
const MAX_DECLINES = 2;
const PRESS_AGAIN_MS = 250;

export type EnginePage = ClassifiedPage<ParsedPage> & { retryAfter?: string };

export function isAnswer({ kind }: ParsedPage): boolean {
  return kind === "results" || kind === "empty";
}

/** An engine's reading of a page, held to the contract. */
export function parsePage(engine: PageEngine, snapshot: PageSnapshot): ParsedPage {
  const page = engine.parse(snapshot);
  const results = page.kind === "results" ? checkRows(engine.name, page.results) : [];
  return { ...page, results, kind: page.kind === "results" && results.length === 0 ? "unknown" : page.kind };
}

/** A tab on an engine's site: waits for its pages to be drawn, and gets past consent and wait pages. */
export class EngineTab {
  readonly #engine: PageEngine;
  readonly #tab: Tab;
  readonly #scripts: boolean;

  constructor(engine: PageEngine, tab: Tab, scripts: boolean) {
    this.#engine = engine;
    this.#tab = tab;
    this.#scripts = scripts;
  }

  /** Loads and reads a page. Results that are whole as served need not wait to be drawn. */
  async open(address: string, signal: AbortSignal): Promise<EnginePage> {
    const { url, status, html, bytes, retryAfter } = await abortable(
      this.#tab.navigate(address, { signal }),
      signal,
    );
    const served = bytes ? new TextDecoder().decode(bytes) : html;
    if (served !== undefined) {
      const snapshot = { url, status, html: served };
      const parsed = parsePage(this.#engine, snapshot);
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
    const parsed = parsePage(this.#engine, snapshot);
    if (parsed.kind === "blocked") throw pageFailure(this.#engine.name, { snapshot, parsed });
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

  /** Reads the page once it is drawn. `awaitMs` says how much longer a page of results is worth watching. */
  async read(signal: AbortSignal, awaitMs: (page: EnginePage) => number = () => 0): Promise<EnginePage> {
    let declines = 0;
    for (;;) {
      const page = await pollPage(this.#tab, {
        classify: (snapshot) => parsePage(this.#engine, snapshot),
        maxWaitMs: (sight) => (this.#scripts ? this.#patienceMs(sight, declines > 0, awaitMs) : 0),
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
    return parsePage(this.#engine, await abortable(this.#tab.read({ signal }), signal));
  }

  press(control: Control, signal: AbortSignal): Promise<boolean> {
    return abortable(this.#tab.press(control, { signal }), signal);
  }

  #patienceMs(page: EnginePage, declined: boolean, awaitMs: (page: EnginePage) => number): number {
    const { kind, incomplete, proceed, reloadWaitMs } = page.parsed;
    if (reloadWaitMs) return reloadWaitMs;
    if (kind === "pending") return proceed ? 0 : Number.POSITIVE_INFINITY;
    if (kind === "results") return Math.max(incomplete ? DRAWING_MS : 0, awaitMs(page));
    if (kind === "consent") return declined ? DRAWING_MS : 0;
    return kind === "unknown" && (page.snapshot.status ?? 200) < 400 ? DRAWING_MS : 0;
  }

  /** The results behind a consent dialog are already read, so a dialog that will not go does not fail them. */
  async #dismiss(decline: Control, signal: AbortSignal): Promise<void> {
    const limit = { ms: OVERLAY_MS, signal, onTimeout: () => new Error("The dialog stayed") };
    await withTimeout(limit, (within) => this.press(decline, within)).catch(() => {});
  }
}

/** Names what is wrong with a page that holds neither an answer nor a challenge. */
export function pageFailure(engine: string, { snapshot, parsed, retryAfter }: EnginePage): SearchwrightError {
  const { status = 200 } = snapshot;
  if (parsed.kind === "blocked" || status === 403 || status === 429) {
    const message = `${engine} refused the search${status >= 400 ? ` (HTTP ${status})` : ""}, with nothing to solve. Wait, or use another engine.`;
    return new SearchwrightError("blocked", message, { retryAfterMs: retryAfterMs(retryAfter) });
  }
  if (parsed.kind === "consent") {
    const message = `${engine} shows a consent page that could not be declined. Answer it once with \`searchwright login ${engine}\`.`;
    return new SearchwrightError("unrecognized_page", message);
  }
  if (parsed.kind === "pending") {
    return new SearchwrightError(
      "unrecognized_page",
      `${engine} needs scripts to run. Use a driver with a browser.`,
    );
  }
  if (status >= 400) {
    return new SearchwrightError("http_error", `${engine} answered with HTTP ${status}.`, {
      status,
      retryable: status >= 500,
    });
  }
  const fact = `${engine} sent a page that was not understood. The markup may have changed.`;
  const advice = ["run `searchwright doctor --live --save DIR` to keep such a page for a bug report"];
  return createError("unrecognized_page", fact, advice);
}
