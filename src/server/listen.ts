import { lookup } from "node:dns/promises";
import { once } from "node:events";
import type { Server } from "node:http";
import { type AddressInfo, isIPv6 } from "node:net";
import { messageOf, SearchwrightError } from "../core/errors.js";
import { describeValue } from "../core/util/describe-value.js";

export const DEFAULT_ADDRESS = { host: "127.0.0.1", port: 8765 };

/** Listens, and resolves to the port. Without a token, only on a loopback address. */
export async function listen(
  server: Server,
  { host, port, hasToken }: { host: string; port: number; hasToken: boolean },
): Promise<number> {
  const failed = (error: NodeJS.ErrnoException): never => {
    const message = `Cannot listen on ${inUrl(host)}:${port}: ${reasonOf(error, port)}`;
    throw new SearchwrightError("network_error", message, { cause: error, retryable: false });
  };
  // The address that is checked is the one that is bound, whatever the name resolves to next time.
  const { address } = host === "localhost" ? { address: "127.0.0.1" } : await lookup(host).catch(failed);
  if (!hasToken && !/^((::ffff:)?127\.|::1$)/.test(address)) {
    throw new SearchwrightError(
      "invalid_input",
      `Other machines could reach ${describeValue(host)}, so it needs a token. Set one (SEARCHWRIGHT_TOKEN), or listen on 127.0.0.1.`,
    );
  }
  await once(server.listen(port, address), "listening").catch(failed);
  return (server.address() as AddressInfo).port;
}

/** Whether `host` stands for every address of this machine. One can listen there, but not connect. */
export function isWildcard(host: string): boolean {
  return host === "0.0.0.0" || host === "::";
}

/** A host as it is written in a URL. */
export function inUrl(host: string): string {
  return isIPv6(host) ? `[${host}]` : host;
}

/** Where a program on this machine reaches a server that listens on `host`. */
export function originOf(host: string, port: number): string {
  return `http://${isWildcard(host) ? DEFAULT_ADDRESS.host : inUrl(host)}:${port}`;
}

function reasonOf(error: NodeJS.ErrnoException, port: number): string {
  switch (error.code) {
    case "EADDRINUSE":
      return `port ${port} is already in use, perhaps by another searchwright serve. Stop that program, or choose another port (--port).`;
    case "EACCES":
      return "this user may not use that port. Choose another (--port).";
    case "EADDRNOTAVAIL":
    case "ENOTFOUND":
    case "EAI_AGAIN":
      return "that is no address of this machine. Choose another (--host).";
    default:
      return messageOf(error);
  }
}
