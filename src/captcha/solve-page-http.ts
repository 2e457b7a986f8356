import type { IncomingMessage, ServerResponse } from "node:http";

/** A Content-Security-Policy that forbids everything. The solve page extends it. */
export const BASE_POLICY = "default-src 'none'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

/** On every reply: the URL is a secret, and what the tab shows is private. */
export const PRIVATE_HEADERS = {
  "cache-control": "no-store, no-transform",
  "content-security-policy": BASE_POLICY,
  "cross-origin-resource-policy": "same-origin",
  "referrer-policy": "no-referrer",
  "x-content-type-options": "nosniff",
  "x-frame-options": "DENY",
};

export function reply(
  response: ServerResponse,
  status: number,
  body = "",
  headers: Record<string, string> = {},
): void {
  response.writeHead(status, { ...PRIVATE_HEADERS, "content-type": "text/plain; charset=utf-8", ...headers });
  response.end(body);
}

/** The body as text, or nothing if it is longer than `maxBytes`. */
export async function readLimitedBody(
  request: IncomingMessage,
  maxBytes: number,
): Promise<string | undefined> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of request.iterator({ destroyOnReturn: false })) {
    size += chunk.length;
    if (size > maxBytes) return undefined;
    chunks.push(chunk);
  }
  return Buffer.concat(chunks).toString();
}
