import type { PageLink } from "../../core/page-fields.js";
import { type Element, find, findAll, textOf } from "../html/tree.js";
import { oneLine } from "../text.js";
import type { Structure } from "./types.js";

const LIMITS = { links: 50_000, characters: 5_000_000, url: 2000, text: 200 };

/** An absolute URL with a scheme that content may link to, if `href` is one. */
export function resolveLink(href: string | undefined, base: string): string | undefined {
  if (href === undefined || href.length > LIMITS.url) return undefined;
  const url = URL.parse(href, base)?.href ?? "";
  return /^(https?|mailto|tel|ftp):/.test(url) && url.length <= LIMITS.url ? url : undefined;
}

/** Each URL once, in page order, with the first text that it has. */
export function distinctLinks(found: Iterable<PageLink>): Pick<Structure, "links" | "truncated"> {
  const links = new Map<string, PageLink>();
  let characters = 0;
  for (const { url, text } of found) {
    if (links.get(url)?.text) continue;
    characters += url.length;
    if (links.size >= LIMITS.links || characters > LIMITS.characters)
      return { links: [...links.values()], truncated: { links: true } };
    links.set(url, { url, text: oneLine(text, LIMITS.text) });
  }
  return { links: [...links.values()] };
}

/** The links of all that a page shows, but for permalink marks and `#` buttons. */
export function* visibleLinks(visible: Element, base: string): Iterable<PageLink> {
  for (const link of findAll(visible, ({ tag }) => tag === "a" || tag === "area")) {
    const { href = "#", alt, title, "aria-label": label } = link.attrs;
    const text = textOf(link).trim();
    if (href === "#" || (href[0] === "#" && /^[#¶§🔗]?$/u.test(text))) continue;
    const url = resolveLink(href, base);
    if (url) yield { url, text: text || label || alt || find(link, hasAlt)?.attrs.alt || title || "" };
  }
}

function hasAlt({ attrs }: Element): boolean {
  return Boolean(attrs.alt);
}
