import { once } from "node:events";
import { Worker } from "node:worker_threads";
import PQueue from "p-queue";
import { CONTENT_LIMITS, overLimit } from "../../content/limits.js";
import type { WorkerReply, WorkerRequest } from "../../content/worker.js";
import { createError } from "../../core/advice.js";
import { messageOf, type SearchwrightError } from "../../core/errors.js";
import { describeDuration, withTimeout } from "../../core/util/time.js";

const MAX_WORKERS = 2;
const IDLE_MS = 60_000;
/** Room for a usual page's tree, so that it is not copied by several garbage collections before it is dropped. */
const YOUNG_HEAP_MB = 96;

function overdue(): SearchwrightError {
  const fact = `Reading the document took more than ${describeDuration(CONTENT_LIMITS.deadlineMs)}.`;
  return createError("timeout", fact, [
    { retry: "when the machine is less busy" },
    "look for a smaller version of it",
  ]);
}

function workerFailure(error: unknown): SearchwrightError {
  if ((error as NodeJS.ErrnoException).code === "ERR_WORKER_OUT_OF_MEMORY") {
    return overLimit(CONTENT_LIMITS.workerHeapMb, "MB of content once parsed");
  }
  const fact = `The worker that reads documents failed (${messageOf(error)}).`;
  return createError("internal_error", fact, ["if you bundle your code, keep searchwright external"], {
    cause: error,
  });
}

/** Worker threads with a time and a heap limit. They never keep Node alive; the timer of a running job does. */
export class WorkerPool {
  readonly users = new Set<object>();
  private readonly queue = new PQueue({ concurrency: MAX_WORKERS });
  /** Each idle worker, with the timer that ends it. */
  private readonly idle = new Map<Worker, NodeJS.Timeout>();

  constructor(private readonly script: string) {}

  warm(): void {
    if (this.idle.size === 0 && this.queue.pending === 0) this.markIdle(this.start());
  }

  run(input: WorkerRequest, signal: AbortSignal): Promise<WorkerReply> {
    const limit = { ms: CONTENT_LIMITS.deadlineMs, signal, onTimeout: overdue };
    return this.queue.add(() => withTimeout(limit, (deadline) => this.work(input, deadline)), { signal });
  }

  async endIdle(): Promise<void> {
    await Promise.all([...this.idle.keys()].map((worker) => this.take(worker).terminate()));
  }

  private async work(input: WorkerRequest, signal: AbortSignal): Promise<WorkerReply> {
    // Reuse the most recently used worker: it has the most code compiled, and the other can time out.
    const recent = [...this.idle.keys()].at(-1);
    let worker: Worker | undefined;
    try {
      worker = recent ? this.take(recent) : this.start();
      worker.postMessage(input);
      const [reply] = await once(worker, "message", { signal });
      if (reply.isRetired) void worker.terminate();
      else this.markIdle(worker);
      return reply;
    } catch (error) {
      void worker?.terminate();
      throw workerFailure(error);
    }
  }

  private start(): Worker {
    // The host's flags and NODE_OPTIONS, such as --input-type or a loader, are not meant for this script.
    const options = {
      execArgv: [],
      env: {},
      stdout: true,
      stderr: true,
      resourceLimits: {
        maxOldGenerationSizeMb: CONTENT_LIMITS.workerHeapMb,
        maxYoungGenerationSizeMb: YOUNG_HEAP_MB,
      },
    };
    // Next.js takes `new Worker(variable)` to mean every file in this folder, and its build fails on them.
    const worker: Worker = Reflect.construct(Worker, [this.script, options]);
    worker.on("error", () => this.take(worker));
    worker.unref();
    return worker;
  }

  private markIdle(worker: Worker): void {
    worker.unref();
    this.idle.set(worker, setTimeout(() => void this.take(worker).terminate(), IDLE_MS).unref());
  }

  private take(worker: Worker): Worker {
    clearTimeout(this.idle.get(worker));
    this.idle.delete(worker);
    return worker;
  }
}
