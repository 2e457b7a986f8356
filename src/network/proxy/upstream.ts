import { once } from "node:events";
import type { Agent, ClientRequest, IncomingMessage, OutgoingHttpHeaders } from "node:http";
import { isIP, type Socket } from "node:net";
import { unescape as percentDecode } from "node:querystring";
import { type Advice, createError } from "../../core/advice.js";
import type { SearchwrightError } from "../../core/errors.js";
import { MAX_HEADER_BYTES } from "../../core/limits.js";
import { abortable } from "../../core/util/time.js";
import { webUrl } from "../../core/util/urls.js";
import { SOCKET_OPTIONS } from "../dial.js";
import { networkError } from "../failures.js";
import { authority } from "../policy/address.js";
import type { NetworkTarget } from "../policy/policy.js";

/** Reads a proxy's URL. As in `HTTPS_PROXY`, one without a scheme is http. */
export function parseProxyUrl(text: string): URL | undefined {
  const url = webUrl(text.includes("://") ? text : `http://${text.trim()}`);
  // With a bare "/", "?" or "#" in its password, a URL parses with the credentials as its host.
  return url && !`${url.pathname}${url.search}${url.hash}`.includes("@") ? url : undefined;
}

/** The `Basic` credentials in a URL, if it has any. */
export function basicCredentials({ username, password }: URL): string | undefined {
  if (!username && !password) return undefined;
  return `Basic ${Buffer.from(percentDecode(`${username}:${password}`)).toString("base64")}`;
}

/** A company's HTTP proxy. Its credentials are sent only to it, and appear in no error message. */
export class Upstream {
  readonly #url: URL;
  #agent: Agent | undefined;

  constructor(url: URL) {
    this.#url = url;
  }

  /** Names the proxy in a message. */
  get label(): string {
    return `the proxy ${this.#url.host} (network.proxy)`;
  }

  equals(other: Upstream | undefined): boolean {
    return other !== undefined && other.#url.href === this.#url.href;
  }

  /** Opens a tunnel with CONNECT. */
  async tunnel(target: NetworkTarget, signal?: AbortSignal, { background = false } = {}): Promise<Socket> {
    const path = authority(target.host, target.port);
    const request = await this.#request("CONNECT", path, { host: path });
    if (background) request.on("socket", (socket) => socket.unref());
    try {
      const answered = once(request.end(), "connect") as Promise<[IncomingMessage, Socket, Buffer]>;
      const [{ statusCode = 0 }, socket, head] = await abortable(answered, signal);
      if (statusCode < 200 || statusCode > 299) {
        socket.destroy();
        throw this.#refusal(statusCode, path);
      }
      if (head.length > 0) socket.unshift(head);
      return socket;
    } catch (error) {
      request.destroy();
      signal?.throwIfAborted();
      throw networkError(this.label, error);
    }
  }

  /** Starts a plain http request in absolute form, since proxies tend to refuse CONNECT to port 80. */
  forward(method: string, url: string, headers: OutgoingHttpHeaders): Promise<ClientRequest> {
    return this.#request(method, url, headers);
  }

  /** The error, if the reply to a forwarded request is the proxy's own and not the site's. */
  refusalIn(reply: IncomingMessage, target: NetworkTarget): SearchwrightError | undefined {
    const { statusCode = 0, headers } = reply;
    const isMarked = "x-squid-error" in headers || /\berror=/.test(String(headers["proxy-status"]));
    if (statusCode !== 407 && !(isMarked && statusCode >= 400)) return undefined;
    return this.#refusal(statusCode, authority(target.host, target.port));
  }

  async #request(method: string, path: string, headers: OutgoingHttpHeaders): Promise<ClientRequest> {
    const { protocol, hostname, port } = this.#url;
    const { default: client } = await (protocol === "https:" ? import("node:https") : import("node:http"));
    this.#agent ??= new client.Agent({ ...SOCKET_OPTIONS, keepAlive: true, timeout: 30_000 });
    const host = hostname.replace(/^\[|\]$/g, "");
    const credentials = basicCredentials(this.#url);
    return client.request({
      host,
      port,
      method,
      path,
      maxHeaderSize: MAX_HEADER_BYTES,
      // Node would take the name to verify from the Host header, which is the site's.
      servername: isIP(host) ? "" : host,
      headers: { ...headers, ...(credentials && { "proxy-authorization": credentials }) },
      ...(method === "CONNECT" ? { ...SOCKET_OPTIONS, agent: false } : { agent: this.#agent }),
    });
  }

  #refusal(status: number, site: string): SearchwrightError {
    const hasCredentials = Boolean(basicCredentials(this.#url));
    const advice: Record<number, Advice[]> = {
      403: ["ask its administrator to permit that site", "list the host in network.proxy.bypass"],
      407: hasCredentials
        ? ["check them in network.proxy.url (only Basic authentication is supported)"]
        : ["put them in network.proxy.url"],
    };
    const reason = hasCredentials
      ? " It did not accept the user name and password."
      : " It wants a user name and password.";
    const fact = `Could not reach ${site}: ${this.label} answered ${status}.${status === 407 ? reason : ""}`;
    const details = { retryable: status >= 500 || status === 429 };
    return createError(
      "network_error",
      fact,
      advice[status] ?? ["check the URL", { retry: "later" }],
      details,
    );
  }
}
