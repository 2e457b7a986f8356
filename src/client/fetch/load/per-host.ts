import PQueue from "p-queue";
import { createError } from "../../../core/advice.js";
import { describeDuration, linkedController } from "../../../core/util/time.js";
import type { Call } from "../../call.js";
import { inQueue } from "../../queues.js";
import type { HostRequest } from "./types.js";

const MAX_QUEUE_MS = 240_000;

/** Limits how many pages load at once, in all and from each host. */
export class HostLimits {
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

  /** A load waits in its host's queue first, so that one busy host cannot fill the shared queue. */
  wrap<Request extends HostRequest, Outcome>(
    load: (request: Request, call: Call) => Promise<Outcome>,
  ): (request: Request, call: Call) => Promise<Outcome> {
    return async (request, call) => {
      const queue = this.#queueOf(new URL(request.url).host);
      const waiting = linkedController(call.signal);
      const ms = Math.min(MAX_QUEUE_MS, call.budget.remainingWithinMs());
      const fact = `No tab came free within ${describeDuration(ms)}.`;
      const advice = ["fetch fewer pages at once", { raise: "maxFetchTabs" }];
      const timer = setTimeout(() => waiting.abort(createError("rate_limited", fact, advice)), ms);
      try {
        return await inQueue(queue, waiting.signal, () =>
          inQueue(this.#all, waiting.signal, () => load(request, call)),
        );
      } finally {
        clearTimeout(timer);
        waiting.release();
      }
    };
  }

  #queueOf(host: string): PQueue {
    const known = this.#hosts.get(host);
    if (known) return known;
    const queue = new PQueue({ concurrency: this.#perHost });
    this.#hosts.set(host, queue);
    return queue.on("idle", () => this.#hosts.get(host) === queue && this.#hosts.delete(host));
  }
}
