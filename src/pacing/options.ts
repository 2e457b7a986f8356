import * as z from "zod/mini";
import type { EnginePacing, SearchEngine } from "../core/engine.js";
import { isPageEngine } from "../core/engine-kind.js";
import { enginePacingSchema, timerDuration } from "../core/util/schemas.js";

/** The rate limit of each engine, and the pace of page requests to other hosts. */
export interface PacingOptions extends EnginePacing {
  /** The least time between two page requests to one host. Default: 250 in `fetchMany`, `map` and `crawl`, else 0. */
  hostGapMs?: number | undefined;
}

export type Pace = Required<EnginePacing>;

/** The client's `pacing` option: `PacingOptions` or `false`. */
export const pacingSchema = z.union([
  z.literal(false),
  z.extend(enginePacingSchema, { hostGapMs: z.optional(timerDuration) }),
]);

/** A fallback API takes the searches that overflow the other engines, so a person's burst would defeat its purpose. */
const FALLBACK_API_BURST = 100;

/** An engine's own `pacing`, then the client's, then the defaults. */
export function paceOf(client: EnginePacing, engine?: SearchEngine): Pace {
  const own = engine?.pacing ?? {};
  const isFallbackApi = engine?.fallbackOnly && !isPageEngine(engine);
  return {
    minGapMs: own.minGapMs ?? client.minGapMs ?? 2000,
    burst: own.burst ?? client.burst ?? (isFallbackApi ? FALLBACK_API_BURST : 5),
    refillMs: own.refillMs ?? client.refillMs ?? 20_000,
    cooldownMs: own.cooldownMs ?? client.cooldownMs ?? 300_000,
  };
}
