import { Channel } from "./channel.js";
import type { Presence } from "./protocol.js";

const ANSWER_MS = 2000;

/** What one process asks of the one that holds the port. With `port`, the extension is sent there. */
export interface PeerQuestion {
  port?: number;
}

/** Asks whoever holds the port. A `stranger` listens there but did not prove the code. */
export async function askHolder(
  address: string,
  code: string,
  question: PeerQuestion,
): Promise<Presence | "nobody" | "stranger"> {
  const [{ WebSocket }, { connect }] = await Promise.all([import("ws"), import("node:net")]);
  const socket = new WebSocket(`ws://${address}`, {
    maxPayload: 1024,
    // A raw socket does not keep Node alive, and bypasses any proxy on the global agent.
    createConnection: (({ host, port }: { host: string; port: number }) =>
      connect({ host, port }).unref()) as typeof connect,
  });
  let failure: "nobody" | "stranger" = "stranger";
  socket.on("error", (error: NodeJS.ErrnoException) => {
    if (error.code === "ECONNREFUSED") failure = "nobody";
  });
  socket.close = socket.terminate;
  const timer = setTimeout(() => socket.terminate(), ANSWER_MS).unref();
  try {
    const terms = { code, address, role: "peer" } as const;
    const channel = await Channel.open<Presence, PeerQuestion>(socket, "caller", terms);
    channel.send(question);
    for await (const presence of channel.messages()) return presence;
    return "nobody";
  } catch {
    return failure;
  } finally {
    clearTimeout(timer);
  }
}
