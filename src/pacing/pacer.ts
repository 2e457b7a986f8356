import type { Store, StoreContext } from "../core/store.js";
import {
  type Cooldown,
  type CooldownScope,
  cooldownOf,
  liftCooldown,
  type Pushback,
  startCooldown,
} from "./cooldowns.js";
import { EngineQueue, type Reservation } from "./engine-queue.js";
import { keepPlace, waitFor } from "./limiter.js";
import { type Pace, type PacingOptions, withDefaults } from "./options.js";
import { PaceStore } from "./pace-store.js";
import type { Booking, PaceRecord } from "./record.js";

export { CooldownError, type CooldownScope } from "./cooldowns.js";
export type { Reservation } from "./engine-queue.js";

const MAX_JITTER = 0.25;

/** How long a request would have to wait, a cooldown included. */
export interface ScopeStatus {
  waitMs: number;
  cooldown?: Cooldown;
}

type ReserveResult = { ticket: Reservation } | ({ ticket?: undefined } & ScopeStatus);

const UNPACED: Reservation = {
  waitMs: 0,
  nearTurn: async (signal) => signal?.throwIfAborted(),
  async send(signal, work) {
    signal?.throwIfAborted();
    return work();
  },
  cancel: async () => {},
};

/** Keeps each engine's pace and cooldowns, together with everyone who shares the store. */
export class Pacer {
  readonly #store: Store;
  readonly #pace?: Pace;
  readonly #lines = new Map<string, EngineQueue>();

  constructor(store: Store, options: PacingOptions | false | undefined) {
    this.#store = store;
    this.#pace = options === false ? undefined : withDefaults(options);
  }

  /** What a search would meet now. Books nothing. */
  async status(lane: CooldownScope, context: StoreContext): Promise<ScopeStatus> {
    if (!this.#pace) return { waitMs: 0 };
    const booking = newBooking(this.#pace, true);
    return this.#line(lane, this.#pace).ledger.run((record) => statusOf(record, lane, booking), context);
  }

  /**
   * Reserves a slot, unless there is a cooldown or the slot is further off than `maxWaitMs`. A call that has
   * already spent `ageMs` on another engine goes ahead of the calls that are younger.
   */
  async reserve(
    lane: CooldownScope,
    request: { maxWaitMs: number; spendBurst: boolean; ageMs?: number },
    context: StoreContext,
  ): Promise<ReserveResult> {
    if (!this.#pace) return { ticket: UNPACED };
    const line = this.#line(lane, this.#pace);
    const booking = newBooking(this.#pace, request.spendBurst);
    const { status, bookedAt } = await line.ledger.run((record) => {
      const bookedAt = Math.max(0, record.now - Math.ceil(request.ageMs ?? 0));
      const status = statusOf(record, lane, booking, bookedAt);
      if (status.cooldown || status.waitMs > Math.max(0, request.maxWaitMs)) return { status };
      keepPlace(record, booking, bookedAt);
      return { status, bookedAt };
    }, context);
    if (bookedAt === undefined) return status;
    return {
      ticket: line.join(
        { lane, booking, bookedAt, context, overtakes: Boolean(request.ageMs) },
        status.waitMs,
      ),
    };
  }

  /** Rests a lane, and gives the length of the rest. */
  async coolDown(lane: CooldownScope, pushback: Pushback, context: StoreContext): Promise<number> {
    if (!this.#pace) return 0;
    const { cooldownMs } = this.#pace;
    const line = this.#line(lane, this.#pace);
    const lengthMs = await line.ledger.run(
      (record) => startCooldown(record, lane, pushback, cooldownMs),
      context,
    );
    line.wake();
    return lengthMs;
  }

  /** Ends a lane's cooldown and forgets its strikes. */
  async lift(lane: CooldownScope, context: StoreContext): Promise<void> {
    if (this.#pace)
      await this.#line(lane, this.#pace).ledger.run((record) => liftCooldown(record, lane), context);
  }

  #line({ engine }: CooldownScope, pace: Pace): EngineQueue {
    const line = this.#lines.get(engine) ?? new EngineQueue(new PaceStore(this.#store, engine, pace));
    this.#lines.set(engine, line);
    return line;
  }
}

function newBooking({ minGapMs, burst, refillMs }: Pace, spendBurst: boolean): Booking {
  const jitter = Math.round(Math.random() * MAX_JITTER * 1000) / 1000;
  return { id: crypto.randomUUID(), minGapMs, burst, refillMs, spendBurst, jitter };
}

function statusOf(record: PaceRecord, lane: CooldownScope, booking: Booking, bookedAt?: number): ScopeStatus {
  const waitMs = waitFor(record, booking, bookedAt);
  const cooldown = cooldownOf(record, lane);
  return cooldown ? { waitMs: Math.max(waitMs, cooldown.remainingMs), cooldown } : { waitMs };
}
