import type { CaptchaStrategy } from "../core/captcha.js";

/** For jobs with nobody to ask: a challenge that no other engine gets around is `blocked`, and no tab is held. */
export function failFast(): CaptchaStrategy {
  return { solvePage: false, handle: async () => "given_up" };
}
