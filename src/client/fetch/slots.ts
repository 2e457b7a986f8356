import PQueue from "p-queue";
import { SearchwrightError } from "../../core/errors.js";
import { describeDuration, linkedController } from "../../core/util/time.js";
import type { Call } from "../call.js";
import { inQueue } from "../queues.js";

const MAX_QUEUE_MS = 240_000;

/** Limits how many pages are fetched at once, in all and from each host. */
export class FetchSlots {
  readonly #all: PQueue;
  readonly #perHost: number;
  readonly #hosts = new Map<string, PQueue>();

  constructor(inAll: number, perHost: number) {
    this.#all = new PQueue({ concurrency: inAll });
    this.#perHost = perHost;
  }

  get queued(): number {
    return [...this.#hosts.values()].reduce((sum, queue) => sum + queue.size, this.#all.size);
  }

  /** The host's slot comes first, so that one busy host cannot fill the common queue. */
  async run<T>(url: string, { signal, endsAt }: Call, work: () => Promise<T>): Promise<T> {
    const { host } = new URL(url);
    const queue = this.#hosts.get(host) ?? new PQueue({ concurrency: this.#perHost });
    if (!this.#hosts.has(host))
      this.#hosts.set(
        host,
        queue.on("idle", () => this.#forget(host, queue)),
      );
    const waiting = linkedController(signal);
    const ms = Math.max(0, Math.min(MAX_QUEUE_MS, endsAt - Date.now()));
    const message = `No tab came free within ${describeDuration(ms)}. Fetch fewer pages at once, or raise maxFetchTabs.`;
    const timer = setTimeout(() => waiting.abort(new SearchwrightError("rate_limited", message)), ms);
    try {
      return await inQueue(queue, waiting.signal, () => inQueue(this.#all, waiting.signal, work));
    } finally {
      clearTimeout(timer);
      waiting.release();
    }
  }

  #forget(host: string, queue: PQueue): void {
    if (this.#hosts.get(host) === queue) this.#hosts.delete(host);
  }
}
