import * as z from "zod/mini";
import type { ActionRequest, CaptchaStrategy, Challenge, SolvePageOptions } from "../core/captcha.js";
import { check } from "../core/util/check.js";
import { callback, duration, whole } from "../core/util/schemas.js";
import { waitUpTo } from "../core/util/time.js";
import { isWebUrl } from "../core/util/urls.js";
import { openInBrowser } from "./open-in-browser.js";

/** How long `onAction` is awaited. One that blocks, such as a prompt, must not hold the call past its `waitMs`. */
const ON_ACTION_TIMEOUT_MS = 3000;

/** The options of `handOff`. */
export interface HandOffOptions extends SolvePageOptions {
  /** How long a call waits for the person before it rejects with `action_required`. Default: 0. */
  waitMs?: number | undefined;
  /** Told where to send the person, once for each challenge. If it throws within 3 s, the call rejects with that. */
  onAction?: ((request: ActionRequest) => unknown) | undefined;
  /** Opens `solveUrl` in the user's own browser. Default: false. */
  open?: boolean | undefined;
  /** Ask at the first challenge. By default the other engines are tried first. */
  askFirst?: boolean | undefined;
}

const isPublicUrl = (text: string): boolean => isWebUrl(text) && !/[?#]/.test(text);

const schema = z.partial(
  z.strictObject({
    waitMs: duration,
    onAction: callback<NonNullable<HandOffOptions["onAction"]>>(),
    open: z.boolean(),
    askFirst: z.boolean(),
    port: whole(0, 65_535),
    host: z.string().check(z.minLength(1)),
    publicUrl: z.string().check(z.refine(isPublicUrl, "must be an http or https address without a query")),
  }),
);

/**
 * The default strategy. It holds the tab, and the call rejects with `action_required`, a `solveUrl` for
 * the person and a `resumeToken` for you; with `waitMs` the call waits for the person instead.
 */
export function handOff(options: HandOffOptions = {}): CaptchaStrategy {
  const { waitMs, onAction, open, askFirst, ...solvePage } = check(schema, options, "handOff()");
  return {
    waitMs,
    askFirst,
    // Without `solvePage`, the client's own solve page is used.
    ...(Object.values(solvePage).some((value) => value !== undefined) && { solvePage }),
    async handle(challenge) {
      if (!challenge.solveUrl) await challenge.show?.();
      else if (open) await openInBrowser(challenge.solveUrl);
      challenge.signal.throwIfAborted();
      await waitUpTo(
        ON_ACTION_TIMEOUT_MS,
        Promise.resolve(onAction?.(actionRequestOf(challenge))),
        challenge.signal,
      );
      return "paused";
    },
  };
}

/** The part of a challenge that is plain data. */
export function actionRequestOf(challenge: Challenge): ActionRequest {
  const { kind, show, hide, isCleared, signal, ...request } = challenge;
  return request;
}
