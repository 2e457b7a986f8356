import { SearchwrightError } from "../core/errors.js";
import type { Store, StoreChange, StoreContext } from "../core/store.js";
import { expireBackoff } from "./cooldowns.js";
import { expire } from "./limiter.js";
import type { Pace } from "./options.js";
import { emptyRecord, type PaceRecord, parseRecord, setClock } from "./record.js";

const DAY_MS = 86_400_000;

interface PendingStep {
  step(record: PaceRecord): unknown;
  context: StoreContext;
  resolve(result: unknown): void;
  reject(error: unknown): void;
}

/** `results` is missing if the record has a newer format. `damaged` is the text of a record that could not be read. */
type Applied = { results?: unknown[]; damaged?: string };

/** One engine's record in the store. Steps that are queued together run in order, batched into one update. */
export class PaceStore {
  #pending: PendingStep[] = [];
  #busy = false;

  constructor(
    private readonly store: Store,
    private readonly engine: string,
    private readonly pace: Pace,
  ) {}

  /** Runs `step` atomically. It may run again after a conflict, so it changes nothing but the record. */
  run<Result>(step: (record: PaceRecord) => Result, context: StoreContext): Promise<Result> {
    return new Promise<Result>((resolve, reject) => {
      this.#pending.push({ step, context, resolve, reject });
      if (!this.#busy) void this.#drain();
    });
  }

  async #drain(): Promise<void> {
    this.#busy = true;
    while (this.#pending.length > 0) {
      const batch = this.#pending.splice(0);
      try {
        const results = await this.#update(batch);
        for (const [index, { resolve }] of batch.entries()) resolve(results[index]);
      } catch (error) {
        // Steps that were queued meanwhile fail too, rather than each waiting for the same failure.
        for (const { reject } of [...batch, ...this.#pending.splice(0)]) reject(error);
      }
    }
    this.#busy = false;
  }

  async #update(batch: PendingStep[]): Promise<unknown[]> {
    const key = `pace:${this.engine}`;
    const context: StoreContext = { warn: (warning) => batch[0]?.context.warn(warning) };
    const { results, damaged } = await this.store.update(
      key,
      (text, now) => this.#apply(batch, text, now),
      context,
    );
    if (!results) {
      throw new SearchwrightError(
        "store_unavailable",
        `The pacing state of ${this.engine} was written by a newer searchwright. Upgrade this one, or give it a stateDir or store of its own.`,
        { retryable: false },
      );
    }
    if (damaged !== undefined) {
      context.warn({
        code: "state_reset",
        message: `The pacing state of ${this.engine} was damaged. It was set aside, and its limits start afresh.`,
      });
      const write = { value: damaged, ttlMs: DAY_MS };
      await this.store.update(`damaged:${key}`, () => ({ write, result: undefined }), context);
    }
    return results;
  }

  #apply(batch: PendingStep[], text: string | undefined, now: number): StoreChange<Applied> {
    const found = text === undefined ? emptyRecord(now) : parseRecord(text);
    if (found === "newer") return { result: {} };
    const damaged = found === "damaged" ? text : undefined;
    const record = found === "damaged" ? emptyRecord(now) : found;
    const { skewMs } = record;
    setClock(record, now);
    expire(record);
    expireBackoff(record);
    // Changes that come only from the clock can be recomputed, so they are not written: most polls write nothing.
    const before = JSON.stringify(record);
    const result = { results: batch.map(({ step }) => step(record)), damaged };
    const value = JSON.stringify(record);
    if (value === before && damaged === undefined && skewMs === record.skewMs) return { result };
    return { result, write: { value, ttlMs: lifetime(record, this.pace) } };
  }
}

function lifetime(record: PaceRecord, pace: Pace): number {
  const backoffMs = record.cooldowns.map((entry) => entry.forgetAt - record.now);
  return DAY_MS + Math.ceil(Math.max(pace.minGapMs, record.bucket.spent * pace.refillMs, ...backoffMs));
}
