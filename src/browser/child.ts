import { type ChildProcess, spawnSync } from "node:child_process";
import { subscribe, unsubscribe } from "node:diagnostics_channel";
import type { Socket } from "node:net";
import { onExit, within } from "./lifetime.js";

/** Calls back with each child process that Node spawns, until the result is called. */
export function onSpawn(listener: (child: ChildProcess) => void): () => void {
  const onChild = (message: unknown): void => {
    const child = (message as { process: ChildProcess }).process;
    child.once("spawn", () => listener(child));
  };
  subscribe("child_process", onChild);
  return () => void unsubscribe("child_process", onChild);
}

/** The browser's process, which the backends do not expose. */
export class BrowserProcess {
  #child?: ChildProcess;
  #exited: Promise<unknown> = Promise.resolve();
  #killed = false;
  readonly #onEnded: () => void;

  /** `onEnded` is told when the process ends, which a backend misses while it is still starting up. */
  constructor(onEnded: () => void) {
    this.#onEnded = onEnded;
  }

  /** The folder of its profile, once it has started. */
  get profileDir(): string | undefined {
    const flag = "--user-data-dir=";
    return this.#child?.spawnargs.findLast((arg) => arg.startsWith(flag))?.slice(flag.length);
  }

  /** Runs `launch`, and adopts the process that it starts with the argument `marker`. */
  adopt<T>(marker: string, launch: () => Promise<T>): Promise<T> {
    const stop = onSpawn((child) => child.spawnargs.includes(marker) && this.#own(child));
    return launch().finally(stop);
  }

  #own(child: ChildProcess): void {
    this.#child = child;
    // On process.exit() the backend kills a child that has had no signal yet, which loses recent cookies.
    // Signal 0 does nothing else: the browser then sees its pipe close, saves them and ends.
    const cancel = onExit(() => child.kill(0));
    this.#exited = new Promise((resolve) => child.once("exit", resolve)).then(cancel);
    // Delayed so that the backend's error comes first, since that says why a launch failed.
    child.once("exit", () => setTimeout(() => this.#child === child && this.#onEnded(), 1000).unref());
    child.unref();
    for (const pipe of child.stdio) (pipe as Socket | null)?.unref();
    if (this.#killed) void this.kill();
  }

  /** Ends the process and its helpers at once, also if it has yet to start. */
  async kill(): Promise<void> {
    this.#killed = true;
    const child = this.#child;
    if (!child?.pid || child.exitCode !== null || child.signalCode !== null) return;
    try {
      if (process.platform !== "win32") process.kill(-child.pid, "SIGKILL");
      else spawnSync("taskkill", ["/pid", String(child.pid), "/T", "/F"], { windowsHide: true });
    } catch {
      child.kill("SIGKILL");
    }
    await within(400, this.#exited);
  }
}
