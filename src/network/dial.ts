import { once } from "node:events";
import net, { type LookupFunction, type Socket } from "node:net";
import { abortable } from "../core/util/time.js";
import { networkError } from "./failures.js";
import type { NetworkTarget } from "./policy/policy.js";

/** Starts a TCP connection, as `net.connect` does. */
export type Dialler = (options: net.TcpNetConnectOpts) => Socket;

/** The time for each address under Happy Eyeballs. Node's default of 250 ms is too short for a distant server. */
const ATTEMPT_MS = 1500;

/** What every outgoing socket is made with. */
export const SOCKET_OPTIONS = {
  noDelay: true,
  autoSelectFamily: true,
  autoSelectFamilyAttemptTimeout: ATTEMPT_MS,
} as const;

/**
 * Starts a connection to one of the addresses that `addresses` gives, and never to any other: Node does
 * no lookup of its own. Node dials an IP literal as it is, so the caller has to have screened `target`.
 */
export function dialChecked(
  target: NetworkTarget,
  addresses: () => Promise<readonly string[]>,
  dial: Dialler = net.connect,
): Socket {
  const lookup: LookupFunction = (_host, _options, done) => {
    addresses().then(
      (list) => {
        const all = list.map((address) => ({ address, family: net.isIP(address) }));
        // A network without IPv4 fails at once, while broken IPv6 tends to hang.
        all.sort((a, b) => a.family - b.family);
        done(null, all);
      },
      (error) => done(error, []),
    );
  };
  return dial({ ...SOCKET_OPTIONS, host: target.host, port: target.port, lookup });
}

/** Waits until `socket` has connected. It is destroyed if that fails or `signal` aborts first. */
export async function connected(socket: Socket, what: string, signal?: AbortSignal): Promise<Socket> {
  try {
    await abortable(once(socket, "connect"), signal);
    return socket;
  } catch (error) {
    socket.destroy();
    signal?.throwIfAborted();
    throw networkError(what, error);
  }
}
