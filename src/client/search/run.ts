import type PQueue from "p-queue";
import type { SearchAnswer, Warning } from "../../core/answers.js";
import type { SearchEngine } from "../../core/engine.js";
import { isSearchwrightError, messageOf, SearchwrightError } from "../../core/errors.js";
import { sleep } from "../../core/util/time.js";
import { CooldownError, type CooldownScope } from "../../pacing/pacer.js";
import type { Call } from "../call.js";
import type { HeldTab, Release } from "../challenges/held-tab.js";
import type { HeldTabs } from "../challenges/held-tabs.js";
import type { ChallengeSite } from "../challenges/site.js";
import { actionOf } from "../challenges/site.js";
import { apiLane, obstacleKey, profileOf } from "../cooldown-scope.js";
import type { Events } from "../events.js";
import { inQueue } from "../queues.js";
import type { ResolvedOptions } from "../resolved-options.js";
import { isLostTab } from "../tabs.js";
import type { Deadline } from "../time-budget.js";
import type { ClientEvent } from "../types.js";
import type { ContentWorkers } from "../workers/content-workers.js";
import { asFailure, attempt, firstRequest, isPageEngine, type Waiting } from "./attempt.js";
import { AttemptLog, type Progress } from "./attempt-log.js";
import { challengedWarning, type EngineResults, type SearchContext } from "./context.js";
import { answerFrom, bestOf, gradeOf, passedFailure } from "./outcome.js";
import { PageAttempt } from "./page-attempt.js";
import type { SearchRequest } from "./request.js";
import { type Candidate, chooseEngine, maxWaitMs, type SkippedEngine } from "./routing.js";

/** A cooldown can be lifted early, so a search that waits one out looks again this often. */
const COOLDOWN_LOOK_MS = 2000;

/** What all of a client's searches share. */
export interface SearchParts extends Waiting {
  setup: ResolvedOptions;
  desk: HeldTabs;
  events: Events;
  workers: ContentWorkers;
  /** Engines are chosen for one search at a time, so that each sees the bookings of the last. */
  choosing: PQueue;
}

/** A search that needs a person to go on. */
export interface PausedSearch extends Progress {
  held: HeldTab;
  /** Set when nobody will solve it: the search goes on with the engines that it has not tried. */
  givenUp?: SearchwrightError;
}

/** One stretch of a search: tries engines until one answers soundly, none is left, or a person is needed. */
export class SearchRun implements SearchContext {
  readonly setup: ResolvedOptions;
  readonly request: SearchRequest;
  readonly deadline: Deadline;
  readonly workers: ContentWorkers;
  readonly #parts: SearchParts;
  readonly #call: Call;
  readonly #warnings: Warning[] = [];
  /** Challenges kept in reserve for when no engine is left, each with the release of its claim. */
  readonly #challenges = new Map<HeldTab, Release>();
  #tally = new AttemptLog();
  #profile?: Promise<string>;
  /** Set once the driver itself has failed, which every page engine would run into. */
  #driverDown = false;
  #mayAsk = true;

  constructor(parts: SearchParts, request: SearchRequest, call: Call, deadline: Deadline) {
    this.setup = parts.setup;
    this.workers = parts.workers;
    this.request = request;
    this.deadline = deadline;
    this.#parts = parts;
    this.#call = call;
  }

  readonly warn = (warning: Warning): void => void this.#warnings.push(warning);

  emit(event: ClientEvent): void {
    if (event.type === "cooldown") this.#tally.noteRetry(event.durationMs);
    this.#parts.events.emit(event);
    this.#call.onEvent(event);
  }

  hold(obstacle: ChallengeSite): SearchwrightError {
    try {
      return this.#meet(this.#parts.desk.hold(obstacle));
    } catch (error) {
      return asFailure(obstacle.engine ?? "", error);
    }
  }

  /** `earlier` is where the last stretch stopped, if this is not the first. */
  async run(earlier?: PausedSearch): Promise<SearchAnswer | PausedSearch> {
    try {
      await this.#search(earlier).catch((error: unknown) => {
        if (!this.deadline.signal.aborted) throw error;
      });
      this.deadline.throwIfCancelled();
      return this.#conclude();
    } finally {
      for (const release of this.#challenges.values()) release({ handOver: true });
    }
  }

  async #search(earlier?: PausedSearch): Promise<void> {
    const left = earlier ? await this.#pickUp(earlier) : this.request.engines;
    const together = left.filter((engine) => this.request.merged.includes(engine));
    const ended = await Promise.allSettled(together.map((engine) => this.#tryInTurn([engine])));
    for (const each of ended) if (each.status === "rejected") throw each.reason;
    if (!this.#isDone()) await this.#tryInTurn(left.filter((engine) => !together.includes(engine)));
  }

  /** Takes up where a challenge stopped the search, and gives the engines that are still to try. */
  async #pickUp(earlier: PausedSearch): Promise<SearchEngine[]> {
    const { attempts, findings, held, givenUp } = earlier;
    const engines = this.request.engines.filter((each) => !findings.some(({ engine }) => engine === each));
    if (givenUp) {
      this.#mayAsk = false;
      this.#tally = AttemptLog.givenUp(earlier, givenUp);
      for (const { engine, action } of attempts)
        if (action) this.warn(challengedWarning(engine, action === "login"));
      return engines.filter(({ name }) => !attempts.some((each) => each.engine === name));
    }
    this.#tally = new AttemptLog(earlier);
    const engine = engines.find(({ name }) => name === held.site.engine);
    if (!engine || !isPageEngine(engine)) return engines;
    const others = engines.filter((each) => each !== engine);
    const target = { engine, lane: await this.#laneOf(engine), first: firstRequest(this, engine) };
    const tab = held.take(this.request.key);
    const result =
      tab && (await this.#try(target, () => new PageAttempt(this, { ...target, tab }).readCleared(), true));
    return result === "tried" ? others : [engine, ...others];
  }

  async #tryInTurn(engines: SearchEngine[]): Promise<void> {
    const { signal } = this.deadline;
    let left = await this.#candidates(engines);
    let mayRetry = true;
    let queuedAt: number | undefined;
    while (left.length > 0) {
      const { turn, passed } = await inQueue(this.#parts.choosing, signal, () => {
        const ageMs = queuedAt === undefined ? 0 : performance.now() - queuedAt;
        queuedAt ??= performance.now();
        return chooseEngine(this, left, ageMs);
      });
      for (const { engine, cooldown } of passed) {
        if (cooldown?.reason === "challenge") this.warn(challengedWarning(engine.name, cooldown.signIn));
      }
      if (!turn) {
        if (await this.#waitOut(passed)) continue;
        return;
      }
      const { waitMs } = turn.ticket;
      if (waitMs > 0) this.emit({ type: "wait", engine: turn.engine.name, waitMs });
      const result = await this.#try(turn, () => attempt(this, turn, this.#parts), mayRetry);
      if (result === "crashed") mayRetry = false;
      if (result !== "tried") continue;
      if (this.#isDone()) return;
      left = left.filter(({ engine }) => engine !== turn.engine && this.#canAsk(engine));
    }
  }

  /** With no engine to ask now: joins a held challenge, waits for a cooldown that ends in time, or records why not. */
  async #waitOut(passed: SkippedEngine[]): Promise<boolean> {
    const heldFor = ({ lane }: SkippedEngine): HeldTab | undefined =>
      this.#mayAsk ? this.#parts.desk.find(obstacleKey(lane)) : undefined;
    const { engine, waitMs, cooldown } = passed.reduce((a, b) => (b.waitMs < a.waitMs ? b : a));
    const hasRecourse =
      this.#challenges.size > 0 ||
      passed.some(heldFor) ||
      bestOf(this.#tally.findings, this.request).length > 0;
    if (!hasRecourse && this.request.merged.length === 0 && cooldown && waitMs < maxWaitMs(this)) {
      this.emit({ type: "wait", engine: engine.name, waitMs });
      await sleep(Math.min(cooldown.remainingMs + 1, COOLDOWN_LOOK_MS), this.deadline.signal);
      return true;
    }
    for (const each of passed) {
      const held = heldFor(each);
      this.#record(each.lane, 0, held ? this.#meet(held) : passedFailure(each));
    }
    return false;
  }

  /** Runs and records one attempt. Anything but `tried` leaves the engine to be asked again. */
  async #try(
    { engine, lane }: Candidate,
    work: () => Promise<EngineResults | undefined>,
    mayRetry: boolean,
  ): Promise<"tried" | "unsent" | "crashed"> {
    const began = performance.now();
    const outcome = await work().catch((error: unknown) => {
      this.deadline.throwIfCancelled();
      if (isSearchwrightError(error, "store_unavailable")) throw error;
      return error instanceof CooldownError ? undefined : asFailure(engine.name, error);
    });
    if (!outcome) return "unsent";
    const crashed = mayRetry && isLostTab(outcome);
    this.#record(lane, performance.now() - began, outcome, !crashed);
    this.#driverDown ||=
      isSearchwrightError(outcome, "profile_in_use") ||
      (isSearchwrightError(outcome, "browser_unavailable") && !isLostTab(outcome));
    return crashed ? "crashed" : "tried";
  }

  #meet(held: HeldTab): SearchwrightError {
    if (!this.#challenges.has(held)) this.#challenges.set(held, held.claim());
    const action = actionOf(held.site);
    return new SearchwrightError(this.#mayAsk ? "action_required" : "blocked", held.need, { action });
  }

  #record(...entry: Parameters<AttemptLog["add"]>): void {
    this.emit({ type: "attempt", ...this.#tally.add(...entry) });
  }

  #canAsk(engine: SearchEngine): boolean {
    return !this.#driverDown || !isPageEngine(engine);
  }

  #isDone(): boolean {
    return (
      this.#tally.findings.some((finding) => gradeOf(finding, this.request) === "sound") || this.#asksNow()
    );
  }

  #asksNow(): boolean {
    return this.#mayAsk && this.#call.strategy.askFirst === true && this.#challenges.size > 0;
  }

  #conclude(): SearchAnswer | PausedSearch {
    const { attempts, findings } = this.#tally;
    const [best, ...others] = bestOf(findings, this.request);
    const challenges = this.#mayAsk ? [...this.#challenges.keys()] : [];
    const held = challenges.find((each) => each.isPending) ?? challenges[0];
    if (held && (!best || this.#asksNow())) return { held, attempts, findings };
    if (best) return answerFrom([best, ...others], this.request, attempts, this.#warnings);
    const { aborted, reason } = this.deadline.signal;
    throw aborted ? new SearchwrightError("timeout", messageOf(reason), { attempts }) : this.#tally.failure();
  }

  async #candidates(engines: SearchEngine[]): Promise<Candidate[]> {
    const candidates: Candidate[] = [];
    for (const engine of engines) {
      try {
        if (this.#canAsk(engine)) candidates.push({ engine, lane: await this.#laneOf(engine) });
      } catch (error) {
        this.deadline.signal.throwIfAborted();
        this.#driverDown = true;
        this.#record(
          { engine: engine.name, driver: this.request.driver.name },
          0,
          asFailure(engine.name, error),
        );
      }
    }
    return candidates;
  }

  async #laneOf(engine: SearchEngine): Promise<CooldownScope> {
    if (!isPageEngine(engine)) return apiLane(engine.name);
    const { driver } = this.request;
    this.#profile ??= profileOf(this.setup, driver, this.deadline.signal).then(({ id, warnings }) => {
      warnings.forEach(this.warn);
      return id;
    });
    return { engine: engine.name, driver: driver.name, profile: await this.#profile };
  }
}
