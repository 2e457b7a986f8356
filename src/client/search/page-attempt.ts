import { createError } from "../../core/advice.js";
import type { Warning } from "../../core/answers.js";
import type { Tab } from "../../core/driver.js";
import type { EngineRequest, EngineResult, PageEngine, ParsedPage } from "../../core/engine.js";
import { messageOf } from "../../core/errors.js";
import type { Control } from "../../core/page.js";
import { offTopicReason } from "../../engines/relevance.js";
import type { CooldownScope, Reservation } from "../../pacing/pacer.js";
import { obstacleKey } from "../cooldown-scope.js";
import { closeTab } from "../tabs.js";
import {
  challengedWarning,
  coolDown,
  type EngineResults,
  type SearchContext,
  signInAdvice,
  withinPageTime,
} from "./context.js";
import { type EnginePage, EngineTab, isAnswer, pageFailure } from "./engine-tab.js";
import { LinkResolver } from "./links.js";
import { OUTSIDE_DOMAINS, Rows } from "./rows.js";

const MAX_PAGES = 15;
/** How long a page that grows in place gets to show new results. */
const GROWTH_MS = 5000;
const COVERED = "a CAPTCHA dialog covers the link to the next page.";

interface Target {
  engine: PageEngine;
  lane: CooldownScope;
  tab: Tab;
  first: EngineRequest;
}

/**
 * One try of a page engine: the first page, its links, and further pages up to the limit. It owns the
 * tab, and closes it unless a challenge makes it a held one.
 */
export class PageAttempt {
  readonly #context: SearchContext;
  readonly #target: Target;
  readonly #site: EngineTab;
  readonly #links: LinkResolver;
  readonly #rows: Rows;
  readonly #warnings: Warning[];
  #held = false;

  constructor(context: SearchContext, target: Target) {
    const { driver, filters, limit } = context.request;
    const { engine, lane, tab, first } = target;
    this.#context = context;
    this.#target = target;
    this.#site = new EngineTab(engine, tab, driver.scripts);
    this.#links = new LinkResolver(context, engine, lane, tab);
    this.#rows = new Rows(filters, limit);
    this.#warnings = [...(first.warnings ?? [])];
  }

  /** Sends the search when the ticket allows, and reads the answer. */
  async send(ticket: Reservation): Promise<EngineResults> {
    try {
      const { url } = this.#target.first;
      return await this.#gather(await this.#load(ticket, "first", (signal) => this.#site.open(url, signal)));
    } finally {
      await this.#end();
    }
  }

  /** Reads the answer in a tab that a person has cleared. Undefined if the tab shows anything else. */
  async readCleared(): Promise<EngineResults | undefined> {
    const { engine, first } = this.#target;
    try {
      const page = await withinPageTime(this.#context, engine.name, (signal) => this.#site.read(signal));
      return isAnswer(page.parsed) && !strayed(first.url, page.snapshot.url)
        ? await this.#gather(page)
        : undefined;
    } finally {
      await this.#end();
    }
  }

  /** The page is judged while the ticket still holds the gate, so no other search slips out after a block. */
  #load(
    ticket: Reservation,
    which: "first" | "later",
    load: (signal: AbortSignal) => Promise<EnginePage>,
  ): Promise<EnginePage> {
    const context = this.#context;
    const { engine, lane } = this.#target;
    return ticket.send(context.deadline.signal, async () => {
      const page = await withinPageTime(context, engine.name, load);
      if (isAnswer(page.parsed)) return page;
      const { kind } = page.parsed;
      if (kind !== "captcha" && kind !== "login") {
        const failure = pageFailure(engine.name, page);
        if (failure.code === "blocked")
          await coolDown(context, lane, { reason: "blocked", atLeastMs: failure.retryAfterMs });
        throw failure;
      }
      const signIn = kind === "login";
      // No cooldown: first pages still work while the engine demands a sign-in for later ones.
      if (signIn && which === "later")
        throw createError("blocked", "more results need a sign-in.", signInAdvice(engine.name));
      // Held before the cooldown begins, so that the calls which the cooldown turns away can share it.
      const failure = which === "first" ? this.#hold(page, kind) : new Error("the next page was a CAPTCHA.");
      context.warn(challengedWarning(engine.name, signIn));
      await coolDown(context, lane, { reason: "challenge", signIn });
      throw failure;
    });
  }

  #hold({ snapshot }: EnginePage, kind: "captcha" | "login"): Error {
    const { engine, lane, tab } = this.#target;
    const { setup, request } = this.#context;
    const site = this.#site;
    let saidDone = false;
    const onDone = (): void => {
      saidDone = true;
    };
    this.#held = true;
    return this.#context.hold({
      key: obstacleKey(lane),
      owner: request.key,
      tab,
      kind,
      url: snapshot.url,
      engine: engine.name,
      driver: request.driver,
      isCleared: async (signal) => saidDone || site.isPastChallenge(kind, this.#context.workers, signal),
      // A sign-in can end on a page other than the search, so the person can also say that it is over.
      ...(kind === "login" && { advice: signInAdvice(engine.name), onDone }),
      onCleared: () => setup.pacer.lift(lane, this.#context),
    });
  }

  async #end(): Promise<void> {
    if (!this.#held) await closeTab(this.#target.tab, this.#context.deadline.signal);
  }

  async #gather(first: EnginePage): Promise<EngineResults> {
    const { kind, correctedQuery } = first.parsed;
    const offTopic = this.#offTopic(first.parsed, await this.#take(first.parsed.results));
    await this.#links.demoteIfUnresolved(this.#rows.kept);
    if (first.parsed.reloadWaitMs && this.#context.request.driver.scripts) {
      const message = `${this.#target.engine.name}'s page was provisional and did not reload, so a person might see other results.`;
      this.#warnings.push({ code: "provisional_page", message });
    }
    if (!offTopic && this.#context.request.paging) await this.#followPages(first);
    const outside = kind === "results" && this.#rows.kept.length === 0;
    return {
      engine: this.#target.engine,
      driver: this.#target.lane.driver,
      results: this.#rows.kept,
      warnings: this.#warnings,
      correctedQuery,
      offTopic: outside ? OUTSIDE_DOMAINS : offTopic,
    };
  }

  #offTopic(page: ParsedPage, results: EngineResult[]): string | undefined {
    const { query, filters } = this.#context.request;
    return offTopicReason(query, { ...page, results }, filters);
  }

  /** Keeps a page's new rows, and resolves no more links than the limit needs. Gives the page back as resolved. */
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
      for (let number = 2; this.#rows.missing > 0 && page.parsed.next; number++) {
        if (number > MAX_PAGES) throw new Error(`a search loads at most ${MAX_PAGES} pages.`);
        if (this.#links.stopped === "pushback") throw new Error("it pushed back on its links.");
        if (page.parsed.captchaDialog) throw new Error(COVERED);
        page = await this.#nextPage(page, page.parsed.next);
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

  async #nextPage(current: EnginePage, next: Control): Promise<EnginePage> {
    const { setup, deadline, request } = this.#context;
    const booking = { maxWaitMs: deadline.remainingMs(), spendBurst: false };
    const { reservation: ticket } = await setup.pacer.reserve(this.#target.lane, booking, this.#context);
    if (!ticket) throw new Error("the next page had no slot before the deadline.");
    const isOld = ({ snapshot, parsed }: EnginePage): boolean =>
      snapshot.url === current.snapshot.url && this.#rows.unseen(parsed.results).length === 0;
    const page = await this.#load(ticket, "later", async (signal) => {
      // The page was read as served, and a dialog may have opened since. A click must never land on a CAPTCHA.
      if ((await this.#site.peek(signal)).captchaDialog) throw new Error(COVERED);
      if (!(await this.#site.press(next, signal)))
        throw new Error("its next-page control could not be pressed.");
      return this.#site.read(signal, (seen) => (isOld(seen) && !seen.parsed.captchaDialog ? GROWTH_MS : 0));
    });
    if (request.driver.scripts && page.parsed.next && isOld(page))
      throw new Error(page.parsed.captchaDialog ? COVERED : "the next page did not appear.");
    return page;
  }
}

/** Whether a person searched for something else in the tab that was held for `asked`. */
function strayed(asked: string, shown: string): boolean {
  const parameters = new URL(shown).searchParams;
  return [...new URL(asked).searchParams].some(
    ([name, value]) => parameters.has(name) && parameters.get(name) !== value,
  );
}
