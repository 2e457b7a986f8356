import { createError } from "../../../core/advice.js";
import type { Warning } from "../../../core/answers.js";
import type { Tab } from "../../../core/driver.js";
import type { EngineRequest, EngineResult, PageEngine, ParsedPage } from "../../../core/engine.js";
import { messageOf } from "../../../core/errors.js";
import type { Control } from "../../../core/page.js";
import { offTopicReason } from "../../../engines/relevance.js";
import type { CooldownScope, Reservation } from "../../../pacing/pacer.js";
import type { Release } from "../../challenges/held-tab.js";
import { challengeKey } from "../../cooldown-scope.js";
import { closeTab } from "../../tabs.js";
import { type AttemptResult, type SearchContext, withPageTimeout } from "../context.js";
import { challengedWarning, pageFailure, signInAdvice } from "../failures.js";
import { answerFields } from "../fields.js";
import { OUTSIDE_DOMAINS, Rows } from "../rows.js";
import { type EnginePage, EngineTab, isAnswer } from "./engine-tab.js";
import { LinkResolver } from "./links.js";

const MAX_PAGES = 15;
/** How long a page that grows in place gets to show new results. */
const GROWTH_MS = 5000;
const COVERED = "a CAPTCHA dialog covers the link to the next page.";

interface AttemptTarget {
  engine: PageEngine;
  scope: CooldownScope;
  tab: Tab;
  first: EngineRequest;
}

/**
 * One attempt with a page engine: the first page, its links, and pagination up to the limit. It closes the tab,
 * unless that is held for a person.
 */
export class PageAttempt {
  readonly #context: SearchContext;
  readonly #target: AttemptTarget;
  readonly #engineTab: EngineTab;
  readonly #links: LinkResolver;
  readonly #rows: Rows;
  readonly #warnings: Warning[];
  #ownsTab = true;
  #releaseHeld?: Release;

  constructor(context: SearchContext, target: AttemptTarget) {
    const { filters, limit } = context.request;
    const { engine, scope, tab, first } = target;
    this.#context = context;
    this.#target = target;
    this.#engineTab = new EngineTab(engine, tab, context.request);
    this.#links = new LinkResolver(context, engine, scope, tab);
    this.#rows = new Rows(filters, limit);
    this.#warnings = [...(first.warnings ?? [])];
  }

  /** Sends the search in its reserved slot, and reads the answer. */
  async send(reservation: Reservation): Promise<AttemptResult> {
    const { url } = this.#target.first;
    try {
      const loaded = await reservation.send(this.#context.deadline.signal, async () => {
        const page = await this.#load((signal) => this.#engineTab.open(url, signal));
        return isAnswer(page.parsed) ? page : this.#hold(page);
      });
      return "parsed" in loaded ? await this.#gather(loaded) : loaded;
    } finally {
      await this.#end();
    }
  }

  /** Reads the answer in a tab that a person has cleared. If it shows anything else, the search is sent again. */
  async readCleared(): Promise<AttemptResult> {
    const { engine, first } = this.#target;
    try {
      const page = await withPageTimeout(this.#context, engine.name, (signal) =>
        this.#engineTab.readFirst(signal),
      );
      const isUsable = isAnswer(page.parsed) && !isOtherSearch(first.url, page.snapshot.url);
      return isUsable ? await this.#gather(page) : { kind: "not-sent" };
    } finally {
      await this.#end();
    }
  }

  /**
   * Gives a page that is an answer or a challenge, and throws for any other. It runs before the rate-limit slot is
   * released, so that a block starts its cooldown before the next search is sent.
   */
  async #load(load: (signal: AbortSignal) => Promise<EnginePage>): Promise<EnginePage> {
    const { engine, scope } = this.#target;
    const page = await withPageTimeout(this.#context, engine.name, load);
    const { kind } = page.parsed;
    if (isAnswer(page.parsed) || kind === "captcha" || kind === "login") return page;
    const failure = pageFailure(engine.name, kind, page.snapshot.status, page.retryAfter);
    if (failure.code === "blocked")
      await this.#context.coolDown(scope, { reason: "blocked", atLeastMs: failure.retryAfterMs });
    throw failure;
  }

  /** Holds the tab for a person before the cooldown starts, so that the calls which the cooldown stops can share it. */
  async #hold({ snapshot, parsed }: EnginePage): Promise<AttemptResult> {
    const { engine, scope, tab } = this.#target;
    const { options, request, heldTabs, workers } = this.#context;
    const kind = parsed.kind === "login" ? "login" : "captcha";
    let saidDone = false;
    const onDone = (): void => {
      saidDone = true;
    };
    this.#ownsTab = false;
    try {
      const held = heldTabs.hold({
        key: challengeKey(scope),
        owner: request.key,
        tab,
        kind,
        url: snapshot.url,
        engine: engine.name,
        driver: request.driver,
        isCleared: async (signal) => saidDone || this.#engineTab.isPastChallenge(kind, workers, signal),
        // A sign-in can end on a page other than the search, so the person can also say that it is over.
        ...(kind === "login" && { advice: signInAdvice(engine.name), onDone }),
        onCleared: () => options.pacer.lift(scope, this.#context),
      });
      this.#releaseHeld = held.claim();
      return { kind: "challenge", held };
    } finally {
      await this.#reportChallenge(kind === "login");
    }
  }

  #reportChallenge(signIn: boolean): Promise<void> {
    this.#context.warn(challengedWarning(this.#target.engine.name, signIn));
    return this.#context.coolDown(this.#target.scope, { reason: "challenge", signIn });
  }

  async #end(): Promise<void> {
    this.#releaseHeld?.({ handOver: true });
    if (this.#ownsTab) await closeTab(this.#target.tab, this.#context.deadline.signal);
  }

  async #gather(first: EnginePage): Promise<AttemptResult> {
    // Rows that the engine itself knows to be for another query are not even a last resort.
    const decoy = first.parsed.offTopic;
    const offTopic = decoy ?? this.#offTopic(first.parsed, await this.#take(first.parsed.results));
    await this.#links.demoteIfUnresolved(this.#rows.kept);
    if (first.parsed.reloadWaitMs && this.#context.request.driver.scripts) {
      const message = `${this.#target.engine.name}'s page was provisional and did not reload, so a person might see other results.`;
      this.#warnings.push({ code: "provisional_page", message });
    }
    if (!offTopic && this.#context.request.paging) await this.#followPages(first);
    const outside = !decoy && first.parsed.kind === "results" && this.#rows.kept.length === 0;
    const results = {
      engine: this.#target.engine,
      driver: this.#target.scope.driver,
      results: this.#rows.kept,
      warnings: this.#warnings,
      fields: answerFields(first.parsed),
      offTopic: outside ? OUTSIDE_DOMAINS : offTopic,
    };
    return { kind: "results", results };
  }

  /** The check of the results' words is tuned on web pages, and would misjudge headlines and captions. */
  #offTopic(page: ParsedPage, results: EngineResult[]): string | undefined {
    const { query, filters } = this.#context.request;
    if (page.offTopic || filters.category) return page.offTopic;
    return offTopicReason(query, { ...page, results }, filters);
  }

  /** Keeps a page's new rows, and resolves no more links than the limit needs. Gives all the rows back. */
  async #take(rows: EngineResult[]): Promise<EngineResult[]> {
    const taken: EngineResult[] = [];
    this.#links.beginPage();
    while (this.#rows.missing > 0 && taken.length < rows.length) {
      const batch = await this.#links.resolve(rows.slice(taken.length, taken.length + this.#rows.missing));
      this.#rows.add(batch);
      taken.push(...batch);
    }
    return [...taken, ...rows.slice(taken.length)];
  }

  async #followPages(first: EnginePage): Promise<void> {
    const { deadline, request } = this.#context;
    let page = first;
    try {
      for (let number = 2; this.#rows.missing > 0; number++) {
        const next = page.parsed.next ?? page.parsed.nextUrl;
        if (!next) return;
        if (number > MAX_PAGES) throw new Error(`a search loads at most ${MAX_PAGES} pages.`);
        if (this.#links.stopped === "pushback") throw new Error("it blocked requests for its links.");
        if (page.parsed.captchaDialog) throw new Error(COVERED);
        page = await this.#nextPage(page, next);
        const unseen = this.#rows.unseen(page.parsed.results);
        if (this.#offTopic(page.parsed, unseen)) throw new Error("the next page was off topic.");
        const before = this.#rows.seen;
        await this.#take(unseen);
        if (this.#rows.seen === before) return;
      }
    } catch (error) {
      deadline.throwIfCancelled();
      const got = `Only ${this.#rows.kept.length} of ${request.limit} results were read from ${this.#target.engine.name}`;
      this.#warnings.push({ code: "partial", message: `${got}: ${messageOf(error)}` });
    }
  }

  async #nextPage(current: EnginePage, next: Control | string): Promise<EnginePage> {
    const { options, deadline, request } = this.#context;
    const { engine, scope } = this.#target;
    const slot = { maxWaitMs: deadline.remainingMs(), spendBurst: false };
    const { reservation } = await options.pacer.reserve(scope, slot, this.#context);
    if (!reservation) throw new Error("the next page had no slot before the deadline.");
    const isOld = ({ snapshot, parsed }: EnginePage): boolean =>
      snapshot.url === current.snapshot.url && this.#rows.unseen(parsed.results).length === 0;
    const loadNext = async (signal: AbortSignal): Promise<EnginePage> => {
      if (typeof next === "string") return this.#engineTab.request(next, signal);
      // The page was read as served, and a dialog may have opened since. A click must never land on a CAPTCHA.
      if ((await this.#engineTab.peek(signal)).captchaDialog) throw new Error(COVERED);
      if (!(await this.#engineTab.press(next, signal)))
        throw new Error("its next-page control could not be pressed.");
      return this.#engineTab.read(signal, (seen) =>
        isOld(seen) && !seen.parsed.captchaDialog ? GROWTH_MS : 0,
      );
    };
    const page = await reservation.send(deadline.signal, async () => {
      const loaded = await this.#load(loadNext);
      if (isAnswer(loaded.parsed)) return loaded;
      // No cooldown: first pages still work while the engine demands a sign-in for later ones.
      if (loaded.parsed.kind === "login")
        throw createError("blocked", "more results need a sign-in.", signInAdvice(engine.name));
      await this.#reportChallenge(false);
      throw new Error("the next page was a CAPTCHA.");
    });
    if (request.driver.scripts && page.parsed.next && isOld(page))
      throw new Error(page.parsed.captchaDialog ? COVERED : "the next page did not appear.");
    return page;
  }
}

/** Whether a person searched for something else in the tab that was held for `asked`. */
function isOtherSearch(asked: string, shown: string): boolean {
  const parameters = new URL(shown).searchParams;
  return [...new URL(asked).searchParams].some(
    ([name, value]) => parameters.has(name) && parameters.get(name) !== value,
  );
}
