import type { SearchEngine } from "../core/engine.js";
import type { Store, StoreContext } from "../core/store.js";
import type { Cooldown, CooldownScope, Pushback } from "./cooldowns.js";
import { cooldownOf, liftCooldown, startCooldown } from "./cooldowns.js";
import { EngineQueue, type Reservation } from "./engine-queue.js";
import { enqueue, waitFor } from "./limiter.js";
import { type Pace, type PacingOptions, paceOf } from "./options.js";
import { PaceStore } from "./pace-store.js";
import type { PaceRecord, SlotRequest } from "./record.js";

export { CooldownError, type CooldownScope } from "./cooldowns.js";
export type { Reservation } from "./engine-queue.js";

const MAX_JITTER = 0.25;

/** How long a request would have to wait, a cooldown included. */
export interface ScopeStatus {
  waitMs: number;
  cooldown?: Cooldown;
}

export type ReserveResult = { reservation: Reservation } | ({ reservation?: undefined } & ScopeStatus);

const UNPACED: Reservation = {
  waitMs: 0,
  nearTurn: async (signal) => signal?.throwIfAborted(),
  async send(signal, work) {
    signal?.throwIfAborted();
    return work();
  },
  cancel: async () => {},
};

/** Enforces each engine's rate limit and cooldowns, across all clients that share the store. */
export class Pacer {
  readonly #store: Store;
  readonly #options: PacingOptions | false;
  readonly #engines: SearchEngine[];
  readonly #queues = new Map<string, EngineQueue>();

  constructor(store: Store, options: PacingOptions | false = {}, engines: SearchEngine[] = []) {
    this.#store = store;
    this.#options = options;
    this.#engines = engines;
  }

  /** The wait and the cooldown that a search would meet now. It reserves nothing. */
  async status(scope: CooldownScope, context: StoreContext): Promise<ScopeStatus> {
    const pace = this.#paceOf(scope);
    if (!pace) return { waitMs: 0 };
    const slot = newSlotRequest(pace, true);
    return this.#queue(scope, pace).store.run(
      (record) => statusOf(record, scope, waitFor(record, slot)),
      context,
    );
  }

  /**
   * Reserves a slot, unless there is a cooldown or the slot is further off than `maxWaitMs`. A call that has
   * already spent `ageMs` on another engine goes ahead of the calls that are younger.
   */
  async reserve(
    scope: CooldownScope,
    request: { maxWaitMs: number; spendBurst: boolean; ageMs?: number },
    context: StoreContext,
  ): Promise<ReserveResult> {
    const pace = this.#paceOf(scope);
    if (!pace) return { reservation: UNPACED };
    const queue = this.#queue(scope, pace);
    const slot = newSlotRequest(pace, request.spendBurst);
    const { status, queuedAt } = await queue.store.run((record) => {
      const queuedAt = Math.max(0, record.now - Math.ceil(request.ageMs ?? 0));
      const status = statusOf(record, scope, waitFor(record, slot, queuedAt));
      if (status.cooldown || status.waitMs > Math.max(0, request.maxWaitMs)) return { status };
      enqueue(record, slot, queuedAt);
      return { status, queuedAt };
    }, context);
    if (queuedAt === undefined) return status;
    const entry = { scope, slot, queuedAt, context, overtakes: Boolean(request.ageMs) };
    return { reservation: queue.add(entry, status.waitMs) };
  }

  /** Starts a cooldown, and gives its length. */
  async coolDown(scope: CooldownScope, pushback: Pushback, context: StoreContext): Promise<number> {
    const pace = this.#paceOf(scope);
    if (!pace) return 0;
    const { cooldownMs } = pace;
    const queue = this.#queue(scope, pace);
    const lengthMs = await queue.store.run(
      (record) => startCooldown(record, scope, pushback, cooldownMs),
      context,
    );
    queue.wake();
    return lengthMs;
  }

  /** Ends a cooldown and resets its backoff. */
  async lift(scope: CooldownScope, context: StoreContext): Promise<void> {
    const pace = this.#paceOf(scope);
    if (pace) await this.#queue(scope, pace).store.run((record) => liftCooldown(record, scope), context);
  }

  #paceOf(scope: CooldownScope): Pace | undefined {
    const engine = this.#engines.find(({ name }) => name === scope.engine);
    return this.#options === false ? undefined : paceOf(this.#options, engine);
  }

  #queue({ engine }: CooldownScope, pace: Pace): EngineQueue {
    const queue = this.#queues.get(engine) ?? new EngineQueue(new PaceStore(this.#store, engine, pace));
    this.#queues.set(engine, queue);
    return queue;
  }
}

function newSlotRequest({ minGapMs, burst, refillMs }: Pace, spendBurst: boolean): SlotRequest {
  const jitter = Math.round(Math.random() * MAX_JITTER * 1000) / 1000;
  return { id: crypto.randomUUID(), minGapMs, burst, refillMs, spendBurst, jitter };
}

function statusOf(record: PaceRecord, scope: CooldownScope, waitMs: number): ScopeStatus {
  const cooldown = cooldownOf(record, scope);
  return cooldown ? { waitMs: Math.max(waitMs, cooldown.remainingMs), cooldown } : { waitMs };
}
