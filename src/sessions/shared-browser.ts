import type { Browser } from "patchright";
import { type LaunchSettings, launchBrowser, type RunningBrowser } from "../browser/launch.js";
import { ignore, keepAlive, onBeforeExit } from "../browser/lifetime.js";
import { cancelPasswordPrompts } from "../browser/password-prompts.js";
import type { AddressGuard } from "../core/guard.js";
import { onAbort } from "../core/util/time.js";

export type OpenBrowser = RunningBrowser & { browser: Browser };

const WARM_MS = 60_000;

/** The one browser of all sessions. It starts on first use, again after a crash, and ends when unused. */
export class SharedBrowser {
  readonly #settings: LaunchSettings;
  readonly #guard: AddressGuard;
  #starting?: Promise<OpenBrowser>;
  #stopping?: Promise<unknown>;
  #idleTimer?: NodeJS.Timeout;

  constructor(settings: LaunchSettings, guard: AddressGuard) {
    this.#settings = settings;
    this.#guard = guard;
  }

  get(): Promise<OpenBrowser> {
    clearTimeout(this.#idleTimer);
    this.#starting ??= this.#start();
    return this.#starting;
  }

  /** Stops the browser in a minute, unless a new session asks for it first. */
  stopAfterIdle(): void {
    clearTimeout(this.#idleTimer);
    this.#idleTimer = setTimeout(() => void this.stop(), WARM_MS).unref();
  }

  async stop(): Promise<void> {
    clearTimeout(this.#idleTimer);
    const closing = this.#starting?.then((running) => running.close(), ignore);
    this.#starting = undefined;
    this.#stopping = Promise.all([this.#stopping, closing]).then(ignore);
    await this.#stopping;
  }

  #start(): Promise<OpenBrowser> {
    const forget = (): void => {
      if (this.#starting === starting) this.#starting = undefined;
    };
    const starting = launchBrowser(this.#settings).then(async (running) => {
      await keepAlive(cancelPasswordPrompts(running.browser)).catch(ignore);
      return running;
    });
    starting.then((running) => {
      running.admit(this.#guard);
      // A script that forgets to close would otherwise leave the browser's temporary folders behind.
      const cancel = onBeforeExit(() => void running.close());
      onAbort(running.lost, () => {
        cancel();
        forget();
      });
    }, forget);
    return starting;
  }
}
