import { once } from "node:events";
import http, { type ClientRequest, type IncomingMessage } from "node:http";
import https from "node:https";
import { isIP, type Socket } from "node:net";
import type { Duplex } from "node:stream";
import tls from "node:tls";
import { MAX_HEADER_BYTES } from "../../core/limits.js";
import { abortable } from "../../core/util/time.js";
import { networkError } from "../failures.js";
import { type NetworkTarget, targetOf } from "../policy/policy.js";
import type { Router } from "../router.js";

/** One HTTP request, with its body in memory. */
export interface OutgoingRequest {
  url: URL;
  method: string;
  headers: Record<string, string>;
  body?: Uint8Array | undefined;
  /** Aborts the wait for the response's headers. The caller cancels the body. */
  signal?: AbortSignal | undefined;
}

/** Node passes a request's options to its agent, which is how `target` and `cancel` get there. */
type AgentOptions = http.ClientRequestArgs & { target: NetworkTarget; cancel?: AbortSignal };

/** Sends requests along a router's routes. Idle connections are kept, and never keep Node alive. */
export class Transport {
  readonly #router: Router;
  readonly #plain = new http.Agent({ keepAlive: true, timeout: 30_000 });
  readonly #secure = new https.Agent({ keepAlive: true, timeout: 30_000 });

  constructor(router: Router) {
    this.#router = router;
    // Direct sockets are returned at once, which interceptors such as nock rely on.
    Object.assign(this.#plain, { createConnection: ({ target }: AgentOptions) => router.dial(target) });
    Object.assign(this.#secure, {
      createConnection: (
        { target, cancel }: AgentOptions,
        done: (error: unknown, socket?: Duplex) => void,
      ) => {
        const upstream = router.upstreamFor(target);
        if (!upstream) return secured(router.dial(target), target);
        upstream.tunnel(target, cancel).then((socket) => done(null, secured(socket, target)), done);
        return undefined;
      },
    });
  }

  /** Resolves with the head of the reply. */
  async send(outgoing: OutgoingRequest): Promise<IncomingMessage> {
    const { url, method, body, signal } = outgoing;
    signal?.throwIfAborted();
    const target = targetOf(url);
    this.#router.policy.screen(target);
    const upstream = this.#router.upstreamFor(target);
    if (upstream) await this.#router.route(target, signal);
    const forwarder = url.protocol === "http:" ? upstream : undefined;
    const headers = { ...outgoing.headers, host: url.host };
    const request = forwarder
      ? await forwarder.forward(method, `${url.origin}${url.pathname}${url.search}`, headers)
      : this.#start({ ...outgoing, headers }, target);
    // Once the head has come, a failure shows in the body.
    request.on("error", () => {});
    try {
      const reply = await abortable(replyTo(request.end(body)), signal);
      const refusal = forwarder?.refusalIn(reply, target);
      if (refusal) throw refusal;
      return reply;
    } catch (error) {
      request.destroy();
      signal?.throwIfAborted();
      if (wasStale(request, error)) return this.send(outgoing);
      throw networkError(forwarder?.label ?? url.host, error);
    }
  }

  #start({ url, method, headers, signal }: OutgoingRequest, target: NetworkTarget): ClientRequest {
    const isSecure = url.protocol === "https:";
    const options: AgentOptions = {
      method,
      headers,
      target,
      cancel: signal,
      maxHeaderSize: MAX_HEADER_BYTES,
      // Browsers accept headers that end in a bare line feed. No other site's replies come on this connection.
      insecureHTTPParser: true,
      agent: isSecure ? this.#secure : this.#plain,
    };
    return (isSecure ? https : http).request(new URL(`${url.origin}${url.pathname}${url.search}`), options);
  }
}

/** Whether a request failed only because the server had closed an idle connection, so that it can be repeated. */
export function wasStale(request: ClientRequest, error: unknown): boolean {
  const { code } = error as NodeJS.ErrnoException;
  return (
    request.reusedSocket && /^(GET|HEAD)$/.test(request.method) && /^(ECONNRESET|EPIPE)$/.test(`${code}`)
  );
}

async function replyTo(request: ClientRequest): Promise<IncomingMessage> {
  // An unasked-for 101 closes the request with neither a response nor an error.
  const closed = once(request, "close").then(() => Promise.reject(new Error("the reply was not HTTP")));
  const [reply] = await Promise.race([once(request, "response"), closed]);
  return reply;
}

function secured(socket: Socket, { host }: NetworkTarget): Socket {
  return tls.connect({ socket, host, ALPNProtocols: ["http/1.1"], ...(!isIP(host) && { servername: host }) });
}
