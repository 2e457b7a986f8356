import { actionRequestOf } from "../../captcha/hand-off.js";
import type { CaptchaStrategy } from "../../core/captcha.js";
import { hasDisplay } from "../../core/util/platform.js";
import type { LoginOptions } from "../types.js";

const LOGIN_WAIT_MS = 600_000;

/** The client's strategy, changed to use a window where there is one and to give the person time. */
export function loginStrategy(
  base: CaptchaStrategy,
  { window = hasDisplay(), onAction }: LoginOptions,
): CaptchaStrategy {
  return {
    waitMs: window || onAction ? LOGIN_WAIT_MS : base.waitMs,
    async handle(challenge) {
      if (window || !challenge.solveUrl) await challenge.show?.();
      // The login's wait begins where the strategy's ends, so the strategy may not put the window away.
      const kept = window ? { ...challenge, hide: async () => {} } : challenge;
      await (onAction ? onAction(actionRequestOf(challenge)) : base.handle(kept));
      return "paused";
    },
  };
}
