import { sleep } from "../core/util/time.js";
import { withPort } from "../drivers/relay/address.js";
import { Channel, HANDSHAKE_MS, WrongCodeError } from "../drivers/relay/channel.js";
import { type FromExtension, PROBE_STATUS, type ToExtension } from "../drivers/relay/protocol.js";
import { Session } from "./session.js";
import type { Settings } from "./settings.js";
import { type LinkState, reportState } from "./status.js";
import type { Tabs } from "./tabs.js";

const LOOK_EVERY_MS = 700;
const PROBE_MS = 1500;
/** Chrome delays a worker's WebSockets by up to 5 s once many have failed, so few may fail. */
const AFTER_FAILURE_MS = 30_000;

/** Finds the relay whenever there is one, and keeps a session with each process behind it. */
export class Link {
  readonly #tabs: Tabs;
  /** By address. A place is taken from the moment of dialling. */
  #sessions = new Map<string, Session | undefined>();
  #settings?: Settings;
  #pairing = new AbortController();
  #failedAt = Number.NEGATIVE_INFINITY;
  /** Why the relay's own address gave no session. */
  #absence: LinkState = "waiting";
  #reported?: LinkState;

  constructor(tabs: Tabs) {
    this.#tabs = tabs;
  }

  configure(settings: Settings): void {
    const { address, code } = this.#settings ?? {};
    this.#settings = settings;
    if (address !== settings.address || code !== settings.code) {
      this.#pairing.abort();
      this.#pairing = new AbortController();
      for (const session of this.#sessions.values()) session?.close();
      this.#sessions = new Map();
      this.#failedAt = Number.NEGATIVE_INFINITY;
      this.#report(settings.code ? "waiting" : "unpaired");
      if (settings.code) void this.#keepLooking(settings, this.#pairing.signal);
    }
    this.beat();
  }

  /** Tells every process that the extension is there, and whether it is paused. */
  beat(): void {
    for (const session of this.#sessions.values()) session?.beat(this.#settings?.paused ?? true);
  }

  async #keepLooking({ address, code }: Settings, signal: AbortSignal): Promise<void> {
    while (!signal.aborted) {
      const listener = await probe(address);
      const isWorthTrying =
        listener === "relay" ||
        (listener === "other" && performance.now() - this.#failedAt > AFTER_FAILURE_MS);
      const outcome = isWorthTrying ? await this.#join(address, code, signal) : undefined;
      if (outcome === "stranger") this.#failedAt = performance.now();
      if (signal.aborted) return;
      this.#report(outcome ?? (listener === "nobody" ? "waiting" : "stranger"));
      await sleep(outcome === "waiting" ? 100 : LOOK_EVERY_MS);
    }
  }

  /** Serves the process at `address` until it goes, and gives the state that this leaves. */
  async #join(address: string, code: string, signal: AbortSignal): Promise<LinkState> {
    const sessions = this.#sessions;
    if (signal.aborted || sessions.has(address)) return "waiting";
    sessions.set(address, undefined);
    try {
      const session = new Session(await dial(address, code), this.#tabs);
      if (signal.aborted) session.close();
      sessions.set(address, session);
      this.beat();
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

  #report(absence = this.#absence): void {
    this.#absence = absence;
    const state = [...this.#sessions.values()].some(Boolean) ? "connected" : absence;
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
