import type { PageLink } from "../../core/page-fields.js";
import { closest, type Element, find, findAll, textOf } from "../html/tree.js";
import type { ParsedHtml } from "../page.js";
import { oneLine } from "../text.js";
import type { Structure } from "./types.js";

const LIMITS = { links: 50_000, characters: 5_000_000, url: 2000, text: 200, namedPages: 50 };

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
export function* visibleLinks(page: ParsedHtml, base: string): Iterable<PageLink> {
  for (const link of [...findAll(page.visible, ({ tag }) => tag === "a"), ...usedAreas(page)]) {
    const { href = "#", alt, title, "aria-label": label } = link.attrs;
    const text = textOf(link).trim();
    if (href === "#" || (href[0] === "#" && /^[#¶§🔗]?$/u.test(text))) continue;
    const url = resolveLink(href, base);
    if (url) yield { url, text: text || label || alt || find(link, hasAlt)?.attrs.alt || title || "" };
  }
}

/**
 * The pages that a page names without a link: its `<link rel="next">`, which lists that load on scroll have, and
 * the frames of a frameset, whose menu is often the only way to the rest of a site.
 */
export function namedPagesOf({ elements }: ParsedHtml, base: string): string[] {
  const isNext = ({ tag, attrs }: Element): boolean =>
    tag === "link" && /(^|\s)next(\s|$)/i.test(attrs.rel ?? "");
  return elements
    .filter((element) => element.tag === "frame" || isNext(element))
    .slice(0, LIMITS.namedPages)
    .flatMap(({ attrs }) => resolveLink(attrs.src ?? attrs.href, base) ?? []);
}

/** A `<map>` is not rendered itself. Its areas are shown by each visible picture that names it. */
function usedAreas({ elements, visible }: ParsedHtml): Element[] {
  const areas = elements.filter(({ tag }) => tag === "area");
  if (areas.length === 0) return [];
  const used = new Set(findAll(visible, ({ attrs }) => attrs.usemap).map(({ attrs }) => attrs.usemap));
  const isUsed = ({ tag, attrs }: Element): boolean =>
    tag === "map" && used.has(`#${attrs.name ?? attrs.id}`);
  return areas.filter((area) => closest(area, isUsed));
}

function hasAlt({ attrs }: Element): boolean {
  return Boolean(attrs.alt);
}
