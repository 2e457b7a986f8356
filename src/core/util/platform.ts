import { homedir } from "node:os";
import { isAbsolute, join } from "node:path";

/** The platform's per-user folder for profiles, pacing state and the cache. */
export function defaultStateDir(): string {
  if (process.platform === "darwin") return join(homedir(), "Library", "Application Support", "searchwright");
  const [configured, usual] =
    process.platform === "win32"
      ? [process.env.LOCALAPPDATA, join("AppData", "Local")]
      : [process.env.XDG_STATE_HOME, join(".local", "state")];
  return join(configured && isAbsolute(configured) ? configured : join(homedir(), usual), "searchwright");
}

/** Whether a window could be shown to a person. */
export function hasDisplay(): boolean {
  return process.platform !== "linux" || Boolean(process.env.DISPLAY || process.env.WAYLAND_DISPLAY);
}

/** Whether a process on this machine is running, whoever owns it. */
export function isRunning(pid: number): boolean {
  try {
    process.kill(pid, 0);
    return true;
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "EPERM";
  }
}
