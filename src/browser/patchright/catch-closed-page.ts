import type { EventEmitter } from "node:events";
import type { BrowserType } from "patchright";

// patchright's internals, at the pinned version. test/browser/patchright.test.ts checks that the patch applies.
interface NetworkManager {
  _forEachSession(...args: unknown[]): Promise<unknown>;
}
interface Session extends EventEmitter {
  _crashed: boolean;
  _onMessage(message: { id?: number }): void;
}
interface InnerBrowser {
  /** Absent in other browsers than Chromium, which the same process may launch. */
  _session?: Session;
  _crPages?: Map<string, { _networkManager: NetworkManager }>;
}
interface InnerBrowserType {
  instrumentation: {
    addListener(listener: { onBrowserOpen(browser: InnerBrowser): void }, scope: null): void;
  };
}
type Bridged = BrowserType & { _connection: { toImpl(outer: unknown): InnerBrowserType } };

const patched = new WeakSet<object>();

/** Prevents two unhandled rejections in patchright 1.63, either of which would end the user's process. */
export function catchClosedPageErrors(chromium: BrowserType): void {
  if (patched.has(chromium)) return;
  patched.add(chromium);
  const patch = ({ _session, _crPages }: InnerBrowser): void => {
    if (!_session || !_crPages) return;
    patchPrototype(_session, ignoreLateReplies);
    // This listener runs after patchright's own, which has created the page but has yet to send it a command.
    _session.on("Target.attachedToTarget", () => {
      for (const page of _crPages.values()) patchPrototype(page._networkManager, catchSetupErrors);
    });
  };
  const onBrowserOpen = (browser: InnerBrowser): void => queueMicrotask(() => patch(browser));
  (chromium as Bridged)._connection.toImpl(chromium).instrumentation.addListener({ onBrowserOpen }, null);
}

function patchPrototype<T>(instance: T, patch: (prototype: T) => void): void {
  const prototype = Object.getPrototypeOf(instance);
  if (!patched.has(prototype)) patch(prototype);
  patched.add(prototype);
}

/** Each new page is sent a command that nothing awaits. It rejects if the page closes first, as a pop-up can. */
function catchSetupErrors(prototype: NetworkManager): void {
  const original = prototype._forEachSession;
  prototype._forEachSession = function (...args) {
    return original.apply(this, args).catch((error) => {
      if (error?.type !== "closed" && error?.type !== "crashed") throw error;
    });
  };
}

/** A crashed page's pending commands are forgotten, so a reply that Chromium still sends fails an assertion. */
function ignoreLateReplies(prototype: Session): void {
  const original = prototype._onMessage;
  prototype._onMessage = function (message) {
    if (!(this._crashed && message.id)) original.call(this, message);
  };
}
