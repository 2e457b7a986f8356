import { describeDuration } from "../core/util/time.js";
import type { PaceRecord } from "./record.js";

const MAX_GROWTH = 12;
const MAX_RETRY_AFTER_MS = 3_600_000;

/** The pace belongs to the engine; a cooldown belongs to all three. */
export interface CooldownScope {
  engine: string;
  driver: string;
  profile: string;
}

export interface Cooldown {
  remainingMs: number;
  reason: "blocked" | "challenge";
  /** The challenge is a sign-in wall, not a CAPTCHA. */
  signIn?: boolean;
}

export interface Pushback extends Pick<Cooldown, "reason" | "signIn"> {
  /** The engine's Retry-After, honoured for up to an hour. */
  atLeastMs?: number;
  /** A fixed length, in place of the growing one. */
  durationMs?: number;
}

/** A cooldown began while the call was waiting. Nothing was sent. */
export class CooldownError extends Error {
  override readonly name = "CooldownError";

  constructor(readonly cooldown: Cooldown) {
    super(`The engine is resting for another ${describeDuration(cooldown.remainingMs)}.`);
  }
}

function entryOf(record: PaceRecord, lane: CooldownScope): PaceRecord["cooldowns"][number] | undefined {
  return record.cooldowns.find(({ driver, profile }) => driver === lane.driver && profile === lane.profile);
}

export function cooldownOf(record: PaceRecord, lane: CooldownScope): Cooldown | undefined {
  const entry = entryOf(record, lane);
  if (!entry || entry.until <= record.now) return undefined;
  return {
    remainingMs: entry.until - record.now,
    reason: entry.reason,
    ...(entry.signIn && { signIn: true }),
  };
}

/** Starts a cooldown and gives its length. A report during one is the same block, seen by another call. */
export function startCooldown(
  record: PaceRecord,
  lane: CooldownScope,
  pushback: Pushback,
  baseMs: number,
): number {
  const running = cooldownOf(record, lane);
  const strikes = (entryOf(record, lane)?.strikes ?? 0) + (running ? 0 : 1);
  const grownMs = pushback.durationMs ?? baseMs * Math.min(2 ** (strikes - 1), MAX_GROWTH);
  const askedMs = Math.min(pushback.atLeastMs || 0, MAX_RETRY_AFTER_MS);
  const lengthMs = Math.ceil(Math.max(running?.remainingMs ?? grownMs, askedMs));
  const until = record.now + lengthMs;
  const forgetAt = until + Math.ceil(baseMs * MAX_GROWTH);
  const { driver, profile } = lane;
  const { reason, signIn } = pushback;
  liftCooldown(record, lane);
  record.cooldowns.push({ driver, profile, reason, ...(signIn && { signIn }), strikes, until, forgetAt });
  return lengthMs;
}

export function liftCooldown(record: PaceRecord, lane: CooldownScope): void {
  const lifted = entryOf(record, lane);
  record.cooldowns = record.cooldowns.filter((entry) => entry !== lifted);
}

/** Forgets the strikes of lanes that have been quiet for as long as the longest cooldown. */
export function forgetStrikes(record: PaceRecord): void {
  record.cooldowns = record.cooldowns.filter((entry) => entry.forgetAt > record.now);
}
