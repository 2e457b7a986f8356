import type { OpenOptions } from "../../../core/driver.js";
import type { PageSnapshot } from "../../../core/page.js";
import { closeTab, openTab } from "../../tabs.js";
import { samePage } from "../../urls.js";
import type { TabLoad } from "./read-tab.js";

const PROBE_GAP_MS = 3000;

/**
 * Makes the check for whether a person has got past the wall before a page. A sign-in can end on any page, so
 * when the tab shows another URL, the requested one is tried in a second tab. The person's tab is never moved.
 */
export function wallCheck(
  { request: { url, driver }, tab, workers }: TabLoad,
  open: Omit<OpenOptions, "signal">,
): (signal: AbortSignal) => Promise<boolean> {
  let probed: (PageSnapshot & { at: number }) | undefined;
  return async (signal) => {
    const snapshot = await tab.read({ signal });
    if (await workers.detectWall(snapshot, signal)) return false;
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
      return !(await workers.detectWall(await second.read({ signal }), signal));
    } finally {
      await closeTab(second, signal);
    }
  }
}
