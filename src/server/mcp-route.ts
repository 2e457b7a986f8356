import { randomUUID } from "node:crypto";
import { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import type { ReadableStream } from "node:stream/web";
import { createMcpHandler, type McpHttpHandler } from "@modelcontextprotocol/server";
import { LRUCache } from "lru-cache";
import { linkedController } from "../core/util/time.js";
import { isObject } from "../tools/arguments.js";
import { type Exchange, expectMethod, HttpError, parseJson, sendJson } from "./exchange.js";
import type { ToolService } from "./tool-service.js";

const SESSION_HEADER = "mcp-session-id";
const CANCELLED = { code: -32_800, message: "The request was cancelled." };

/** A request that is being answered. */
interface Running {
  session: string | undefined;
  id: unknown;
  /** Held so that it is not garbage-collected: a Request follows its parent signal only weakly. */
  webRequest: Request;
  abort(): void;
}

/**
 * Streamable HTTP, with a fresh MCP server for every request. A client that initializes gets a session id,
 * which is used only to match a cancellation to its request. So sessions are optional, cost nothing when idle
 * and survive a restart.
 */
export class McpRoute {
  readonly #handler: McpHttpHandler;
  readonly #running = new Set<Running>();
  readonly #ended = new LRUCache<string, true>({ max: 1000 });

  constructor(service: ToolService) {
    this.#handler = createMcpHandler(({ requestInfo }) =>
      service.mcpServer(requestInfo?.url.replace(/\/mcp$/, "")),
    );
  }

  async handle(exchange: Exchange): Promise<void> {
    const { request, response } = exchange;
    expectMethod(request, ["POST", "DELETE"]);
    const session = request.headers[SESSION_HEADER]?.toString().slice(0, 100);
    if (session && this.#ended.has(session)) {
      throw new HttpError(404, "session_ended", "This session has ended. Initialize again.");
    }
    if (request.method === "DELETE") {
      if (session) {
        this.#ended.set(session, true);
        this.#abort((running) => running.session === session);
      }
      return void response.end();
    }
    const body = parseJson(exchange.body);
    const { id, method, params } = isObject(body) ? body : ({} as Record<string, unknown>);
    if (method === "initialize") response.setHeader(SESSION_HEADER, randomUUID());
    if (method === "notifications/cancelled" && session && isObject(params)) {
      this.#abort((running) => running.session === session && running.id === params.requestId);
    }
    const controller = linkedController(exchange.signal);
    const webRequest = webRequestOf(exchange, controller.signal);
    const running = { session, id, webRequest, abort: () => controller.abort() };
    this.#running.add(running);
    try {
      await this.#answer(exchange, webRequest, body);
    } finally {
      this.#running.delete(running);
      controller.release();
    }
  }

  /** Aborts what is still running. */
  close(): Promise<void> {
    return this.#handler.close();
  }

  async #answer({ request, response }: Exchange, webRequest: Request, parsedBody: unknown): Promise<void> {
    const takesStream = request.headers.accept?.includes("text/event-stream");
    const reply = await this.#handler.fetch(webRequest, { parsedBody });
    if (!takesStream && reply.headers.get("content-type")?.startsWith("text/event-stream")) {
      const answers = answersIn(await reply.text());
      // A stream can just end when its call is cancelled, but a plain reply has to be a response.
      const cancelled = { jsonrpc: "2.0", id: isObject(parsedBody) ? parsedBody.id : null, error: CANCELLED };
      const json = JSON.stringify(Array.isArray(parsedBody) ? answers : (answers[0] ?? cancelled));
      return sendJson(response, reply.status, json);
    }
    response.writeHead(reply.status, Object.fromEntries(reply.headers));
    if (!reply.body) return void response.end();
    response.flushHeaders();
    await pipeline(Readable.fromWeb(reply.body as ReadableStream), response);
  }

  #abort(matches: (running: Running) => boolean): void {
    for (const running of this.#running) if (matches(running)) running.abort();
  }
}

/** The request as the SDK takes it. Its URL carries the caller's base URL to the per-request MCP server. */
function webRequestOf({ request, base }: Exchange, signal: AbortSignal): Request {
  const headers = new Headers();
  for (const [name, value] of Object.entries(request.headers)) headers.set(name, String(value));
  // Supply the Accept and Content-Type that MCP requires, so that a plain curl works.
  headers.set("accept", "application/json, text/event-stream");
  if (/^(application\/x-www-form-urlencoded|)$/.test(headers.get("content-type") ?? "")) {
    headers.set("content-type", "application/json");
  }
  return new Request(`${base}/mcp`, { method: "POST", headers, signal });
}

/** The responses in an event stream, without its notifications. */
function answersIn(events: string): unknown[] {
  const messages = events
    .split("\n")
    .flatMap((line) => (line.startsWith("data: {") ? [JSON.parse(line.slice(6))] : []));
  return messages.filter((message) => "id" in message);
}
