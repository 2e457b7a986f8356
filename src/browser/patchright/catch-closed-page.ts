import type { EventEmitter } from "node:events";
import type { BrowserType } from "patchright";

// The little of patchright's insides that is touched. Every step is optional, so that a version that is built
// differently is left alone.
interface NetworkManager {
  _forEachSession?(...args: unknown[]): unknown;
}
interface InnerBrowser {
  _session?: EventEmitter;
  _crPages?: Map<string, { _networkManager?: NetworkManager }>;
}
interface InnerBrowserType {
  instrumentation?: {
    addListener(listener: { onBrowserOpen(browser: InnerBrowser): void }, scope: null): void;
  };
}
type Bridged = { _connection?: { toImpl?(outer: unknown): InnerBrowserType | undefined } };

const mended = new WeakSet<object>();

/**
 * patchright 1.63 sends each new page a command that nothing awaits. If the page or the browser ends first,
 * the unhandled rejection ends the user's process, and any site can bring that about with a pop-up.
 */
export function mendPatchright(chromium: BrowserType): void {
  if (mended.has(chromium)) return;
  mended.add(chromium);
  // This listener follows patchright's own, which has made the page but has yet to send the command.
  const mendPages = (browser: InnerBrowser): void => {
    for (const { _networkManager } of browser._crPages?.values() ?? []) {
      if (_networkManager) tolerateClosedPages(Object.getPrototypeOf(_networkManager));
    }
  };
  const watch = (browser: InnerBrowser): unknown =>
    browser._session?.on("Target.attachedToTarget", () => ifPossible(() => mendPages(browser)));
  const onBrowserOpen = (browser: InnerBrowser): void =>
    queueMicrotask(() => ifPossible(() => watch(browser)));
  ifPossible(() =>
    (chromium as Bridged)._connection
      ?.toImpl?.(chromium)
      ?.instrumentation?.addListener({ onBrowserOpen }, null),
  );
}

function ifPossible(step: () => unknown): void {
  try {
    step();
  } catch {
    // This version is built differently.
  }
}

function tolerateClosedPages(prototype: NetworkManager): void {
  const original = prototype._forEachSession;
  if (typeof original !== "function" || mended.has(prototype)) return;
  mended.add(prototype);
  prototype._forEachSession = function (...args) {
    const result = original.apply(this, args);
    if (!(result instanceof Promise)) return result;
    return result.catch((error) => {
      if (error?.type !== "closed" && error?.type !== "crashed") throw error;
    });
  };
}
