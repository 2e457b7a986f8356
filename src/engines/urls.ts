import type { Category, EngineResult } from "../core/engine.js";
import { isTrackingParameter, percentDecoded, webUrl } from "../core/util/urls.js";

/**
 * A key for deduplication, not a URL to show or load. It ignores the scheme, `www.`, a
 * trailing slash, tracking parameters, the order of parameters, and fragments other than an app's route.
 */
export function canonicalUrl(url: string): string {
  const parsed = webUrl(url);
  if (!parsed) return url;
  const host = parsed.hostname.replace(/^www\.|\.$/g, "") + (parsed.port && `:${parsed.port}`);
  // An escaped slash is not a separator, so each segment is normalised alone.
  const segments = parsed.pathname.split("/").map((part) => encodeURIComponent(percentDecoded(part)));
  const query = new URLSearchParams([...parsed.searchParams].filter(([name]) => !isTrackingParameter(name)));
  query.sort();
  const route = /^#!?\/./.test(parsed.hash) ? parsed.hash : "";
  return `${host}${segments.join("/").replace(/\/$/, "")}${query.size > 0 ? `?${query}` : ""}${route}`;
}

/** The URL that tells one result from another. Several pictures can be on one page. */
export function identifyingUrl({ url, imageUrl }: EngineResult, category: Category | undefined): string {
  return (category === "images" && imageUrl) || url;
}

/** Whether `url` is on one of `domains` or a subdomain of one. */
export function inDomains(url: string, domains: readonly string[]): boolean {
  const hostOf = (text: string): string | undefined => webUrl(text)?.hostname.replace(/\.$/, "");
  const host = hostOf(url);
  if (host === undefined) return false;
  return domains.some((domain) => {
    const name = hostOf(`http://${domain.replace(/^\*?\./, "")}`);
    return name !== undefined && (host === name || host.endsWith(`.${name}`));
  });
}
