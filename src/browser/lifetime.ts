import { MAX_TIMER_MS, waitUpTo } from "../core/util/time.js";

/** Keeps Node alive until `work` settles. The browser's own handles are unreferenced, so they do not. */
export function keepAlive<T>(work: Promise<T>): Promise<T> {
  const timer = setInterval(() => {}, MAX_TIMER_MS);
  return work.finally(() => clearInterval(timer));
}

/** What `work` resolves to, or undefined if it fails or takes longer than `ms`. */
export function within<T>(ms: number, work: Promise<T>): Promise<T | undefined> {
  return waitUpTo(ms, work).catch(ignore);
}

/** For commands whose only likely failure is that their page or browser has gone. */
export function ignore(): undefined {
  return undefined;
}

/** One process listener for any number of callbacks, and none while there are no callbacks. */
function processHook(event: "beforeExit" | "exit"): (callback: () => void) => () => void {
  const callbacks = new Set<() => void>();
  const events: NodeJS.EventEmitter = process;
  const run = (): void => {
    for (const callback of [...callbacks]) callback();
  };
  return (callback) => {
    if (callbacks.size === 0) events.prependListener(event, run);
    callbacks.add(callback);
    return () => {
      if (callbacks.delete(callback) && callbacks.size === 0) events.off(event, run);
    };
  };
}

/** Calls back when Node has nothing left to do. Returns a function that cancels this. */
export const onBeforeExit = /* @__PURE__ */ processHook("beforeExit");

/** Calls back as Node exits, ahead of the listeners added so far. Returns a function that cancels this. */
export const onExit = /* @__PURE__ */ processHook("exit");
