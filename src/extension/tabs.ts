import { SearchwrightError } from "../core/errors.js";
import { sleep } from "../core/util/time.js";
import { PAUSED, unavailable } from "../drivers/relay/protocol.js";
import { Frame } from "./frame.js";
import { applyRules, ruledTabs } from "./rules.js";
import { type ExtensionSettings, listedSite } from "./settings.js";
import { reportActivity } from "./status.js";

const BLANK_MS = 10_000;

/** For calls whose only likely failure is that the tab or window has gone. */
const ignore = (): undefined => undefined;

/** A tab that the extension opened. */
export class OwnTab {
  readonly id: number;
  readonly frame = new Frame();
  /** Whether it has ever been the active tab. */
  wasSeen = false;
  readonly #life = new AbortController();
  readonly #unwatch: () => void;
  /** The tab that was in front before this one was shown. */
  #previousTab?: number;

  constructor(id: number) {
    this.id = id;
    this.#unwatch = this.frame.watchRequests(id);
  }

  /** Aborts when the tab is gone, with the error that says why. */
  get gone(): AbortSignal {
    return this.#life.signal;
  }

  async show(): Promise<void> {
    const { windowId } = await chrome.tabs.get(this.id);
    const [front] = await chrome.tabs.query({ windowId, active: true });
    if (front?.id !== this.id) this.#previousTab = front?.id;
    // An audio challenge has to be heard.
    await chrome.tabs.update(this.id, { active: true, muted: false });
    await chrome.windows.update(windowId, { focused: true, drawAttention: true });
    reportActivity("Showed", this.frame.landing.url);
  }

  /** Activates the previous tab again, unless the user has already switched tabs. */
  async hide(): Promise<void> {
    const previousTab = this.#previousTab;
    this.#previousTab = undefined;
    if (previousTab === undefined || !(await chrome.tabs.get(this.id).catch(ignore))?.active) return;
    await chrome.tabs.update(previousTab, { active: true }).catch(ignore);
  }

  async close(reason: unknown = unavailable("The tab was closed.")): Promise<void> {
    if (this.gone.aborted) return;
    this.#life.abort(reason);
    this.#unwatch();
    await this.hide();
    await removeTab(this.id);
  }
}

/** Chrome refuses while the person drags a tab, so this tries for a while. */
async function removeTab(id: number, triesLeft = 20): Promise<void> {
  await chrome.tabs.remove(id).catch((error: Error) => {
    if (triesLeft > 0 && /dragging/.test(error.message)) setTimeout(removeTab, 500, id, triesLeft - 1);
  });
}

/** The tabs that the extension opened, and the person's limits on them. It knows no other tab. */
export class Tabs {
  readonly #tabs = new Map<number, OwnTab>();
  #limits: Pick<ExtensionSettings, "paused" | "neverOpen"> = { paused: true, neverOpen: [] };
  /** A worker that Chrome stopped has left its tabs behind. */
  readonly #leftoversClosed = ruledTabs().then((ids) => Promise.all(ids.map((id) => removeTab(id))));

  constructor() {
    const { webNavigation, tabs } = chrome;
    const forFrame =
      <Event extends { tabId: number; frameId: number; url: string }>(
        tell: (frame: Frame, event: Event) => void,
      ) =>
      (event: Event): void => {
        const tab = this.#tabs.get(event.tabId);
        if (tab && event.frameId === 0 && event.url !== "about:blank") tell(tab.frame, event);
      };
    webNavigation.onBeforeNavigate.addListener(forFrame((frame, event) => frame.onBeforeNavigate(event)));
    webNavigation.onCommitted.addListener(forFrame((frame, event) => frame.onCommitted(event)));
    webNavigation.onDOMContentLoaded.addListener(forFrame((frame, event) => frame.onParsed(event)));
    webNavigation.onErrorOccurred.addListener(forFrame((frame, event) => frame.onErrorOccurred(event)));
    // For a URL that differs only in its fragment, Chrome scrolls and loads nothing, so reload.
    const reload = forFrame(
      (frame, { tabId, url }) => frame.expected === url && tabs.reload(tabId).catch(ignore),
    );
    webNavigation.onReferenceFragmentUpdated.addListener(reload);
    webNavigation.onHistoryStateUpdated.addListener(reload);
    webNavigation.onCreatedNavigationTarget.addListener(({ sourceTabId, tabId }) => {
      if (this.#tabs.get(sourceTabId)?.wasSeen === false) void removeTab(tabId);
    });
    tabs.onActivated.addListener(({ tabId }) => {
      const tab = this.#tabs.get(tabId);
      if (tab) tab.wasSeen = true;
    });
    tabs.onRemoved.addListener((tabId) => {
      const message = "The tab was closed in Chrome before the call had finished.";
      void this.#tabs.get(tabId)?.close(unavailable(message));
      if (this.#tabs.delete(tabId)) void this.#applyRules();
    });
  }

  limit(limits: Pick<ExtensionSettings, "paused" | "neverOpen">): void {
    this.#limits = limits;
    if (limits.paused) for (const tab of this.#tabs.values()) void tab.close(unavailable(PAUSED));
    void this.#applyRules();
  }

  /** Throws unless the person allows `url` to be opened. */
  admit(url: string): void {
    const site = listedSite(url, this.#limits.neverOpen);
    if (!site && /^https?:/.test(url)) return;
    reportActivity("Refused", url);
    throw new SearchwrightError(
      "address_refused",
      site
        ? `Refused ${site}: it is on the extension's list of sites never to open. To allow it, remove it in the extension's popup.`
        : `Refused a ${url.slice(0, 30).split(":")[0]}: address: only http and https URLs can be read.`,
    );
  }

  async open(): Promise<OwnTab> {
    await this.#leftoversClosed;
    if (this.#limits.paused) throw unavailable(PAUSED);
    const tab = new OwnTab(await createTab());
    this.#tabs.set(tab.id, tab);
    try {
      await Promise.all([
        this.#applyRules(),
        blankLoaded(tab.id),
        chrome.tabs.update(tab.id, { muted: true, autoDiscardable: false }),
      ]);
      if (this.#limits.paused) throw unavailable(PAUSED);
      return tab;
    } catch (error) {
      await tab.close();
      throw error;
    }
  }

  async #applyRules(): Promise<void> {
    await this.#leftoversClosed;
    await applyRules([...this.#tabs.keys()], this.#limits.neverOpen);
  }
}

/** Chrome can drop a navigation that begins before a new tab's blank page has come. */
async function blankLoaded(id: number): Promise<void> {
  const deadline = performance.now() + BLANK_MS;
  while (performance.now() < deadline && (await chrome.tabs.get(id)).status !== "complete") await sleep(5);
}

async function createTab(): Promise<number> {
  const url = "about:blank";
  const tab = await chrome.tabs.create({ url, active: false }).catch(async (error: Error) => {
    // Chrome can run with no window, as it does on macOS.
    if (!/no current window/i.test(error.message)) throw error;
    return (await chrome.windows.create({ url, state: "minimized" }))?.tabs?.[0];
  });
  if (tab?.id === undefined) throw new Error("it gave no tab");
  return tab.id;
}
