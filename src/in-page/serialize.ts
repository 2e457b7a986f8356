/** What `serializePage` is asked for. */
export interface SerializeOptions {
  /** The attribute to put on what people cannot see. Without it the HTML is the browser's own. */
  hiddenAttribute?: string;
  /**
   * With `hiddenAttribute`, leaves out what is often most of a page's bytes: most of long scripts and, if anything
   * is marked, style sheets. Extraction judges a page that has no marks by its style sheets.
   */
  omitCode?: boolean;
  /** The most characters to give. */
  maxLength: number;
}

/** What the elements above a node mean for it. */
interface Scope {
  /** No styles are looked at: inside something already marked, or something that is not text. */
  unchecked?: boolean;
  /** Inside a collapsed section, or content that has yet to animate in, where sizes mean nothing. */
  folded?: boolean;
  /** `visibility: hidden` was inherited from an element that is excused for it. */
  veiled?: boolean;
  /** The parent's own text cannot be seen, though its child elements may be. */
  textHidden?: boolean;
}

/**
 * The page's URL and HTML; `html` is absent when it is longer than `maxLength`. With `hiddenAttribute`, open
 * shadow roots are inlined too, and so are the same-origin frames of a page that has little text of its own.
 * It leaves the page as it is. It runs in the page, so it uses nothing outside itself.
 */
export function serializePage({ hiddenAttribute, omitCode, maxLength }: SerializeOptions): {
  url: string;
  html?: string;
} {
  const url = location.href;
  const root = document.documentElement;
  const doctype = document.doctype ? "<!DOCTYPE html>" : "";
  if (!root) return { url, html: "" };
  if (!hiddenAttribute) {
    const html = doctype + root.outerHTML;
    return html.length > maxLength ? { url } : { url, html };
  }

  /** Bot checks are known by this much of their scripts. */
  const SCRIPT_START = 5000;
  const VOID = /^(area|base|br|col|embed|hr|img|input|link|meta|source|track|wbr)$/;
  const RAW = /^(script|style|noscript|xmp|iframe|noembed|noframes)$/;
  const UNCHECKED = /^(head|script|style|noscript|template|link|meta|title|math|select|textarea|source|br)$/;
  const SECTION =
    /accordion|collaps|expand|disclosure|spoiler|toggle|faq|carousel|slide|(read|show)[-_]?more|tabbed|tab[-_]?(s\b|s[-_]|pane|content|item|body)|\btab\b|code[-_]?group/i;
  const OVERLAY = /modal|dialog|popup|popover|tooltip|dropdown|menu/i;
  const ENTRANCE = /\b(aos|wow|reveal|fade|animat|appear|scroll|in-?view|lazy|elementor-invisible)/i;
  const TOGGLE = "[aria-expanded],[role=tab],[data-toggle],[data-bs-toggle]";

  // A form's fields shadow its properties by name, so these are read from the prototypes.
  const reader = <T, K extends keyof T>(prototype: T, name: K): ((node: T) => T[K]) =>
    Function.prototype.call.bind(Object.getOwnPropertyDescriptor(prototype, name)?.get as () => T[K]);
  const [typeOf, documentOf] = [reader(Node.prototype, "nodeType"), reader(Node.prototype, "ownerDocument")];
  const [firstOf, nextOf] = [reader(Node.prototype, "firstChild"), reader(Node.prototype, "nextSibling")];
  const [nameOf, shadowOf] = [
    reader(Element.prototype, "localName"),
    reader(Element.prototype, "shadowRoot"),
  ];
  const { getAttribute, getAttributeNames } = Element.prototype;
  const childrenOf = (node: Node): Node[] => {
    const children: Node[] = [];
    for (let child = firstOf(node); child; child = nextOf(child)) children.push(child);
    return children;
  };
  const { TEXT_NODE, ELEMENT_NODE } = Node;
  // The nodes of a frame are no instances of this window's classes.
  const isText = (node: Node): node is Text => typeOf(node) === TEXT_NODE;
  const isElement = (node: Node): node is Element => typeOf(node) === ELEMENT_NODE;
  const attribute = (element: Element | null, name: string): string =>
    (element && getAttribute.call(element, name)) ?? "";
  const labels = (element: Element | null): string =>
    ["class", "id", "role"].map((name) => attribute(element, name)).join(" ");
  const escapeText = (text: string): string => text.replace(/[&<>"]/g, (sign) => `&#${sign.charCodeAt(0)};`);

  const controlled = new Set<string>();
  for (const control of document.querySelectorAll(`[aria-controls],${TOGGLE}`)) {
    for (const name of ["aria-controls", "data-target", "data-bs-target", "href"]) {
      for (const id of attribute(control, name).split(/[\s#]+/)) if (id) controlled.add(id);
    }
  }

  /** Whether a person could open it: a collapsed section, an accordion's panel or a tab's. */
  const isSection = (element: Element): boolean => {
    if (OVERLAY.test(labels(element)) || nameOf(element) === "dialog") return false;
    if (attribute(element, "hidden") === "until-found" || controlled.has(attribute(element, "id")))
      return true;
    if (SECTION.test(labels(element)) || element.matches("[data-state=closed],[data-state=inactive]"))
      return true;
    const before = element.previousElementSibling;
    if (before?.matches(`${TOGGLE},button,label[for]`) || before?.firstElementChild?.matches(TOGGLE))
      return true;
    if (before && !before.matches("a") && getComputedStyle(before).cursor === "pointer") return true;
    // Inside an open panel, a hidden child is hidden for some other reason.
    const group = labels(element.parentElement);
    return SECTION.test(group) && !/pane|body|collapse\b/i.test(group) && !/^(p|span)$/.test(nameOf(element));
  };

  /** Whether it only waits to be scrolled to. */
  const isEntering = (element: Element, style: CSSStyleDeclaration): boolean => {
    if (style.position === "absolute" || style.position === "fixed") return false;
    if (ENTRANCE.test(`${labels(element)} ${element.getAttributeNames().join(" ")}`)) return true;
    const fades = /opacity|all/.test(style.transitionProperty) && /[1-9]/.test(style.transitionDuration);
    const isShifted = /^matrix\(1, 0, 0, 1,|^matrix\(0\.[5-9]/.test(style.transform);
    return style.opacity !== "1" && (fades || isShifted || style.animationName !== "none");
  };

  const isOutOfSight = (element: Element, style: CSSStyleDeclaration): boolean => {
    const { position } = style;
    const floats = position === "absolute" || position === "fixed";
    if (floats && style.clip.startsWith("rect")) {
      const [top = 0, right = 9, bottom = 9, left = 0] = style.clip.match(/-?[\d.]+/g)?.map(Number) ?? [];
      if (right - left <= 1 || bottom - top <= 1) return true;
    }
    if (/^(inset\((5\d|[6-9]\d|100)%|circle\(0(px|%)?[ )]|polygon\((0px 0px,? ?)+\))/.test(style.clipPath))
      return true;
    const crops = style.overflow !== "visible" && style.display !== "inline";
    const isShrunk = style.transform !== "none" || style.scale !== "none";
    const isMoved = position !== "static" || isShrunk || /-\d{3}/.test(style.margin);
    if (!(crops || isMoved) || style.display === "contents") return false;
    const box = element.getBoundingClientRect();
    // A frame around an image that was not loaded has no size either.
    if (crops && Math.min(box.width, box.height) <= 1) return /\S/.test(element.textContent ?? "");
    if (isShrunk && Math.max(box.width, box.height) <= 1) return true;
    if (!isMoved || box.width + box.height === 0) return false;
    const isBeyond = floats && box.left + scrollX >= innerWidth * (position === "fixed" ? 1 : 3);
    if (!isBeyond && box.right + scrollX >= 0 && box.bottom + scrollY >= 0) return false;
    for (let above = element.parentElement; above && above !== root; above = above.parentElement) {
      if (above.scrollTop || above.scrollLeft) return false;
    }
    return true;
  };

  const rgba = (color: string): number[] =>
    color.startsWith("rgb") ? [...(color.match(/[\d.]+/g) ?? []).map(Number), 1] : [];

  /** Whether an image or a layer may lie between the element's text and the nearest background colour. */
  const mayHaveBackdrop = (element: Element, ground: Element | null): boolean => {
    const box = element.getBoundingClientRect();
    for (let at: Element | null = element; at && at !== root; at = at === ground ? null : at.parentElement) {
      const host = at;
      if (["::before", "::after"].some((part) => getComputedStyle(host, part).position === "absolute"))
        return true;
      for (const layer of [...at.children].slice(0, 20)) {
        if (layer.contains(element) || (/\S/.test(layer.textContent ?? "") && !layer.querySelector("img")))
          continue;
        const { left, right, top, bottom } = layer.getBoundingClientRect();
        if (
          at !== element &&
          left < box.right &&
          right > box.left &&
          top < box.bottom - 1 &&
          bottom > box.top + 1
        ) {
          return true;
        }
      }
    }
    return false;
  };

  /** The nearest element whose background is behind this one's text, or null for the bare canvas. */
  const grounds = new Map<Element, Element | null>();
  const groundOf = (element: Element | null): Element | null => {
    if (!element) return null;
    let ground = grounds.get(element);
    if (ground === undefined) {
      const style = getComputedStyle(element);
      const isPainted = style.backgroundImage !== "none" || rgba(style.backgroundColor)[3] !== 0;
      const parent = element.assignedSlot ?? element.parentElement ?? (element.parentNode as ShadowRoot).host;
      ground = isPainted ? element : groundOf(parent ?? null);
      grounds.set(element, ground);
    }
    return ground;
  };
  const canvas = getComputedStyle(root).colorScheme.includes("dark") ? "" : "rgb(255, 255, 255)";

  const isUnreadable = (element: Element, style: CSSStyleDeclaration): boolean => {
    if (Number.parseFloat(style.fontSize) < 4 || Number.parseFloat(style.textIndent) <= -999) return true;
    const ink = style.webkitTextFillColor;
    const ground = groundOf(element);
    const behind = ground && getComputedStyle(ground);
    const paper = behind ? behind.backgroundColor : canvas;
    const [inkParts, paperParts] = [rgba(ink), rgba(paper)];
    const isClear = (inkParts[3] ?? 1) < 0.05;
    const isNear = [0, 1, 2].every(
      (part) => Math.abs((inkParts[part] ?? 0) - (paperParts[part] ?? 999)) <= 8,
    );
    if (!isClear && ink !== paper && !(isNear && inkParts.length > 0 && paperParts[3] === 1)) return false;
    if (style.textShadow !== "none" || style.webkitTextStrokeWidth !== "0px") return false;
    if (isClear) return !behind?.backgroundClip.includes("text");
    return (!behind || behind.backgroundImage === "none") && !mayHaveBackdrop(element, ground);
  };

  /** The scope for the element's children, or "hidden". */
  const judge = (element: Element, children: Node[], scope: Scope): Scope | "hidden" => {
    const style = getComputedStyle(element);
    const isInvisible = style.visibility !== "visible" && !scope.veiled;
    if (element === root || element === document.body) {
      // Pages hide themselves whole until their scripts have run.
      return { veiled: scope.veiled || isInvisible, folded: scope.folded || style.display === "none" };
    }
    const { contentVisibility } = style;
    const isGone = style.display === "none" || contentVisibility === "hidden";
    const isFaded = Number(style.opacity) < 0.05 || /opacity\(0\)/.test(style.filter);
    if (isGone || isFaded || isInvisible || (!scope.folded && isOutOfSight(element, style))) {
      // A formula is rendered from pieces, beside a hidden copy that can be read.
      const isFormula = element.childElementCount === 1 && element.firstElementChild?.localName === "math";
      const isWaiting = !isGone && (isFaded || isInvisible) && isEntering(element, style);
      // Sections fold away; they are not pushed off the page.
      const isFolded = (isGone || isInvisible || style.position !== "absolute") && isSection(element);
      if (isFormula || isWaiting || isFolded) return { folded: true, veiled: scope.veiled || isInvisible };
      const showsPart =
        isInvisible &&
        !(isGone || isFaded) &&
        [...element.querySelectorAll("*")].some((part) => getComputedStyle(part).visibility === "visible");
      return showsPart ? { folded: scope.folded, textHidden: true } : "hidden";
    }
    const hasText = children.some((child) => isText(child) && /\S/.test(child.data));
    const textHidden = hasText && isUnreadable(element, style);
    if (textHidden && children.every(isText)) return "hidden";
    const isShut = nameOf(element) === "details" && !element.hasAttribute("open");
    const folded = scope.folded || isShut || contentVisibility === "auto";
    return { folded, veiled: scope.veiled, textHidden };
  };

  let isWrapper: boolean | undefined;
  const framedBody = (element: Element): Element | undefined => {
    const frame = element as HTMLIFrameElement;
    const body = frame.contentDocument?.body;
    if (!body || Math.min(frame.clientWidth, frame.clientHeight) < 50) return undefined;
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

  let html = doctype;
  let isMarked = false;
  const mark = (): string => {
    isMarked = true;
    return ` ${hiddenAttribute}=""`;
  };
  /** The style sheets that are held back, each with its place in `html`. */
  const sheets: [number, () => string][] = [];
  // A stack, because a page can nest deeper than a function can recurse. A string is an end tag.
  const stack: (string | [Node, Scope])[] = [[root, {}]];
  for (let next = stack.pop(); next !== undefined; next = stack.pop()) {
    if (html.length > maxLength) return { url };
    if (typeof next === "string") {
      html += next;
      continue;
    }
    const [node, scope] = next;
    if (isText(node)) {
      const text = escapeText(node.data);
      html += scope.textHidden && /\S/.test(text) ? `<span${mark()}>${text}</span>` : text;
    }
    if (!isElement(node)) continue;
    const isFramed = documentOf(node) !== document;
    const tag = nameOf(node);
    const isBody = tag === "frameset" || (isFramed && tag === "body");
    const name = isBody && node !== document.body ? "div" : isBody ? "body" : tag;
    const assigned = tag === "slot" && node instanceof HTMLSlotElement ? node.assignedNodes() : [];
    const children = assigned.length > 0 ? assigned : childrenOf(shadowOf(node) ?? node);
    // Where scripts are off, <noscript> holds elements.
    const isRaw =
      RAW.test(name) &&
      node.namespaceURI?.endsWith("xhtml") &&
      !(name === "noscript" && children.some(isElement));
    let inner: Scope | "hidden" = { unchecked: true };
    if (!scope.unchecked && !UNCHECKED.test(name) && !isRaw) {
      try {
        inner = judge(node, children, scope);
      } catch {
        inner = getComputedStyle(node).display === "none" ? "hidden" : { folded: scope.folded };
      }
      if (inner !== "hidden" && name === "svg") inner = { unchecked: true };
    }
    html += `<${name}`;
    for (const key of getAttributeNames.call(node)) {
      const value = attribute(node, key);
      const isLink = isFramed && /^(href|src)$/.test(key) && URL.canParse(value, node.baseURI);
      const text = isLink ? new URL(value, node.baseURI).href : value;
      if (key !== hiddenAttribute) html += ` ${key}="${escapeText(text)}"`;
    }
    html += inner === "hidden" ? `${mark()}>` : ">";
    if (VOID.test(name)) continue;
    // A parser drops the first line break of these.
    if (/^(pre|textarea)$/.test(name) && children[0]?.nodeValue?.startsWith("\n")) html += "\n";
    const body = /^i?frame$/.test(name) && !scope.unchecked && framedBody(node);
    if (body && judge(node, [], scope) !== "hidden") stack.push([body, {}]);
    stack.push(`</${name}>`);
    const childScope = inner === "hidden" ? { unchecked: true } : inner;
    if (!isRaw) for (const child of children.reverse()) stack.push([child, childScope]);
    else if (omitCode && name === "style") sheets.push([html.length, () => rawText(node, children)]);
    else html += rawText(node, children);
  }
  if (!isMarked) {
    const parts = sheets.map(([at, text], index) => html.slice(sheets[index - 1]?.[0], at) + text());
    html = parts.join("") + html.slice(sheets.at(-1)?.[0]);
  }
  return html.length > maxLength ? { url } : { url, html };
}
