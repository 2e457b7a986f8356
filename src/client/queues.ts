import type PQueue from "p-queue";
import { linkedController } from "../core/util/time.js";

/**
 * Runs `work` in its turn. An abort takes it out of the queue, but once it has begun it is left to end
 * by itself, so that it can close its tab and give what it has.
 */
export function inQueue<T>(queue: PQueue, signal: AbortSignal, work: () => Promise<T>): Promise<T> {
  const waiting = linkedController(signal);
  const run = (): Promise<T> => {
    waiting.release();
    return work();
  };
  return queue.add(run, { signal: waiting.signal });
}
