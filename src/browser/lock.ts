import { createHash } from "node:crypto";
import { constants } from "node:fs";
import { open } from "node:fs/promises";
import { connect, createServer } from "node:net";
import { join } from "node:path";

/** Frees a lock. */
export type Unlock = () => Promise<void>;

/** BSD's flag for opening a file with an exclusive lock, for which Node has no name. */
const O_EXLOCK = 0x20;

/**
 * Locks a folder, given by its real path, against other processes; undefined if one of them has it. The
 * kernel holds the lock, so only one of two concurrent callers gets it, and a process that dies leaves nothing stale.
 */
export function lockFolder(dir: string): Promise<Unlock | undefined> {
  const address = lockSocketOf(dir);
  return address ? listenOn(address) : lockFile(dir);
}

/** Whether any process, this one included, has locked the folder. */
export async function isLocked(dir: string): Promise<boolean> {
  const address = lockSocketOf(dir);
  if (address) return isListening(address);
  const unlock = await lockFile(dir);
  await unlock?.();
  return !unlock;
}

/** Whether a local socket or pipe has a listener. */
export function isListening(path: string): Promise<boolean> {
  return new Promise((resolve) => {
    const socket = connect({ path }, () => {
      socket.destroy();
      resolve(true);
    }).on("error", () => resolve(false));
  });
}

function lockSocketOf(dir: string): string | undefined {
  const name = `searchwright-${createHash("sha256").update(dir).digest("hex")}`;
  if (process.platform === "win32") return `\\\\.\\pipe\\${name}`;
  // Some versions of Node pad an abstract address and some do not; they agree on one of full length.
  return process.platform === "linux" ? `\0${name}`.padEnd(108, "-") : undefined;
}

function listenOn(path: string): Promise<Unlock | undefined> {
  return new Promise((resolve, reject) => {
    const server = createServer((socket) => socket.destroy()).unref();
    server.on("error", (error: NodeJS.ErrnoException) =>
      error.code === "EADDRINUSE" ? resolve(undefined) : reject(error),
    );
    server.listen({ path, exclusive: true }, () => resolve(async () => void server.close()));
  });
}

async function lockFile(dir: string): Promise<Unlock | undefined> {
  const flags = constants.O_CREAT | constants.O_RDWR | constants.O_NONBLOCK | O_EXLOCK;
  try {
    const file = await open(join(dir, "searchwright.lock"), flags, 0o600);
    return () => file.close();
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "EAGAIN") return undefined;
    throw error;
  }
}
