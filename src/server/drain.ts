import type { Server, ServerResponse } from "node:http";
import { waitUpTo } from "../core/util/time.js";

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
    const paid = new Promise<void>((resolve) => {
      this.#onPaid = resolve;
    });
    await waitUpTo(this.#owed.size > 0 ? ms : 0, paid);
    server.closeAllConnections();
    await stopped;
  }
}
