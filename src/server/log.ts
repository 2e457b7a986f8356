import { closeSync, mkdirSync, openSync } from "node:fs";
import { basename, dirname } from "node:path";
import type { Writable } from "node:stream";
import type { Logger } from "../client/types.js";
import { messageOf, SearchwrightError } from "../core/errors.js";

/** A logger that holds a stream. */
export interface JsonLogger extends Logger {
  /** Resolves once every line is written. */
  close(): Promise<void>;
}

interface LogOptions {
  /** Default: stderr. */
  file?: string | undefined;
  /** Applied to every string in a line. */
  redact?: (text: string) => string;
}

const ROTATION = { size: "5M", rotate: 5, mode: 0o600 } as const;
/** Lines are dropped past this backlog, so that a slow reader cannot exhaust memory. */
const MAX_BACKLOG_BYTES = 1024 * 1024;

/** Solve secrets, tokens in queries and the credentials of URLs. */
const SECRETS = /(?<=\/solve\/|[?&]token=)[^\s"&]+|(?<=:\/\/)[^\s/@]+(?=@)/g;

/** Writes a line of JSON for each entry, to stderr or to a file that is rotated at 5 MB, keeping five. */
export async function jsonLogger({ file, redact = (text) => text }: LogOptions): Promise<JsonLogger> {
  const stream = file === undefined ? process.stderr : await rotatingFile(file);
  const scrub = (_: string, value: unknown): unknown =>
    typeof value === "string" ? redact(value).replace(SECRETS, "[REDACTED]") : value;
  const at =
    (level: string) =>
    (message: string, fields: Record<string, unknown>): void => {
      if (!stream.writable || stream.writableLength > MAX_BACKLOG_BYTES) return;
      const { message: detail, ...rest } = fields;
      const entry = { time: new Date().toISOString(), level, message, ...rest, detail };
      stream.write(`${JSON.stringify(entry, scrub)}\n`);
    };
  return {
    info: at("info"),
    warn: at("warn"),
    close: () => new Promise((resolve) => (file === undefined ? resolve() : stream.end(resolve))),
  };
}

async function rotatingFile(file: string): Promise<Writable> {
  const unwritable = (error: unknown): string => `Cannot write the log to ${file}: ${messageOf(error)}`;
  try {
    mkdirSync(dirname(file), { recursive: true });
    closeSync(openSync(file, "a", ROTATION.mode));
  } catch (error) {
    throw new SearchwrightError("invalid_input", unwritable(error), { cause: error });
  }
  const { createStream } = await import("rotating-file-stream");
  // A write error, such as a full disk, stops the log but must not crash the server.
  return createStream(basename(file), { ...ROTATION, path: dirname(file) }).on("error", (error) =>
    process.stderr.write(`${unwritable(error)}\n`),
  );
}
