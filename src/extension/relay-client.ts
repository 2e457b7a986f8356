import { sleep } from "../core/util/time.js";
import { withPort } from "../drivers/relay/address.js";
import { Channel, HANDSHAKE_MS, WrongCodeError } from "../drivers/relay/channel.js";
import { type FromExtension, PROBE_STATUS, type ToExtension } from "../drivers/relay/protocol.js";
import { RelaySession } from "./session.js";
import type { ExtensionSettings } from "./settings.js";
import { type ConnectionState, reportState } from "./status.js";
import type { Tabs } from "./tabs.js";

const POLL_MS = 700;
const PROBE_MS = 1500;
/** Chrome delays a worker's WebSockets by up to 5 s once many have failed, so few may fail. */
const AFTER_FAILURE_MS = 30_000;

/** Finds the relay whenever there is one, and keeps a session with each process behind it. */
export class RelayClient {
  readonly #tabs: Tabs;
  /** By address. The entry is undefined while the connection is being made, which prevents a second one. */
  #sessions = new Map<string, RelaySession | undefined>();
  #settings?: ExtensionSettings;
  #pairing = new AbortController();
  #failedAt = Number.NEGATIVE_INFINITY;
  /** The state to show while there is no session. */
  #offlineState: ConnectionState = "waiting";
  #reported?: ConnectionState;

  constructor(tabs: Tabs) {
    this.#tabs = tabs;
  }

  configure(settings: ExtensionSettings): void {
    const { address, code } = this.#settings ?? {};
    this.#settings = settings;
    if (address !== settings.address || code !== settings.code) {
      this.#pairing.abort();
      this.#pairing = new AbortController();
      for (const session of this.#sessions.values()) session?.close();
      this.#sessions = new Map();
      this.#failedAt = Number.NEGATIVE_INFINITY;
      this.#report(settings.code ? "waiting" : "unpaired");
      if (settings.code) void this.#poll(settings, this.#pairing.signal);
    }
    this.sendHeartbeat();
  }

  /** Tells every process that the extension is there, and whether it is paused. */
  sendHeartbeat(): void {
    for (const session of this.#sessions.values()) session?.sendHeartbeat(this.#settings?.paused ?? true);
  }

  async #poll({ address, code }: ExtensionSettings, signal: AbortSignal): Promise<void> {
    while (!signal.aborted) {
      const listener = await probe(address);
      const isWorthTrying =
        listener === "relay" ||
        (listener === "other" && performance.now() - this.#failedAt > AFTER_FAILURE_MS);
      const outcome = isWorthTrying ? await this.#join(address, code, signal) : undefined;
      if (outcome === "stranger") this.#failedAt = performance.now();
      if (signal.aborted) return;
      this.#report(outcome ?? (listener === "nobody" ? "waiting" : "stranger"));
      await sleep(outcome === "waiting" ? 100 : POLL_MS);
    }
  }

  /** Serves the process at `address` until it disconnects, and resolves to the state to show then. */
  async #join(address: string, code: string, signal: AbortSignal): Promise<ConnectionState> {
    const sessions = this.#sessions;
    if (signal.aborted || sessions.has(address)) return "waiting";
    sessions.set(address, undefined);
    try {
      const session = new RelaySession(await dial(address, code), this.#tabs);
      if (signal.aborted) session.close();
      sessions.set(address, session);
      this.sendHeartbeat();
      this.#report();
      await session.serve((port) => void this.#join(withPort(address, port), code, signal));
      return "waiting";
    } catch (error) {
      return error instanceof WrongCodeError ? "refused" : "stranger";
    } finally {
      sessions.delete(address);
      this.#report();
    }
  }

  #report(offlineState = this.#offlineState): void {
    this.#offlineState = offlineState;
    const state = [...this.#sessions.values()].some(Boolean) ? "connected" : offlineState;
    if (state !== this.#reported) reportState(state);
    this.#reported = state;
  }
}

/** Who listens at `address`. Unlike a WebSocket, a request can fail any number of times at no cost. */
async function probe(address: string): Promise<"relay" | "other" | "nobody"> {
  const signal = AbortSignal.timeout(PROBE_MS);
  const options = {
    method: "HEAD",
    credentials: "omit",
    cache: "no-store",
    redirect: "manual",
    signal,
  } as const;
  try {
    return (await fetch(`http://${address}/`, options)).status === PROBE_STATUS ? "relay" : "other";
  } catch {
    return signal.aborted ? "other" : "nobody";
  }
}

async function dial(address: string, code: string): Promise<Channel<ToExtension, FromExtension>> {
  const socket = new WebSocket(`ws://${address}/`);
  const timer = setTimeout(() => socket.dispatchEvent(new Event("error")), HANDSHAKE_MS);
  try {
    return await Channel.open(socket, "caller", { code, address, role: "extension" });
  } finally {
    clearTimeout(timer);
  }
}
