import type { StoreContext } from "../core/store.js";
import { abortable } from "../core/util/time.js";
import { CooldownError, type CooldownScope, cooldownOf } from "./cooldowns.js";
import { enqueue, forecast, markFinished, markStarted, removeSlot } from "./limiter.js";
import type { PaceStore } from "./pace-store.js";
import type { PaceRecord, SlotRequest } from "./record.js";

/** How often waiting calls poll the store, which is how they learn what other processes did. */
const POLL_MS = 250;
const MIN_POLL_MS = 5;
/** How long before its slot a call is told to open its tab. */
const NEAR_MS = 1000;
/** How long an entry's lease is renewed while its call is not waiting, so that a hung browser blocks nobody. */
const IDLE_RENEWAL_MS = 10_000;

/** A slot in an engine's queue. Its waits reject with `CooldownError` if a cooldown began meanwhile. */
export interface Reservation {
  /** The wait that was expected when the slot was reserved. */
  waitMs: number;
  /** Resolves shortly before the slot is due, which is the time to open a tab. */
  nearTurn(signal?: AbortSignal): Promise<void>;
  /** Waits for the slot and runs `work`, which makes the one request. The next gap counts from its end. */
  send<T>(signal: AbortSignal | undefined, work: () => Promise<T>): Promise<T>;
  /** Releases the slot. It never rejects, and does nothing once `work` has begun. */
  cancel(): Promise<void>;
}

/** This process's side of a reservation. */
interface QueueEntry {
  scope: CooldownScope;
  slot: SlotRequest;
  queuedAt: number;
  /** It failed over from another engine, and may have been put ahead of calls that already have a tab. */
  overtakes: boolean;
  context: StoreContext;
  /** Set while the call waits in `nearTurn` or `send`. */
  waiter?: SlotWaiter;
  renewUntil: number;
}

type SlotWaiter = { goal: "near" | "send"; resolve(): void; reject(error: unknown): void };
/** An entry, and the waiter that it had when the poll began. */
type PolledEntry = { entry: QueueEntry; waiter?: SlotWaiter };

/** One client's reservations for one engine. A single poll of the store serves them all. */
export class EngineQueue {
  readonly #entries = new Set<QueueEntry>();
  #timer?: NodeJS.Timeout;
  #polling = false;
  #pollAgain = false;

  constructor(readonly store: PaceStore) {}

  add(queued: Omit<QueueEntry, "renewUntil">, waitMs: number): Reservation {
    const entry: QueueEntry = { ...queued, renewUntil: performance.now() + IDLE_RENEWAL_MS };
    this.#entries.add(entry);
    if (this.#entries.size === 1) this.#schedule(POLL_MS);
    return {
      waitMs,
      nearTurn: (signal) => this.#wait(entry, "near", signal),
      send: (signal, work) => this.#send(entry, signal, work),
      cancel: () => this.#remove(entry),
    };
  }

  /** Polls at once, because the record has changed. */
  wake(): void {
    if (this.#polling) this.#pollAgain = true;
    else void this.#poll();
  }

  async #send<T>(entry: QueueEntry, signal: AbortSignal | undefined, work: () => Promise<T>): Promise<T> {
    await this.#wait(entry, "send", signal);
    if (signal?.aborted) {
      void this.#remove(entry);
      throw signal.reason;
    }
    this.#entries.delete(entry);
    try {
      return await work();
    } finally {
      const recorded = this.#update(entry, (record) => markFinished(record, entry.slot));
      if (!signal?.aborted) await recorded;
    }
  }

  async #wait(entry: QueueEntry, goal: SlotWaiter["goal"], signal: AbortSignal | undefined): Promise<void> {
    try {
      signal?.throwIfAborted();
      if (!this.#entries.has(entry)) throw new Error("This reservation has been used or cancelled.");
      const reached = new Promise<void>((resolve, reject) => {
        entry.waiter = { goal, resolve, reject };
      });
      this.wake();
      await abortable(reached, signal);
    } catch (error) {
      void this.#remove(entry);
      throw error;
    }
  }

  async #remove(entry: QueueEntry): Promise<void> {
    if (!this.#entries.delete(entry)) return;
    entry.waiter?.reject(new Error("The reservation was cancelled."));
    if (this.#entries.size === 0) clearTimeout(this.#timer);
    await this.#update(entry, (record) => removeSlot(record, entry.slot.id));
  }

  /** A failed update is ignored: queued and in-flight requests expire by themselves, which only slows the pace. */
  async #update(entry: QueueEntry, step: (record: PaceRecord) => void): Promise<void> {
    await this.store.run(step, entry.context).catch(() => {});
    this.wake();
  }

  async #poll(): Promise<void> {
    clearTimeout(this.#timer);
    const polls = this.#active().map((entry): PolledEntry => ({ entry, waiter: entry.waiter }));
    const first = polls.find(({ waiter }) => waiter) ?? polls[0];
    if (!first) return;
    this.#polling = true;
    let delayMs = POLL_MS;
    try {
      const live = (): PolledEntry[] => polls.filter(({ entry }) => this.#entries.has(entry));
      const waits = await this.store.run((record) => grantDueSlots(record, live()), first.entry.context);
      for (const [{ entry, waiter }, wait] of waits) {
        if (wait instanceof CooldownError) waiter?.reject(wait);
        else if (wait > 0) delayMs = Math.min(delayMs, wait);
        else {
          entry.waiter = undefined;
          entry.renewUntil = waiter?.goal === "near" ? performance.now() + IDLE_RENEWAL_MS : 0;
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

  /** The entries whose leases are still renewed. */
  #active(): QueueEntry[] {
    return [...this.#entries].filter((entry) => entry.waiter || performance.now() < entry.renewUntil);
  }

  #schedule(delayMs: number): void {
    clearTimeout(this.#timer);
    const entries = this.#active();
    if (entries.length === 0) return;
    this.#timer = setTimeout(() => this.wake(), delayMs);
    if (!entries.some((entry) => entry.waiter)) this.#timer.unref();
  }
}

/**
 * Renews the leases and starts the requests that are due, in the same atomic update that checks for a cooldown.
 * Gives each waiter's remaining wait in ms, or the cooldown that ends it.
 */
function grantDueSlots(record: PaceRecord, polls: PolledEntry[]): Map<PolledEntry, number | CooldownError> {
  const outcomes = new Map<PolledEntry, number | CooldownError>();
  for (const poll of polls) {
    const { scope, slot, queuedAt } = poll.entry;
    const cooldown = cooldownOf(record, scope);
    if (cooldown) removeSlot(record, slot.id);
    else enqueue(record, slot, queuedAt);
    if (cooldown && poll.waiter) outcomes.set(poll, new CooldownError(cooldown));
  }
  // A call that holds a tab must not wait behind one that may be waiting for that tab, which would deadlock. So
  // pagination skips all searches that have no tab yet, and a search skips those that overtook it.
  const withoutTab = polls.filter(({ waiter }) => !waiter).map(({ entry }) => entry);
  const waits = forecast(record);
  const waitsSkipping = (skipped: QueueEntry[]): Map<string, number> => {
    const others = record.queue.filter(({ id }) => !skipped.some(({ slot }) => slot.id === id));
    return skipped.length === 0 ? waits : forecast(record, others);
  };
  const pageWaits = waitsSkipping(withoutTab);
  const sendWaits = waitsSkipping(withoutTab.filter(({ overtakes }) => overtakes));
  for (const poll of polls) {
    const { slot } = poll.entry;
    const isSending = poll.waiter?.goal === "send";
    const searchWaits = isSending ? sendWaits : waits;
    const waitMs = (slot.spendBurst ? searchWaits : pageWaits).get(slot.id);
    if (!poll.waiter || waitMs === undefined) continue;
    if (isSending && waitMs === 0) markStarted(record, slot);
    outcomes.set(poll, isSending ? waitMs : waitMs - NEAR_MS);
  }
  return outcomes;
}
