import { hash } from "node:crypto";
import * as z from "zod/mini";
import { createError } from "../core/advice.js";
import type { Store } from "../core/store.js";

const VERSION = 1;
/** Hosts share this many records, because a store need never delete one. */
const RECORDS = 64;
const MAX_HOSTS_PER_RECORD = 200;

const hostSchema = z.object({
  /** When the last paced request was sent. It is in the future while a request holds the host. */
  sentAt: z.number(),
  backoffUntil: z.number(),
  /** How many backoffs came in a row, which sets the length of the next. */
  backoffs: z.int().check(z.minimum(0)),
  expiresAt: z.number(),
});
const recordSchema = z.object({
  version: z.literal(VERSION),
  /** The store's time when the record was written. */
  now: z.number(),
  /** By a hash of the host, so that the record names no site. */
  hosts: z.record(z.string(), hostSchema),
});

/** One host's stored pace and backoff. Times are on the store's clock. */
export type HostState = z.infer<typeof hostSchema>;

/** Runs `step` on a host's state, atomically. It may run again after a conflict, so it changes nothing else. */
export async function updateHost<Result>(
  store: Store,
  host: string,
  step: (state: HostState, now: number) => Result,
): Promise<Result> {
  const id = hash("sha256", host).slice(0, 16);
  const key = `hosts:${Number.parseInt(id.slice(0, 4), 16) % RECORDS}`;
  const done = await store.update<{ result: Result } | undefined>(
    key,
    (text, now) => {
      const hosts = hostsIn(text, now);
      if (hosts === "newer") return { result: undefined };
      const state = hosts.get(id) ?? { sentAt: 0, backoffUntil: 0, backoffs: 0, expiresAt: now };
      const before = JSON.stringify(state);
      const result = { result: step(state, now) };
      return JSON.stringify(state) === before
        ? { result }
        : { result, write: toWrite(hosts.set(id, state), now) };
    },
    // A damaged record held only a few minutes of state, which is not worth a warning.
    { warn: () => {} },
  );
  if (done) return done.result;
  const fact = "The pacing state of hosts was written by a newer searchwright.";
  const advice = ["upgrade this one", "give it a {stateDir} or store of its own"];
  throw createError("store_unavailable", fact, advice, { retryable: false });
}

function hostsIn(text: string | undefined, now: number): Map<string, HostState> | "newer" {
  if (text === undefined) return new Map();
  try {
    const data = JSON.parse(text);
    if (data.version > VERSION) return "newer";
    const record = recordSchema.parse(data);
    // If the clock was set back, the times move with it, so that no wait gets longer.
    const shift = Math.min(0, now - record.now);
    const hosts = Object.entries(record.hosts);
    for (const [, state] of hosts) {
      for (const time of ["sentAt", "backoffUntil", "expiresAt"] as const) state[time] += shift;
    }
    return new Map(hosts.filter(([, { expiresAt }]) => expiresAt > now));
  } catch {
    return new Map();
  }
}

function toWrite(hosts: Map<string, HostState>, now: number): { value: string; ttlMs: number } {
  const kept = [...hosts].sort(([, a], [, b]) => b.expiresAt - a.expiresAt).slice(0, MAX_HOSTS_PER_RECORD);
  return {
    value: JSON.stringify({ version: VERSION, now, hosts: Object.fromEntries(kept) }),
    ttlMs: Math.max(1, (kept[0]?.[1].expiresAt ?? now) - now),
  };
}
