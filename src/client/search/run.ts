import type PQueue from "p-queue";
import { errorFrom, reasonsOf } from "../../core/advice.js";
import type { SearchAnswer, Warning } from "../../core/answers.js";
import type { SearchEngine } from "../../core/engine.js";
import { isPageEngine } from "../../core/engine-kind.js";
import { isSearchwrightError, SearchwrightError } from "../../core/errors.js";
import { sleep } from "../../core/util/time.js";
import type { Pushback } from "../../pacing/cooldowns.js";
import { CooldownError, type CooldownScope } from "../../pacing/pacer.js";
import type { Call } from "../call.js";
import type { HeldTab, Release } from "../challenges/held-tab.js";
import { actionOf } from "../challenges/site.js";
import { apiScope, challengeKey, profileOf } from "../cooldown-scope.js";
import type { ClientParts } from "../parts.js";
import { inQueue } from "../queues.js";
import { isLostTab } from "../tabs.js";
import { type Deadline, TimeBudget } from "../time-budget.js";
import type { ClientEvent } from "../types.js";
import { answerFrom, bestOf, gradeOf } from "./answer.js";
import { attempt, type SearchQueues } from "./attempt/attempt.js";
import { PageAttempt } from "./attempt/page-attempt.js";
import { AttemptLog } from "./attempt-log.js";
import type { AttemptResult, SearchContext } from "./context.js";
import { asFailure, challengedWarning, skippedFailure } from "./failures.js";
import { firstRequest, type SearchRequest } from "./request.js";
import {
  type Candidate,
  type ChosenEngine,
  chooseEngine,
  fallbackTimeMs,
  maxWaitMs,
  type SkippedEngine,
  timeForEngineMs,
} from "./routing.js";

/** A cooldown can be lifted early, so a search that waits for its end checks again this often. */
const COOLDOWN_POLL_MS = 2000;

/** What all of a client's searches share. */
export interface SearchParts extends ClientParts, SearchQueues {
  /** Engines are chosen for one search at a time, so that each sees the reservations of the last. */
  choosing: PQueue;
}

/** A search that needs a person to go on. */
export interface PausedSearch {
  held: HeldTab;
  log: AttemptLog;
  /** Set when nobody will solve the challenge: the search goes on with the engines that it has not tried. */
  givenUp?: SearchwrightError;
}

/** The failover loop. It tries engines until one gives valid results, none is left, or a person is needed. */
export class SearchRun {
  readonly #parts: SearchParts;
  readonly #context: SearchContext;
  readonly #call: Call;
  readonly #earlier?: PausedSearch;
  readonly #log: AttemptLog;
  /** False once the strategy has given up, after which a challenge counts as a block. */
  readonly #mayAsk: boolean;
  readonly #warnings: Warning[] = [];
  /** The challenges met so far, each with the release of its claim. One goes to a person if no engine answers. */
  readonly #challenges = new Map<HeldTab, Release>();
  #profile?: Promise<string>;
  /** Set once the driver itself has failed, which rules out every page engine. */
  #driverDown = false;

  /** `earlier` is the pause that this run continues from. */
  constructor(
    parts: SearchParts,
    request: SearchRequest,
    call: Call,
    deadline: Deadline,
    earlier?: PausedSearch,
  ) {
    this.#parts = parts;
    this.#context = {
      ...parts,
      request,
      deadline,
      fallbackTimeMs: fallbackTimeMs(deadline.remainingMs()),
      warn: this.warn,
      coolDown: this.#coolDown.bind(this),
    };
    this.#call = call;
    this.#earlier = earlier;
    this.#mayAsk = !earlier?.givenUp;
    this.#log = earlier?.givenUp
      ? earlier.log.afterGivingUp(earlier.givenUp)
      : (earlier?.log.afterSolve() ?? new AttemptLog());
  }

  readonly warn = (warning: Warning): void => void this.#warnings.push(warning);

  async run(): Promise<SearchAnswer | PausedSearch> {
    const { deadline } = this.#context;
    try {
      await this.#search().catch((error: unknown) => {
        if (!deadline.signal.aborted) throw error;
      });
      deadline.throwIfCancelled();
      return this.#conclude();
    } finally {
      for (const release of this.#challenges.values()) release({ handOver: true });
    }
  }

  async #search(): Promise<void> {
    const { engines, merged } = this.#context.request;
    const left = this.#earlier ? await this.#resume(this.#earlier.held) : engines;
    const together = left.filter((engine) => merged.includes(engine));
    const ended = await Promise.allSettled(together.map((engine) => this.#failOver([engine])));
    for (const each of ended) if (each.status === "rejected") throw each.reason;
    if (!this.#isDone()) await this.#failOver(left.filter((engine) => !together.includes(engine)));
  }

  /** Reads the tab that a person has cleared, if there is one, and gives the engines that are still to try. */
  async #resume(held: HeldTab): Promise<SearchEngine[]> {
    const { request } = this.#context;
    const { attempts, engineResults } = this.#log;
    const engines = request.engines.filter((each) => !engineResults.some(({ engine }) => engine === each));
    if (!this.#mayAsk) {
      for (const { engine, action } of attempts)
        if (action) this.warn(challengedWarning(engine, action === "login"));
      return engines.filter(({ name }) => !attempts.some((each) => each.engine === name));
    }
    const engine = engines.find(({ name }) => name === held.site.engine);
    if (!engine || !isPageEngine(engine)) return engines;
    const others = engines.filter((each) => each !== engine);
    const target = { engine, scope: await this.#scopeOf(engine), first: firstRequest(request, engine) };
    const tab = held.take(request.key);
    const result =
      tab &&
      (await this.#try(target, () => new PageAttempt(this.#context, { ...target, tab }).readCleared(), true));
    return result === "tried" ? others : [engine, ...others];
  }

  async #failOver(engines: SearchEngine[]): Promise<void> {
    let left = await this.#candidates(engines);
    let mayRetry = true;
    let queuedAt: number | undefined;
    while (left.length > 0) {
      const { chosen, skipped } = await inQueue(this.#parts.choosing, this.#context.deadline.signal, () => {
        const ageMs = queuedAt === undefined ? 0 : performance.now() - queuedAt;
        queuedAt ??= performance.now();
        return chooseEngine(this.#context, left, ageMs);
      });
      for (const { engine, cooldown } of skipped) {
        if (cooldown?.reason === "challenge") this.warn(challengedWarning(engine.name, cooldown.signIn));
      }
      if (!chosen) {
        if (await this.#waitForCooldown(skipped)) continue;
        return;
      }
      const { waitMs } = chosen.reservation;
      if (waitMs > 0) this.#emit({ type: "wait", engine: chosen.engine.name, waitMs });
      const result = await this.#try(chosen, () => this.#attempt(chosen, left), mayRetry);
      if (result === "crashed") mayRetry = false;
      if (result !== "tried") continue;
      if (this.#isDone()) return;
      left = left.filter(({ engine }) => engine !== chosen.engine && this.#canAsk(engine));
    }
  }

  #attempt(chosen: ChosenEngine, candidates: Candidate[]): Promise<AttemptResult> {
    const context = this.#context;
    const ms = timeForEngineMs(context, chosen.engine, candidates);
    if (ms >= context.deadline.remainingMs()) return attempt(context, chosen, this.#parts);
    return new TimeBudget(Math.max(0, ms))
      .run(chosen.engine.name, this.#call.signal, (deadline) =>
        attempt({ ...context, deadline }, chosen, this.#parts),
      )
      .finally(() => chosen.reservation.cancel());
  }

  /**
   * With no engine to ask now, waits for a cooldown that ends in time. False if there is none, or if results or a
   * held challenge can end the search sooner. Each skipped engine is then recorded as an attempt.
   */
  async #waitForCooldown(skipped: SkippedEngine[]): Promise<boolean> {
    const { request, deadline, heldTabs } = this.#context;
    const heldFor = ({ scope }: SkippedEngine): HeldTab | undefined =>
      this.#mayAsk ? heldTabs.find(challengeKey(scope)) : undefined;
    const { engine, waitMs, cooldown } = skipped.reduce((a, b) => (b.waitMs < a.waitMs ? b : a));
    const canEndNow =
      this.#challenges.size > 0 ||
      skipped.some(heldFor) ||
      bestOf(this.#log.engineResults, request).length > 0;
    if (!canEndNow && request.merged.length === 0 && cooldown && waitMs < maxWaitMs(deadline.remainingMs())) {
      this.#emit({ type: "wait", engine: engine.name, waitMs });
      await sleep(Math.min(cooldown.remainingMs + 1, COOLDOWN_POLL_MS), deadline.signal);
      return true;
    }
    for (const each of skipped) {
      const held = heldFor(each);
      const result = held ? this.#keepChallenge(held) : skippedFailure(each.engine.name, each);
      this.#record({ ...each.scope, durationMs: 0, result });
    }
    return false;
  }

  /** Runs and records one attempt. Anything but `tried` leaves the engine to be asked again. */
  async #try(
    { engine, scope }: Candidate,
    work: () => Promise<AttemptResult>,
    mayRetry: boolean,
  ): Promise<"tried" | "not-sent" | "crashed"> {
    const began = performance.now();
    const ended = await work().catch((error: unknown): AttemptResult => {
      this.#context.deadline.throwIfCancelled();
      if (isSearchwrightError(error, "store_unavailable")) throw error;
      if (error instanceof CooldownError) return { kind: "not-sent" };
      return { kind: "failed", error: asFailure(engine.name, error) };
    });
    if (ended.kind === "not-sent") return ended.kind;
    const result =
      ended.kind === "results"
        ? ended.results
        : ended.kind === "failed"
          ? ended.error
          : this.#keepChallenge(ended.held);
    const crashed = mayRetry && isLostTab(result);
    this.#record({ ...scope, durationMs: performance.now() - began, result, superseded: crashed });
    this.#driverDown ||=
      isSearchwrightError(result, "profile_in_use") ||
      (isSearchwrightError(result, "browser_unavailable") && !isLostTab(result));
    return crashed ? "crashed" : "tried";
  }

  /** Claims the held tab until the run ends, and gives the error that the attempt is recorded with. */
  #keepChallenge(held: HeldTab): SearchwrightError {
    if (!this.#challenges.has(held)) this.#challenges.set(held, held.claim());
    const action = actionOf(held.site);
    return new SearchwrightError(this.#mayAsk ? "action_required" : "blocked", held.need, { action });
  }

  async #coolDown(scope: CooldownScope, pushback: Pushback): Promise<void> {
    const durationMs = await this.#parts.options.pacer.coolDown(scope, pushback, this.#context);
    if (durationMs <= 0) return;
    this.#log.noteRetry(durationMs);
    this.#emit({
      type: "cooldown",
      engine: scope.engine,
      driver: scope.driver,
      durationMs,
      reason: pushback.reason,
    });
  }

  #record(entry: Parameters<AttemptLog["add"]>[0]): void {
    this.#emit({ type: "attempt", ...this.#log.add(entry) });
  }

  #emit(event: ClientEvent): void {
    this.#parts.events.emit(event);
    this.#call.onEvent(event);
  }

  #canAsk(engine: SearchEngine): boolean {
    return !this.#driverDown || !isPageEngine(engine);
  }

  #isDone(): boolean {
    const { request } = this.#context;
    return this.#log.engineResults.some((found) => gradeOf(found, request) === "valid") || this.#asksFirst();
  }

  #asksFirst(): boolean {
    return this.#mayAsk && this.#call.strategy.askFirst === true && this.#challenges.size > 0;
  }

  #conclude(): SearchAnswer | PausedSearch {
    const { request, deadline } = this.#context;
    const { attempts, engineResults } = this.#log;
    const [best, ...others] = bestOf(engineResults, request);
    const challenges = this.#mayAsk ? [...this.#challenges.keys()] : [];
    const held = challenges.find((each) => each.isPending) ?? challenges[0];
    if (held && (!best || this.#asksFirst())) return { held, log: this.#log };
    if (best) return answerFrom([best, ...others], request, attempts, this.#warnings);
    const { aborted, reason } = deadline.signal;
    throw aborted
      ? errorFrom({ code: "timeout", reasons: reasonsOf(reason), attempts })
      : this.#log.failure();
  }

  async #candidates(engines: SearchEngine[]): Promise<Candidate[]> {
    const { request, deadline } = this.#context;
    const candidates: Candidate[] = [];
    for (const engine of engines) {
      try {
        if (this.#canAsk(engine)) candidates.push({ engine, scope: await this.#scopeOf(engine) });
      } catch (error) {
        deadline.signal.throwIfAborted();
        this.#driverDown = true;
        const result = asFailure(engine.name, error);
        this.#record({ engine: engine.name, driver: request.driver.name, durationMs: 0, result });
      }
    }
    return candidates;
  }

  async #scopeOf(engine: SearchEngine): Promise<CooldownScope> {
    if (!isPageEngine(engine)) return apiScope(engine.name);
    const { options, request, deadline } = this.#context;
    this.#profile ??= profileOf(options, request.driver, deadline.signal).then(({ id, warnings }) => {
      warnings.forEach(this.warn);
      return id;
    });
    return { engine: engine.name, driver: request.driver.name, profile: await this.#profile };
  }
}
