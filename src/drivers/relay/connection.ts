import { keepAlive } from "../../browser/lifetime.js";
import { SearchwrightError } from "../../core/errors.js";
import { abortable } from "../../core/util/time.js";
import type { Channel } from "./channel.js";
import {
  type CommandArgs,
  type CommandName,
  type CommandResult,
  type FromExtension,
  type Heartbeat,
  type ToExtension,
  unavailable,
} from "./protocol.js";

/** This process's connection to the extension, which closes the connection's tabs when it ends. */
export class Connection {
  /** The pairing code that it was made with. */
  readonly code: string;
  /** For each tab, the listener for the URLs that it navigates or is redirected to. */
  readonly hopListeners = new Map<number, (url: string) => void>();
  heardAt = Date.now();
  /** The latest heartbeat, if any has come. */
  heartbeat?: Heartbeat;
  readonly #channel: Channel<FromExtension, ToExtension>;
  readonly #waiting = new Map<number, { resolve(result: object): void; reject(error: unknown): void }>();
  #lastId = 0;
  #hasEnded = false;

  constructor(channel: Channel<FromExtension, ToExtension>, code: string) {
    this.#channel = channel;
    this.code = code;
  }

  /** Takes messages until the connection ends. */
  async listen(onHeartbeat: () => void): Promise<void> {
    for await (const message of this.#channel.messages()) {
      this.heardAt = Date.now();
      if (message.type === "heartbeat") {
        this.heartbeat = message;
        onHeartbeat();
      } else if (message.type === "hop") this.hopListeners.get(message.tab)?.(message.url);
      else if (message.type === "result") this.#waiting.get(message.id)?.resolve(message.result);
      else if (message.type === "failure") {
        const { id, code, retryable } = message;
        this.#waiting.get(id)?.reject(new SearchwrightError(code, message.message, { retryable }));
      }
    }
    this.#hasEnded = true;
    for (const { reject } of this.#waiting.values()) reject(connectionLost());
  }

  async call<Name extends CommandName>(
    name: Name,
    args: CommandArgs<Name>,
    signal?: AbortSignal,
  ): Promise<CommandResult<Name>> {
    signal?.throwIfAborted();
    if (this.#hasEnded) throw connectionLost();
    const id = ++this.#lastId;
    const answer = new Promise<object>((resolve, reject) => this.#waiting.set(id, { resolve, reject }));
    this.#channel.send({ type: "command", id, name, args });
    try {
      return (await keepAlive(abortable(answer, signal))) as CommandResult<Name>;
    } catch (error) {
      if (signal?.aborted) this.#channel.send({ type: "cancel", id });
      throw error;
    } finally {
      this.#waiting.delete(id);
    }
  }

  /** Closes a tab without waiting for that. */
  closeTab(tab: number, reusable: boolean): void {
    this.hopListeners.delete(tab);
    this.#channel.send({ type: "close", tab, reusable });
  }

  /** A tab gets its number before it exists, so that it can be closed even if `open` is aborted. */
  nextTabNumber(): number {
    return ++this.#lastId;
  }

  introduce(port: number): void {
    this.#channel.send({ type: "introduce", port });
  }

  close(): void {
    this.#channel.close();
  }
}

function connectionLost(): SearchwrightError {
  const causes = "Chrome closed, or the extension was reloaded or paired anew";
  const fact = `The connection to the searchwright extension was lost: ${causes}. It reconnects by itself.`;
  return unavailable(fact, { retry: true });
}
