import { EventEmitter, once } from "node:events";
import { messageOf, type SearchwrightError } from "../../core/errors.js";
import { withTimeout } from "../../core/util/time.js";
import { withPort } from "./address.js";
import type { Channel } from "./channel.js";
import { Connection } from "./connection.js";
import { refreshExtension } from "./folder.js";
import { type Host, type Listener, openDoor } from "./listener.js";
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
/** Long enough for the extension to look for the relay twice. */
const FIRST_LOOK_MS = 2000;
/** Calls that queued behind one that waited in vain come within this time, and do not each wait again. */
const MISS_MS = 200;

/**
 * Keeps one process in touch with the extension. The first to come holds the relay's port. Any other
 * listens on a port of its own, to which the holder sends the extension, and takes the relay's port when
 * that falls free. Each thus has its own connection and tabs, which no other process's exit disturbs.
 */
export class RelayServer {
  readonly #address: string;
  readonly #stateDir: string;
  readonly #connections = new Set<Connection>();
  readonly #events = new EventEmitter().setMaxListeners(0);
  #code = "";
  #main?: Listener;
  #side?: Listener;
  #starting?: Promise<void>;
  #firstLook?: Promise<unknown>;
  #timer?: NodeJS.Timeout;
  #isClosed = false;
  /** What was last learnt while another program held the port. */
  #hearsay?: ExtensionStatus;
  #heardAt?: number;
  #askedAt = Number.NEGATIVE_INFINITY;
  #refusedAt = Number.NEGATIVE_INFINITY;
  #missedAt = Number.NEGATIVE_INFINITY;

  constructor(address: string, stateDir: string) {
    this.#address = address;
    this.#stateDir = stateDir;
  }

  /** Starts listening if need be, and gives the connection once there is one. */
  async reach(waitMs: number, signal: AbortSignal): Promise<Connection> {
    if (!this.#connection && performance.now() - this.#missedAt < MISS_MS) throw this.#absence();
    const onTimeout = (): SearchwrightError => {
      this.#missedAt = performance.now();
      return this.#absence();
    };
    return withTimeout({ ms: waitMs, signal, onTimeout }, (within) => this.#connect(within));
  }

  /** What is known of the extension, here or to whoever holds the port. Without a pairing it starts nothing. */
  async look(): Promise<ExtensionStatus> {
    await this.#firstLook;
    const code = readCode(this.#stateDir);
    this.#dropOutdated();
    const own = this.#presence();
    if (own.connected || this.#main || !code) return own;
    const told = await askHolder(this.#address, code, {});
    if (typeof told !== "string") return { ...told, lastSeenMs: told.lastSeenMs ?? own.lastSeenMs };
    if (told === "stranger") return { ...own, port: told };
    // An extension can show itself only to a relay that listens.
    const limit = { ms: FIRST_LOOK_MS, onTimeout: () => this.#absence() };
    this.#firstLook ??= withTimeout(limit, (within) => this.#connect(within)).catch(() => {});
    await this.#firstLook;
    return this.#sighting();
  }

  close(): void {
    this.#isClosed = true;
    clearTimeout(this.#timer);
    this.#main?.close();
    this.#side?.close();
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

  #sighting(): ExtensionStatus {
    const own = this.#presence();
    if (own.connected || this.#main || !this.#hearsay) return own;
    return { ...this.#hearsay, connected: false, lastSeenMs: own.lastSeenMs };
  }

  #absence(): SearchwrightError {
    return unavailable(explainAbsence(this.#sighting(), this.#address, this.#stateDir));
  }

  async #connect(signal: AbortSignal): Promise<Connection> {
    this.#starting ??= this.#start().catch((error) => {
      this.#starting = undefined;
      throw error;
    });
    await this.#starting;
    this.#dropOutdated();
    for (;;) {
      if (this.#isClosed) throw unavailable("The relay was closed. Make the call again.");
      const connection = this.#connection;
      if (connection?.heartbeat?.protocol === PROTOCOL) return connection;
      if (connection) throw this.#absence();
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
      if (!this.#main) await this.#findPlace();
    } catch (error) {
      this.#hearsay = { connected: false, port: "unusable", cause: messageOf(error) };
    }
    // A door may have opened after the station closed.
    if (this.#isClosed) this.close();
    else this.#timer = setTimeout(() => this.#tick(), TICK_MS).unref();
  }

  async #findPlace(): Promise<void> {
    this.#main = await openDoor(this.#address, this.#host).catch((error: NodeJS.ErrnoException) => {
      if (error.code === "EADDRINUSE") return undefined;
      throw error;
    });
    const isWanted = this.#events.listenerCount("change") > 0;
    if (this.#main || this.#connection || !(isWanted || performance.now() - this.#askedAt > IDLE_ASK_MS))
      return;
    this.#askedAt = performance.now();
    this.#side ??= await openDoor(withPort(this.#address, 0), this.#host);
    const told = await askHolder(this.#address, this.#code, { port: this.#side.port });
    this.#hearsay = typeof told === "string" ? { connected: false, port: told } : told;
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

  readonly #host: Host = {
    code: () => {
      this.#dropOutdated();
      if (!this.#code) throw new Error("There is no pairing code");
      return this.#code;
    },
    admit: (channel, { role, code }) => {
      void (role === "peer" ? this.#answer(channel) : this.#keep(new Connection(channel, code)));
    },
    onWrongCode: (role) => {
      if (role === "extension") this.#refusedAt = performance.now();
    },
  };

  async #keep(connection: Connection): Promise<void> {
    this.#connections.add(connection);
    await connection.listen(() => this.#events.emit("change")).catch(() => {});
    this.#drop(connection);
  }

  async #answer(channel: Channel<PeerQuestion, Presence>): Promise<void> {
    for await (const { port } of channel.messages()) {
      if (port) this.#connection?.introduce(port);
      channel.send(this.#presence());
    }
  }
}
