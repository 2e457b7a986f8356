/*
 * Both the library and the extension run this file, so it uses only what Node and Chrome share.
 *
 * The listener sends a nonce. The caller answers with its own and a proof; only then does the listener
 * prove itself. A proof is an HMAC, under the pairing code, of the side, the caller's role, the address
 * and both nonces. Later messages are encrypted with a key made the same way, so a program that gets between
 * the two by holding the port for a moment can neither read nor write.
 */

/** What Chrome's WebSocket and that of `ws` have in common. */
export interface Socket {
  binaryType: string;
  send(data: string | Uint8Array<ArrayBuffer>): void;
  close(): void;
  addEventListener(type: "message", listener: (event: { data: unknown }) => void): void;
  addEventListener(type: "close" | "error", listener: () => void): void;
}

/** What two ends must agree on. A `peer` is another process of the same user. */
export interface HandshakeTerms {
  code: string;
  address: string;
  role: "extension" | "peer";
}

export const HANDSHAKE_MS = 5000;

type Side = "listener" | "caller";
type Sign = (purpose: Side | "key") => Promise<Uint8Array<ArrayBuffer>>;

/** The other end answered, but does not have the same pairing code. */
export class WrongCodeError extends Error {}

/** A connection whose two ends have proved to each other that they know the pairing code. */
export class Channel<In, Out> {
  readonly #socket: Socket;
  readonly #side: Side;
  readonly #inbox: unknown[] = [];
  #key!: CryptoKey;
  #isClosed = false;
  #wake = (): void => {};
  #sent = 0;
  #sending: Promise<void> = Promise.resolve();

  private constructor(socket: Socket, side: Side) {
    this.#socket = socket;
    this.#side = side;
    socket.binaryType = "arraybuffer";
    socket.addEventListener("message", ({ data }) => {
      this.#inbox.push(data);
      this.#wake();
    });
    socket.addEventListener("close", () => this.close());
    socket.addEventListener("error", () => this.close());
  }

  /** Runs the handshake on a new socket, which is closed if that fails. */
  static async open<In, Out>(socket: Socket, side: Side, terms: HandshakeTerms): Promise<Channel<In, Out>> {
    const channel = new Channel<In, Out>(socket, side);
    try {
      const sign = await (side === "listener" ? channel.#challenge(terms) : channel.#answer(terms));
      const key = await sign("key");
      channel.#key = await crypto.subtle.importKey("raw", key, "AES-GCM", false, ["encrypt", "decrypt"]);
      return channel;
    } catch (error) {
      channel.close();
      throw error;
    }
  }

  /** Messages leave in the order of the calls. On a closed channel they are dropped. */
  send(message: Out): void {
    const plain = new TextEncoder().encode(JSON.stringify(message));
    const sealing = crypto.subtle.encrypt(cipher(this.#side, this.#sent++), this.#key, plain);
    this.#sending = Promise.all([sealing, this.#sending])
      .then(([sealed]) => {
        if (!this.#isClosed) this.#socket.send(new Uint8Array(sealed));
      })
      .catch(() => this.close());
  }

  /** Every message, until the channel closes. One that was forged, repeated or reordered closes it. */
  async *messages(): AsyncGenerator<In> {
    const other = this.#side === "listener" ? "caller" : "listener";
    try {
      for (let count = 0; ; count++) {
        const sealed = await this.#next();
        const plain = await crypto.subtle
          .decrypt(cipher(other, count), this.#key, sealed as ArrayBuffer)
          .catch(() => undefined);
        if (!plain) return;
        yield JSON.parse(new TextDecoder().decode(plain));
      }
    } finally {
      this.close();
    }
  }

  close(): void {
    if (this.#isClosed) return;
    this.#isClosed = true;
    this.#socket.close();
    this.#wake();
  }

  async #challenge(terms: HandshakeTerms): Promise<Sign> {
    const nonce = randomHex();
    this.#socket.send(JSON.stringify({ nonce }));
    const answer = await this.#nextFields();
    if (!answer.nonce) throw new Error("The caller gave no answer");
    const sign = await signer(terms, nonce, answer.nonce);
    if (!isSame(answer.proof, toHex(await sign("caller")))) throw new WrongCodeError();
    this.#socket.send(JSON.stringify({ proof: toHex(await sign("listener")) }));
    return sign;
  }

  async #answer(terms: HandshakeTerms): Promise<Sign> {
    const challenge = await this.#nextFields();
    if (!challenge.nonce) throw new Error("The listener gave no challenge");
    const nonce = randomHex();
    const sign = await signer(terms, challenge.nonce, nonce);
    this.#socket.send(JSON.stringify({ nonce, proof: toHex(await sign("caller")) }));
    const { proof } = await this.#nextFields();
    if (!isSame(proof, toHex(await sign("listener")))) throw new WrongCodeError();
    return sign;
  }

  /** The fields of a handshake message. Each is "" unless it is well formed. */
  async #nextFields(): Promise<{ nonce: string; proof: string }> {
    const text = await this.#next();
    const field = (name: string): string =>
      (typeof text === "string" && new RegExp(`"${name}":"([\\da-f]{64})"`).exec(text)?.[1]) || "";
    return { nonce: field("nonce"), proof: field("proof") };
  }

  /** Undefined once the channel has closed and all that came before has been taken. */
  async #next(): Promise<unknown> {
    while (this.#inbox.length === 0 && !this.#isClosed) {
      await new Promise<void>((resolve) => {
        this.#wake = resolve;
      });
    }
    return this.#inbox.shift();
  }
}

async function signer({ code, address, role }: HandshakeTerms, ...nonces: string[]): Promise<Sign> {
  const encoder = new TextEncoder();
  const hmac = { name: "HMAC", hash: "SHA-256" };
  const key = await crypto.subtle.importKey("raw", encoder.encode(code), hmac, false, ["sign"]);
  return async (purpose) => {
    const text = ["searchwright relay", purpose, role, address, ...nonces].join("\n");
    return new Uint8Array(await crypto.subtle.sign("HMAC", key, encoder.encode(text)));
  };
}

/** Each direction counts its own messages, so no IV is used twice. */
function cipher(sender: Side, count: number): AesGcmParams {
  const iv = new DataView(new ArrayBuffer(12));
  iv.setUint8(0, sender === "listener" ? 1 : 2);
  iv.setBigUint64(4, BigInt(count));
  return { name: "AES-GCM", iv };
}

/** Random bytes, in hexadecimal. */
export function randomHex(bytes = 32): string {
  return toHex(crypto.getRandomValues(new Uint8Array(bytes)));
}

function toHex(bytes: Uint8Array): string {
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
}

/** A constant-time comparison. */
function isSame(given: string, wanted: string): boolean {
  let difference = given.length ^ wanted.length;
  for (let at = 0; at < wanted.length; at++) difference |= given.charCodeAt(at) ^ wanted.charCodeAt(at);
  return difference === 0;
}
