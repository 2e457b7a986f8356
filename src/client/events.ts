import { messageOf } from "../core/errors.js";
import { describeDuration } from "../core/util/time.js";
import type { ClientEvent, Logger } from "./types.js";

type Listener = (event: ClientEvent) => unknown;

/** Hands events to listeners and the logger. Neither can fail a call. */
export class Events {
  readonly #listeners = new Set<Listener>();
  readonly #logger: Logger;

  constructor(logger: Logger) {
    this.#logger = logger;
  }

  on(listener: Listener): () => void {
    this.#listeners.add(listener);
    return () => void this.#listeners.delete(listener);
  }

  emit(event: ClientEvent): void {
    this.#log(...lineFor(event));
    for (const listener of this.#listeners) this.notify(listener, event);
  }

  notify(listener: Listener | undefined, event: ClientEvent): void {
    if (!listener) return;
    (async () => listener(event))().catch((error: unknown) =>
      this.#log("warn", `A listener for "${event.type}" failed: ${messageOf(error)}`, {}),
    );
  }

  #log(level: keyof Logger, message: string, fields: Record<string, unknown>): void {
    try {
      this.#logger[level]?.(message, fields);
    } catch {
      // There is nowhere left to report a logger that fails.
    }
  }
}

function lineFor(event: ClientEvent): [keyof Logger, string, Record<string, unknown>] {
  switch (event.type) {
    case "attempt":
      return ["info", `${event.engine}: ${event.outcome}`, { ...event }];
    case "wait":
      return ["debug", `${event.engine}: waiting ${describeDuration(event.waitMs)} for a slot`, event];
    case "cooldown":
      return ["warn", `${event.engine}: cooldown for ${describeDuration(event.durationMs)}`, event];
    case "challenge": {
      // Whoever has `solveUrl` controls the tab, so it stays out of logs.
      const { solveUrl: _url, message: _message, ...fields } = event;
      return ["warn", `${event.engine ?? event.url} needs a person`, fields];
    }
    case "solved":
      return ["info", `${event.engine ?? event.url}: cleared by a person`, event];
  }
}
