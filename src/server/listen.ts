import { lookup } from "node:dns/promises";
import { once } from "node:events";
import type { Server } from "node:http";
import { type AddressInfo, isIPv6 } from "node:net";
import { createError } from "../core/advice.js";
import { messageOf } from "../core/errors.js";
import { describeValue } from "../core/util/describe-value.js";

export const SERVER_ADDRESS = { host: "127.0.0.1", port: 8765 };

/** Listens, and resolves to the port. Without a token, only on a loopback address. */
export async function listenOn(
  server: Server,
  { host, port, hasToken }: { host: string; port: number; hasToken: boolean },
): Promise<number> {
  const failed = (error: NodeJS.ErrnoException): never => {
    const [reason, ...advice] = diagnose(error, port);
    const fact = `Cannot listen on ${inUrl(host)}:${port}: ${reason}.`;
    throw createError("network_error", fact, advice, { cause: error, retryable: false });
  };
  // Resolve the name once, so that the IP address that is checked is also the one that is bound.
  const { address } = host === "localhost" ? { address: "127.0.0.1" } : await lookup(host).catch(failed);
  if (!hasToken && !/^((::ffff:)?127\.|::1$)/.test(address)) {
    const fact = `Other machines could reach ${describeValue(host)}, so it needs a token.`;
    throw createError("invalid_input", fact, ["set one (SEARCHWRIGHT_TOKEN)", "listen on 127.0.0.1"]);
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
  return `http://${isWildcard(host) ? SERVER_ADDRESS.host : inUrl(host)}:${port}`;
}

/** Why listening failed, followed by the advice. */
function diagnose(error: NodeJS.ErrnoException, port: number): string[] {
  const { code = "" } = error;
  const taken = `port ${port} is already in use, perhaps by another searchwright serve`;
  if (code === "EADDRINUSE") return [taken, "stop that program", "choose another {port}"];
  if (code === "EACCES") return ["this user may not use that port", "choose another {port}"];
  const isForeign = ["EADDRNOTAVAIL", "ENOTFOUND", "EAI_AGAIN"].includes(code);
  return isForeign ? ["this machine has no such address", "choose another {host}"] : [messageOf(error)];
}
