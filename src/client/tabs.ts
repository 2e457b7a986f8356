import type { Driver, OpenOptions, Tab } from "../core/driver.js";
import { isSearchwrightError } from "../core/errors.js";
import type { PageSnapshot } from "../core/page.js";
import { abortable, sleep } from "../core/util/time.js";

const FIRST_POLL_MS = 25;
const SLOWEST_POLL_MS = 250;

/** Opens a tab. One that arrives after the signal aborted is closed. */
export async function openTab(driver: Driver, options: OpenOptions): Promise<Tab> {
  options.signal.throwIfAborted();
  const opening = driver.open(options);
  try {
    return await abortable(opening, options.signal);
  } catch (error) {
    opening.then((tab) => tab.close()).catch(() => {});
    throw error;
  }
}

/** Closes a tab. An aborted call does not wait for that. */
export async function closeTab(tab: Tab, signal: AbortSignal): Promise<void> {
  await abortable(tab.close(), signal).catch(() => {});
}

/** Whether the tab or its browser crashed, so that a retry in a new tab may work. */
export function isLostTab(error: unknown): boolean {
  return isSearchwrightError(error, "browser_unavailable") && error.retryable;
}

export interface ClassifiedPage<Parsed> {
  snapshot: PageSnapshot;
  parsed: Parsed;
}

interface PollOptions<Parsed> {
  classify(snapshot: PageSnapshot): Parsed | Promise<Parsed>;
  /** How long from the start of polling to wait for a page like this one to change. 0 accepts it at once. */
  maxWaitMs(page: ClassifiedPage<Parsed>): number;
  signal: AbortSignal;
}

/** Polls the tab, with backoff, until the wait that `maxWaitMs` allows for the current page is over. */
export async function pollPage<Parsed>(
  tab: Tab,
  { classify, maxWaitMs, signal }: PollOptions<Parsed>,
): Promise<ClassifiedPage<Parsed>> {
  const began = performance.now();
  let last: ClassifiedPage<Parsed> | undefined;
  for (let pause = FIRST_POLL_MS; ; pause = Math.min(pause * 1.5, SLOWEST_POLL_MS)) {
    const snapshot = await abortable(tab.read({ signal }), signal);
    if (snapshot.html !== last?.snapshot.html || snapshot.url !== last.snapshot.url) {
      last = { snapshot, parsed: await classify(snapshot) };
    }
    if (performance.now() - began >= maxWaitMs(last)) return last;
    await sleep(pause, signal);
  }
}
