import type { CallOptions, ClientEvent } from "../client/types.js";
import type { ActionRequest, Challenge } from "../core/captcha.js";
import { isSearchwrightError, SearchwrightError } from "../core/errors.js";
import { describeDuration } from "../core/util/time.js";
import type { Invocation } from "./command.js";
import type { Flag } from "./flags.js";
import type { ClientExtras } from "./open-client.js";
import { flagValue, seconds, wholeNumber } from "./settings/values.js";
import type { Output } from "./terminal/output.js";

const WAIT_MS = 300_000;

export const CALL_FLAGS = {
  wait: {
    value: "SECONDS",
    optional: /^\d+(\.\d+)?s?$/,
    help: "How long to wait for you at a challenge (300 on a terminal, else 0)",
  },
  "timeout-ms": { value: "MS", help: "The deadline, not counting time spent waiting for you" },
} satisfies Record<string, Flag>;

/** What `--wait` says, if it was given. */
export function askedWaitMs({ flags }: Invocation, usual = WAIT_MS): number | undefined {
  return flags.wait === "true" ? usual : flagValue(flags, "wait", seconds);
}

/** The options that make a call report its progress, and wait for the person if one is watching. */
export function attendedOptions(invocation: Invocation): CallOptions {
  const { flags, settings, output, signal } = invocation;
  const { name, waitMs: configured } = settings.client.captcha;
  const isWatched = process.stderr.isTTY && name === "handOff" && configured === undefined;
  const waitMs = askedWaitMs(invocation) ?? (isWatched ? WAIT_MS : undefined);
  const waits = name !== "reveal" && Boolean(waitMs ?? configured);
  return {
    timeoutMs: flagValue(flags, "timeout-ms", wholeNumber(1)),
    waitMs,
    signal,
    onEvent(event) {
      if (event.type !== "challenge") reportProgress(event, output);
      else if (waits) directPerson(output, demandOf(event), event.solveUrl, false);
    },
  };
}

/** Prints the prompt for `reveal` only after its window has opened, because opening it can fail. */
export function attendedExtras({ settings, output }: Invocation): ClientExtras {
  if (settings.client.captcha.name !== "reveal") return {};
  const directing = (challenge: Challenge): Challenge => ({
    ...challenge,
    ...(challenge.show && {
      async show() {
        await challenge.show?.();
        directPerson(output, demandOf(challenge), challenge.solveUrl, true);
      },
    }),
  });
  return {
    wrapStrategy: (strategy) => ({
      ...strategy,
      handle: (challenge) => strategy.handle(directing(challenge)),
    }),
  };
}

function reportProgress(event: ClientEvent, output: Output): void {
  if (event.type === "wait" && event.waitMs >= 1500) {
    output.note(`Waiting ${describeDuration(event.waitMs)} to keep a safe pace with ${event.engine}…`, "dim");
  } else if (event.type === "attempt" && event.outcome !== "ok" && event.outcome !== "empty") {
    output.note(`${event.engine}: ${event.outcome.replaceAll("_", " ")}`, "dim");
  } else if (event.type === "solved") {
    output.note("Cleared. Going on…", "green");
  }
}

function demandOf({ action, engine, url }: Pick<ActionRequest, "action" | "engine" | "url">): string {
  const who = engine ?? (URL.canParse(url) ? new URL(url).host : url);
  return `${who} asks ${action === "login" ? "you to sign in" : "for a CAPTCHA"}.`;
}

/** Tells the person where to go. */
export function directPerson(
  output: Output,
  demand: string,
  solveUrl: string | undefined,
  inWindow: boolean,
): void {
  const window = `Look in the browser's window${solveUrl ? ", or open this page:" : "."}`;
  output.note(`${demand} ${inWindow || !solveUrl ? window : "Open this page in your browser:"}`, "yellow");
  if (solveUrl) output.note(solveUrl, "cyan");
  if (solveUrl && process.platform === "darwin") output.note("If a click opens nothing, paste it.", "dim");
  output.note("Waiting for you. Ctrl-C stops.", "dim");
}

/**
 * Settles as `call` does. A paused call cannot outlive this process, so its error loses the token and the
 * `solveUrl`, which would no longer work, and says what can be done. `url` is the page that was asked for, if any.
 */
export function withoutPause<T>(call: Promise<T>, url?: string): Promise<T> {
  return call.catch((error: unknown) => {
    if (!isSearchwrightError(error, "action_required")) throw error;
    const { action = "solve_captcha", attempts, retryAfterMs } = error;
    const engine = attempts?.findLast((attempt) => attempt.action === action)?.engine;
    // A challenged engine is in a cooldown, so a search that is only run again would be turned away.
    const advice = url
      ? "Run this again on a terminal or with --wait, and open the page that it names. Or clear it first: " +
        "searchwright login URL"
      : "A search waits for you only on a terminal or with --wait. Clear it, then search again: " +
        `searchwright login ${engine ?? "ENGINE"}` +
        (action === "login" ? "\nOr search in a Chrome that is signed in, with --driver relay." : "");
    const message = `${demandOf({ action, engine, url: url ?? "The engine" })} ${advice}`;
    throw new SearchwrightError("action_required", message, { action, attempts, retryAfterMs });
  });
}
