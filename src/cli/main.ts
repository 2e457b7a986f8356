#!/usr/bin/env node
import { constants } from "node:os";
import { messageOf } from "../core/errors.js";
import { EXIT } from "./command.js";
import { runCommandLine } from "./run.js";
import { Output } from "./terminal/output.js";

const stop = new AbortController();
let stoppedWith: number = EXIT.ok;
let stoppedAt = 0;

// The first signal lets the command close its browser, which saves the cookies; a second ends it at once.
// Under npm one Ctrl-C arrives twice, from the terminal and from npm, so a prompt repeat does not count.
for (const name of ["SIGINT", "SIGTERM", "SIGHUP"] as const) {
  process.on(name, () => {
    stoppedWith = 128 + constants.signals[name];
    stoppedAt ||= performance.now();
    if (performance.now() - stoppedAt > 500) process.exit(stoppedWith);
    stop.abort(new Error(`Stopped by ${name}.`));
  });
}

// EPIPE, as from `| head`, is not a failure. Any other write error is.
let outputLost = false;
process.stderr.on("error", () => {});
process.stdout.on("error", (error: NodeJS.ErrnoException) => {
  if (error.code !== "EPIPE" && !outputLost) {
    outputLost = true;
    process.stderr.write(`error: Cannot write the output: ${error.message}\n`);
  }
  stop.abort(error);
});

// patchright leaves unhandled rejections when a tab closes while it opens. They must not crash a server.
process.on("unhandledRejection", (reason) => new Output(false).warn(`Unexpected: ${messageOf(reason)}`));

const code = await runCommandLine(process.argv.slice(2), stop.signal).catch((error: unknown) => {
  if (!stop.signal.aborted) throw error;
  return stoppedWith;
});

// Writes to a pipe may still be queued, and process.exit would drop them.
for (const stream of [process.stdout, process.stderr]) {
  await new Promise((flushed) => stream.write("", () => setImmediate(flushed)));
}
process.exit(outputLost ? EXIT.failed : code);
