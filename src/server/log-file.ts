import { closeSync, fstatSync, mkdirSync, openSync, readSync, writeSync } from "node:fs";
import { basename, dirname } from "node:path";
import type { Writable } from "node:stream";
import { messageOf, SearchwrightError } from "../core/errors.js";

/** Where the lines of a log go. */
export interface LogTarget {
  /** The stream to write the next line to, or undefined if that line has to be dropped. */
  stream(): Writable | undefined;
  close(): Promise<void>;
}

const ROTATION = { size: "5M", rotate: 5, mode: 0o600 } as const;

/**
 * A file that is rotated at 5 MB, keeping five. After a write error, such as a full disk, each line tries to open it
 * again. The first to succeed is preceded by `resumedLine`, which marks the gap.
 */
export async function logFile(file: string, resumedLine: (error: string) => string): Promise<LogTarget> {
  const unwritable = (error: unknown): string => `Cannot write the log to ${file}: ${messageOf(error)}`;
  try {
    append(file);
  } catch (error) {
    throw new SearchwrightError("invalid_input", unwritable(error), { cause: error });
  }
  const { createStream } = await import("rotating-file-stream");
  let failure: string | undefined;
  const open = (): Writable => {
    const opened = createStream(basename(file), { ...ROTATION, path: dirname(file) });
    return opened.on("error", (error) => {
      if (opened !== current || failure) return;
      failure = messageOf(error);
      opened.destroy();
      process.stderr.write(`${unwritable(error)}\n`);
    });
  };
  let current = open();
  return {
    stream() {
      if (!failure) return current;
      try {
        append(file, resumedLine(failure));
      } catch {
        return undefined;
      }
      failure = undefined;
      current = open();
      return current;
    },
    close: () => new Promise((resolve) => (failure ? resolve() : current.end(resolve))),
  };
}

/** Creates the file if it is missing, and adds `line`, after ending a line that a failed write left unfinished. */
function append(file: string, line?: string): void {
  mkdirSync(dirname(file), { recursive: true });
  const descriptor = openSync(file, line ? "a+" : "a", ROTATION.mode);
  try {
    if (!line) return;
    const { size } = fstatSync(descriptor);
    const last = Buffer.from("\n");
    if (size > 0) readSync(descriptor, last, 0, 1, size - 1);
    writeSync(descriptor, last.toString() === "\n" ? line : `\n${line}`);
  } finally {
    closeSync(descriptor);
  }
}
