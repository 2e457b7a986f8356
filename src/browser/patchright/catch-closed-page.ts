import type { EventEmitter } from "node:events";
import type { BrowserType } from "patchright";

// patchright's internals, at the pinned version. test/browser/patchright.test.ts checks that the patch applies.
interface NetworkManager {
  _forEachSession(...args: unknown[]): Promise<unknown>;
}
interface InnerBrowser {
  /** Absent in other browsers than Chromium, which the same process may launch. */
  _session?: EventEmitter;
  _crPages?: Map<string, { _networkManager: NetworkManager }>;
}
interface InnerBrowserType {
  instrumentation: {
    addListener(listener: { onBrowserOpen(browser: InnerBrowser): void }, scope: null): void;
  };
}
type Bridged = BrowserType & { _connection: { toImpl(outer: unknown): InnerBrowserType } };

const patched = new WeakSet<object>();

/**
 * patchright 1.63 sends each new page a command that nothing awaits. If the page or the browser ends first,
 * the unhandled rejection ends the user's process, and any site can bring that about with a pop-up.
 */
export function catchClosedPageErrors(chromium: BrowserType): void {
  if (patched.has(chromium)) return;
  patched.add(chromium);
  // This listener runs after patchright's own, which has created the page but has yet to send the command.
  const watch = (browser: InnerBrowser): unknown =>
    browser._session?.on("Target.attachedToTarget", () => {
      for (const page of browser._crPages?.values() ?? [])
        patchPrototype(Object.getPrototypeOf(page._networkManager));
    });
  const onBrowserOpen = (browser: InnerBrowser): void => queueMicrotask(() => watch(browser));
  (chromium as Bridged)._connection.toImpl(chromium).instrumentation.addListener({ onBrowserOpen }, null);
}

function patchPrototype(prototype: NetworkManager): void {
  if (patched.has(prototype)) return;
  patched.add(prototype);
  const original = prototype._forEachSession;
  prototype._forEachSession = function (...args) {
    return original.apply(this, args).catch((error) => {
      if (error?.type !== "closed" && error?.type !== "crashed") throw error;
    });
  };
}
