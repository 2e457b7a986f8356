import { errorData, errorFrom } from "../../core/advice.js";
import type { SearchwrightError } from "../../core/errors.js";
import type { Visit } from "./visit.js";

const FAILURES_IN_A_ROW = 5;

/** Whether an error could be the whole site's and could pass, as when it is down or refuses this visitor. */
export function mayBeOutage({ retryable, status }: SearchwrightError): boolean {
  return retryable || status === 401 || status === 403;
}

/** Ends a call whose site has stopped answering, which would otherwise turn its whole queue into errors. */
export class OutageCheck {
  #failures = 0;

  /** `probe` loads a page again that was read before, if there is one. */
  constructor(private readonly probe: () => Promise<Visit> | undefined) {}

  async note({ error, page, wall }: Visit): Promise<void> {
    // The host asked for a longer wait than a request may make.
    if (error?.code === "rate_limited") throw error;
    if (page) this.#failures = 0;
    if (!error || wall || !mayBeOutage(error) || ++this.#failures < FAILURES_IN_A_ROW) return;
    this.#failures = 0;
    const failure = (await this.probe())?.error;
    if (!failure || !mayBeOutage(failure)) return;
    const { reasons, ...data } = errorData(failure);
    const fact = "The site no longer gives pages that it gave before.";
    throw errorFrom({ ...data, reasons: [{ fact, advice: [] }, ...reasons] });
  }
}
