import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import { check } from "../core/check.js";
import { messageOf, SearchwrightError } from "../core/errors.js";
import type { ToolClient } from "../tools/client.js";
import { bindTools } from "../tools/toolbox.js";
import { Access, takeUrlTokens } from "./access.js";
import { Refusal, readBody, sendJson } from "./exchange.js";
import { DEFAULT_ADDRESS, inUrl, isWildcard, listen, originOf } from "./listen.js";
import { McpRoute } from "./mcp-route.js";
import { type HttpServerOptions, httpOptionsSchema } from "./options.js";
import { handleRest } from "./rest-routes.js";
import { ToolService } from "./tool-service.js";

/** What the HTTP server uses of a `SearchClient`. */
export interface ServedClient extends ToolClient {
  handleSolveRequest(request: IncomingMessage, response: ServerResponse): boolean;
}

/** A running HTTP server. */
export interface HttpServer extends AsyncDisposable {
  /** Its origin, such as `http://127.0.0.1:8765`. MCP is at `/mcp`. */
  readonly url: string;
  readonly port: number;
  /** Takes no more requests, waits up to `drainMs` for those that run, and aborts the rest. The client stays open. */
  close(): Promise<void>;
}

const SUBJECT = "serveHttp()";

/** Serves MCP at `/mcp`, and localvily's and SearXNG's paths, to many callers on one client. */
export async function serveHttp(client: ServedClient, options: HttpServerOptions = {}): Promise<HttpServer> {
  const {
    host: named = DEFAULT_ADDRESS.host,
    port = DEFAULT_ADDRESS.port,
    maxBodyBytes = 1024 * 1024,
    drainMs = 50_000,
    token,
    allowedHosts,
    publicUrl,
    ...shared
  } = check(httpOptionsSchema, options, SUBJECT);
  if (token !== undefined && !/^[!-~]([ -~]*[!-~])?$/.test(token)) {
    throw new SearchwrightError("invalid_input", `${SUBJECT}: token must be printable ASCII, and not blank.`);
  }
  const { maxQueue: _, logger, ...toolOptions } = shared;
  const host = named.replace(/^\[(.*)\]$/, "$1");
  const service = new ToolService(client, shared, SUBJECT);
  const restTools = bindTools(client, { ...toolOptions, tools: ["search"], prefix: "" }, SUBJECT);
  const access = new Access(isWildcard(host) ? undefined : inUrl(host), { token, allowedHosts, publicUrl });
  const mcp = new McpRoute(service);
  const answering = new Set<ServerResponse>();
  let closing: Promise<void> | undefined;
  let onDrained: (() => void) | undefined;

  async function route(
    request: IncomingMessage,
    response: ServerResponse,
    signal: AbortSignal,
  ): Promise<void> {
    if (closing) throw new Refusal(503, "closed", "The server is stopping.", { connection: "close" });
    if (!request.url?.startsWith("/")) throw new Refusal(400, "invalid_input", "The target must be a path.");
    const url = new URL(`http://server${request.url}`);
    // Probes know neither the token nor the server's name.
    if (url.pathname === "/healthz") return sendJson(response, 200, '{"status":"ok"}');
    const base = access.checkHost(request);
    // A person gets here by a link, and its secret is the credential.
    if (url.pathname.startsWith("/solve/") && client.handleSolveRequest(request, response)) return;
    access.checkNotFromPage(request);
    const isMcp = /^\/mcp\/?$/.test(url.pathname);
    access.checkToken(request, isMcp ? [] : takeUrlTokens(url));
    const exchange = { request, response, url, signal, base, body: await readBody(request, maxBodyBytes) };
    // Neither a person's live view nor a subscription ever ends by itself, so draining cannot wait for them.
    if (request.headers["mcp-method"] !== "subscriptions/listen" && !signal.aborted) answering.add(response);
    await (isMcp ? mcp.handle(exchange) : handleRest(exchange, restTools, service.around));
  }

  function refuse(request: IncomingMessage, response: ServerResponse, error: unknown): void {
    const isRefusal = error instanceof Refusal;
    const { status, code, message, headers } = isRefusal
      ? error
      : new Refusal(500, "server_error", "The server failed. See its log.");
    // The path is left out: it may hold a token or a solve secret.
    const fields = { status, code, method: request.method, from: request.socket.remoteAddress };
    if (!isRefusal) logger?.warn?.("request failed", { ...fields, error: messageOf(error) });
    else if (status !== 404 && status !== 405) logger?.warn?.("request refused", fields);
    if (response.headersSent) return void response.destroy();
    const body = request.url?.startsWith("/mcp")
      ? { jsonrpc: "2.0", id: null, error: { code: code === "invalid_json" ? -32_700 : -32_000, message } }
      : { status: "error", error: message, code };
    sendJson(response, status, JSON.stringify(body), headers);
  }

  // Idle connections outlast those of the usual proxies, so that none is closed just as it is reused.
  const server = createServer({ requestTimeout: 30_000, keepAliveTimeout: 65_000 }, (request, response) => {
    const gone = new AbortController();
    response.once("close", () => {
      if (!response.writableFinished) gone.abort();
      answering.delete(response);
      if (answering.size === 0) onDrained?.();
    });
    route(request, response, gone.signal).catch((error) => {
      if (!response.destroyed && !response.writableEnded && !request.socket.destroyed)
        refuse(request, response, error);
    });
  });

  async function drain(): Promise<void> {
    const stopped = new Promise((resolve) => server.close(resolve));
    logger?.info?.("draining", { requests: answering.size });
    let timer: NodeJS.Timeout | undefined;
    await new Promise<void>((resolve) => {
      onDrained = resolve;
      timer = setTimeout(resolve, answering.size > 0 ? drainMs : 0);
    });
    clearTimeout(timer);
    server.closeAllConnections();
    await Promise.all([mcp.close(), stopped]);
  }

  const bound = await listen(server, { host, port, hasToken: token !== undefined });
  server.on("error", (error) => logger?.warn?.("server error", { error: error.message }));
  const close = (): Promise<void> => (closing ??= drain());
  return { url: originOf(host, bound), port: bound, close, [Symbol.asyncDispose]: close };
}
