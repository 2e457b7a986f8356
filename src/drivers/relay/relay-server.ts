import { EventEmitter, once } from "node:events";
import { messageOf, type SearchwrightError } from "../../core/errors.js";
import { withTimeout } from "../../core/util/time.js";
import { withPort } from "./address.js";
import type { Channel } from "./channel.js";
import { Connection } from "./connection.js";
import { refreshExtension } from "./folder.js";
import { type ListenerOwner, type RelayListener, startListener } from "./listener.js";
import { ensureCode, readCode } from "./pairing.js";
import { askHolder, type PeerQuestion } from "./peer.js";
import { type ExtensionStatus, explainAbsence } from "./presence.js";
import { PROTOCOL, type Presence, unavailable } from "./protocol.js";

const TICK_MS = 500;
/** How often the holder of the port is asked for the extension while no call waits. */
const IDLE_ASK_MS = 5000;
const STALE_MS = 75_000;
/** How long a wrong code is taken to be the reason why no extension connects. */
const REFUSAL_MS = 10_000;
/** Long enough for two of the extension's polls. */
const FIRST_WAIT_MS = 2000;
/** For this long after a wait has timed out, calls fail at once, so that queued calls do not each wait again. */
const MISS_MS = 200;

/**
 * One process's connection to the extension. The first process holds the relay's port. Any other listens on a
 * free port, which the holder passes to the extension, and takes the relay's port when that is released. Each
 * thus has its own connection and tabs, which another process's exit does not affect.
 */
export class RelayServer {
  readonly #address: string;
  readonly #stateDir: string;
  readonly #connections = new Set<Connection>();
  readonly #events = new EventEmitter().setMaxListeners(0);
  #code = "";
  #listener?: RelayListener;
  #fallbackListener?: RelayListener;
  #starting?: Promise<void>;
  #firstWait?: Promise<unknown>;
  #timer?: NodeJS.Timeout;
  #isClosed = false;
  /** The last status from the process that holds the port, or the reason why there is none. */
  #peerStatus?: ExtensionStatus;
  #heardAt?: number;
  #askedAt = Number.NEGATIVE_INFINITY;
  #refusedAt = Number.NEGATIVE_INFINITY;
  #missedAt = Number.NEGATIVE_INFINITY;

  constructor(address: string, stateDir: string) {
    this.#address = address;
    this.#stateDir = stateDir;
  }

  /** Starts listening if need be, and gives the connection once there is one. */
  async waitForExtension(waitMs: number, signal: AbortSignal): Promise<Connection> {
    if (!this.#connection && performance.now() - this.#missedAt < MISS_MS) throw this.#absenceError();
    const onTimeout = (): SearchwrightError => {
      this.#missedAt = performance.now();
      return this.#absenceError();
    };
    return withTimeout({ ms: waitMs, signal, onTimeout }, (within) => this.#connect(within));
  }

  /** The extension's status, as this process or the holder of the port sees it. Without a pairing it starts nothing. */
  async status(): Promise<ExtensionStatus> {
    await this.#firstWait;
    const code = readCode(this.#stateDir);
    this.#dropOutdated();
    const own = this.#presence();
    if (own.connected || this.#listener || !code) return own;
    const reported = await askHolder(this.#address, code, {});
    if (typeof reported !== "string")
      return { ...reported, lastSeenMs: reported.lastSeenMs ?? own.lastSeenMs };
    if (reported === "stranger") return { ...own, port: reported };
    // Nobody listens, so start the relay and give the extension time to connect.
    const limit = { ms: FIRST_WAIT_MS, onTimeout: () => this.#absenceError() };
    this.#firstWait ??= withTimeout(limit, (within) => this.#connect(within)).catch(() => {});
    await this.#firstWait;
    return this.#knownStatus();
  }

  close(): void {
    this.#isClosed = true;
    clearTimeout(this.#timer);
    this.#listener?.close();
    this.#fallbackListener?.close();
    this.#events.emit("change");
  }

  /** With two browsers paired, the one that came first is used for as long as it stays. */
  get #connection(): Connection | undefined {
    const greeted = [...this.#connections].filter(({ heartbeat }) => heartbeat);
    return greeted.find(({ heartbeat }) => heartbeat?.protocol === PROTOCOL) ?? greeted[0];
  }

  #presence(): Presence {
    const connection = this.#connection;
    const heardAt = connection?.heardAt ?? this.#heardAt;
    const lastSeenMs = heardAt === undefined ? undefined : Math.max(0, Date.now() - heardAt);
    if (!connection?.heartbeat) {
      const wasRefused = performance.now() - this.#refusedAt < REFUSAL_MS;
      return { connected: false, lastSeenMs, trouble: wasRefused ? "wrong_code" : undefined };
    }
    const { protocol, paused } = connection.heartbeat;
    const trouble = protocol !== PROTOCOL ? "other_protocol" : paused ? "paused" : undefined;
    return { connected: true, lastSeenMs, trouble };
  }

  #knownStatus(): ExtensionStatus {
    const own = this.#presence();
    if (own.connected || this.#listener || !this.#peerStatus) return own;
    return { ...this.#peerStatus, connected: false, lastSeenMs: own.lastSeenMs };
  }

  #absenceError(): SearchwrightError {
    return unavailable(explainAbsence(this.#knownStatus(), this.#address, this.#stateDir));
  }

  async #connect(signal: AbortSignal): Promise<Connection> {
    this.#starting ??= this.#start().catch((error) => {
      this.#starting = undefined;
      throw error;
    });
    await this.#starting;
    this.#dropOutdated();
    for (;;) {
      if (this.#isClosed) throw unavailable("The relay was closed.", { retry: true });
      const connection = this.#connection;
      if (connection?.heartbeat?.protocol === PROTOCOL) return connection;
      if (connection) throw this.#absenceError();
      await once(this.#events, "change", { signal });
    }
  }

  async #start(): Promise<void> {
    this.#code = await ensureCode(this.#stateDir);
    await refreshExtension(this.#stateDir);
    void this.#tick();
  }

  async #tick(): Promise<void> {
    this.#dropOutdated();
    try {
      if (!this.#listener) await this.#claimPort();
    } catch (error) {
      this.#peerStatus = { connected: false, port: "unusable", cause: messageOf(error) };
    }
    // A listener may have started while `close` ran.
    if (this.#isClosed) this.close();
    else this.#timer = setTimeout(() => this.#tick(), TICK_MS).unref();
  }

  async #claimPort(): Promise<void> {
    this.#listener = await startListener(this.#address, this.#owner).catch((error: NodeJS.ErrnoException) => {
      if (error.code === "EADDRINUSE") return undefined;
      throw error;
    });
    const isWanted = this.#events.listenerCount("change") > 0;
    if (this.#listener || this.#connection || !(isWanted || performance.now() - this.#askedAt > IDLE_ASK_MS))
      return;
    this.#askedAt = performance.now();
    this.#fallbackListener ??= await startListener(withPort(this.#address, 0), this.#owner);
    const reported = await askHolder(this.#address, this.#code, { port: this.#fallbackListener.port });
    this.#peerStatus = typeof reported === "string" ? { connected: false, port: reported } : reported;
  }

  /** Ends connections that have gone silent, or were made with a code that has since been replaced. */
  #dropOutdated(): void {
    try {
      this.#code = readCode(this.#stateDir) ?? "";
    } catch {
      this.#code = "";
    }
    for (const connection of this.#connections) {
      if (connection.code !== this.#code || Date.now() - connection.heardAt > STALE_MS)
        this.#drop(connection);
    }
  }

  #drop(connection: Connection): void {
    connection.close();
    if (this.#connections.delete(connection))
      this.#heardAt = Math.max(this.#heardAt ?? 0, connection.heardAt);
  }

  readonly #owner: ListenerOwner = {
    code: () => {
      this.#dropOutdated();
      if (!this.#code) throw new Error("There is no pairing code");
      return this.#code;
    },
    admit: (channel, { role, code }) => {
      void (role === "peer" ? this.#servePeer(channel) : this.#serveExtension(new Connection(channel, code)));
    },
    onWrongCode: (role) => {
      if (role === "extension") this.#refusedAt = performance.now();
    },
  };

  async #serveExtension(connection: Connection): Promise<void> {
    this.#connections.add(connection);
    await connection.listen(() => this.#events.emit("change")).catch(() => {});
    this.#drop(connection);
  }

  async #servePeer(channel: Channel<PeerQuestion, Presence>): Promise<void> {
    for await (const { port } of channel.messages()) {
      if (port) this.#connection?.introduce(port);
      channel.send(this.#presence());
    }
  }
}
