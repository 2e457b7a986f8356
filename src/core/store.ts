import type { Warning } from "./answers.js";

/** Passed to every method of a store. */
export interface StoreContext {
  /** Adds a warning to the answer, as when the store had to repair damaged data. */
  warn(warning: Warning): void;
}

/** The outcome of one atomic step. */
export interface StoreChange<Result> {
  /** The record to keep, and for how long. Without it the record stays as it is. */
  write?: { value: string; ttlMs: number };
  /** What `update` resolves to. */
  result: Result;
}

/**
 * Holds what clients share: pacing slots and cooldowns in records that change atomically, and cache
 * entries. Values are opaque text that carries its own format version. A store that cannot be reached
 * rejects with `store_unavailable`.
 *
 * @example
 * ```ts
 * import { fileStore, SearchClient, type Store } from "searchwright";
 *
 * // Keeps rate limits on disk, and caches nothing.
 * const store: Store = { ...fileStore({ dir: "state" }), get: async () => undefined, set: async () => {} };
 * const web = new SearchClient({ store });
 * ```
 */
export interface Store {
  /**
   * Reads a record and replaces it in one step, atomic among all who share the store. `change` is pure
   * and may be called again after a conflict. `now` is the store's own clock, in ms since 1970.
   */
  update<Result>(
    key: string,
    change: (value: string | undefined, now: number) => StoreChange<Result>,
    context: StoreContext,
  ): Promise<Result>;
  /** A cache entry, unless it has expired or was dropped. */
  get(key: string, context: StoreContext): Promise<string | undefined>;
  /** Keeps a cache entry. The store bounds the cache's size, and may drop entries early for that. */
  set(key: string, value: string, ttlMs: number, context: StoreContext): Promise<void>;
  /** For `health()`: rejects with `store_unavailable` if a write would fail now, as on a full disk. */
  check?(): Promise<void>;
}
