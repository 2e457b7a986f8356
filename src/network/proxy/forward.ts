import http, { type IncomingMessage, type OutgoingHttpHeaders, type ServerResponse } from "node:http";
import type { Socket } from "node:net";
import { pipeline } from "node:stream";
import type { SearchwrightError } from "../../core/errors.js";
import { MAX_HEADER_BYTES } from "../../core/limits.js";
import { networkError } from "../failures.js";
import { wasStale } from "../http/transport.js";
import { authority } from "../policy/address.js";
import type { NetworkTarget } from "../policy/policy.js";
import type { Upstream } from "./upstream.js";

const HOP_BY_HOP = /^(connection|keep-alive|proxy-.+|te|upgrade)$/i;

/** Passes each plain http request that a browser sends on `socket` to the upstream proxy, for `target` alone. */
export function forwardPlainHttp(
  socket: Socket,
  target: NetworkTarget,
  upstream: Upstream,
  onFailure: (error: SearchwrightError) => void,
): void {
  const origin = `http://${authority(target.host, target.port).replace(/:80$/, "")}`;
  const fail = (error: unknown): void => {
    if (!socket.destroyed) onFailure(networkError(upstream.label, error));
    socket.destroy();
  };

  async function pass(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const { method = "GET", url = "" } = request;
    // Anything but a path could change the host once it is joined to the origin.
    if (!url.startsWith("/")) return void socket.destroy();
    const onward = await upstream.forward(method, origin + url, endToEnd(request));
    onward.on("socket", (outer) => outer.unref());
    onward.on("error", (error) => {
      const canRepeat = wasStale(onward, error) && !response.headersSent && !socket.destroyed;
      if (canRepeat) pass(request, response).catch(fail);
      else fail(error);
    });
    onward.on("response", (reply) => {
      try {
        const refusal = upstream.refusalIn(reply, target);
        if (refusal) throw refusal;
        pipeline(reply, response.writeHead(reply.statusCode ?? 502, endToEnd(reply)), () => {});
      } catch (error) {
        fail(error);
      }
    });
    if (socket.destroyed) return void onward.destroy();
    response.on("close", () => response.writableFinished || onward.destroy());
    request.pipe(onward);
  }

  http
    .createServer({ maxHeaderSize: MAX_HEADER_BYTES }, (request, response) =>
      pass(request, response).catch(fail),
    )
    .emit("connection", socket);
}

/** A message's headers, in their own order and spelling, without those meant for one connection. */
function endToEnd({ rawHeaders }: IncomingMessage): OutgoingHttpHeaders {
  const headers: Record<string, string | string[]> = Object.create(null);
  const spellings = new Map<string, string>();
  for (let index = 0; index < rawHeaders.length; index += 2) {
    const [written = "", value = ""] = rawHeaders.slice(index, index + 2);
    if (HOP_BY_HOP.test(written)) continue;
    const name = spellings.get(written.toLowerCase()) ?? written;
    spellings.set(written.toLowerCase(), name);
    const earlier = headers[name];
    headers[name] = earlier === undefined ? value : [earlier, value].flat();
  }
  return headers;
}
