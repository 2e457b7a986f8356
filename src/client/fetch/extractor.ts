import { once } from "node:events";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { Worker } from "node:worker_threads";
import PQueue from "p-queue";
import { CONTENT_LIMITS, overLimit } from "../../content/limits.js";
import type { ReadInput, Reading } from "../../content/read.js";
import type { WorkerReply } from "../../content/worker.js";
import { messageOf, SearchwrightError } from "../../core/errors.js";
import { describeDuration, linkedController, withTimeout } from "../../core/util/time.js";

const MAX_WORKERS = 2;
const IDLE_MS = 60_000;

function overdue(): SearchwrightError {
  return new SearchwrightError(
    "timeout",
    `Reading the document took more than ${describeDuration(CONTENT_LIMITS.deadlineMs)}. Try again when the machine is less busy, or look for a smaller version of it.`,
  );
}

function workerFailure(error: unknown): SearchwrightError {
  if ((error as NodeJS.ErrnoException).code === "ERR_WORKER_OUT_OF_MEMORY") {
    return overLimit(CONTENT_LIMITS.workerHeapMb, "MB of content once parsed");
  }
  return new SearchwrightError(
    "unsupported_content",
    `The worker that reads documents failed (${messageOf(error)}). If you bundle your code, keep searchwright external.`,
    { cause: error },
  );
}

/** Workers that do one job at a time. They never keep Node alive; the deadline of a running job does. */
class WorkerPool {
  readonly users = new Set<Extractor>();
  private readonly queue = new PQueue({ concurrency: MAX_WORKERS });
  /** Each idle worker, with the timer that ends it. */
  private readonly idle = new Map<Worker, NodeJS.Timeout>();

  constructor(private readonly script: string) {}

  warm(): void {
    if (this.idle.size === 0 && this.queue.pending === 0) this.rest(this.start());
  }

  run(input: ReadInput, signal: AbortSignal): Promise<WorkerReply> {
    const limit = { ms: CONTENT_LIMITS.deadlineMs, signal, onTimeout: overdue };
    return this.queue.add(() => withTimeout(limit, (deadline) => this.work(input, deadline)), { signal });
  }

  async endIdle(): Promise<void> {
    await Promise.all([...this.idle.keys()].map((worker) => this.take(worker).terminate()));
  }

  private async work(input: ReadInput, signal: AbortSignal): Promise<WorkerReply> {
    // The one that rested last has the most code compiled, and the other can then end.
    const rested = [...this.idle.keys()].at(-1);
    let worker: Worker | undefined;
    try {
      worker = rested ? this.take(rested) : this.start();
      worker.postMessage(input);
      const [reply] = await once(worker, "message", { signal });
      this.rest(worker);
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
      resourceLimits: { maxOldGenerationSizeMb: CONTENT_LIMITS.workerHeapMb },
    };
    // Next.js takes `new Worker(variable)` to mean every file in this folder, and its build fails on them.
    const worker: Worker = Reflect.construct(Worker, [this.script, options]);
    worker.on("error", () => this.take(worker));
    worker.unref();
    return worker;
  }

  private rest(worker: Worker): void {
    worker.unref();
    this.idle.set(worker, setTimeout(() => void this.take(worker).terminate(), IDLE_MS).unref());
  }

  private take(worker: Worker): Worker {
    clearTimeout(this.idle.get(worker));
    this.idle.delete(worker);
    return worker;
  }
}

const pools = new Map<string, WorkerPool>();

/** Detects walls and extracts documents off the main thread, in workers that the whole process shares. */
export class Extractor {
  private readonly pool: WorkerPool;
  private readonly jobs = new Set<AbortController>();

  /** Every built file lies in one folder, so the worker's script is beside this one. */
  constructor(script = join(dirname(fileURLToPath(import.meta.url)), "content-worker.js")) {
    this.pool = pools.get(script) ?? new WorkerPool(script);
    pools.set(script, this.pool);
  }

  /** Starts a worker while the page is still loading. */
  warm(): void {
    this.pool.users.add(this);
    try {
      this.pool.warm();
    } catch {
      // `read` will meet the same failure, and report it.
    }
  }

  async read(input: ReadInput, signal?: AbortSignal): Promise<Reading> {
    const job = linkedController(signal);
    this.pool.users.add(this);
    this.jobs.add(job);
    try {
      const reply = await this.pool.run(input, job.signal);
      if ("error" in reply) throw new SearchwrightError(reply.error.code, reply.error.message);
      const { reading } = reply;
      return reading.wall || input.html === undefined ? reading : { ...reading, html: input.html };
    } finally {
      this.jobs.delete(job);
      job.release();
    }
  }

  /** Rejects this extractor's unfinished jobs with `closed`. The last one to close ends the workers. */
  async close(): Promise<void> {
    for (const job of this.jobs) {
      job.abort(new SearchwrightError("closed", "The client was closed while it read a document."));
    }
    this.pool.users.delete(this);
    if (this.pool.users.size === 0) await this.pool.endIdle();
  }
}
