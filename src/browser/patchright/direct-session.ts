import type { EventEmitter } from "node:events";
import type { CDPSession } from "patchright";

// patchright's internals, at the pinned version. test/browser/patchright.test.ts checks that the patch applies.
interface InnerSession extends EventEmitter {
  _send?(method: string, params?: object): Promise<unknown>;
}
type Bridged = CDPSession &
  EventEmitter & { _connection?: { toImpl?(outer: unknown): InnerSession | undefined } };

/**
 * Lets a session's commands and events bypass patchright's client-server layer, which captures a stack trace,
 * validates and waits a turn of the event loop for each. A page load has hundreds. Other backends stay as they are.
 */
export function directSession(session: CDPSession): CDPSession {
  const outer = session as Bridged;
  const inner = outer._connection?.toImpl?.(outer);
  if (!inner?._send) return session;
  outer.send = inner._send.bind(inner) as CDPSession["send"];
  inner.removeAllListeners("event");
  inner.on("event", ({ method, params }) => outer.emit(method, params));
  return session;
}
