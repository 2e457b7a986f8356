import type { EventEmitter } from "node:events";
import type { BrowserType } from "patchright";

// The little of patchright's insides that is touched. Every step is optional, so that a version that is built
// differently is left alone.
interface NetworkManager {
  _forEachSession?(action: unknown): Promise<void>;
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
  const watch = (browser: InnerBrowser): void =>
    void browser._session?.on("Target.attachedToTarget", () => {
      for (const { _networkManager } of browser._crPages?.values() ?? []) {
        if (_networkManager) tolerateClosedPages(Object.getPrototypeOf(_networkManager));
      }
    });
  const inner = (chromium as Bridged)._connection?.toImpl?.(chromium);
  inner?.instrumentation?.addListener(
    { onBrowserOpen: (browser) => queueMicrotask(() => watch(browser)) },
    null,
  );
}

function tolerateClosedPages(prototype: NetworkManager): void {
  const original = prototype._forEachSession;
  if (!original || mended.has(prototype)) return;
  mended.add(prototype);
  prototype._forEachSession = function (action) {
    return original.call(this, action).catch((error) => {
      if (error?.type !== "closed" && error?.type !== "crashed") throw error;
    });
  };
}
