import type { Browser, BrowserContext } from "patchright";
import { onAbort } from "../core/util/time.js";
import { ignore } from "./lifetime.js";

const BEAT_MS = 1000;
/** Missed beats are counted, and not time, so that a suspended or busy Node process never blames the browser. */
const MISSED = { unresponsive: 2, frozenAfterTimeout: 3, frozen: 15 };

/** Storing an expired cookie changes nothing, and needs an answer from both the browser and its network service. */
const EXPIRED_COOKIE = { name: "ping", value: "", domain: "searchwright.invalid", path: "/", expires: 1 };

/** Pings a browser each second until `lost` aborts, and calls `onFrozen` when it has stopped answering. */
export class Heartbeat {
  #isWaiting = false;
  #missed = 0;
  #limit = MISSED.frozen;

  constructor(handle: Browser | BrowserContext, lost: AbortSignal, onFrozen: () => void) {
    const ping = pingOf(handle);
    const onAnswer = (): void => {
      this.#isWaiting = false;
      this.#missed = 0;
      this.#limit = MISSED.frozen;
    };
    const timer = setInterval(() => {
      if (!this.#isWaiting) {
        this.#isWaiting = true;
        ping().then(onAnswer, onAnswer);
      } else if (++this.#missed >= this.#limit) onFrozen();
    }, BEAT_MS).unref();
    onAbort(lost, () => clearInterval(timer));
  }

  get isUnresponsive(): boolean {
    return this.#missed >= MISSED.unresponsive;
  }

  /** A call has timed out, so the browser gets less time for its next answer. */
  onCallTimeout(): void {
    this.#limit = MISSED.frozenAfterTimeout;
  }
}

function pingOf(handle: Browser | BrowserContext): () => Promise<unknown> {
  if ("pages" in handle) return () => handle.addCookies([EXPIRED_COOKIE]);
  const session = handle.newBrowserCDPSession().catch(ignore);
  return async () => (await session)?.send("Storage.setCookies", { cookies: [EXPIRED_COOKIE] });
}
