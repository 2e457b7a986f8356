import { isSearchwrightError } from "../../core/errors.js";
import { sleep } from "../../core/util/time.js";

const RETRY_DELAYS_MS = [250, 1000];

/** Repeats a request after a lost connection or a server error. The loader itself repeats a 429 or 503. */
export async function withRetries<Outcome extends { kind: string; status?: number }>(
  send: () => Promise<Outcome>,
  signal: AbortSignal,
): Promise<Outcome> {
  for (const delayMs of RETRY_DELAYS_MS) {
    try {
      const outcome = await send();
      if (outcome.kind !== "http-error" || ![500, 502, 504].includes(outcome.status ?? 0)) return outcome;
    } catch (error) {
      if (!isSearchwrightError(error, "network_error") || !error.retryable) throw error;
    }
    await sleep(delayMs, signal);
  }
  return send();
}
