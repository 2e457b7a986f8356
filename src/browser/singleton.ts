import { readFile, readlink, rm, rmdir } from "node:fs/promises";
import { hostname } from "node:os";
import { dirname, join } from "node:path";
import { isRunning } from "../core/util/platform.js";
import { ignore } from "./lifetime.js";
import { isListening } from "./lock.js";

/** Chromium's own lock on a profile, on Linux and macOS. Windows frees its lock when the browser ends. */
const LINKS = ["SingletonLock", "SingletonSocket", "SingletonCookie"];

/** Whether a browser on this machine has the profile open, whoever started it. */
export async function hasLiveBrowser(dir: string): Promise<boolean> {
  const lock = await readlink(join(dir, "SingletonLock")).catch(ignore);
  if (!lock) return false;
  const socket = await singletonSocket(dir);
  if (socket && (await isListening(socket))) return true;
  const [, host, pid] = /^(.*)-(\d+)$/.exec(lock) ?? [];
  if (host !== hostname() || !isRunning(Number(pid))) return false;
  // With no socket it is starting or ending, unless the pid has gone to another program.
  const command = await readFile(`/proc/${pid}/cmdline`, "utf8").catch(ignore);
  return command?.includes(`--user-data-dir=${dir}`) ?? false;
}

/**
 * Removes what a dead browser left: its lock, which hangs the next launch if it names another host, and its
 * temporary folder. False, with nothing removed, if the browser is running.
 */
export async function clearSingleton(dir: string): Promise<boolean> {
  if (await hasLiveBrowser(dir)) return false;
  const socket = await singletonSocket(dir);
  if (socket) await removeSocketFolder(socket);
  await removeLinks(dir);
  return true;
}

/** The socket that a profile's browser listens on, in a temporary folder that only a graceful exit removes. */
export function singletonSocket(dir: string): Promise<string | undefined> {
  return readlink(join(dir, "SingletonSocket")).catch(ignore);
}

/** Removes the temporary folder of a dead browser's socket. */
export async function removeSocketFolder(socket: string): Promise<void> {
  await removeLinks(dirname(socket));
  await rmdir(dirname(socket)).catch(ignore);
}

async function removeLinks(folder: string): Promise<void> {
  await Promise.all(LINKS.map((name) => rm(join(folder, name), { force: true }).catch(ignore)));
}
