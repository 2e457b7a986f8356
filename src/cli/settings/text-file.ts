import { createReadStream } from "node:fs";
import { decodeText } from "../../content/charset.js";
import { messageOf } from "../../core/errors.js";
import { usageError } from "../errors.js";

const SETTINGS_FILE_BYTES = 1024 * 1024;

const REASONS: Record<string, string> = {
  ENOENT: "there is no such file",
  EISDIR: "it is a folder",
  EACCES: "permission is denied",
};

/** The bytes of a file or pipe that the user named. More than `limit` of them is an error. */
export async function readBytes(file: string, limit: number): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  try {
    for await (const chunk of file === "-" ? process.stdin : createReadStream(file, { end: limit })) {
      chunks.push(chunk);
      size += chunk.length;
      if (size > limit) {
        throw new Error(`it is larger than ${limit / 1024 / 1024} MB`);
      }
    }
  } catch (error) {
    const reason = REASONS[(error as NodeJS.ErrnoException).code ?? ""] ?? messageOf(error);
    throw usageError(`Cannot read ${file}: ${reason}.`);
  }
  return Buffer.concat(chunks);
}

/** A settings file as editors and shells save it, with `\n` line ends and no byte order mark. */
export async function readSettingsFile(file: string): Promise<string> {
  const text = await decodeText(await readBytes(file, SETTINGS_FILE_BYTES), "text/plain");
  if (text.includes("\0")) throw usageError(`${file} is not text. Save it as UTF-8.`);
  return text.replace(/^\uFEFF+/, "").replace(/\r+\n?/g, "\n");
}
