import type { Navigation } from "../driver.js";

/** The fields of a `Navigation` that are response headers. */
export type NavigationHeaders = Pick<
  Navigation,
  "contentType" | "retryAfter" | "cacheControl" | "etag" | "lastModified"
>;

export function navigationHeaders(
  headers: Headers | { name: string; value?: string | undefined }[],
): NavigationHeaders {
  const all = (name: string): (string | undefined)[] =>
    Array.isArray(headers)
      ? headers.filter((header) => header.name.toLowerCase() === name).map(({ value }) => value)
      : [headers.get(name) ?? undefined];
  const header = (name: string): string | undefined => all(name).at(-1);
  return {
    contentType: header("content-type"),
    retryAfter: header("retry-after"),
    cacheControl: all("cache-control").join(", ") || undefined,
    etag: header("etag"),
    lastModified: header("last-modified"),
  };
}
