import * as z from "zod/mini";
import { createError } from "../core/advice.js";
import type { CaptchaStrategy } from "../core/captcha.js";
import { check } from "../core/util/check.js";
import { duration } from "../core/util/schemas.js";
import { sleep } from "../core/util/time.js";

const CHECK_EVERY_MS = 1000;

/** The options of `reveal`. */
export interface RevealOptions {
  /** How long the window stays. After that the call rejects with `action_required`. Default: 120000. */
  timeoutMs?: number | undefined;
  /** Ask at the first challenge. By default the other engines are tried first. */
  askFirst?: boolean | undefined;
}

const schema = z.partial(z.strictObject({ timeoutMs: duration, askFirst: z.boolean() }));

/** Shows the challenge in a real window on the same profile, hides it once it is solved, and carries on. */
export function reveal(options: RevealOptions = {}): CaptchaStrategy {
  const { timeoutMs = 120_000, askFirst } = check(schema, options, "reveal()");
  return {
    askFirst,
    askAgain: true,
    async handle(challenge) {
      if (!challenge.show) {
        const fact = `reveal() needs a window, and the ${challenge.driver} driver has none.`;
        throw createError("browser_unavailable", fact, ["use handOff()"]);
      }
      await challenge.show();
      const endsAt = performance.now() + timeoutMs;
      while (!(await challenge.isCleared())) {
        const leftMs = endsAt - performance.now();
        if (leftMs <= 0) {
          await challenge.hide?.();
          return "paused";
        }
        await sleep(Math.min(CHECK_EVERY_MS, leftMs), challenge.signal);
      }
      return "cleared";
    },
  };
}
