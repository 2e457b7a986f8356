import { parentPort } from "node:worker_threads";
import type { ErrorData } from "../core/advice.js";
import { errorData, internalError } from "../core/advice.js";
import { isSearchwrightError } from "../core/errors.js";
import type { Jobs } from "./jobs.js";
import { JOBS } from "./jobs.js";
import { isWorkerRetired } from "./retirement.js";

/** A job's name, and its argument. */
export interface WorkerRequest {
  name: keyof Jobs;
  input: unknown;
}

/** An error is sent as data, because its class does not survive `postMessage`. */
export type WorkerReply = ({ output: unknown } | { error: ErrorData }) & {
  /** The worker must not be given another job. */
  isRetired?: boolean;
};

async function answer({ name, input }: WorkerRequest): Promise<WorkerReply> {
  try {
    return { output: await JOBS[name](input as never) };
  } catch (error) {
    return {
      error: errorData(isSearchwrightError(error) ? error : internalError("Reading the document", error)),
    };
  }
}

// PDF.js leaves promises of a damaged file rejected, after it has reported the damage.
process.on("unhandledRejection", () => {});
parentPort?.on("message", async (job: WorkerRequest) => {
  const reply = await answer(job);
  parentPort?.postMessage({ ...reply, isRetired: isWorkerRetired() });
});
