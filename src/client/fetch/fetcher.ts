import type { FetchAnswer } from "../../core/answers.js";
import { isPageEngine } from "../../core/engine-kind.js";
import type { Call } from "../call.js";
import type { HeldTab } from "../challenges/held-tab.js";
import type { Step } from "../challenges/step.js";
import type { ClientParts } from "../parts.js";
import { fetchDriverFor } from "../resolved-options.js";
import type { FetchOptions } from "../types.js";
import { PageCache } from "./load/cached.js";
import { type Downloader, downloader } from "./load/download.js";
import { Escalation } from "./load/escalating.js";
import { pageOrThrow } from "./load/page-or-error.js";
import { HostLimits } from "./load/per-host.js";
import type { PageLoader, PageRequest } from "./load/types.js";
import { loadWithDriver } from "./load/with-driver.js";
import { Presenter } from "./present/presenter.js";

export const DEFAULT_MAX_TOKENS = 8000;

/** The fetch flow: it loads a page, pauses for a person at a CAPTCHA or login wall, and presents the page. */
export class Fetcher {
  readonly load: PageLoader;
  readonly download: Downloader;
  readonly presenter: Presenter;
  readonly #parts: ClientParts;
  readonly #limits: HostLimits;
  readonly #escalation: Escalation;

  constructor(parts: ClientParts) {
    const { options, workers } = parts;
    this.#parts = parts;
    this.#limits = new HostLimits(options);
    // `auto` can request a page twice, so the limits go inside it: each request then keeps the host's pace.
    this.#escalation = new Escalation(options, this.#limits.wrap(loadWithDriver(options, workers)));
    this.load = new PageCache(options, this.#escalation.load).load;
    this.download = this.#limits.wrap(downloader(options.network));
    this.presenter = new Presenter(workers, options.rerank);
  }

  get queued(): number {
    return this.#limits.queued;
  }

  /** The request for a page with a call's options. */
  requestFor(url: string, given: FetchOptions): PageRequest {
    const { options } = this.#parts;
    return {
      url,
      driver: fetchDriverFor(options, given.driver),
      fullPage: given.fullPage,
      pages: given.pages,
      convert: given.convert ?? Boolean(given.query?.trim()),
      includeHtml: given.includeHtml,
      linkOf: options.engines.find((engine) => isPageEngine(engine) && engine.isLink?.(url)),
      maxAgeMs: given.maxAgeMs,
    };
  }

  /** Says that a person may sign in at `url`, after which `auto` must use the browser there. */
  expectSignIn(url: string): void {
    this.#escalation.expectSignIn(url);
  }

  /** `cleared` is the tab that was held for this fetch, once a person has got past its wall. */
  async fetch(url: string, given: FetchOptions, call: Call, cleared?: HeldTab): Promise<Step<FetchAnswer>> {
    const { heldTabs } = this.#parts;
    const presentation = { ...given, maxTokens: given.maxTokens ?? DEFAULT_MAX_TOKENS };
    if (given.cursor) return this.presenter.follow(given.cursor, url, presentation, call);
    const request = { ...this.requestFor(url, given), takeClearedTab: cleared && (() => cleared.take(url)) };
    const outcome = await this.load(request, call);
    if (outcome.kind === "challenge") {
      const held = heldTabs.hold(outcome.site);
      return { kind: "pause", held, proceed: (later) => this.fetch(url, given, later, held) };
    }
    const [answer] = await this.presenter.present([pageOrThrow(outcome, request.driver)], presentation, call);
    return answer as FetchAnswer;
  }
}
