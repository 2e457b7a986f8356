import { randomUUID } from "node:crypto";
import { existsSync, mkdirSync, openSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { createError } from "../core/advice.js";
import { messageOf } from "../core/errors.js";

/** Creates and opens a file that only its owner can read, and its folder if that is missing. */
export function createFile(path: string): number {
  try {
    return openSync(path, "wx", 0o600);
  } catch (error) {
    if (codeOf(error) !== "ENOENT") throw error;
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    return openSync(path, "wx", 0o600);
  }
}

/** Throws unless a file can be written in `dir`, or in the nearest folder above it that exists. Leaves nothing. */
export function checkWritable(dir: string): void {
  let nearest = dir;
  while (!existsSync(nearest) && dirname(nearest) !== nearest) nearest = dirname(nearest);
  const path = join(nearest, `.searchwright-${randomUUID()}`);
  try {
    // A full disk still takes an empty file, and some file systems keep a small one in its inode.
    writeFileSync(path, new Uint8Array(4096), { flag: "wx", mode: 0o600 });
  } finally {
    if (existsSync(path)) remove(path);
  }
}

export function remove(path: string): void {
  rmSync(path, { force: true, recursive: true });
}

/** Whether another process got in the way: it removed the file or, on Windows, has it open. */
export function isContention(error: unknown): boolean {
  const codes = process.platform === "win32" ? ["ENOENT", "EPERM", "EBUSY", "EACCES"] : ["ENOENT"];
  return codes.includes(codeOf(error) ?? "");
}

/** Turns a failure of the file system into `store_unavailable`, and leaves any other error as it is. */
export function storeFailure(error: unknown, dir: string): unknown {
  if (!(error instanceof Error && "syscall" in error)) return error;
  const fact = `The state folder ${dir} cannot be used (${messageOf(error)}).`;
  const advice = ["make it a writable folder with free space", "set {stateDir} to one"];
  return createError("store_unavailable", fact, advice, { cause: error });
}

export function codeOf(error: unknown): string | undefined {
  return (error as NodeJS.ErrnoException | undefined)?.code;
}
