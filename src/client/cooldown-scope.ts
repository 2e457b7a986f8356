import type { Warning } from "../core/answers.js";
import type { Driver } from "../core/driver.js";
import { abortable } from "../core/util/time.js";
import type { CooldownScope } from "../pacing/pacer.js";
import type { ResolvedOptions } from "./resolved-options.js";

/** The profile of a driver that names none. */
export const DEFAULT_PROFILE = "default";

/** An API engine has neither driver nor profile, and so only this scope. */
export function apiScope(engine: string): CooldownScope {
  return { engine, driver: "api", profile: DEFAULT_PROFILE };
}

/** Redirect-link requests have their own cooldown, so that a 429 on them does not pause searches. */
export function linkScope(scope: CooldownScope): CooldownScope {
  return { ...scope, engine: `${scope.engine}:links` };
}

/** While this scope has a cooldown, other engines are preferred: the engine left most of a page's links unresolved. */
export function unresolvedScope(scope: CooldownScope): CooldownScope {
  return { ...scope, engine: `${scope.engine}:unresolved` };
}

/** Identifies an engine's challenge, so that all searches in one scope share one held tab. */
export function challengeKey({ engine, driver, profile }: CooldownScope): string {
  return JSON.stringify(["engine", engine, driver, profile]);
}

/** The profile that a driver searches with, and any warnings about it. */
export async function profileOf(
  { stateDir }: ResolvedOptions,
  driver: Driver,
  signal: AbortSignal,
): Promise<{ id: string; warnings: Warning[] }> {
  const profile = await abortable(Promise.resolve(driver.profile?.({ stateDir, signal })), signal);
  return { id: profile?.id ?? DEFAULT_PROFILE, warnings: profile?.warnings ?? [] };
}
