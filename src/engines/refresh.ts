import { load } from "cheerio/slim";

/** Where a page's `<meta http-equiv="refresh">` leads, also from inside `noscript`. */
export function metaRefresh(html: string): { target: string; delayMs: number } | undefined {
  const tag = html.match(/<meta\s[^<>]*>/gi)?.find((meta) => /http-equiv=["']?refresh/i.test(meta));
  const content = tag && load(tag)("meta").attr("content");
  const [, delay, target] = /^\s*([\d.]+)\s*[;,]\s*(?:url\s*=)?(.+)/i.exec(content ?? "") ?? [];
  if (!target) return undefined;
  return {
    target: target.trim().replace(/^(['"])(.*)\1$/, "$2"),
    delayMs: Number.parseFloat(delay ?? "") * 1000 || 0,
  };
}
