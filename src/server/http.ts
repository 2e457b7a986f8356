import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import { check } from "../core/util/check.js";
import type { ToolClient } from "../tools/client.js";
import { Access, checkTokenForm, takeUrlTokens } from "./access.js";
import { Drain } from "./drain.js";
import { HttpError, readRequestText, refuse, refuseUnparsed, sendJson, signalOf } from "./exchange.js";
import { inUrl, isWildcard, listenOn, originOf, SERVER_ADDRESS } from "./listen.js";
import { McpRoute } from "./mcp-route.js";
import { type HttpServerOptions, httpOptionsSchema } from "./options.js";
import { restHandler } from "./rest-routes.js";
import { ToolService } from "./tool-service.js";

/** What the HTTP server uses of a `SearchClient`. */
export interface ServedClient extends ToolClient {
  /** Serves a `/solve/` page of a paused call, and returns whether the request was for one. */
  handleSolveRequest(request: IncomingMessage, response: ServerResponse): boolean;
}

/** A running HTTP server. */
export interface HttpServer extends AsyncDisposable {
  /** Its origin, such as `http://127.0.0.1:8765`. MCP is at `/mcp`. */
  readonly url: string;
  /** The port that it listens on, also when 0 was asked for. */
  readonly port: number;
  /** Takes no more requests, waits up to `drainMs` for those that run, and aborts the rest. The client stays open. */
  close(): Promise<void>;
}

const SUBJECT = "serveHttp()";
/** The request line and headers. A query of 2,000 characters can take 24 KB in a URL, and Node allows 16 KB. */
const MAX_HEADER_BYTES = 64 * 1024;

/** Serves MCP at `/mcp`, and localvily's, SearXNG's and Tavily's paths, to many callers on one client. */
export async function serveHttp(client: ServedClient, options: HttpServerOptions = {}): Promise<HttpServer> {
  const {
    host: named = SERVER_ADDRESS.host,
    port = SERVER_ADDRESS.port,
    maxBodyBytes = 1024 * 1024,
    drainMs = 50_000,
    token,
    allowedHosts,
    publicUrl,
    ...shared
  } = check(httpOptionsSchema, options, SUBJECT);
  checkTokenForm(token);
  const { logger, timeoutMs, sessions, fixed } = shared;
  const host = named.replace(/^\[(.*)\]$/, "$1");
  const service = new ToolService(client, shared, SUBJECT);
  const handleRest = restHandler(client, { timeoutMs, sessions, fixed }, service.around);
  const access = new Access(isWildcard(host) ? undefined : inUrl(host), { token, allowedHosts, publicUrl });
  const mcp = new McpRoute(service);
  const drain = new Drain();
  let closing: Promise<void> | undefined;

  async function route(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const signal = signalOf(response);
    if (closing) throw new HttpError(503, "closed", "The server is stopping.", { connection: "close" });
    if (!request.url?.startsWith("/"))
      throw new HttpError(400, "invalid_input", "The target must be a path.");
    const url = new URL(`http://server${request.url}`);
    // Clients append "/search" to a base URL that may already end with a slash.
    url.pathname = url.pathname.replace(/\/{2,}/g, "/");
    // Health probes know neither the token nor the server's name.
    if (url.pathname === "/healthz") return sendJson(response, 200, '{"status":"ok"}');
    const base = access.checkHost(request);
    // The solve page needs no token: the secret in its URL is the credential.
    if (client.handleSolveRequest(request, response)) return;
    if (url.pathname.startsWith("/solve/")) throw new HttpError(404, "not_found", "This link has expired.");
    access.checkNotFromPage(request);
    const isMcp = /^\/mcp\/?$/.test(url.pathname);
    access.checkToken(request, isMcp ? [] : takeUrlTokens(url));
    const exchange = {
      request,
      response,
      url,
      signal,
      base,
      body: await readRequestText(request, maxBodyBytes),
    };
    // A subscription never ends by itself, so shutdown does not wait for it.
    if (request.headers["mcp-method"] !== "subscriptions/listen") drain.track(response);
    await (isMcp ? mcp.handle(exchange) : handleRest(exchange));
  }

  // Keep-alive outlasts the usual 60 s of reverse proxies, so that no connection closes as it is reused.
  const limits = { requestTimeout: 30_000, keepAliveTimeout: 65_000, maxHeaderSize: MAX_HEADER_BYTES };
  const server = createServer(limits, (request, response) =>
    route(request, response).catch((error) => refuse(request, response, error, logger)),
  );
  server.on("clientError", (error, socket) => refuseUnparsed(error, socket, MAX_HEADER_BYTES));
  const bound = await listenOn(server, { host, port, hasToken: token !== undefined });
  server.on("error", (error) => logger?.warn?.("server error", { error: error.message }));
  const close = (): Promise<void> => (closing ??= drain.stop(server, drainMs).then(() => mcp.close()));
  return { url: originOf(host, bound), port: bound, close, [Symbol.asyncDispose]: close };
}
