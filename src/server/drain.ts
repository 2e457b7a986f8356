import type { Server, ServerResponse } from "node:http";

/** Stops a server without cutting off the answers that it owes. */
export class Drain {
  readonly #owed = new Set<ServerResponse>();
  #onPaid: (() => void) | undefined;

  /** Makes `stop` wait for `response`. */
  owe(response: ServerResponse): void {
    if (response.destroyed) return;
    this.#owed.add(response);
    response.once("close", () => {
      this.#owed.delete(response);
      if (this.#owed.size === 0) this.#onPaid?.();
    });
  }

  /** Stops listening, waits up to `ms` for what is owed, and then closes every connection. */
  async stop(server: Server, ms: number): Promise<void> {
    const stopped = new Promise((resolve) => server.close(resolve));
    let timer: NodeJS.Timeout | undefined;
    await new Promise<void>((resolve) => {
      this.#onPaid = resolve;
      timer = setTimeout(resolve, this.#owed.size > 0 ? ms : 0);
    });
    clearTimeout(timer);
    server.closeAllConnections();
    await stopped;
  }
}
