import { isTrackingParameter } from "../../core/util/urls.js";

const NOT_READABLE =
  /\.(a?png|jpe?g|gif|webp|avif|svgz?|ico|bmp|tiff?|eps|mp[34]|m4[av]|mov|avi|mkv|webm|ogg|wav|flac|zip|tar|t?gz|bz2|xz|zst|7z|rar|dmg|iso|exe|msi|deb|rpm|apk|jar|whl|wasm|woff2?|[ot]tf|eot|css)$/i;
const DOCUMENT = /\.(pdf|docx?|xlsx?|pptx?|od[tsp]|rtf|epub|csv|txt|json|xml)$/i;

/** A URL without its credentials, fragment and tracking parameters. What is left is spelled as the site spelled it. */
export function cleanUrl(href: string): URL {
  const url = new URL(href);
  url.hash = url.username = url.password = "";
  url.pathname = url.pathname.replace(/;jsessionid=[^/]*/i, "");
  url.search = parametersOf(url)
    .filter((parameter) => !isTrackingParameter(parameter.replace(/=.*/, "")))
    .join("&");
  return url;
}

/** Equal for the spellings of one clean URL: its escapes, the order of its parameters, and `index.html`. */
export function keyOf(url: URL): string {
  const query = parametersOf(url).sort().join("&");
  const rest = url.pathname.replace(/\/index\.html?$/i, "/") + (query && `?${query}`);
  const key = url.origin + rest.replace(/%[\da-f]{2}/gi, normalEscape);
  // A crawl keeps both the key and the URL, so where they are equal they share one string.
  return key === url.href ? url.href : key;
}

/** Equal for URLs that often are one page, but need not be: with and without a query, a final slash or `.html`. */
export function looseKeyOf(url: URL): string {
  return (url.host + url.pathname.replace(/(\/index)?\.html?$|\/$/i, "")).toLowerCase();
}

/** Which part of a paginated list or text a URL asks for, as `?page=2` and `/page/2` do. It is 1 for any other URL. */
export function pageNumberOf({ pathname, search }: URL): number {
  return Number(/[/?&;](?:page|paged|pg)[/=-](\d+)(?:[/?&.]|$)/i.exec(pathname + search)?.[1] ?? 1) || 1;
}

/** The keys of the page that a `.md` URL is the Markdown copy of, by the convention of llms.txt. */
export function htmlKeysOf(url: URL): string[] | undefined {
  if (!url.pathname.endsWith(".md")) return undefined;
  const stem = url.origin + url.pathname.slice(0, -".md".length);
  return ["", "/", ".html"].map((ending) => keyOf(new URL(stem + ending + url.search)));
}

/** Whether the extension is that of a picture, video, archive or program, which is not worth a request. */
export function isUnreadableFile({ pathname }: URL): boolean {
  return NOT_READABLE.test(pathname);
}

/** Whether the extension is that of a file with text, but no links to follow. */
export function isDocumentFile({ pathname }: URL): boolean {
  return DOCUMENT.test(pathname);
}

/** Whether a segment occurs four times, as when a relative link on an error page makes ever longer paths. */
export function hasRepeatingPath({ pathname }: URL): boolean {
  const names = pathname.split("/").filter((segment) => /\D/.test(segment));
  return names.sort().some((name, index) => name === names[index + 3]);
}

function parametersOf({ search }: URL): string[] {
  return search.slice(1).split("&").filter(Boolean);
}

function normalEscape(encoded: string): string {
  const character = String.fromCharCode(Number.parseInt(encoded.slice(1), 16));
  return /[\w.~-]/.test(character) ? character : encoded.toUpperCase();
}
