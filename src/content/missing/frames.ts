import type { PageSnapshot } from "../../core/page.js";
import { isLoadingText } from "../../core/page-hints.js";
import { measure } from "../html/measure.js";
import { type Element, findAll, setChildren, textOf } from "../html/tree.js";
import { mainContent } from "../main/select.js";
import { imageUrls, resolveUrl } from "../markdown/urls.js";
import { type ParsedHtml, parsePage } from "../page.js";
import { baseOf } from "../read-html.js";
import { wallOf } from "../walls.js";
import { embedOf } from "./embeds.js";
import { contentScope } from "./scope.js";
import type { MissingPart } from "./types.js";
import { findUnfilled } from "./unfilled.js";
import { findUnread, mayBeUnread } from "./unread.js";

/** The documents of frames, by their `FrameRef.path` joined with slashes. */
export type FrameDocuments = Record<string, PageSnapshot>;

/** A frame with more text than this is a page of its own, with menus to remove. */
const WHOLE_FRAME = 2000;
/** Without its scripts, a frame with less text than this is only their shell. */
const SHELL = 100;
const MAX_EMBEDS = 200;
/** `srcdoc` can nest without any request. */
const MAX_DEPTH = 3;

function hasContent(frame: ParsedHtml, status = 200): boolean {
  const { visible, elements, isLaidOut } = frame;
  if (status >= 400 || visible.size === 0 || wallOf(frame, status)) return false;
  if (visible.size >= SHELL) return true;
  const isShell = !isLaidOut && elements.some(({ tag, attrs }) => tag === "script" && attrs.src);
  return !isShell && !isLoadingText(textOf(visible).trim());
}

/** Makes a frame's URLs absolute, and drops its ids, which lead nowhere in the outer page. */
function detach(root: Element, base: string): void {
  for (const element of [root, ...findAll(root, () => true)]) {
    const { id: _id, name: _name, ...attrs } = element.attrs;
    if (attrs.href) attrs.href = attrs.href.startsWith("#") ? "#" : resolveUrl(attrs.href, base, /./);
    const src =
      element.tag === "img" &&
      imageUrls(element)
        .map((url) => resolveUrl(url, base, /^https?:$/))
        .find(Boolean);
    element.attrs = src ? { alt: attrs.alt, width: attrs.width, src } : attrs;
  }
}

/** Puts the content of frames into a page's selected content, and lists what is still missing from it. */
export class FrameInliner {
  readonly #documents: FrameDocuments;
  readonly #fullPage: boolean;
  readonly #missing = new Map<string, MissingPart>();

  constructor(documents: FrameDocuments = {}, fullPage = false) {
    this.#documents = documents;
    this.#fullPage = fullPage;
  }

  get missing(): MissingPart[] {
    return [...this.#missing.values()];
  }

  /** `selected` with its frames filled in. A frame that selection left out goes before or after it. */
  inline(page: ParsedHtml, selected: Element[], outerPath: string[] = []): Element[] {
    let found: ReturnType<typeof contentScope> | undefined;
    const scope = () => (found ??= contentScope(page.visible, selected));
    const unfilled = !page.isLaidOut && findUnfilled(page, () => scope().elements);
    if (unfilled) this.#missing.set("scripted", { kind: "scripted", ...unfilled });
    // A frame without text is named as a whole.
    const hasUnread = (outerPath.length === 0 || page.visible.size > 0) && page.elements.some(mayBeUnread);
    for (const part of hasUnread ? findUnread(scope().elements) : [])
      this.#missing.set(`${part.kind} ${part.heading}`, part);
    if (!page.elements.some(({ tag }) => /^(i?frame|embed|object)$/.test(tag))) return selected;

    const isPlaceholder = ({ tag }: Element): boolean => tag === "embed";
    const copies = new Map(
      selected.flatMap((root) => findAll(root, isPlaceholder)).map((copy) => [copy.attrs, copy]),
    );
    const { elements, body } = scope();
    const bodyIndex = elements.indexOf(body);
    const [before, after]: [Element[], Element[]] = [[], []];
    for (const placeholder of elements.filter(isPlaceholder).slice(0, MAX_EMBEDS)) {
      const index = elements.indexOf(placeholder);
      const content = this.#contentOf(page, placeholder, [
        ...outerPath,
        placeholder.layout.frame ?? String(index),
      ]);
      if (!content) continue;
      const copy = copies.get(placeholder.attrs);
      // The original is filled too, because the page's links are read from it.
      for (const one of [placeholder, copy ?? placeholder])
        setChildren(Object.assign(one, { tag: "div", layout: {} }), content);
      if (!copy) (index < bodyIndex ? before : after).push(placeholder);
    }
    const whole = [...before, ...selected, ...after];
    for (const root of whole) measure(root);
    return whole;
  }

  #contentOf(page: ParsedHtml, placeholder: Element, path: string[]): Element[] | undefined {
    const base = baseOf(page);
    const embed = embedOf(placeholder, base);
    if (!embed) return undefined;
    const key = path.join("/");
    const { srcdoc } = placeholder.attrs;
    const isStatic = srcdoc && !page.isLaidOut && path.length <= MAX_DEPTH;
    const document = isStatic ? { url: base, html: srcdoc } : this.#documents[key];
    const frame = document && parsePage(document.html, /^https?:/.test(document.url) ? document.url : base);
    if (frame && (hasContent(frame, document.status) || frame.visible.size === 0)) {
      const isWhole = this.#fullPage || frame.visible.size < WHOLE_FRAME;
      const content = this.inline(frame, isWhole ? [frame.visible] : mainContent(frame, "", false), path);
      for (const root of content) detach(root, baseOf(frame));
      if (content.some(({ size }) => size > 0)) return content;
    }
    // Adverts are written into frames that have no URL, so such a frame is not worth a warning without a title.
    if (embed.url || embed.title || !document) this.#missing.set(key, { ...embed, path });
    return undefined;
  }
}
