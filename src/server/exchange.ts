import { type IncomingMessage, type OutgoingHttpHeaders, type ServerResponse, STATUS_CODES } from "node:http";
import type { Duplex } from "node:stream";
import type { Logger } from "../client/types.js";
import { messageOf } from "../core/errors.js";

/** One request that has passed the server's checks. */
export interface Exchange {
  request: IncomingMessage;
  response: ServerResponse;
  /** The path and query, without any token. */
  url: URL;
  body: string;
  /** Aborts when the caller goes away. */
  signal: AbortSignal;
  /** The server's base URL as this caller sees it. */
  base: string;
}

/** A request that is not served. The message says what to change. */
export class HttpError extends Error {
  constructor(
    readonly status: number,
    readonly code: string,
    message: string,
    readonly headers: OutgoingHttpHeaders = {},
  ) {
    super(message);
  }
}

/** Sends JSON text that no browser may cache, sniff or embed. */
export function sendJson(
  response: ServerResponse,
  status: number,
  json: string,
  headers: OutgoingHttpHeaders = {},
): void {
  response.writeHead(status, {
    "content-type": "application/json; charset=utf-8",
    "content-length": Buffer.byteLength(json),
    "cache-control": "no-store",
    "x-content-type-options": "nosniff",
    "cross-origin-resource-policy": "same-origin",
    ...headers,
  });
  response.end(json);
}

/** Answers a request that ended in `error`, in the error format of its path, unless the caller has gone. */
export function refuse(
  request: IncomingMessage,
  response: ServerResponse,
  error: unknown,
  logger?: Logger,
): void {
  if (response.writableEnded || request.socket.destroyed) return;
  const isExpected = error instanceof HttpError;
  const { status, code, message, headers } = isExpected
    ? error
    : new HttpError(500, "server_error", "The server failed. See its log.");
  // The path is left out: it may hold a token or a solve secret.
  const fields = { status, code, method: request.method, from: request.socket.remoteAddress };
  if (!isExpected) logger?.warn?.("request failed", { ...fields, error: messageOf(error) });
  else if (status !== 404 && status !== 405) logger?.warn?.("request refused", fields);
  const body = request.url?.startsWith("/mcp")
    ? { jsonrpc: "2.0", id: null, error: { code: code === "invalid_json" ? -32_700 : -32_000, message } }
    : /^(\/t\/[^/]*)?\/+tavily\b/.test(request.url ?? "")
      ? { detail: { error: message, code } }
      : { status: "error", error: message, code };
  if (response.headersSent) response.destroy();
  else sendJson(response, status, JSON.stringify(body), headers);
}

/** Answers a request that Node could not parse. Node's own answer has no body, which a JSON client cannot read. */
export function refuseUnparsed(error: NodeJS.ErrnoException, socket: Duplex, maxHeaderBytes: number): void {
  const tooLong = `The URL and headers are over ${maxHeaderBytes} bytes. Send the parameters by POST.`;
  const known: Record<string, HttpError> = {
    HPE_HEADER_OVERFLOW: new HttpError(431, "too_large", tooLong),
    ERR_HTTP_REQUEST_TIMEOUT: new HttpError(408, "timeout", "The request did not arrive in time."),
  };
  const { status, code, message } =
    known[error.code ?? ""] ?? new HttpError(400, "invalid_input", "The request is not valid HTTP.");
  const body = JSON.stringify({ status: "error", error: message, code });
  const head = `HTTP/1.1 ${status} ${STATUS_CODES[status]}\r\nconnection: close\r\ncontent-type: application/json`;
  if (socket.writable) socket.write(`${head}\r\ncontent-length: ${body.length}\r\n\r\n${body}`);
  socket.destroy();
}

/** Aborts if the connection closes before the answer is sent. */
export function signalOf(response: ServerResponse): AbortSignal {
  const gone = new AbortController();
  response.once("close", () => response.writableFinished || gone.abort());
  return gone.signal;
}

/** Refuses a request whose method is none of `methods`. */
export function expectMethod(request: IncomingMessage, methods: string[]): void {
  if (methods.includes(request.method ?? "")) return;
  throw new HttpError(405, "method_not_allowed", `Use ${methods.join(" or ")}.`, {
    allow: methods.join(", "),
  });
}

/** The body as text. Past `limit` bytes it is refused, and the rest is dropped as it comes. */
export function readRequestText(request: IncomingMessage, limit: number): Promise<string> {
  return new Promise((resolve, reject) => {
    const refuse = (): void => reject(new HttpError(413, "too_large", `The body is over ${limit} bytes.`));
    if (Number(request.headers["content-length"]) > limit) return refuse();
    const chunks: Buffer[] = [];
    let size = 0;
    request.on("data", (chunk: Buffer) => {
      size += chunk.length;
      if (size > limit) refuse();
      else chunks.push(chunk);
    });
    request.on("end", () => resolve(new TextDecoder().decode(Buffer.concat(chunks))));
    request.on("error", reject);
  });
}

/** Parses a body, or refuses it. */
export function parseJson(body: string): unknown {
  try {
    return JSON.parse(body);
  } catch {
    throw new HttpError(400, "invalid_json", "The body is not valid JSON.");
  }
}
