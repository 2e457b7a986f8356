import type { Driver, DriverHealth } from "../core/driver.js";
import { isPageEngine } from "../core/engine-kind.js";
import { messageOf } from "../core/errors.js";
import { VERSION } from "../core/version.js";
import { apiScope, challengeKey, DEFAULT_PROFILE } from "./cooldown-scope.js";
import type { ClientParts } from "./parts.js";
import type { ResolvedOptions } from "./resolved-options.js";
import type { EngineHealth, Health } from "./types.js";

/** The state of every part. It starts no browser, and a part that fails is reported, not thrown. */
export async function healthOf(
  { options, heldTabs }: ClientParts,
  queues: Health["queues"],
): Promise<Health> {
  const drivers = await Promise.all(
    options.drivers.map(async (driver) => ({ name: driver.name, ...(await driverHealth(driver, options)) })),
  );
  const [defaultDriver] = drivers;
  let storeProblem = await writeProblem(options);
  const engines = await Promise.all(
    options.engines.map(async (engine): Promise<EngineHealth> => {
      const { name } = engine;
      const scope =
        defaultDriver && isPageEngine(engine)
          ? { engine: name, driver: defaultDriver.name, profile: defaultDriver.profile ?? DEFAULT_PROFILE }
          : apiScope(name);
      try {
        const { waitMs, cooldown } = await options.pacer.status(scope, {
          warn: ({ message }) => options.logger.warn?.(message, {}),
        });
        const isChallenged =
          cooldown?.reason === "challenge" || heldTabs.find(challengeKey(scope))?.isPending;
        const unblocked = storeProblem ? "unknown" : waitMs > 0 ? "busy" : "ready";
        const state = isChallenged ? "challenged" : cooldown ? "cooldown" : unblocked;
        return { name, state, waitMs: Math.ceil(waitMs), cooldownMs: Math.ceil(cooldown?.remainingMs ?? 0) };
      } catch (error) {
        storeProblem = messageOf(error);
        return { name, state: "unknown", waitMs: 0, cooldownMs: 0 };
      }
    }),
  );
  return {
    version: VERSION,
    engines,
    drivers,
    queues,
    pendingActions: heldTabs.pending(),
    ...(storeProblem && { storeProblem }),
  };
}

async function writeProblem({ store }: ResolvedOptions): Promise<string | undefined> {
  try {
    await store.check?.();
    return undefined;
  } catch (error) {
    return messageOf(error);
  }
}

async function driverHealth(driver: Driver, { stateDir }: ResolvedOptions): Promise<DriverHealth> {
  try {
    return (await driver.health?.({ stateDir })) ?? { state: "idle", available: true };
  } catch (error) {
    return { state: "unavailable", available: false, problem: messageOf(error) };
  }
}
