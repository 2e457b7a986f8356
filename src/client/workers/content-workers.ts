import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import type { Jobs } from "../../content/jobs.js";
import type { ReadInput, Reading } from "../../content/read.js";
import { errorFrom } from "../../core/advice.js";
import { isSearchwrightError, SearchwrightError } from "../../core/errors.js";
import type { PageSnapshot, Wall } from "../../core/page.js";
import { linkedController } from "../../core/util/time.js";
import { WorkerPool } from "./pool.js";

const pools = new Map<string, WorkerPool>();

/** Runs the jobs of `content/jobs.ts` off the main thread, in workers that the whole process shares. */
export class ContentWorkers {
  readonly #pool: WorkerPool;
  readonly #jobs = new Set<AbortController>();

  /** Every built file lies in one folder, so the worker's script is beside this one. */
  constructor(script = join(dirname(fileURLToPath(import.meta.url)), "content-worker.js")) {
    this.#pool = pools.get(script) ?? new WorkerPool(script);
    pools.set(script, this.#pool);
  }

  /** Starts a worker while the page is still loading. */
  warm(): void {
    this.#pool.users.add(this);
    try {
      this.#pool.warm();
    } catch {
      // The first job meets the same failure, and reports it.
    }
  }

  async run<Name extends keyof Jobs>(
    name: Name,
    input: Parameters<Jobs[Name]>[0],
    signal?: AbortSignal,
  ): Promise<Awaited<ReturnType<Jobs[Name]>>> {
    const job = linkedController(signal);
    this.#pool.users.add(this);
    this.#jobs.add(job);
    try {
      const reply = await this.#pool.run({ name, input }, job.signal);
      if ("error" in reply) throw errorFrom(reply.error);
      return reply.output as Awaited<ReturnType<Jobs[Name]>>;
    } finally {
      this.#jobs.delete(job);
      job.release();
    }
  }

  /** The `read` job. HTML that the caller sent is added back here, which saves copying it a second time. */
  async read(input: ReadInput, signal?: AbortSignal): Promise<Reading> {
    const result = await this.run("read", input, signal);
    return result.wall || input.html === undefined ? result : { ...result, html: input.html };
  }

  /** The `detectWall` job. Walls are small, so a page that exceeds the worker's limits is not one. */
  async detectWall(page: PageSnapshot, signal: AbortSignal): Promise<Wall | undefined> {
    try {
      return await this.run("detectWall", page, signal);
    } catch (error) {
      const isOverLimit = isSearchwrightError(error, "too_large") || isSearchwrightError(error, "timeout");
      if (signal.aborted || !isOverLimit) throw error;
      return undefined;
    }
  }

  /** Rejects this client's unfinished jobs with `closed`. The last client to close ends the workers. */
  async close(): Promise<void> {
    for (const job of this.#jobs) {
      job.abort(new SearchwrightError("closed", "The client was closed while it read a document."));
    }
    this.#pool.users.delete(this);
    if (this.#pool.users.size === 0) await this.#pool.endIdle();
  }
}
