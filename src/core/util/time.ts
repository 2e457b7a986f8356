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

const listeners = new WeakMap<AbortSignal, Set<() => void>>();

/**
 * Calls `listener` when `signal` aborts, or now if it has, and returns a function that detaches it.
 * All share one event listener, because Node warns on stderr when a signal has more than ten.
 */
export function onAbort(signal: AbortSignal | undefined, listener: () => void): () => void {
  if (!signal || signal.aborted) {
    if (signal) listener();
    return () => {};
  }
  const attached = listeners.get(signal) ?? new Set();
  if (!listeners.has(signal)) {
    listeners.set(signal, attached);
    const notify = (): void => {
      for (const each of attached) each();
    };
    signal.addEventListener("abort", notify, { once: true });
  }
  attached.add(listener);
  return () => void attached.delete(listener);
}

/** Settles as `work` does, or rejects with the signal's reason as soon as it aborts. */
export function abortable<T>(work: Promise<T>, signal?: AbortSignal): Promise<T> {
  if (!signal) return work;
  return new Promise<T>((resolve, reject) => {
    const detach = onAbort(signal, () => reject(signal.reason));
    Promise.resolve(work).then(resolve, reject).finally(detach);
  });
}

/** An `AbortController` that also aborts with any of `parents`, until `release` detaches it from them. */
export function linkedController(
  ...parents: (AbortSignal | undefined)[]
): AbortController & { release(): void } {
  const controller = new AbortController();
  const detachers = parents.map((parent) => onAbort(parent, () => controller.abort(parent?.reason)));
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

/**
 * What `work` resolves to, or undefined if `ms` pass first. It rejects as `work` does, or with the signal's
 * reason. Only the waiting ends: to stop the work too, use `withTimeout`.
 */
export function waitUpTo<T>(ms: number, work: Promise<T>, signal?: AbortSignal): Promise<T | undefined> {
  let timer: NodeJS.Timeout | undefined;
  const elapsed = new Promise<undefined>((resolve) => {
    timer = setTimeout(() => resolve(undefined), Math.min(Math.max(0, ms), MAX_TIMER_MS));
  });
  return abortable(Promise.race([work, elapsed]), signal).finally(() => clearTimeout(timer));
}

/** A span of time for a message: "800 ms", "12 s", "5 min". */
export function describeDuration(ms: number): string {
  if (ms < 1000) return `${Math.ceil(ms)} ms`;
  return ms <= 120_000 ? `${Math.round(ms / 1000)} s` : `${Math.round(ms / 60_000)} min`;
}
