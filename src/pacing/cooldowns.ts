import { describeDuration } from "../core/util/time.js";
import type { PaceRecord } from "./record.js";

const MAX_BACKOFF_FACTOR = 12;
export const MAX_RETRY_AFTER_MS = 3_600_000;

/** What a cooldown applies to. The rate limit is per engine, whatever the driver and profile. */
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

/** A block or challenge, which starts a cooldown. */
export interface Pushback extends Pick<Cooldown, "reason" | "signIn"> {
  /** The engine's Retry-After, honoured for up to an hour. */
  atLeastMs?: number;
  /** A fixed length, in place of the exponential backoff. */
  durationMs?: number;
}

/** A cooldown began while the call was waiting. Nothing was sent. */
export class CooldownError extends Error {
  override readonly name = "CooldownError";

  constructor(readonly cooldown: Cooldown) {
    super(`The engine is in a cooldown for another ${describeDuration(cooldown.remainingMs)}.`);
  }
}

function entryOf(record: PaceRecord, scope: CooldownScope): PaceRecord["cooldowns"][number] | undefined {
  return record.cooldowns.find(({ driver, profile }) => driver === scope.driver && profile === scope.profile);
}

export function cooldownOf(record: PaceRecord, scope: CooldownScope): Cooldown | undefined {
  const entry = entryOf(record, scope);
  if (!entry || entry.until <= record.now) return undefined;
  return {
    remainingMs: entry.until - record.now,
    reason: entry.reason,
    ...(entry.signIn && { signIn: true }),
  };
}

/** Starts a cooldown and gives its length. A block during a cooldown is not counted again: another call saw it too. */
export function startCooldown(
  record: PaceRecord,
  scope: CooldownScope,
  pushback: Pushback,
  baseMs: number,
): number {
  const running = cooldownOf(record, scope);
  const strikes = (entryOf(record, scope)?.strikes ?? 0) + (running ? 0 : 1);
  const backoffMs = pushback.durationMs ?? baseMs * Math.min(2 ** (strikes - 1), MAX_BACKOFF_FACTOR);
  const askedMs = Math.min(pushback.atLeastMs || 0, MAX_RETRY_AFTER_MS);
  const lengthMs = Math.ceil(Math.max(running?.remainingMs ?? backoffMs, askedMs));
  const until = record.now + lengthMs;
  const forgetAt = until + Math.ceil(baseMs * MAX_BACKOFF_FACTOR);
  const { driver, profile } = scope;
  const { reason, signIn } = pushback;
  liftCooldown(record, scope);
  record.cooldowns.push({ driver, profile, reason, ...(signIn && { signIn }), strikes, until, forgetAt });
  return lengthMs;
}

export function liftCooldown(record: PaceRecord, scope: CooldownScope): void {
  const lifted = entryOf(record, scope);
  record.cooldowns = record.cooldowns.filter((entry) => entry !== lifted);
}

/** Resets the backoff of scopes that have had no block for as long as the longest cooldown. */
export function expireBackoff(record: PaceRecord): void {
  record.cooldowns = record.cooldowns.filter((entry) => entry.forgetAt > record.now);
}
