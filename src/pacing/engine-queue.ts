import type { StoreContext } from "../core/store.js";
import { abortable } from "../core/util/time.js";
import { CooldownError, type CooldownScope, cooldownOf } from "./cooldowns.js";
import { forecast, keepPlace, land, takeOff, withdraw } from "./limiter.js";
import type { PaceStore } from "./pace-store.js";
import type { Booking, PaceRecord } from "./record.js";

/** How soon a waiting call learns what other processes did. */
const POLL_MS = 250;
const MIN_POLL_MS = 5;
/** How long before its turn a call is told to get its tab ready. */
const NEAR_MS = 1000;
/** How long a place is renewed for a call that is not waiting at it, so that a hung browser holds nobody up. */
const AWAY_MS = 10_000;

/** A place in an engine's queue. Its waits reject with `CooldownError` if a cooldown began meanwhile. */
export interface Reservation {
  /** The wait that was expected at booking. */
  waitMs: number;
  /** Resolves shortly before the turn: the time to open a tab. */
  nearTurn(signal?: AbortSignal): Promise<void>;
  /** Waits for the turn and runs `work`, which makes the one request. The next gap counts from its end. */
  send<T>(signal: AbortSignal | undefined, work: () => Promise<T>): Promise<T>;
  /** Gives the place up. It never rejects, and does nothing once `work` has begun. */
  cancel(): Promise<void>;
}

export interface Place {
  lane: CooldownScope;
  booking: Booking;
  bookedAt: number;
  /** It failed over from another engine, and may have been put ahead of calls that already have a tab. */
  overtakes: boolean;
  context: StoreContext;
}

type Goal = "near" | "send";
type Waiter = { goal: Goal; resolve(): void; reject(error: unknown): void };
type Member = Place & { waiter?: Waiter; renewUntil: number };
type Poll = { member: Member; waiter?: Waiter };
/** The time left until the goal, or what ended the wait. */
type Verdict = number | CooldownError;

/** One client's tickets for one engine. A single poll of the store serves them all. */
export class EngineQueue {
  readonly #members = new Set<Member>();
  #timer?: NodeJS.Timeout;
  #polling = false;
  #pollAgain = false;

  constructor(readonly ledger: PaceStore) {}

  join(place: Place, waitMs: number): Reservation {
    const member: Member = { ...place, renewUntil: performance.now() + AWAY_MS };
    this.#members.add(member);
    if (this.#members.size === 1) this.#schedule(POLL_MS);
    return {
      waitMs,
      nearTurn: (signal) => this.#wait(member, "near", signal),
      send: (signal, work) => this.#send(member, signal, work),
      cancel: () => this.#leave(member),
    };
  }

  /** Has the waiting calls look at the record again, now that it has changed. */
  wake(): void {
    if (this.#polling) this.#pollAgain = true;
    else void this.#poll();
  }

  async #send<T>(member: Member, signal: AbortSignal | undefined, work: () => Promise<T>): Promise<T> {
    await this.#wait(member, "send", signal);
    if (signal?.aborted) {
      void this.#leave(member);
      throw signal.reason;
    }
    this.#members.delete(member);
    try {
      return await work();
    } finally {
      const landed = this.#report(member, (record) => land(record, member.booking));
      if (!signal?.aborted) await landed;
    }
  }

  async #wait(member: Member, goal: Goal, signal: AbortSignal | undefined): Promise<void> {
    try {
      signal?.throwIfAborted();
      if (!this.#members.has(member)) throw new Error("This ticket has been used or cancelled.");
      const reached = new Promise<void>((resolve, reject) => {
        member.waiter = { goal, resolve, reject };
      });
      this.wake();
      await abortable(reached, signal);
    } catch (error) {
      void this.#leave(member);
      throw error;
    }
  }

  async #leave(member: Member): Promise<void> {
    if (!this.#members.delete(member)) return;
    member.waiter?.reject(new Error("The ticket was cancelled."));
    if (this.#members.size === 0) clearTimeout(this.#timer);
    await this.#report(member, (record) => withdraw(record, member.booking.id));
  }

  /** A report that is lost does no harm: places and flights expire, which errs on the slow side. */
  async #report(member: Member, step: (record: PaceRecord) => void): Promise<void> {
    await this.ledger.run(step, member.context).catch(() => {});
    this.wake();
  }

  async #poll(): Promise<void> {
    clearTimeout(this.#timer);
    const polls = this.#present().map((member): Poll => ({ member, waiter: member.waiter }));
    const asking = polls.find(({ waiter }) => waiter) ?? polls[0];
    if (!asking) return;
    this.#polling = true;
    let delayMs = POLL_MS;
    try {
      const verdicts = await this.ledger.run((record) => {
        const live = polls.filter(({ member }) => this.#members.has(member));
        return judge(record, live);
      }, asking.member.context);
      for (const [{ member, waiter }, verdict] of verdicts) {
        if (typeof verdict !== "number") waiter?.reject(verdict);
        else if (verdict > 0) delayMs = Math.min(delayMs, verdict);
        else {
          member.waiter = undefined;
          member.renewUntil = waiter?.goal === "near" ? performance.now() + AWAY_MS : 0;
          waiter?.resolve();
        }
      }
    } catch (error) {
      for (const { waiter } of polls) waiter?.reject(error);
    }
    this.#polling = false;
    this.#schedule(this.#pollAgain ? 0 : Math.max(delayMs, MIN_POLL_MS));
    this.#pollAgain = false;
  }

  #present(): Member[] {
    const now = performance.now();
    return [...this.#members].filter((member) => member.waiter || now < member.renewUntil);
  }

  #schedule(delayMs: number): void {
    clearTimeout(this.#timer);
    const members = this.#present();
    if (members.length === 0) return;
    this.#timer = setTimeout(() => this.wake(), delayMs);
    if (!members.some((member) => member.waiter)) this.#timer.unref();
  }
}

/** Renews the places, and starts those whose turn it is in the same step that finds no cooldown. */
function judge(record: PaceRecord, polls: Poll[]): Map<Poll, Verdict> {
  const verdicts = new Map<Poll, Verdict>();
  for (const poll of polls) {
    const { lane, booking, bookedAt } = poll.member;
    const cooldown = cooldownOf(record, lane);
    if (cooldown) withdraw(record, booking.id);
    else keepPlace(record, booking, bookedAt);
    if (cooldown && poll.waiter) verdicts.set(poll, new CooldownError(cooldown));
  }
  // A call that holds a tab must not wait behind one that may be waiting for that tab, which would deadlock. So
  // pagination skips all searches that have no tab yet, and a search skips those that overtook it.
  const withoutTab = polls.filter(({ waiter }) => !waiter).map(({ member }) => member);
  const waits = forecast(record);
  const waitsSkipping = (skipped: Member[]): Map<string, number> => {
    const ids = new Set(skipped.map(({ booking }) => booking.id));
    return ids.size === 0
      ? waits
      : forecast(
          record,
          record.queue.filter(({ id }) => !ids.has(id)),
        );
  };
  const pageWaits = waitsSkipping(withoutTab);
  const sendWaits = waitsSkipping(withoutTab.filter(({ overtakes }) => overtakes));
  for (const poll of polls) {
    const { id, spendBurst } = poll.member.booking;
    const searchWaits = poll.waiter?.goal === "send" ? sendWaits : waits;
    const waitMs = (spendBurst ? searchWaits : pageWaits).get(id);
    if (!poll.waiter || waitMs === undefined) continue;
    if (poll.waiter.goal === "send" && waitMs === 0) takeOff(record, poll.member.booking);
    verdicts.set(poll, poll.waiter.goal === "send" ? waitMs : waitMs - NEAR_MS);
  }
  return verdicts;
}
