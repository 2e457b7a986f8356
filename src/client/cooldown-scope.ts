import type { Warning } from "../core/answers.js";
import type { Driver } from "../core/driver.js";
import { abortable } from "../core/util/time.js";
import type { CooldownScope } from "../pacing/pacer.js";
import type { ResolvedOptions } from "./resolved-options.js";

/** The profile of a driver that names none. */
export const DEFAULT_PROFILE = "default";

/** An API engine has neither driver nor profile, and so only this lane. */
export function apiLane(engine: string): CooldownScope {
  return { engine, driver: "api", profile: DEFAULT_PROFILE };
}

/** Pushback on links rests the links alone, in a lane of their own. */
export function linkLane(lane: CooldownScope): CooldownScope {
  return { ...lane, engine: `${lane.engine}:links` };
}

/** While this scope has a cooldown, other engines are preferred: the engine left most of a page's links unresolved. */
export function unresolvedScope(scope: CooldownScope): CooldownScope {
  return { ...scope, engine: `${scope.engine}:unresolved` };
}

/** The key of the obstacle that a lane's engine puts up. */
export function obstacleKey({ engine, driver, profile }: CooldownScope): string {
  return JSON.stringify(["engine", engine, driver, profile]);
}

/** The identity that a driver shows to engines, and what the caller should know about it. */
export async function profileOf(
  { stateDir }: ResolvedOptions,
  driver: Driver,
  signal: AbortSignal,
): Promise<{ id: string; warnings: Warning[] }> {
  const profile = await abortable(Promise.resolve(driver.profile?.({ stateDir, signal })), signal);
  return { id: profile?.id ?? DEFAULT_PROFILE, warnings: profile?.warnings ?? [] };
}
