import type { LAYOUT_ATTRIBUTE, Layout } from "../core/page.js";
import { createContrast } from "./contrast.js";
import { createDom } from "./dom.js";
import { createGeneratedContent } from "./generated.js";
import { type Box, createLayoutReader } from "./layout.js";
import { createSections } from "./sections.js";
import { createVisibilityTest, type Visibility } from "./visibility.js";

/** What `serializePage` is asked for. */
export interface SerializeOptions {
  /** The attribute to put on what people cannot see. Without it the HTML is the browser's own. */
  hiddenAttribute?: string;
  /**
   * With `hiddenAttribute`, leaves out what is often most of a page's bytes: most of long scripts, the outlines
   * of SVG shapes and, if anything is marked hidden, style sheets. Extraction judges a page that has no hidden
   * marks by its style sheets.
   */
  omitCode?: boolean;
  /** The most characters to give. */
  maxLength: number;
}

/** An element that has been opened, as its children need it. */
interface Parent {
  visibility: Visibility;
  box?: Box;
  /** Its tag and classes. */
  selector: string;
  /** Inside a menu, a footer or a formula, where generated text is not worth the time to read it. */
  skipsGenerated?: boolean;
  endTag: string;
}

const HELPERS = {
  createContrast,
  createDom,
  createGeneratedContent,
  createLayoutReader,
  createSections,
  createVisibilityTest,
};

/**
 * The page's URL and HTML; `html` is absent when it is longer than `maxLength`. With `hiddenAttribute`, elements
 * also get their `Layout`, shadow roots are inlined, and so are the same-origin frames of a page that has
 * little text of its own. It leaves the page as it is. It runs in the page, so it uses only `helpers`.
 */
export function serializePage(
  { hiddenAttribute, omitCode, maxLength }: SerializeOptions,
  helpers = HELPERS,
): { url: string; html?: string } {
  const url = location.href;
  const root = document.documentElement;
  const doctype = document.doctype ? "<!DOCTYPE html>" : "";
  if (!root) return { url, html: "" };
  if (!hiddenAttribute) {
    const html = doctype + root.outerHTML;
    return html.length > maxLength ? { url } : { url, html };
  }

  const LAYOUT: typeof LAYOUT_ATTRIBUTE = "data-searchwright-layout";
  /** Bot checks are recognised by this much of their scripts. */
  const SCRIPT_START = 5000;
  const VOID = /^(area|base|br|col|embed|hr|img|input|link|meta|source|track|wbr)$/;
  const RAW = /^(script|style|noscript|xmp|iframe|noembed|noframes)$/;
  const NO_TEXT =
    /^(head|script|style|noscript|template|link|meta|title|source|br|wbr|option|optgroup|path|defs)$/;
  /** Extraction reads these from their markup alone. */
  const OPAQUE = /^(math|mjx-container|select|textarea)$/;
  const UNCHECKED: Visibility = { isUnchecked: true };

  const dom = helpers.createDom();
  const { attribute, childrenOf, documentOf, isElement, isText, nameOf, shadowOf } = dom;
  const contrast = helpers.createContrast();
  const visibilityOf = helpers.createVisibilityTest(dom, helpers.createSections(dom), contrast);
  const layoutReader = helpers.createLayoutReader(dom);
  const generated = helpers.createGeneratedContent(contrast);
  const { getAttributeNames } = Element.prototype;
  const escapeText = (text: string): string =>
    /[&<>"]/.test(text) ? text.replace(/[&<>"]/g, (sign) => `&#${sign.charCodeAt(0)};`) : text;

  /** The frames that are shown, by their `Layout.frame`. They are kept for `frameElement`. */
  const frames: Element[] = [];
  Reflect.set(globalThis, Symbol.for("searchwright.frames"), frames);
  let isWrapper: boolean | undefined;
  const framedBody = (element: Element): Element | undefined => {
    const frame = element as HTMLIFrameElement;
    const body = frame.contentDocument?.body;
    if (!body?.textContent?.trim() || Math.min(frame.clientWidth, frame.clientHeight) < 50) return undefined;
    const [load] = frame.contentWindow?.performance.getEntriesByType("navigation") ?? [];
    if (load && (load as PerformanceNavigationTiming).responseStatus >= 400) return undefined;
    // A PDF viewer draws only the pages in view.
    if (/pdf/i.test(frame.src)) return undefined;
    // biome-ignore lint/performance/useDomNodeTextContent: scripts and hidden text must not count.
    isWrapper ??= (document.body?.innerText.length ?? 0) < 500;
    return isWrapper ? body : undefined;
  };

  /** The text of an element whose text is not escaped. A script can put the element's own end tag there. */
  const rawText = (element: Element, children: Node[]): string => {
    const name = nameOf(element);
    const text = children.map((child) => (isText(child) ? child.data : "")).join("");
    const isCut = omitCode && name === "script" && !attribute(element, "type").includes("ld+json");
    return (isCut ? text.slice(0, SCRIPT_START) : text).replace(RegExp(`<(?=/${name})`, "gi"), "<\\");
  };

  /** The output. Layouts and style sheets are filled in at the end, when they are known. */
  const parts = [doctype];
  const layouts: [index: number, layout: Layout][] = [];
  const sheets: [index: number, text: () => string][] = [];
  let length = 0;
  const write = (text: string): void => {
    parts.push(text);
    length += text.length;
  };
  let isMarked = false;
  const hiddenMark = (): string => {
    isMarked = true;
    return ` ${hiddenAttribute}=""`;
  };

  /** Reads an element's visibility and layout. `signature` has the attributes that CSS rules commonly match. */
  const inspect = (
    element: Element,
    children: Node[],
    parent: Parent,
    own: Parent,
    signature: string,
  ): void => {
    const name = nameOf(element);
    const style = getComputedStyle(element);
    try {
      own.visibility = visibilityOf(element, style, children, parent.visibility);
    } catch {
      own.visibility = style.display === "none" ? { isHidden: true, isUnchecked: true } : parent.visibility;
    }
    const { isHidden, isUnchecked } = own.visibility;
    if (isUnchecked) {
      if (/^t[dh]$/.test(name) && style.display !== "none") layouts.push([parts.length, { hidden: "blank" }]);
      return;
    }
    own.box = layoutReader.open(element, style, children, parent.box);
    const { layout, isCode } = own.box;
    if (isHidden) layout.hidden = "collapsed";
    layouts.push([parts.length, layout]);
    if (OPAQUE.test(name) || (name === "svg" && !element.querySelector("text,foreignObject"))) {
      own.visibility = { ...own.visibility, isUnchecked: true };
    } else if (!isCode && !own.skipsGenerated && !VOID.test(name)) {
      generated.read(element, style, parent.selector + signature, layout);
    }
  };

  // A stack, because a page can nest deeper than a function can recurse. A parent alone stands for its end.
  const stack: [Node | undefined, Parent][] = [[root, { visibility: {}, selector: "", endTag: "" }]];

  const writeElement = (element: Element, parent: Parent): void => {
    const isFramed = documentOf(element) !== document;
    const tag = nameOf(element);
    const isBody = tag === "frameset" || (isFramed && tag === "body");
    const name = isBody && element !== document.body ? "div" : isBody ? "body" : tag;
    const assigned = tag === "slot" && element instanceof HTMLSlotElement ? element.assignedNodes() : [];
    const children = assigned.length > 0 ? assigned : childrenOf(shadowOf(element) ?? element);
    // Where scripts are off, <noscript> holds elements.
    const isRaw =
      RAW.test(name) &&
      element.namespaceURI?.endsWith("xhtml") &&
      !(name === "noscript" && children.some(isElement));

    let startTag = `<${name}`;
    let selector = name;
    let signature = "";
    for (const key of getAttributeNames.call(element)) {
      if (key.startsWith("data-searchwright-") || (omitCode && key === "d" && name === "path")) continue;
      const value = attribute(element, key);
      const isLink = isFramed && /^(href|src)$/.test(key) && URL.canParse(value, element.baseURI);
      startTag += ` ${key}="${escapeText(isLink ? new URL(value, element.baseURI).href : value)}"`;
      if (key === "class") selector += `.${value}`;
      else if (key === "id" || key.startsWith("data-")) signature += value.length < 12 ? key + value : key;
    }
    write(startTag);
    const skipsGenerated = parent.skipsGenerated || /^(nav|footer|svg|button)\b|^span\.katex/.test(selector);
    const own: Parent = {
      visibility: UNCHECKED,
      selector,
      skipsGenerated,
      endTag: VOID.test(name) ? "" : `</${name}>`,
    };
    if (name === "br") layoutReader.lineBreak();
    if (!parent.visibility.isUnchecked && !NO_TEXT.test(name) && (!isRaw || name === "iframe")) {
      inspect(element, children, parent, own, `>${selector}${signature}`);
    }
    write(own.visibility.isHidden ? `${hiddenMark()}>` : ">");

    // A parser drops the first line break of these.
    if ((name === "pre" || name === "textarea") && children[0]?.nodeValue?.startsWith("\n")) write("\n");
    const isShownFrame = (name === "iframe" || name === "frame") && own.box && !own.visibility.isHidden;
    const body = isShownFrame && framedBody(element);
    if (own.box && /^(i?frame|embed|object)$/.test(name)) {
      // A frame has no box in a collapsed section, or when an extension has blocked it, as the relay does with files.
      if (element.getClientRects().length > 0)
        own.box.layout.size = `${element.clientWidth}x${element.clientHeight}`;
      if (name !== "embed") own.box.layout.frame = body ? "inlined" : String(frames.push(element) - 1);
    }
    // A canvas that lies behind other content is a decoration.
    if (own.box && name === "canvas" && /static|relative/.test(own.box.style.position))
      own.box.layout.size = `${element.clientWidth}x${element.clientHeight}`;
    if (body) stack.push([body, { visibility: {}, selector, endTag: "" }]);
    stack.push([undefined, own]);
    if (!own.endTag) return;
    if (!isRaw) for (const child of children.reverse()) stack.push([child, own]);
    else if (omitCode && name === "style")
      sheets.push([parts.push("") - 1, () => rawText(element, children)]);
    else write(rawText(element, children));
  };

  const writeText = (node: Text, { visibility, box }: Parent): void => {
    const text = escapeText(node.data);
    if (visibility.isTextHidden && /\S/.test(text)) {
      write(`<searchwright-text${hiddenMark()}>${text}</searchwright-text>`);
      return;
    }
    if (box && !visibility.isUnchecked) layoutReader.text(node, box, !visibility.isCollapsed);
    write(text);
  };

  for (let next = stack.pop(); next !== undefined; next = stack.pop()) {
    if (length > maxLength) return { url };
    const [node, parent] = next;
    if (!node) {
      if (parent.box) layoutReader.close(parent.box);
      write(parent.endTag);
    } else if (isText(node)) writeText(node, parent);
    else if (isElement(node)) writeElement(node, parent);
  }
  for (const [index, text] of isMarked ? [] : sheets) {
    parts[index] = text();
    length += parts[index].length;
  }
  if (length > maxLength) return { url };
  for (const [index, layout] of layouts) {
    const facts = Object.entries(layout).map(
      ([key, value]) => `${key}=${encodeURIComponent(value.toWellFormed())}`,
    );
    if (facts.length > 0 || index === layouts[0]?.[0])
      parts[index] = ` ${LAYOUT}="${facts.join("&amp;")}"${parts[index]}`;
  }
  return { url, html: parts.join("") };
}

serializePage.helpers = HELPERS;
