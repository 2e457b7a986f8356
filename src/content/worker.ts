import { parentPort } from "node:worker_threads";
import { type ErrorCode, isSearchwrightError, messageOf } from "../core/errors.js";
import { type ReadInput, type Reading, read } from "./read.js";

/** The worker's answer to one `ReadInput`. An error's class does not survive the trip between threads. */
export type WorkerReply = { reading: Reading } | { error: { code: ErrorCode; message: string } };

async function answer(input: ReadInput): Promise<WorkerReply> {
  try {
    return { reading: await read(input) };
  } catch (error) {
    if (isSearchwrightError(error)) return { error: { code: error.code, message: error.message } };
    const message = `The document could not be read (${messageOf(error)}). Look for another copy of it.`;
    return { error: { code: "unsupported_content", message } };
  }
}

// PDF.js leaves promises of a damaged file rejected, after it has reported the damage.
process.on("unhandledRejection", () => {});
parentPort?.on("message", async (input: ReadInput) => parentPort?.postMessage(await answer(input)));
