import { tooLarge } from "../content/media.js";
import type { OpenOptions } from "../core/driver.js";
import { MAX_REFRESH_SECONDS, PAGE_LIMITS } from "../core/limits.js";
import { HIDDEN_ATTRIBUTE } from "../core/page.js";
import { describeValue } from "../core/util/describe-value.js";
import { linkedController, sleep } from "../core/util/time.js";
import { type CommandResult, unavailable } from "../drivers/relay/protocol.js";
import { probeContent } from "../in-page/content.js";
import { aimAtControl } from "../in-page/control.js";
import { serializePage } from "../in-page/serialize.js";
import type { Frame } from "./frame.js";
import { runInDocument } from "./inject.js";

const SIZE_CHECK_MS = 250;
const STYLESHEET_MS = 3000;
/** How long a press gets to start a navigation, and how long if it started a request. */
const PRESS_MS = 400;
const PRESS_FETCHING_MS = 3000;
/** A script that fails was usually cut off by a navigation, of which Chrome tells a moment later. */
const LEAVING_MS = 500;

/** Runs in the page. */
function measure(): { length: number; isLoaded: boolean } {
  return {
    length: document.documentElement?.outerHTML.length ?? 0,
    isLoaded: document.readyState === "complete",
  };
}

/** Runs in the page. */
function hasStyles(): boolean {
  const links = document.querySelectorAll<HTMLLinkElement>("link[rel=stylesheet i][href]:not([disabled])");
  return document.readyState === "complete" || [...links].every((link) => link.sheet);
}

/** One command's work in a tab's page. Scripts run in the extension's isolated world. */
export class TabPage {
  readonly #tabId: number;
  readonly #frame: Frame;
  readonly #signal: AbortSignal;

  constructor(tabId: number, frame: Frame, signal: AbortSignal) {
    this.#tabId = tabId;
    this.#frame = frame;
    this.#signal = signal;
  }

  async navigate(url: string, purpose: OpenOptions["purpose"]): Promise<CommandResult<"navigate">> {
    const frame = this.#frame;
    frame.expect(new URL(url).href);
    await chrome.tabs.update(this.#tabId, { url });
    if (purpose === "search") return this.read(false);
    for (;;) {
      this.#checkSize((await this.#evaluate(measure, null))?.length);
      const seconds =
        (await this.#evaluate(probeContent, undefined))?.refreshSeconds ?? Number.POSITIVE_INFINITY;
      const { count, landing } = frame;
      if (purpose !== "fetch" || seconds > MAX_REFRESH_SECONDS) return landing;
      if (!(await frame.until(() => frame.count > count, this.#signal, (seconds + 2) * 1000))) return landing;
    }
  }

  async read(markHidden: boolean): Promise<CommandResult<"read">> {
    const deadline = performance.now() + STYLESHEET_MS;
    while (markHidden && performance.now() < deadline && (await this.#evaluate(hasStyles, null)) === false) {
      await sleep(25, this.#signal);
    }
    const options = {
      maxLength: PAGE_LIMITS.documentBytes,
      ...(markHidden && { hiddenAttribute: HIDDEN_ATTRIBUTE }),
    };
    const drawn = await this.#evaluate(serializePage, options);
    if (drawn && drawn.html === undefined) throw tooLarge(drawn.url, options.maxLength);
    const { landing } = this.#frame;
    if (drawn || landing.kind !== "page") return { ...landing, ...drawn };
    throw unavailable(
      `Chrome did not let the extension read ${describeValue(landing.url)}. The tab has crashed, or the extension has no access to that site (see "Site access" in its details).`,
    );
  }

  async probe(): Promise<CommandResult<"probe">> {
    const probe = await this.#evaluate(probeContent, undefined);
    return { ...this.#frame.landing, probe, isFetching: this.#frame.isFetching };
  }

  async press(selector: string): Promise<CommandResult<"press">> {
    const [frame, signal] = [this.#frame, this.#signal];
    await this.#settled();
    const { count } = frame;
    const hasLeft = (): boolean => frame.count > count;
    const aim = await this.#inject(aimAtControl, { selector, byScript: true });
    if (aim === "clicked" && !(await frame.until(hasLeft, signal, PRESS_MS)) && frame.isFetching) {
      await frame.until(() => hasLeft() || !frame.isFetching, signal, PRESS_FETCHING_MS);
      await frame.until(hasLeft, signal, PRESS_MS);
    }
    await this.#settled();
    return { ...frame.landing, pressed: aim === "clicked" || hasLeft() };
  }

  /** Waits for the page to be parsed, and gives up on one that never ends. */
  async #settled(): Promise<void> {
    const frame = this.#frame;
    while (!(await frame.until(() => frame.isSettled, this.#signal, SIZE_CHECK_MS))) {
      const { documentId, isParsing } = frame;
      const measured = isParsing ? await this.#inject(measure, null) : undefined;
      this.#checkSize(measured?.length);
      // A page that Chrome had loaded ahead, or kept from before, is not parsed again.
      if (measured?.isLoaded) frame.onParsed({ documentId });
    }
  }

  #checkSize(length = 0): void {
    if (length > PAGE_LIMITS.documentBytes)
      throw tooLarge(this.#frame.landing.url, PAGE_LIMITS.documentBytes);
  }

  /** Runs a function in the page that the frame settles on; undefined if there is none that can be read. */
  async #evaluate<A, R>(run: (argument: A) => R, argument: A): Promise<R | undefined> {
    const frame = this.#frame;
    for (;;) {
      await this.#settled();
      const { count, documentId } = frame;
      const result = await this.#inject(run, argument);
      const patienceMs = result === undefined && documentId ? LEAVING_MS : 0;
      if (patienceMs > 0) await frame.until(() => frame.count > count, this.#signal, patienceMs);
      if (frame.count === count) return result;
    }
  }

  /** Runs a function in the present document; undefined if that is left first, or may not be scripted. */
  async #inject<A, R>(func: (argument: A) => R, argument: A): Promise<R | undefined> {
    const frame = this.#frame;
    const { documentId } = frame;
    if (!documentId) return undefined;
    const running = runInDocument(this.#tabId, documentId, func, argument);
    const watch = linkedController(this.#signal);
    try {
      const left = frame.until(() => frame.documentId !== documentId, watch.signal).then(() => undefined);
      return await Promise.race([running, left]);
    } finally {
      watch.abort();
      watch.release();
    }
  }
}
