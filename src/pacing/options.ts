import * as z from "zod/mini";
import { timerDuration, whole } from "../core/util/schemas.js";

/** The rate limit of each engine: a minimum gap, a token bucket, and a cooldown after a block. And the gap for other hosts. */
export interface PacingOptions {
  /** The least time between two requests to one engine; jitter adds to it. Default: 2000. */
  minGapMs?: number | undefined;
  /** The token bucket's size: how many searches may be sent at that gap. Default: 5. */
  burst?: number | undefined;
  /** How long the bucket takes to gain one token. Default: 20000. */
  refillMs?: number | undefined;
  /** The first cooldown after a block or challenge. It doubles with each repeat, up to 12 times this. Default: 300000. */
  cooldownMs?: number | undefined;
  /** The least time between two page requests to one host. Default: 250 in `fetchMany`, `map` and `crawl`, else 0. */
  hostGapMs?: number | undefined;
}

export type Pace = Required<Omit<PacingOptions, "hostGapMs">>;

/** The client's `pacing` option: `PacingOptions` or `false`. */
export const pacingSchema = z.union([
  z.literal(false),
  z.strictObject({
    minGapMs: z.optional(timerDuration),
    burst: z.optional(whole(1)),
    refillMs: z.optional(timerDuration),
    cooldownMs: z.optional(timerDuration),
    hostGapMs: z.optional(timerDuration),
  }),
]);

export function withDefaults(options: PacingOptions = {}): Pace {
  const { minGapMs = 2000, burst = 5, refillMs = 20_000, cooldownMs = 300_000 } = options;
  return { minGapMs, burst, refillMs, cooldownMs };
}
