import type { Server, ServerResponse } from "node:http";
import { waitUpTo } from "../core/util/time.js";

/** Stops a server without cutting off the responses in flight. */
export class Drain {
  readonly #pending = new Set<ServerResponse>();
  #onDrained: (() => void) | undefined;

  /** Makes `stop` wait for `response`. */
  track(response: ServerResponse): void {
    if (response.destroyed) return;
    this.#pending.add(response);
    response.once("close", () => {
      this.#pending.delete(response);
      if (this.#pending.size === 0) this.#onDrained?.();
    });
  }

  /** Stops listening, waits up to `ms` for pending responses, and then closes every connection. */
  async stop(server: Server, ms: number): Promise<void> {
    const stopped = new Promise((resolve) => server.close(resolve));
    const drained = new Promise<void>((resolve) => {
      this.#onDrained = resolve;
    });
    await waitUpTo(this.#pending.size > 0 ? ms : 0, drained);
    server.closeAllConnections();
    await stopped;
  }
}
