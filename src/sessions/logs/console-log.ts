import type { CDPSession } from "patchright";
import { within } from "../../browser/lifetime.js";
import { callInPage } from "../../in-page/index.js";
import { reportErrors } from "../in-page/watch.js";
import { CONSOLE_LEVELS } from "../options.js";
import type { Secrets } from "../secrets/secrets.js";
import type { ConsoleEntry, ConsoleLevel } from "../types.js";

const MAX_ENTRIES = 200;
const TEXT_CHARS = 2000;
const REPLAY_MS = 2000;

/** The last console messages and uncaught errors of a session. patchright reports neither, to avoid bot detection. */
export class ConsoleLog {
  readonly #secrets: Secrets;
  readonly #entries: ConsoleEntry[] = [];
  /** Pages that ran scripts before the listener was attached, and when it was. */
  readonly #late = new Map<CDPSession, number>();

  constructor(secrets: Secrets) {
    this.#secrets = secrets;
  }

  async listen(devtools: CDPSession, { isLate }: { isLate: boolean }): Promise<void> {
    devtools.on("Console.messageAdded", ({ message: { level, text } }) => {
      // Chromium replays an error from before the listener was attached, but without its text.
      if (!/^Uncaught( \(in promise\))?$/.test(text)) this.#add(level === "log" ? "info" : level, text);
    });
    devtools.on("close", () => this.#late.delete(devtools));
    const source = callInPage(reportErrors, null);
    await Promise.all([
      devtools.send("Console.enable"),
      devtools.send("Page.addScriptToEvaluateOnNewDocument", { source, runImmediately: true }),
    ]);
    if (isLate) this.#late.set(devtools, Date.now());
  }

  async read(level: ConsoleLevel = "debug"): Promise<ConsoleEntry[]> {
    await Promise.all([...this.#late].map(([devtools, since]) => this.#catchUp(devtools, since)));
    const wanted = CONSOLE_LEVELS.slice(0, CONSOLE_LEVELS.indexOf(level) + 1);
    return this.#entries.filter((entry) => wanted.includes(entry.level)).map((entry) => ({ ...entry }));
  }

  /** Only CDP's Runtime domain reports earlier errors. Pages can detect it, so it is enabled briefly, on request. */
  async #catchUp(devtools: CDPSession, since: number): Promise<void> {
    this.#late.delete(devtools);
    devtools.on("Runtime.exceptionThrown", ({ timestamp, exceptionDetails: { text, exception } }) => {
      const entry = `${text} ${exception?.description ?? exception?.value ?? ""}`;
      const isKnown = this.#entries.some((known) => known.text === entry);
      if (timestamp <= since && !isKnown) this.#add("error", entry);
    });
    await within(REPLAY_MS, Promise.all([devtools.send("Runtime.enable"), devtools.send("Runtime.disable")]));
  }

  #add(level: ConsoleLevel, text: string): void {
    this.#entries.push({ level, text: this.#secrets.redact(text, TEXT_CHARS) });
    if (this.#entries.length > MAX_ENTRIES) this.#entries.shift();
  }
}
