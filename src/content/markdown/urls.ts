import type { Element } from "../html/tree.js";

const MAX_URL_LENGTH = 2000;
/** The attributes in which lazy loaders keep an image's URL while `src` is a placeholder. */
const LAZY_SOURCE = /^data-([a-z]+-)?(src|original|lazy|lazyload|echo|actualsrc|orig-file)$/;

/** An absolute URL that is safe between Markdown's parentheses, if it has one of `schemes`. */
export function resolveUrl(url: string | undefined, base: string, schemes: RegExp): string | undefined {
  if (url === undefined || url.length > MAX_URL_LENGTH || !URL.canParse(url, base)) return undefined;
  const { href, protocol } = new URL(url, base);
  if (!schemes.test(protocol) || href.length > MAX_URL_LENGTH || /\bdata:\w+\//i.test(href)) return undefined;
  const unsafe = /^[^()]*(\([^()]*\)[^()]*)*$/.test(href) ? /[\s<>\\`|]/g : /[\s<>\\`|()]/g;
  return href.replace(unsafe, (mark) => `%${mark.charCodeAt(0).toString(16).toUpperCase()}`);
}

/** The URLs that an image may have, the likeliest first. */
export function imageUrls({ attrs, parent }: Element): string[] {
  const firstOf = (srcset: string | undefined): string | undefined =>
    srcset?.trim().split(/\s/)[0]?.replace(/,$/, "");
  const lazy = Object.keys(attrs).filter((name) => LAZY_SOURCE.test(name) && /[./]/.test(attrs[name] ?? ""));
  const source = parent?.tag === "picture" && parent.children.find((child) => typeof child === "object");
  const isPlaceholder = /(placeholder|blank|spacer|transparent|loading|lazy|1x1)[\w-]*\.(gif|png|svg)/i.test(
    attrs.src ?? "",
  );
  return [
    ...lazy.map((name) => attrs[name]),
    firstOf(attrs["data-srcset"] ?? attrs["data-lazy-srcset"]),
    isPlaceholder ? undefined : attrs.src,
    firstOf(attrs.srcset),
    source && firstOf(source.attrs["data-srcset"] ?? source.attrs.srcset),
    attrs.src,
  ].filter((url): url is string => Boolean(url));
}
