import { setImmediate } from "node:timers/promises";

let lastTurn = Promise.resolve();

/**
 * Resolves in a turn of the event loop that no other caller gets. Await it before a long synchronous step, so that
 * several such steps do not block the loop for their sum.
 */
export function nextTurn(): Promise<void> {
  lastTurn = lastTurn.then(() => setImmediate());
  return lastTurn;
}
