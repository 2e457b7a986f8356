import type { OwnTab } from "./tabs.js";

const KEEP_MS = 2500;
/** A tab's memory grows with its history. */
const MAX_NAVIGATIONS = 50;

/** Tabs kept for a moment after a search. A new one needs a new process, which costs more than the search. */
export class SpareTabs {
  readonly #timers = new Map<OwnTab, ReturnType<typeof setTimeout>>();
  #isClosed = false;

  keep(tab: OwnTab): void {
    const expire = (): void => void this.#remove(tab).close();
    if (this.#isClosed || !isReusable(tab)) void tab.close();
    else this.#timers.set(tab, setTimeout(expire, KEEP_MS));
  }

  take(): OwnTab | undefined {
    const tab = [...this.#timers.keys()].findLast(isReusable);
    return tab && this.#remove(tab);
  }

  close(): void {
    this.#isClosed = true;
    for (const tab of this.#timers.keys()) void this.#remove(tab).close();
  }

  #remove(tab: OwnTab): OwnTab {
    clearTimeout(this.#timers.get(tab));
    this.#timers.delete(tab);
    return tab;
  }
}

function isReusable({ gone, wasSeen, frame }: OwnTab): boolean {
  return !gone.aborted && !wasSeen && frame.isSettled && frame.count < MAX_NAVIGATIONS;
}
