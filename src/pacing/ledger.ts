import { SearchwrightError } from "../core/errors.js";
import type { Store, StoreChange, StoreContext } from "../core/store.js";
import { forgetStrikes } from "./cooldowns.js";
import { expire } from "./limiter.js";
import type { Pace } from "./options.js";
import { emptyRecord, type PaceRecord, parseRecord, setClock } from "./record.js";

const DAY_MS = 86_400_000;

/** Runs one atomic step on an engine's record. `step` may run again, and changes nothing but the record. */
export type Ledger = <Result>(step: (record: PaceRecord) => Result, context: StoreContext) => Promise<Result>;

export function openLedger(store: Store, engine: string, pace: Pace): Ledger {
  const key = `pace:${engine}`;
  return async <Result>(step: (record: PaceRecord) => Result, context: StoreContext): Promise<Result> => {
    const { outcome, damaged } = await store.update(
      key,
      (text, now): StoreChange<{ outcome?: { value: Result }; damaged?: string }> => {
        const found = text === undefined ? emptyRecord(now) : parseRecord(text);
        if (found === "newer") return { result: {} };
        const record = found === "damaged" ? emptyRecord(now) : found;
        const { skewMs } = record;
        setClock(record, now);
        expire(record);
        forgetStrikes(record);
        // What time alone has changed can be worked out again, so most polls write nothing.
        const before = JSON.stringify(record);
        const outcome = { value: step(record) };
        const value = JSON.stringify(record);
        const result = { outcome, damaged: found === "damaged" ? text : undefined };
        if (value === before && found !== "damaged" && skewMs === record.skewMs) return { result };
        return { result, write: { value, ttlMs: lifetime(record, pace) } };
      },
      context,
    );
    if (!outcome) {
      throw new SearchwrightError(
        "store_unavailable",
        `The pacing state of ${engine} was written by a newer searchwright. Upgrade this one, or give it a stateDir or store of its own.`,
        { retryable: false },
      );
    }
    if (damaged !== undefined) {
      context.warn({
        code: "state_reset",
        message: `The pacing state of ${engine} was damaged. It was set aside, and its limits start afresh.`,
      });
      const write = { value: damaged, ttlMs: DAY_MS };
      await store.update(`damaged:${key}`, () => ({ write, result: undefined }), context);
    }
    return outcome.value;
  };
}

function lifetime(record: PaceRecord, pace: Pace): number {
  const strikesMs = record.cooldowns.map((entry) => entry.forgetAt - record.now);
  return DAY_MS + Math.ceil(Math.max(pace.minGapMs, record.bucket.spent * pace.refillMs, ...strikesMs));
}
