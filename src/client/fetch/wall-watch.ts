import { detectWall } from "../../content/walls.js";
import type { Driver, OpenOptions, Tab } from "../../core/driver.js";
import type { PageSnapshot } from "../../core/page.js";
import { closeTab, openTab, samePage } from "../visit.js";

const PROBE_GAP_MS = 3000;

/**
 * Makes the check for whether a person has got past the wall before `url`. A sign-in may lead through
 * other pages and end anywhere, so away from `url` the answer comes from trying it in a second tab:
 * the person's own tab is never moved.
 */
export function wallWatch(
  url: string,
  tab: Tab,
  driver: Driver,
  open: Omit<OpenOptions, "signal">,
): (signal: AbortSignal) => Promise<boolean> {
  let probed: (PageSnapshot & { at: number }) | undefined;
  return async (signal) => {
    const snapshot = await tab.read({ signal });
    if (detectWall(snapshot)) return false;
    if (samePage(snapshot.url, url)) return true;
    const isKnown =
      probed?.url === snapshot.url &&
      (probed.html === snapshot.html || Date.now() - probed.at < PROBE_GAP_MS);
    if (isKnown) return false;
    probed = { ...snapshot, at: Date.now() };
    return probe(signal);
  };

  async function probe(signal: AbortSignal): Promise<boolean> {
    const second = await openTab(driver, { ...open, signal });
    try {
      const { bytes, status } = await second.navigate(url, { signal });
      if (bytes) return status !== 401 && status !== 403;
      await second.settle?.({ signal, timeoutMs: PROBE_GAP_MS });
      return !detectWall(await second.read({ signal }));
    } finally {
      await closeTab(second, signal);
    }
  }
}
