import { CookieJar } from "tough-cookie";
import type { Tab, Validators } from "../../core/driver.js";
import type { AddressGuard } from "../../core/guard.js";
import { isSameSite } from "../../core/util/site.js";

/** One request that a page or a caller asks for. */
export interface NavigationRequest {
  url: URL;
  beforeRedirect?: ((url: string) => Promise<void>) | undefined;
  /** Makes it a POST. */
  body?: Blob | FormData | undefined;
  /** The page that it comes from. */
  from?: URL | undefined;
  /** Makes the request conditional, if it is for their URL. */
  validators?: Validators | undefined;
  /** It loads a frame of that page, which gets no SameSite cookies of another site. */
  isFrame?: boolean | undefined;
}

const MAX_COOKIES = 3000;
const MAX_COOKIE_LENGTH = 8192;

/** What the tabs of one driver share: their headers and cookies. */
export class HttpSession {
  readonly tabs = new Set<Tab>();
  readonly #headers: Record<string, string>;
  readonly #jar = new CookieJar();
  #storedSinceTrim = 0;

  constructor(headers: Record<string, string>) {
    this.#headers = headers;
  }

  /** Sends one request as a browser's navigation would, and follows no redirect. */
  async send(request: NavigationRequest, guard: AddressGuard, signal: AbortSignal): Promise<Response> {
    const { url, body, from, isFrame } = request;
    const site = relation(from, url);
    const sameSiteContext = site !== "cross-site" ? "strict" : body || isFrame ? "none" : "lax";
    const cookie = await this.#jar.getCookieString(url, { sameSiteContext });
    const referer = from && refererFor(from, url);
    const response = await guard.fetch(url, {
      method: body ? "POST" : "GET",
      body,
      signal,
      redirect: "manual",
      headers: {
        ...this.#headers,
        accept: "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8",
        "upgrade-insecure-requests": "1",
        "sec-fetch-dest": isFrame ? "iframe" : "document",
        "sec-fetch-mode": "navigate",
        "sec-fetch-site": site,
        ...(!isFrame && { "sec-fetch-user": "?1" }),
        ...(referer && { referer }),
        ...(body && from && { origin: referer ? from.origin : "null" }),
        ...(cookie && { cookie }),
        ...conditionalHeaders(request),
      },
    });
    for (const line of response.headers.getSetCookie()) await this.#store(line, url);
    return response;
  }

  cookiesFor(url: string): Promise<string> {
    return this.#jar.getCookieString(url);
  }

  async close(): Promise<void> {
    await Promise.all([...this.tabs].map((tab) => tab.close()));
  }

  async #store(line: string, url: URL): Promise<void> {
    if (line.length > MAX_COOKIE_LENGTH) return;
    await this.#jar.setCookie(line, url).catch(() => {});
    if (++this.#storedSinceTrim < MAX_COOKIES / 10) return;
    this.#storedSinceTrim = 0;
    const { store } = this.#jar;
    const all = await store.getAllCookies();
    all.sort((a, b) => Number(b.lastAccessed) - Number(a.lastAccessed));
    for (const { domain, path, key } of all.slice(MAX_COOKIES)) await store.removeCookie(domain, path, key);
  }
}

function conditionalHeaders({ url, validators }: NavigationRequest): Record<string, string> {
  const { origin, pathname, search } = url;
  if (validators?.url.split("#")[0] !== origin + pathname + search) return {};
  const { etag, lastModified } = validators;
  return {
    ...(etag && { "if-none-match": etag }),
    ...(lastModified && { "if-modified-since": lastModified }),
  };
}

/** The value of `Sec-Fetch-Site`. */
function relation(from: URL | undefined, to: URL): "none" | "same-origin" | "same-site" | "cross-site" {
  if (!from) return "none";
  if (from.origin === to.origin) return "same-origin";
  return from.protocol === to.protocol && isSameSite(from.hostname, to.hostname) ? "same-site" : "cross-site";
}

/** Browsers' default policy: other origins learn only the origin, and plain http learns nothing of https. */
function refererFor(from: URL, to: URL): string | undefined {
  if (from.origin === to.origin) return `${from.origin}${from.pathname}${from.search}`;
  return from.protocol === "https:" && to.protocol === "http:" ? undefined : `${from.origin}/`;
}
