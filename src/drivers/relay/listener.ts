import { once } from "node:events";
import { createServer, type IncomingMessage } from "node:http";
import type { AddressInfo, Socket as Tcp } from "node:net";
import { splitAddress, withPort } from "./address.js";
import { Channel, HANDSHAKE_MS, type HandshakeTerms, WrongCodeError } from "./channel.js";
import { PROBE_STATUS } from "./protocol.js";

/** The largest PDF in base64, or the largest page with every character escaped. */
const MAX_MESSAGE_BYTES = 64 * 2 ** 20;
const MAX_UNPROVEN_BYTES = 1024;
const MAX_UNPROVEN_CALLERS = 64;

/** Supplies the pairing code, and takes the connections that have proved it. */
export interface ListenerOwner {
  code(): string;
  admit(channel: Channel<never, never>, terms: HandshakeTerms): void;
  onWrongCode(role: HandshakeTerms["role"]): void;
}

/** A loopback WebSocket server that accepts only callers that prove the pairing code. It never keeps Node alive. */
export interface RelayListener {
  port: number;
  /** Also ends its connections. */
  close(): void;
}

/** Rejects if the address cannot be listened on. Port 0 takes any free one. */
export async function startListener(wanted: string, owner: ListenerOwner): Promise<RelayListener> {
  const { WebSocketServer } = await import("ws");
  const server = createServer((_request, response) => {
    response.writeHead(PROBE_STATUS, { connection: "close" }).end();
  });
  await once(server.listen({ ...splitAddress(wanted), exclusive: true }).unref(), "listening");
  const { port } = server.address() as AddressInfo;
  const address = withPort(wanted, port);
  const upgrader = new WebSocketServer({
    noServer: true,
    clientTracking: false,
    maxPayload: MAX_MESSAGE_BYTES,
  });
  const all = new Set<Tcp>();
  const unproven = new Set<Tcp>();

  server.on("error", () => {});
  server.on("connection", (tcp) => {
    // Drop the oldest unauthenticated connection, so that idle ones cannot lock the extension out.
    const [oldest] = unproven;
    if (oldest && unproven.size >= MAX_UNPROVEN_CALLERS) unproven.delete(oldest.destroy());
    all.add(tcp.unref());
    unproven.add(tcp);
    const timer = setTimeout(() => unproven.has(tcp) && tcp.destroy(), HANDSHAKE_MS).unref();
    tcp.once("close", () => {
      clearTimeout(timer);
      all.delete(tcp);
      unproven.delete(tcp);
    });
  });

  server.on("upgrade", (request, _stream, head) => {
    const tcp = request.socket;
    const role = roleOf(request, address);
    tcp.on("error", () => {});
    if (!role) return void tcp.end("HTTP/1.1 403 Forbidden\r\nConnection: close\r\n\r\n");
    upgrader.handleUpgrade(request, tcp, head, async (socket) => {
      const allowance = tcp.bytesRead + MAX_UNPROVEN_BYTES;
      const meter = (): unknown => tcp.bytesRead > allowance && tcp.destroy();
      tcp.on("data", meter);
      socket.on("error", () => {});
      // A graceful close waits for the other end, on a timer that would keep Node alive.
      socket.close = socket.terminate;
      try {
        const terms = { code: owner.code(), address, role };
        const channel = await Channel.open<never, never>(socket, "listener", terms);
        tcp.off("data", meter);
        unproven.delete(tcp);
        owner.admit(channel, terms);
      } catch (error) {
        tcp.destroy();
        if (error instanceof WrongCodeError) owner.onWrongCode(role);
      }
    });
  });

  return {
    port,
    close(): void {
      server.close();
      for (const tcp of all) tcp.destroy();
    },
  };
}

/** Refuses web pages: they cannot forge `Origin`, and DNS rebinding shows in `Host`. */
function roleOf(
  { headers: { host, origin } }: IncomingMessage,
  address: string,
): HandshakeTerms["role"] | undefined {
  if (host !== new URL(`http://${address}`).host) return undefined;
  if (origin === undefined) return "peer";
  return /^chrome-extension:\/\/[a-p]{32}$/.test(origin) ? "extension" : undefined;
}
