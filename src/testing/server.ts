import { once } from "node:events";
import { createServer, type IncomingMessage } from "node:http";
import type { AddressInfo, Socket } from "node:net";
import { text } from "node:stream/consumers";
import { messageOf } from "../core/errors.js";
import { type Html, html, page } from "./html.js";
import type { MockRequest } from "./types.js";

/** One request being answered. A route fills in what it learns of `request`, which is the record. */
export interface MockCall {
  request: MockRequest;
  /** The server's own origin. */
  origin: string;
  socket: Socket;
  /** Aborts when the client has gone. */
  signal: AbortSignal;
}

export interface MockReply {
  /** Default: 302 with `location`, else 200. */
  status?: number;
  body?: Html;
  /** The body's media type. Default: `text/html`. */
  type?: string;
  location?: string;
  cookie?: string;
}

/** Answers a call, or leaves it to be a 404. */
export type MockRoute = (call: MockCall) => MockReply | undefined | Promise<MockReply | undefined>;

/** Room for a query of the greatest length in any script, percent-encoded in both the URL and the referrer. */
const MAX_HEADER_BYTES = 256 * 1024;

const NOT_FOUND: MockReply = { status: 404, body: page("Not found", html`<h1>Not found</h1>`) };

/** Serves `route` on a free loopback port. */
export async function startMockServer(
  engine: MockRequest["engine"],
  route: MockRoute,
): Promise<{ origin: string; close(): Promise<void> }> {
  const server = createServer({ maxHeaderSize: MAX_HEADER_BYTES }, async (incoming, response) => {
    const gone = new AbortController();
    response.once("close", () => gone.abort());
    try {
      const request = await readRequest(engine, incoming, origin);
      const reply =
        (await route({ request, origin, socket: incoming.socket, signal: gone.signal })) ?? NOT_FOUND;
      response.writeHead(reply.status ?? (reply.location ? 302 : 200), {
        "content-type": `${reply.type ?? "text/html"}; charset=utf-8`,
        "cache-control": "no-store",
        ...(reply.location && { location: reply.location.replace(/[^ -~]+/g, encodeURI) }),
        ...(reply.cookie && { "set-cookie": reply.cookie }),
      });
      response.end(reply.body?.text);
    } catch (error) {
      if (gone.signal.aborted) return;
      response.writeHead(500, { "content-type": "text/plain; charset=utf-8" });
      response.end(`The mock engine failed: ${messageOf(error)}`);
    }
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return {
    origin,
    close: () =>
      new Promise((resolve) => {
        server.close(() => resolve());
        server.closeAllConnections();
      }),
  };
}

async function readRequest(
  engine: MockRequest["engine"],
  incoming: IncomingMessage,
  origin: string,
): Promise<MockRequest> {
  const at = Date.now();
  const { method = "GET", headers } = incoming;
  const url = new URL(origin + incoming.url);
  const form = new URLSearchParams(method === "POST" ? await text(incoming) : "");
  const params = Object.fromEntries([...url.searchParams, ...form]);
  return { engine, kind: "other", method, path: url.pathname, params, headers, at };
}

/** A whole number from a request's parameters, or else 0. */
export function numberParam({ request }: MockCall, name: string): number {
  return Math.max(0, Number.parseInt(request.params[name] ?? "", 10) || 0);
}

/** `target` if it is on this server, so that no parameter can send a browser elsewhere. */
export function localTarget({ origin }: MockCall, target = "/"): string {
  const url = URL.canParse(target, origin) ? new URL(target, origin) : undefined;
  return url?.origin === origin ? url.href : "/";
}
