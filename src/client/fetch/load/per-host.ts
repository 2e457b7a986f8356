import PQueue from "p-queue";
import { createError } from "../../../core/advice.js";
import type { SearchwrightError } from "../../../core/errors.js";
import { isSameSite } from "../../../core/util/site.js";
import {
  abortable,
  describeDuration,
  linkedController,
  MAX_TIMER_MS,
  sleep,
} from "../../../core/util/time.js";
import type { Admission, HostPacer } from "../../../pacing/host-pacer.js";
import type { Call } from "../../call.js";
import { inQueue } from "../../queues.js";
import type { ResolvedOptions } from "../../resolved-options.js";
import type { HostRequest, Refusal } from "./types.js";

const MAX_WAIT_MS = 240_000;
/** How often a request with `waitOutBackoff` is repeated. */
const MAX_RETRIES = 3;

type Outcome = Partial<Refusal> & { url: string };
type Loader<Request, Result> = (request: Request, call: Call) => Promise<Result>;

/** Whether a host answered that it is overloaded. */
export function asksForBackoff({ status }: Outcome): boolean {
  return status === 429 || status === 503;
}

/** Limits how many pages load at once, in all and from each host, and keeps each host's gap and backoff. */
export class HostLimits {
  readonly #all: PQueue;
  readonly #perHost: number;
  readonly #pacer: HostPacer;
  readonly #hosts = new Map<string, PQueue>();

  constructor({ maxFetchTabs, maxFetchTabsPerHost, hostPacer }: ResolvedOptions) {
    this.#all = new PQueue({ concurrency: maxFetchTabs });
    this.#perHost = maxFetchTabsPerHost;
    this.#pacer = hostPacer;
  }

  get queued(): number {
    return [...this.#hosts.values()].reduce((sum, queue) => sum + queue.size, this.#all.size);
  }

  /** A load waits in its host's queue first, so that one busy host cannot fill the shared queue. */
  wrap<Request extends HostRequest, Result extends Outcome>(
    load: Loader<Request, Result>,
  ): Loader<Request, Result> {
    return async (request, call) => {
      const queue = this.#queueOf(new URL(request.url).host);
      const waiting = linkedController(call.signal);
      // The pages of a paced call wait for each other, for as long as their number takes.
      const ms = Math.min(request.paced ? MAX_TIMER_MS : MAX_WAIT_MS, call.budget.remainingWithinMs());
      const timer = setTimeout(() => waiting.abort(noTurn(request, ms)), ms);
      try {
        return await inQueue(queue, waiting.signal, () =>
          this.#loadInTurn(() => load(request, call), request, call, waiting.signal),
        );
      } finally {
        clearTimeout(timer);
        waiting.release();
      }
    };
  }

  /** A load sleeps through a gap or backoff outside the shared queue, so that other hosts go on. */
  async #loadInTurn<Result extends Outcome>(
    load: () => Promise<Result>,
    request: HostRequest,
    call: Call,
    signal: AbortSignal,
  ): Promise<Result> {
    let retries = request.waitOutBackoff ? MAX_RETRIES : 0;
    for (;;) {
      const { outcome, waitMs, isBackoff } = await inQueue(this.#all, signal, () =>
        this.#tryLoad(load, request, call, signal),
      );
      const limitMs = request.waitOutBackoff ? call.budget.remainingWithinMs() : call.budget.remainingMs();
      const isTooLong = isBackoff && waitMs >= Math.min(limitMs, MAX_WAIT_MS);
      if (outcome && (!isBackoff || isTooLong || retries-- === 0)) return outcome;
      if (isTooLong) throw backingOff(request, waitMs);
      await sleep(waitMs, signal);
    }
  }

  /** Loads if the pacer admits the request. With an outcome, the wait is the backoff that the outcome began. */
  async #tryLoad<Result extends Outcome>(
    load: () => Promise<Result>,
    request: HostRequest,
    call: Call,
    signal: AbortSignal,
  ): Promise<Admission & { outcome?: Result }> {
    const asked = new URL(request.url);
    const admitting = abortable(this.#pacer.admit(asked.host, request), signal);
    const admission = await call.budget.race(`Fetching ${request.url}`, call.signal, admitting);
    if (admission.waitMs > 0) return admission;
    let wasServed = false;
    try {
      const outcome = await load();
      wasServed = !asksForBackoff(outcome);
      if (wasServed) return { outcome, waitMs: 0 };
      // A host that redirected to another site, as a link shortener does, is not the one that is overloaded.
      const { host, hostname } = new URL(outcome.url);
      const hosts = new Set([host, ...(isSameSite(hostname, asked.hostname) ? [asked.host] : [])]);
      const lengths = [...hosts].map((each) => this.#pacer.backOff(each, request, outcome.retryAfterMs));
      return { outcome, waitMs: Math.max(...(await Promise.all(lengths))), isBackoff: true };
    } finally {
      if (admission.needsFinish) await this.#pacer.finish(asked.host, request, wasServed);
    }
  }

  #queueOf(host: string): PQueue {
    const known = this.#hosts.get(host);
    if (known) return known;
    const queue = new PQueue({ concurrency: this.#perHost });
    this.#hosts.set(host, queue);
    return queue.on("idle", () => this.#hosts.get(host) === queue && this.#hosts.delete(host));
  }
}

function noTurn({ url }: HostRequest, ms: number): SearchwrightError {
  const fact = `No tab came free for ${new URL(url).host} within ${describeDuration(ms)}.`;
  return createError("rate_limited", fact, ["fetch fewer pages at once", { raise: "maxFetchTabs" }]);
}

function backingOff({ url }: HostRequest, retryAfterMs: number): SearchwrightError {
  const fact = `${new URL(url).host} answered an earlier request with HTTP 429 or 503, so nothing was sent.`;
  const advice = [{ retry: `in ${describeDuration(retryAfterMs)}` }];
  return createError("rate_limited", fact, advice, { retryAfterMs });
}
