import type { Logger } from "../client/types.js";
import { type LogTarget, logFile } from "./log-file.js";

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

const STDERR: LogTarget = { stream: () => process.stderr, close: async () => {} };
/** Lines are dropped past this backlog, so that a slow reader cannot exhaust memory. */
const MAX_BACKLOG_BYTES = 1024 * 1024;

/** Solve secrets, tokens in queries and the credentials of URLs. */
const SECRETS = /(?<=\/solve\/|[?&]token=)[^\s"&]+|(?<=:\/\/)[^\s/@]+(?=@)/g;

/** Writes a line of JSON for each entry, to stderr or to a file that is rotated at 5 MB, keeping five. */
export async function jsonLogger({ file, redact = (text) => text }: LogOptions): Promise<JsonLogger> {
  const scrub = (_: string, value: unknown): unknown =>
    typeof value === "string" ? redact(value).replace(SECRETS, "[REDACTED]") : value;
  const lineOf = (
    level: string,
    message: string,
    { message: detail, ...rest }: Record<string, unknown>,
  ): string =>
    `${JSON.stringify({ time: new Date().toISOString(), level, message, ...rest, detail }, scrub)}\n`;
  const target =
    file === undefined ? STDERR : await logFile(file, (error) => lineOf("warn", "log lines lost", { error }));
  const at =
    (level: string) =>
    (message: string, fields: Record<string, unknown>): void => {
      const stream = target.stream();
      if (stream?.writable && stream.writableLength <= MAX_BACKLOG_BYTES)
        stream.write(lineOf(level, message, fields));
    };
  return { info: at("info"), warn: at("warn"), close: target.close };
}
