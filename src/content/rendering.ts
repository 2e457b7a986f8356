import { hash } from "node:crypto";
import { isLoadingText } from "../core/page-hints.js";
import { type Element, isMain, textOf, walk } from "./html/tree.js";
import type { ParsedHtml } from "./page.js";

/**
 * What could make a browser show a page otherwise than its HTML reads. Pages of one template have equal lists,
 * and a page that has no styles, scripts or frames has empty ones.
 */
export interface RenderingHints {
  /** It has scripts, and little text, or not much and a placeholder where its content belongs. */
  looksUnrendered: boolean;
  /** A script names an empty container in its main content. */
  hasUnfilled?: boolean;
  /** Its style sheets, frames, scripts that can change it, and empty containers that they may fill. */
  code: string[];
  /** The classes, ids and inline styles of its text, and its other scripts. These vary more between pages. */
  markup: string[];
}

const MAX_HINTS = 500;
/** A page with scripts and less text than this may be only a shell. */
const SHELL_SIZE = 200;
/** Beside this much text a placeholder is for something else, such as comments. */
const ARTICLE_SIZE = 3000;
const ROOT_ID = /^(root|app|__next|__nuxt|content)$/;
const CHANGES_PAGE =
  /(inner|outer)(HTML|Text)|textContent|document\.write|insertAdjacent|append|prepend|replace(Children|With)|\.remove|classList|className|\.style|\.hidden|\.html\(|\.text\(/;

/** Call it before the main content is selected, which prunes the page. */
export function renderingHints({ url, elements, visible }: ParsedHtml): RenderingHints {
  const code = new Set<string>();
  const markup = new Set<string>();
  const resource = (href: string): string => (URL.canParse(href, url) ? new URL(href, url).pathname : href);
  let hasScripts = false;
  for (const element of elements) {
    const { tag, attrs } = element;
    if (tag === "script" && /^$|script|module/i.test(attrs.type ?? "")) {
      hasScripts = true;
      const source = attrs.src ? resource(attrs.src) : textOf(element);
      (attrs.src || CHANGES_PAGE.test(source) ? code : markup).add(hintFor(source));
    } else if (tag === "body" && attrs.onload) {
      hasScripts = true;
      code.add(hintFor(attrs.onload));
    } else if (tag === "style") code.add(hintFor(textOf(element)));
    else if (tag === "link" && /stylesheet/i.test(attrs.rel ?? ""))
      code.add(hintFor(resource(attrs.href ?? "")));
    else if (tag === "iframe" || tag === "frame") code.add(hintFor(resource(attrs.src ?? "")));
  }

  const usesNames = hasScripts || code.size > 0;
  let hasPlaceholder = false;
  walk(visible, (element) => {
    const { tag, attrs, size } = element;
    if (hasScripts) hasPlaceholder ||= isPlaceholder(element);
    if (size === 0) {
      if (hasScripts && attrs.id && /^(div|section|ul|ol|table|tbody)$/.test(tag))
        code.add(hintFor(attrs.id));
      return;
    }
    if (attrs.style) markup.add(hintFor(attrs.style));
    if (!usesNames) return;
    if (attrs.class) for (const name of attrs.class.split(/\s+/)) markup.add(hintFor(`.${name}`));
    // The ids of headings and sections are link targets, which differ on every page.
    if (attrs.id && (tag === "div" || tag === "p")) markup.add(hintFor(`#${attrs.id}`));
  });
  if (hasPlaceholder) code.add("placeholder");
  const textSize = visible.size - visible.linked;
  const looksUnrendered = hasScripts && textSize < (hasPlaceholder ? ARTICLE_SIZE : SHELL_SIZE);
  return { looksUnrendered, code: bounded(code), markup: bounded(markup) };
}

function isPlaceholder(element: Element): boolean {
  const { tag, attrs, size, children } = element;
  if (size === 0) return isMain(element) || tag === "article" || ROOT_ID.test(attrs.id ?? "");
  const [only] = children;
  return children.length === 1 && typeof only === "string" && size < 60 && isLoadingText(only.trim());
}

/** Long numbers are left out, because they are mostly a page's own id or time. */
function hintFor(text: string): string {
  const general = text.replace(/\d{3,}/g, "");
  return general.length <= 40 ? general : hash("sha1", general, "base64url");
}

function bounded(hints: Set<string>): string[] {
  const all = [...hints];
  return all.length <= MAX_HINTS ? all : [...all.slice(0, MAX_HINTS), hintFor(all.slice(MAX_HINTS).join())];
}
