import type { EngineResult } from "../core/engine.js";
import { webUrl } from "../core/util/urls.js";

/** An engine's hosts, and the format of its redirect links. */
export interface Site {
  /** Its real origin. */
  home: string;
  /** Matches each of its real host names. */
  hosts: RegExp;
  baseUrl?: string | undefined;
  /**
   * What one of its own links wraps: the target as written, `OPAQUE` if only a request can tell, or
   * nothing if the link is no wrapper. `path` is the link's path, less that of `baseUrl`.
   */
  unwrap(path: string, parameters: URLSearchParams): string | typeof OPAQUE | undefined;
}

/** What a link is resolved against: the engine, and the URL of the page that holds it. */
export interface LinkContext {
  site: Site;
  url: URL;
}

export type Destination = Pick<EngineResult, "url" | "unresolved">;

export const OPAQUE = Symbol("opaque");

const MAX_WRAPPERS = 4;
const MAX_LINK_LENGTH = 16_384;
const AD_PATH = /^\/(?:aclk|aclick|y\.js|pagead\/.*)$/;
/** Any engine may carry another's ads. */
const AD_LINK =
  /^(?:[\w-]+\.)*(?:(?:googleadservices\.com|doubleclick\.net|syndicatedsearch\.goog)\/.|(?:bing\.com|google(?:\.\w{2,3}){1,2})\/(?:aclk|aclick)$|r\.(?:bat\.bing|msn)\.com\/)/;

/** The path of `link` within the engine, if it is on one of the engine's hosts. */
export function ownPath(link: URL, { site, url }: LinkContext): string | undefined {
  const base = site.baseUrl === undefined ? undefined : new URL(site.baseUrl);
  if (link.host === base?.host && link.pathname.startsWith(`${base.pathname}/`)) {
    return link.pathname.slice(base.pathname.length);
  }
  const isOwn = link.host === url.host || link.host === base?.host || site.hosts.test(link.hostname);
  return isOwn ? link.pathname : undefined;
}

/** Whether `url` is one of the site's redirect links. */
export function isRedirectLink(url: string, site: Site): boolean {
  const link = webUrl(url);
  const path = link && ownPath(link, { site, url: new URL(site.home) });
  return Boolean(link && path && site.unwrap(path, link.searchParams));
}

/** Where a result's link leads. Nothing for an ad, another search, or a URL that is not http(s). */
export function destinationOf(href: string | undefined, context: LinkContext): Destination | undefined {
  let text = href?.trim() ?? "";
  for (let wrappers = 0; wrappers < MAX_WRAPPERS && text.length <= MAX_LINK_LENGTH; wrappers++) {
    const link = webUrl(text, context.url);
    if (!link || AD_LINK.test(link.hostname + link.pathname)) return undefined;
    const path = ownPath(link, context);
    if (path === undefined) return direct(text, link);
    if (AD_PATH.test(path)) return undefined;
    const target = context.site.unwrap(path, link.searchParams);
    if (target === OPAQUE) return { url: onBaseUrl(link, context.site), unresolved: true };
    if (target === undefined) {
      // An engine's own pages can be results too, but then it gives their absolute URL.
      const isNavigation = !/^(?:https?:)?\/\//i.test(text) || (path === "/search" && link.search !== "");
      return isNavigation ? undefined : direct(text, link);
    }
    text = target;
  }
  return undefined;
}

/** Keeps the URL as written if it is safe to show, and normalises it otherwise. Drops a `#:~:text=` highlight. */
function direct(text: string, link: URL): Destination {
  const url = /^https?:\/\/[^\s\p{C}\\"<>/][^\s\p{C}\\"<>]*$/u.test(text) ? text : link.href;
  const highlight = url.indexOf(":~:text=", url.includes("#") ? url.indexOf("#") : url.length);
  return { url: highlight < 0 ? url : url.slice(0, highlight).replace(/#$/, "") };
}

function onBaseUrl(link: URL, { baseUrl, hosts }: Site): string {
  const isElsewhere = baseUrl !== undefined && hosts.test(link.hostname) && !link.href.startsWith(baseUrl);
  return isElsewhere ? baseUrl + link.pathname + link.search : link.href;
}
