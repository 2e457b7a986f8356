/** The longest delay that a timer can hold. */
export const MAX_TIMER_MS = 2 ** 31 - 1;

/** Waits, or rejects with the signal's reason. */
export function sleep(ms: number, signal?: AbortSignal): Promise<void> {
  let timer: NodeJS.Timeout | undefined;
  const elapsed = new Promise<void>((resolve) => {
    timer = setTimeout(resolve, Math.min(ms, MAX_TIMER_MS));
  });
  return abortable(elapsed, signal).finally(() => clearTimeout(timer));
}

/** Settles as `work` does, or rejects with the signal's reason as soon as it aborts. */
export function abortable<T>(work: Promise<T>, signal?: AbortSignal): Promise<T> {
  if (!signal) return work;
  return new Promise<T>((resolve, reject) => {
    const onAbort = (): void => reject(signal.reason);
    if (signal.aborted) onAbort();
    else signal.addEventListener("abort", onAbort, { once: true });
    work.then(resolve, reject).finally(() => signal.removeEventListener("abort", onAbort));
  });
}

/** An `AbortController` that also aborts with any of `parents`, until `release` detaches it from them. */
export function linkedController(
  ...parents: (AbortSignal | undefined)[]
): AbortController & { release(): void } {
  const controller = new AbortController();
  const detachers = parents.map((parent) => {
    const onAbort = (): void => controller.abort(parent?.reason);
    if (parent?.aborted) onAbort();
    else parent?.addEventListener("abort", onAbort, { once: true });
    return (): void => parent?.removeEventListener("abort", onAbort);
  });
  return Object.assign(controller, {
    release(): void {
      for (const detach of detachers) detach();
    },
  });
}

/**
 * Runs `work` with a signal that aborts with `signal`, or with `onTimeout()` after `ms`, and rejects at
 * that moment whether or not `work` heeds it. The timer keeps Node alive for as long as the work runs.
 */
export async function withTimeout<T>(
  limit: { ms: number; signal?: AbortSignal; onTimeout: () => unknown },
  work: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  limit.signal?.throwIfAborted();
  const controller = linkedController(limit.signal);
  const timer = setTimeout(() => controller.abort(limit.onTimeout()), Math.min(limit.ms, MAX_TIMER_MS));
  try {
    return await abortable(work(controller.signal), controller.signal);
  } finally {
    clearTimeout(timer);
    controller.release();
  }
}

/** A span of time for a message: "800 ms", "12 s", "5 min". */
export function describeDuration(ms: number): string {
  if (ms < 1000) return `${Math.ceil(ms)} ms`;
  return ms <= 120_000 ? `${Math.round(ms / 1000)} s` : `${Math.round(ms / 60_000)} min`;
}
