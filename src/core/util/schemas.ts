import * as z from "zod/mini";
import { MAX_TIMER_MS } from "./time.js";

/** A span of time in ms, zero included. */
export const duration: z.ZodMiniNumber<number> = z.number().check(z.gte(0));

/** A `duration` that a timer can hold. */
export const timerDuration: z.ZodMiniNumber<number> = duration.check(z.lte(MAX_TIMER_MS));

/** A whole number within bounds. */
export function whole(least: number, most: number = Number.MAX_SAFE_INTEGER): z.ZodMiniNumberFormat {
  return z.int().check(z.gte(least), z.lte(most));
}

/** A function, taken on trust as `T`. */
export function callback<T>(): z.ZodMiniCustom<T, T> {
  return z.custom<T>((value) => typeof value === "function", "must be a function");
}

/** The rules of `EnginePacing`. */
export const enginePacingSchema = z.partial(
  z.strictObject({
    minGapMs: timerDuration,
    burst: whole(1),
    refillMs: timerDuration,
    cooldownMs: timerDuration,
  }),
);
