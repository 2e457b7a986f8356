import type { IncomingMessage } from "node:http";
import { SearchwrightError } from "../../core/errors.js";
import { PAGE_LIMITS } from "../../core/limits.js";
import { abortable } from "../../core/util/time.js";
import { VERSION } from "../../core/version.js";
import { targetOf } from "../policy/policy.js";
import { basicCredentials } from "../proxy/upstream.js";
import type { Router } from "../router.js";
import { bodyOf, ENCODINGS } from "./body.js";
import { becomesGet, redirectTarget, tooManyRedirects } from "./redirects.js";
import { type OutgoingRequest, Transport } from "./transport.js";

const DEFAULT_HEADERS = {
  accept: "*/*",
  "accept-encoding": ENCODINGS,
  "user-agent": `searchwright/${VERSION}`,
};

/** The headers that are kept on a cross-origin redirect. Any other may hold an API key. */
const CROSS_ORIGIN_HEADERS = /^(accept(-.+)?|content-.+|user-agent|range)$/;

/** A standard `fetch` that takes every hop through `router`, and rejects with `SearchwrightError`s. */
export function guardedFetch(router: Router): typeof fetch {
  const transport = new Transport(router);
  return async (input, init) => {
    const { redirect, ...first } = await readArguments(input, init);
    let outgoing: OutgoingRequest = first;
    for (let hops = 0; hops <= PAGE_LIMITS.redirects; hops++) {
      const response = toResponse(await transport.send(outgoing), outgoing, hops > 0);
      const next = redirect === "manual" ? undefined : redirectTarget(response, outgoing.url);
      if (!next) return response;
      if (redirect === "error") {
        const message = `${outgoing.url.host} redirected, and the request said redirect: "error".`;
        throw new SearchwrightError("network_error", message, { retryable: false });
      }
      outgoing = redirected(outgoing, response.status, next);
    }
    throw tooManyRedirects(first.url.href);
  };
}

async function readArguments(
  input: RequestInfo | URL,
  init: RequestInit | undefined,
): Promise<OutgoingRequest & { redirect: RequestRedirect }> {
  const given = input instanceof Request ? input : undefined;
  const href = given?.url ?? String(input);
  targetOf(href);
  const url = new URL(href);
  const authorization = basicCredentials(url);
  url.username = url.password = "";
  // A Request's own signal stops following the caller's once the Request is collected.
  const signal = init?.signal ?? given?.signal;
  const request = new Request(given ?? url, { ...init, signal: null });
  const body = request.body ? new Uint8Array(await abortable(request.arrayBuffer(), signal)) : undefined;
  const headers = {
    ...DEFAULT_HEADERS,
    ...(authorization && { authorization }),
    ...Object.fromEntries(request.headers),
    ...(body && { "content-length": String(body.length) }),
  };
  return { url, method: request.method, headers, body, signal, redirect: request.redirect };
}

function redirected(previous: OutgoingRequest, status: number, url: URL): OutgoingRequest {
  const asGet = becomesGet(status, previous.method);
  const headers = Object.entries(previous.headers).filter(
    ([name]) =>
      (url.origin === previous.url.origin || CROSS_ORIGIN_HEADERS.test(name)) &&
      !(asGet && name.startsWith("content-")),
  );
  return {
    ...previous,
    url,
    headers: Object.fromEntries(headers),
    ...(asGet && { method: "GET", body: undefined }),
  };
}

function toResponse(
  reply: IncomingMessage,
  { url, method, signal }: OutgoingRequest,
  redirected: boolean,
): Response {
  const { statusCode: status = 0, statusMessage: statusText, headersDistinct } = reply;
  const headers = Object.entries(headersDistinct).flatMap(([name, values = []]) =>
    values.map((value): [string, string] => [name, value]),
  );
  const isEmpty = method === "HEAD" || [204, 205, 304].includes(status);
  if (isEmpty) reply.resume();
  const response = new Response(isEmpty ? null : bodyOf(reply, url, signal), { headers });
  const ok = status >= 200 && status <= 299;
  return withFields(response, { url: url.href.replace(/#.*/, ""), redirected, status, statusText, ok });
}

/** The constructor takes no URL, nor statuses that real sites send, such as 999. */
function withFields(response: Response, fields: Partial<Response>): Response {
  const clone = (): Response => withFields(Response.prototype.clone.call(response), fields);
  for (const [name, value] of Object.entries({ ...fields, clone })) {
    Object.defineProperty(response, name, { value });
  }
  return response;
}
