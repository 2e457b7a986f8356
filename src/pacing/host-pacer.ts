import { LRUCache } from "lru-cache";
import type { Store } from "../core/store.js";
import { waitUpTo } from "../core/util/time.js";
import { MAX_RETRY_AFTER_MS } from "./cooldowns.js";
import { type HostState, updateHost } from "./host-record.js";
import type { PacingOptions } from "./options.js";

const DEFAULT_GAP_MS = 250;
/** The backoff without a `Retry-After` doubles from the first to the longest, which a default fetch can wait out. */
const FIRST_BACKOFF_MS = 1000;
const LONGEST_BACKOFF_MS = 20_000;
/** How long a host's state outlives its last gap or backoff. */
const KEEP_MS = 60_000;
/** How long a request can hold its host, so that a killed process does not block it. */
const HOLD_MS = 10_000;
/** How long a request without a gap waits for the store. It then goes by the backoffs that this client knows. */
const STORE_WAIT_MS = 50;

/** How a request takes its turn at a host. */
export interface HostPolicy {
  /** Keeps the default gap between requests, as calls that load many pages do. */
  paced?: boolean;
  /** A gap that the host asked for, by `Crawl-delay`. It holds even with `pacing: false`. */
  minGapMs?: number;
  /** Waits for the host's backoff even past `timeoutMs`, and repeats a request that got a 429 or 503. */
  waitOutBackoff?: boolean;
}

/** The answer to a request to start. With `waitMs` of 0 it may, and otherwise it asks again after that time. */
export interface Admission {
  waitMs: number;
  isBackoff?: boolean;
  /** Set when `finish` has something to record. */
  needsFinish?: boolean;
}

/** Enforces each host's gap and its backoff after a 429 or 503, across all clients that share the store. */
export class HostPacer {
  readonly #store: Store;
  readonly #options: PacingOptions | false;
  /** The backoffs that this client has seen, as the entries' TTLs. */
  readonly #backoffs = new LRUCache<string, true>({ max: 1000, ttlResolution: 0 });

  constructor(store: Store, options: PacingOptions | false = {}) {
    this.#store = store;
    this.#options = options;
  }

  async admit(host: string, policy: HostPolicy): Promise<Admission> {
    const gapMs = this.#gapMs(policy);
    if (gapMs === 0 && !this.#backsOff(policy)) return { waitMs: 0 };
    const knownMs = Math.ceil(this.#backoffs.getRemainingTTL(host));
    if (knownMs > 0) return { waitMs: knownMs, isBackoff: true };
    const asking = updateHost(this.#store, host, (state, now) =>
      admit(state, now, gapMs, Boolean(policy.minGapMs)),
    ).then((admission) => {
      if (admission.isBackoff) this.#backoffs.set(host, true, { ttl: admission.waitMs });
      return admission;
    });
    return gapMs > 0 ? asking : ((await ifPrompt(asking)) ?? { waitMs: 0 });
  }

  /** Ends a request's hold on its host and, if the host served it, resets the doubling of its backoff. */
  async finish(host: string, policy: HostPolicy, wasServed: boolean): Promise<void> {
    const recording = updateHost(this.#store, host, (state, now) => {
      if (policy.minGapMs) state.sentAt = now;
      if (wasServed && state.backoffUntil <= now) state.backoffs = 0;
    });
    await ifPrompt(recording);
  }

  /** Backs a host off after a 429 or 503, and gives the length of the backoff. */
  async backOff(host: string, policy: HostPolicy, retryAfterMs?: number): Promise<number> {
    if (!this.#backsOff(policy)) return 0;
    const askedMs = retryAfterMs && Math.ceil(Math.min(retryAfterMs, MAX_RETRY_AFTER_MS));
    const leastMs = Math.ceil(Math.max(askedMs ?? FIRST_BACKOFF_MS, this.#backoffs.getRemainingTTL(host)));
    this.#backoffs.set(host, true, { ttl: leastMs });
    return (
      (await ifPrompt(updateHost(this.#store, host, (state, now) => backOff(state, now, askedMs)))) ?? leastMs
    );
  }

  #gapMs({ paced, minGapMs = 0 }: HostPolicy): number {
    const ownMs = this.#options === false ? 0 : (this.#options.hostGapMs ?? (paced ? DEFAULT_GAP_MS : 0));
    return Math.ceil(Math.max(ownMs, minGapMs));
  }

  #backsOff({ waitOutBackoff }: HostPolicy): boolean {
    return this.#options !== false || Boolean(waitOutBackoff);
  }
}

/** The store's answer, unless it is slow or fails: a fetch must work while the store is down. */
function ifPrompt<T>(answer: Promise<T>): Promise<T | undefined> {
  return waitUpTo(STORE_WAIT_MS, answer).catch(() => undefined);
}

/**
 * With `holds`, the gap counts from the end of the previous request, so the host sees it even when a cold browser
 * sends late. Otherwise it counts from the start, and requests may overlap.
 */
function admit(state: HostState, now: number, gapMs: number, holds: boolean): Admission {
  if (state.backoffUntil > now) return { waitMs: Math.ceil(state.backoffUntil - now), isBackoff: true };
  if (gapMs > 0) {
    // A hold can end at any moment, so no wait is longer than one gap.
    if (state.sentAt + gapMs > now) return { waitMs: Math.min(state.sentAt + gapMs - now, gapMs) };
    state.sentAt = holds ? now + HOLD_MS : now;
    state.expiresAt = Math.max(state.expiresAt, state.sentAt + gapMs + KEEP_MS);
  }
  return { waitMs: 0, needsFinish: holds || state.backoffs > 0 };
}

/** A refusal during a backoff is not counted again: its request was sent before the backoff began. */
function backOff(state: HostState, now: number, askedMs: number | undefined): number {
  const isRunning = state.backoffUntil > now;
  if (!isRunning) state.backoffs++;
  const ownMs = isRunning ? 0 : Math.min(FIRST_BACKOFF_MS * 2 ** (state.backoffs - 1), LONGEST_BACKOFF_MS);
  state.backoffUntil = Math.max(state.backoffUntil, now + (askedMs ?? ownMs));
  state.expiresAt = Math.max(state.expiresAt, state.backoffUntil + KEEP_MS);
  return state.backoffUntil - now;
}
