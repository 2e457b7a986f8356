import { type CheerioAPI, load } from "cheerio/slim";
import { MAX_REFRESH_SECONDS } from "../../core/limits.js";
import { webUrl } from "../../core/util/urls.js";

/** How much of a page is searched for a refresh. */
const HEAD_LENGTH = 64 * 1024;

/** What a page's relative links start from. */
export function baseOf($: CheerioAPI, page: URL): URL {
  return webUrl($("base[href]").attr("href") ?? "", page) ?? page;
}

/** Whether two URLs differ at most in their fragments. */
export function isSameDocument(a: URL, b: URL): boolean {
  return a.href.split("#")[0] === b.href.split("#")[0];
}

/** The target of a `Refresh` header or meta refresh with a short delay, unless it is the page itself. */
export function refreshOf(
  html: string,
  header: string | null,
  page: URL,
): { url: URL; delayMs: number } | undefined {
  const head = html.slice(0, HEAD_LENGTH);
  if (!header && !/http-equiv\s*=\s*["']?refresh/i.test(head)) return undefined;
  const $ = load(head);
  const metas = $('meta[http-equiv="refresh" i]').not("template *");
  // A refresh in <noscript> usually leads to an "enable JavaScript" page, so follow it only from a page with no text.
  const isBlank = html === head && !hasText($);
  const content = header ?? (isBlank ? metas : metas.not("noscript *")).attr("content") ?? "";
  const [, seconds, rest = ""] =
    /^\s*(\d+)[\d.]*(?:\s*[;,]|\s)\s*(?:url\s*=\s*)?(.*)/is.exec(content.slice(0, 8192)) ?? [];
  const reference = (/^(["'])(.*?)(?:\1|$)/s.exec(rest)?.[2] ?? rest).trim();
  if (!reference || Number(seconds) > MAX_REFRESH_SECONDS) return undefined;
  const url = webUrl(reference, header ? page : baseOf($, page));
  return url && !isSameDocument(url, page) ? { url, delayMs: Number(seconds) * 1000 } : undefined;
}

/** Avoids `text()`, which recurses and so overflows the stack on a deeply nested page. */
function hasText($: CheerioAPI): boolean {
  return [...$.root(), ...$("*").not("title, script, style")].some(
    (parent) =>
      "children" in parent && parent.children.some((node) => node.nodeType === 3 && node.data.trim()),
  );
}
