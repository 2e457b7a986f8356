import { createHash, timingSafeEqual } from "node:crypto";
import type { IncomingMessage } from "node:http";
import { unescape as percentDecode } from "node:querystring";
import { SearchwrightError } from "../core/errors.js";
import { describeValue } from "../core/util/describe-value.js";
import { HttpError } from "./exchange.js";
import type { HttpServerOptions } from "./options.js";

const LOOPBACK_NAMES = ["localhost", "127.0.0.1", "[::1]"];

/** Decides who may use the server. Each check throws an `HttpError`. */
export class Access {
  readonly #hosts: string[];
  readonly #publicUrl: URL | undefined;
  readonly #tokenHash: Buffer | undefined;

  /** `ownName` is the name or address that the server listens on, as it stands in a URL. */
  constructor(ownName: string | undefined, { allowedHosts = [], publicUrl, token }: HttpServerOptions) {
    this.#publicUrl = publicUrl === undefined ? undefined : new URL(publicUrl);
    this.#hosts = [...LOOPBACK_NAMES, ...allowedHosts, ownName, this.#publicUrl?.hostname].flatMap(
      (name) => name?.toLowerCase() ?? [],
    );
    this.#tokenHash = token === undefined ? undefined : hash(token);
  }

  /** Stops DNS rebinding, and returns the server's base URL as this caller sees it. */
  checkHost(request: IncomingMessage): string {
    const { host = "", "x-forwarded-proto": forwarded } = request.headers;
    const origin = `${/^https\b/i.test(String(forwarded)) ? "https" : "http"}://${host}`;
    if (/^[\w.:[\]-]+$/.test(host) && URL.canParse(origin) && this.#isOurs(new URL(origin), request)) {
      return this.#publicUrl?.href.replace(/\/+$/, "") ?? new URL(origin).origin;
    }
    const advice = "If that is a name of this server, add it to allowedHosts (--allowed-hosts).";
    throw new HttpError(403, "wrong_host", `The Host ${describeValue(host)} is not allowed. ${advice}`);
  }

  /** Stops cross-site requests (CSRF), including those of images, frames and forms, which may send no Origin. */
  checkNotFromPage(request: IncomingMessage): void {
    const { origin, referer, accept, host, "sec-fetch-site": site, "user-agent": agent } = request.headers;
    const isForeign = (page: string | undefined): boolean =>
      page !== undefined && !this.#isOwnPage(page, request);
    // Over plain http, browsers send Sec-Fetch-Site only to loopback. So with no token, refuse browsers by name.
    const isLoopback = LOOPBACK_NAMES.includes(new URL(`http://${host}`).hostname);
    const mayBePage = !site && !isLoopback && !this.#tokenHash && agent?.startsWith("Mozilla/");
    const isCrossSite = site !== undefined && site !== "none" && site !== "same-origin";
    if (isCrossSite || mayBePage || isForeign(origin) || isForeign(referer) || accept?.startsWith("image/")) {
      throw new HttpError(403, "foreign_origin", "Web pages may not use this server.");
    }
  }

  /** The token may be a bearer token, either half of Basic credentials, `X-API-Key`, or `fromUrl`. */
  checkToken(request: IncomingMessage, fromUrl: string[]): void {
    const expected = this.#tokenHash;
    if (!expected) return;
    const [, scheme = "", value = ""] = /^(\w+) +(.*)$/.exec(request.headers.authorization ?? "") ?? [];
    const basic = /^([^:]*):(.*)$/.exec(Buffer.from(value, "base64").toString())?.slice(1) ?? [];
    const given = [fromUrl, request.headers["x-api-key"] ?? []].flat();
    if (/^bearer$/i.test(scheme)) given.push(value);
    if (/^basic$/i.test(scheme)) given.push(...basic);
    // Compare hashes in constant time, so that timing reveals neither the token nor its length.
    if (given.some((token) => timingSafeEqual(hash(token), expected))) return;
    const message = "The token is missing or wrong. Send Authorization: Bearer <token>.";
    throw new HttpError(401, "unauthorized", message, { "www-authenticate": "Bearer" });
  }

  #isOurs({ hostname, host }: URL, request: IncomingMessage): boolean {
    // A Host that is this socket's own IP address cannot come from DNS rebinding.
    const localIp = request.socket.localAddress?.replace(/^::ffff:/, "");
    if (hostname === localIp || hostname === `[${localIp}]`) return true;
    return this.#hosts.some((pattern) =>
      [hostname, host].some((name) =>
        pattern.startsWith("*") ? name.endsWith(pattern.slice(1)) : name === pattern,
      ),
    );
  }

  /** Another port or subdomain is another program's page, whatever `allowedHosts` says. */
  #isOwnPage(url: string, request: IncomingMessage): boolean {
    if (!URL.canParse(url)) return false;
    const page = new URL(url);
    const self = new URL(`http://${request.headers.host}`);
    const areLoopback = [page, self].every(({ hostname }) => LOOPBACK_NAMES.includes(hostname));
    return (
      page.origin === this.#publicUrl?.origin ||
      (areLoopback ? page.port === self.port : page.host === self.host)
    );
  }
}

/** Refuses a token that no header can carry, without quoting it. */
export function checkTokenForm(token: string | undefined): void {
  if (token === undefined || /^[!-~]([ -~]*[!-~])?$/.test(token)) return;
  throw new SearchwrightError("invalid_input", "The server's token must be printable ASCII, and not blank.");
}

/** Takes the token out of `?token=` and out of a leading `/t/<token>`, for clients that append their own path. */
export function takeUrlTokens(url: URL): string[] {
  const tokens = url.searchParams.getAll("token").slice(0, 1);
  url.searchParams.delete("token");
  const [, inPath, rest] = /^\/t\/([^/]*)(.*)$/.exec(url.pathname) ?? [];
  if (inPath === undefined) return tokens;
  url.pathname = rest || "/";
  return [...tokens, percentDecode(inPath)];
}

function hash(token: string): Buffer {
  return createHash("sha256").update(token).digest();
}
