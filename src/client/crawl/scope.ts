import { isSameSite } from "../../core/util/site.js";
import { percentDecoded, withoutWww } from "../../core/util/urls.js";
import type { SiteOptions } from "./types.js";
import { cleanUrl } from "./urls.js";

/** Decides which URLs belong to a crawl. */
export class Scope {
  /** The origin and folder of the site, ending in a slash. */
  readonly root: URL;
  readonly #domain: string;
  readonly #options: SiteOptions;

  constructor(root: string, options: SiteOptions) {
    this.root = new URL(root);
    this.#domain = withoutWww(this.root.host);
    this.#options = options;
  }

  /** The clean form of `href`, if it is in scope. The root's host is the same with `www.` and in either scheme. */
  resolve(href: string): URL | undefined {
    if (!/^https?:/.test(href)) return undefined;
    const url = cleanUrl(href);
    if (withoutWww(url.host) === this.#domain) {
      url.protocol = this.root.protocol;
      url.host = this.root.host;
    } else if (!this.#options.includeSubdomains || !url.host.endsWith(`.${this.#domain}`)) return undefined;
    const { includePaths = [], excludePaths = [] } = this.#options;
    const matches = (pattern: string | RegExp): boolean => matchesPath(pattern, url.pathname + url.search);
    const isIncluded =
      includePaths.length > 0 ? includePaths.some(matches) : isBelow(url.pathname, this.root.pathname);
    return isIncluded && !excludePaths.some(matches) ? url : undefined;
  }
}

/**
 * The root of a crawl that was asked for at `asked`, and found a page with `links` at `found`. A redirect to a
 * page further down, as from `/docs/` to `/docs/intro`, does not narrow it. One from a home page to a folder of
 * another site, as of a code host, does.
 */
export function rootOf(asked: URL, found: URL, links: string[]): string {
  const askedFolder = asked.pathname.replace(/\/index\.html?$/i, "").replace(/\/?$/, "/");
  const keepsFolder = askedFolder !== "/" || isSameSite(asked.hostname, found.hostname);
  if (keepsFolder && isBelow(found.pathname, askedFolder) && found.pathname !== asked.pathname)
    return found.origin + askedFolder;
  // `/docs` is a folder if pages lie below it, and otherwise a page in the folder above.
  const own = `${found.origin}${found.pathname}/`;
  return links.some((link) => link.startsWith(own) && link !== own) ? own : new URL(".", found).href;
}

function isBelow(path: string, folder: string): boolean {
  return percentDecoded(`${path}/`).startsWith(percentDecoded(folder));
}

/** A string is matched piece by piece, because a regular expression with many `.*` can take exponential time. */
function matchesPath(pattern: string | RegExp, path: string): boolean {
  if (typeof pattern !== "string") return path.search(pattern) >= 0;
  const text = percentDecoded(path);
  const whole = pattern.endsWith("$") ? pattern.slice(0, -1) : `${pattern}*`;
  const [first = "", ...middle] = whole.split("*").map(percentDecoded);
  const last = middle.pop();
  if (last === undefined) return text === first;
  let at = text.startsWith(first) ? first.length : -1;
  for (const piece of middle) {
    const found = at < 0 ? -1 : text.indexOf(piece, at);
    at = found < 0 ? -1 : found + piece.length;
  }
  return at >= 0 && text.length - last.length >= at && text.endsWith(last);
}
