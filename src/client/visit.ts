import type { Driver, OpenOptions, Tab } from "../core/driver.js";
import type { PageSnapshot } from "../core/page.js";
import { abortable, sleep } from "../core/util/time.js";

const FIRST_LOOK_MS = 25;
const SLOWEST_LOOK_MS = 250;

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

/** Closes a tab, but does not keep a call that has ended waiting for that. */
export async function closeTab(tab: Tab, signal: AbortSignal): Promise<void> {
  await abortable(tab.close(), signal).catch(() => {});
}

/** A snapshot, and what was made of it. */
export interface Sight<Reading> {
  snapshot: PageSnapshot;
  reading: Reading;
}

/** How to watch a page that may still change. */
interface Watch<Reading> {
  classify(snapshot: PageSnapshot): Reading;
  /** How long after the watch began a page like this one is taken as it is. 0 takes it at once. */
  patienceMs(sight: Sight<Reading>): number;
  signal: AbortSignal;
}

/** Looks at a tab again and again, until what it shows has used up its patience. */
export async function watchPage<Reading>(tab: Tab, watch: Watch<Reading>): Promise<Sight<Reading>> {
  const { signal } = watch;
  const began = performance.now();
  let last: Sight<Reading> | undefined;
  for (let pause = FIRST_LOOK_MS; ; pause = Math.min(pause * 1.5, SLOWEST_LOOK_MS)) {
    const snapshot = await abortable(tab.read({ signal }), signal);
    if (snapshot.html !== last?.snapshot.html || snapshot.url !== last.snapshot.url) {
      last = { snapshot, reading: watch.classify(snapshot) };
    }
    if (performance.now() - began >= watch.patienceMs(last)) return last;
    await sleep(pause, signal);
  }
}

/** A `Retry-After` header, in seconds or as a date, as ms from now. */
export function retryAfterMs(header: string | undefined): number | undefined {
  if (!header) return undefined;
  const ms = /^\s*\d+\s*$/.test(header) ? Number(header) * 1000 : Date.parse(header) - Date.now();
  return ms > 0 ? ms : undefined;
}

/** Whether two addresses name the same document. */
export function samePage(a: string, b: string): boolean {
  return a.split("#")[0] === b.split("#")[0];
}
