import type { Contrast } from "./contrast.js";
import type { Dom } from "./dom.js";
import type { Sections } from "./sections.js";

/** What an element and its ancestors mean for the visibility of its children. */
export interface Visibility {
  /** The element gets the hidden mark. */
  isHidden?: boolean;
  /** Styles are not read below it: it is hidden for good, or holds no text. */
  isUnchecked?: boolean;
  /** Inside a collapsed section, or content that has yet to animate in, where sizes mean nothing. */
  isCollapsed?: boolean;
  /** `visibility: hidden` was inherited from an element that counts as content all the same. */
  inheritsInvisible?: boolean;
  /** The element's own text cannot be seen, though its child elements may be. */
  isTextHidden?: boolean;
  /** The products of the opacities and of the scale factors so far. */
  opacity?: number;
  scale?: number;
  /** An opaque layer that is painted over the element's text. */
  cover?: DOMRect;
}

/** Decides on one element, given the decision on its parent. */
export type VisibilityTest = (
  element: Element,
  style: CSSStyleDeclaration,
  children: Node[],
  parent: Visibility,
) => Visibility;

/** Runs in the page, so it uses nothing outside itself. */
export function createVisibilityTest(dom: Dom, sections: Sections, contrast: Contrast): VisibilityTest {
  const { isText, isElement, nameOf } = dom;
  const { documentElement: root, body } = document;
  const [viewWidth, viewHeight, scrolledX, scrolledY] = [innerWidth, innerHeight, scrollX, scrollY];
  const HIDDEN: Visibility = { isHidden: true, isUnchecked: true };
  /** Text or a box of fewer pixels than this cannot be read. */
  const MIN_SIZE = 4;
  const MIN_OPACITY = 0.05;
  /** A taller layer is more likely a loading screen than a patch over some text. */
  const MAX_COVER_HEIGHT = 300;

  const someAncestor = (element: Element, test: (ancestor: Element) => unknown): boolean => {
    for (let above = element.parentElement; above && above !== root; above = above.parentElement) {
      if (test(above)) return true;
    }
    return false;
  };
  const overlaps = (a: DOMRect, b: DOMRect): boolean =>
    a.left < b.right - 1 && a.right > b.left + 1 && a.top < b.bottom && a.bottom > b.top;
  const textBox = (element: Element): DOMRect => {
    const range = document.createRange();
    range.selectNodeContents(element);
    return range.getBoundingClientRect();
  };

  /** Whether a clip path leaves a strip too thin to read. */
  const leavesNothing = (element: Element, path: string): boolean => {
    const [, shape, values = ""] = /^(inset|polygon|path)\((.*?)( round .*)?\)( |$)/.exec(path) ?? [];
    if (!shape || values.includes("calc")) return /^(circle|ellipse)\(0(px|%)?[ )]/.test(path);
    // In a path with other commands, the numbers are not pairs of coordinates.
    if (shape === "path" && /[^ML\d\s.,Z"-]/.test(values)) return false;
    const { width, height } = element.getBoundingClientRect();
    const lengths = values.match(/-?[\d.]+%?/g) ?? [];
    const pixels = (length: string, whole: number): number =>
      Number.parseFloat(length) * (length.endsWith("%") ? whole / 100 : 1);
    const [top = "0", right = top, bottom = top, left = right] = lengths;
    const extent = (axis: number, whole: number): number => {
      if (shape === "inset")
        return whole - pixels(axis ? top : left, whole) - pixels(axis ? bottom : right, whole);
      const points = lengths.filter((_, index) => index % 2 === axis).map((length) => pixels(length, whole));
      return Math.max(...points) - Math.min(...points);
    };
    return Math.min(extent(0, width || 100), extent(1, height || 100)) < 1;
  };

  const isClippedAway = (element: Element, style: CSSStyleDeclaration, floats: boolean): boolean => {
    if (floats && style.clip.startsWith("rect")) {
      const [top = 0, right = 9, bottom = 9, left = 0] = style.clip.match(/-?[\d.]+/g)?.map(Number) ?? [];
      if (right - left <= 1 || bottom - top <= 1) return true;
    }
    const { clipPath } = style;
    return clipPath !== "none" && leavesNothing(element, clipPath);
  };

  const isTurned = (element: Element): boolean => new DOMMatrix(getComputedStyle(element).transform).m33 < 0;

  /** Whether a wide blur, letters set on top of each other, or a mask without any opaque part wipes the text out. */
  const isWipedOut = (
    { maskImage, letterSpacing }: CSSStyleDeclaration,
    filter: string,
    fontSize: number,
  ): boolean =>
    Number(/blur\(([\d.]+)/.exec(filter)?.[1]) > fontSize ||
    Number.parseFloat(letterSpacing) < -0.4 * fontSize ||
    (maskImage.match(/rgba?\([^)]*\)/g)?.every((color) => contrast.alphaOf(color) < MIN_OPACITY) ?? false);

  const isStill = (style: CSSStyleDeclaration): boolean =>
    style.animationName === "none" && !/[1-9]/.test(style.transitionDuration);

  const isOffPage = (
    element: Element,
    box: DOMRect,
    style: CSSStyleDeclaration,
    isTransformed: boolean,
  ): boolean => {
    const { position } = style;
    const isFixed = position === "fixed";
    // A wide page is scrolled to its far parts, but not to what a transform has moved there for good.
    const isMovedOut = isTransformed && isStill(style) && (element as HTMLElement).offsetLeft < viewWidth;
    const isFar =
      box.left + scrolledX >= viewWidth * (isFixed || (isMovedOut && position !== "absolute") ? 1 : 3);
    // A carousel moves its slides far to the right too, but inside a box that crops them.
    const crops = (above: Element): boolean =>
      above !== body && getComputedStyle(above).overflowX !== "visible";
    const isBeyond =
      (isFar && (isFixed || position === "absolute" || !someAncestor(element, crops))) ||
      (isFixed && box.top >= viewHeight && (element as HTMLElement).offsetParent === null) ||
      ((isTransformed || position === "absolute") &&
        box.top > 5000 + (body?.offsetHeight ?? 0) * 2 &&
        !someAncestor(element, crops));
    if (!isBeyond && box.right + scrolledX >= 0 && box.bottom + scrolledY >= 0) return false;
    return !someAncestor(element, (above) => above.scrollTop || above.scrollLeft);
  };

  /** The factor by which transforms scale the element, or 0 if it is clipped, flattened or off the page. */
  const visibleScale = (
    element: Element,
    style: CSSStyleDeclaration,
    { display, position }: Pick<CSSStyleDeclaration, "display" | "position">,
    inherited = 1,
  ): number => {
    if (isClippedAway(element, style, position === "absolute" || position === "fixed")) return 0;
    const box = element.getBoundingClientRect();
    const isOutside = box.right + scrolledX < 0 || box.bottom + scrolledY < 0 || box.left >= viewWidth;
    // Transforms and `overflow` do not apply to an inline box, and its two sizes differ when it spans lines.
    const isInline =
      display === "inline" &&
      "offsetWidth" in element &&
      !/^(img|iframe|embed|object)$/.test(nameOf(element));
    if (isInline && !isOutside && position === "static") return inherited;
    if (style.backfaceVisibility === "hidden" && isTurned(element) && !someAncestor(element, isTurned))
      return 0;
    const thickness = Math.min(box.width, box.height);
    const { offsetWidth, offsetHeight } = element as HTMLElement;
    if (thickness < MIN_SIZE) {
      if (/^(inline|contents)$/.test(display)) return inherited;
      // A frame around a picture that was not loaded has no size either.
      if (style.overflow !== "visible" || /paint|strict|content/.test(style.contain))
        return /\S/.test(element.textContent ?? "") ? 0 : inherited;
      if (Math.min(offsetWidth, offsetHeight) >= MIN_SIZE * 2) return 0;
    }
    const mayBeOff = isOutside || position === "fixed" || box.top > 5000;
    const isResized = Math.abs(box.height - offsetHeight) > 1 || Math.abs(box.width - offsetWidth) > 1;
    if (!mayBeOff && !isResized) return inherited;
    const isTransformed = style.transform !== "none" || style.scale !== "none" || style.translate !== "none";
    if (isTransformed && Math.max(box.width, box.height) <= 1) return 0;
    const isMoved = position !== "static" || isTransformed || (isOutside && /-\d{3}/.test(style.margin));
    if (isMoved && box.width + box.height > 0 && isOffPage(element, box, style, isTransformed)) return 0;
    if (isInline) return inherited;
    const area = offsetWidth * offsetHeight;
    if (!isResized || area === 0 || thickness === 0) return inherited;
    // A skew keeps the area and still flattens the letters, so the direction that shrinks most counts too.
    const { a, b, c, d } = new DOMMatrix(style.transform);
    const thinnest = (Math.abs(a * d - b * c) * Math.SQRT2) / Math.hypot(a, b, c, d);
    return Math.min(Math.sqrt((box.width * box.height) / area), thinnest < 0.2 ? thinnest : Infinity);
  };

  const isOpaqueLayer = (style: CSSStyleDeclaration): boolean => {
    if (style.position !== "absolute" || contrast.alphaOf(style.backgroundColor) < 1) return false;
    const isPlain =
      style.opacity === "1" && style.visibility === "visible" && style.mixBlendMode === "normal";
    return isPlain && isStill(style) && style.clipPath === "none" && !(Number(style.zIndex) < 0);
  };

  /** The box of an empty, opaque layer over an element's text: its first or last child, or its `::after`. */
  const coverOf = (element: Element, children: Node[]): DOMRect | undefined => {
    const layer = [children.findLast(isElement), children.find(isElement)].find(
      (one) =>
        one && !one.firstChild && /^(div|span)$/.test(nameOf(one)) && isOpaqueLayer(getComputedStyle(one)),
    );
    const isFilled = (): boolean => {
      const after = getComputedStyle(element, "::after");
      const fills = after.inset === "0px" && after.transform === "none" && after.scale === "none";
      return fills && after.content === '""' && after.display !== "none" && isOpaqueLayer(after);
    };
    // Resolving a pseudo-element's style is slow, so it is done only for a sentence.
    const hasSentence =
      /^(p|div|span)$/.test(nameOf(element)) &&
      children.some((child) => isText(child) && child.data.trim().length > 20);
    const box = (layer ?? (hasSentence && isFilled() ? element : undefined))?.getBoundingClientRect();
    return box && box.height <= MAX_COVER_HEIGHT ? box : undefined;
  };

  const isUnreadable = (element: Element, style: CSSStyleDeclaration, own: Visibility): boolean => {
    const svg = (element as SVGElement).ownerSVGElement;
    if (svg && !own.isCollapsed) {
      const box = element.getBoundingClientRect();
      if (box.height < MIN_SIZE || !overlaps(box, svg.getBoundingClientRect()))
        return style.display !== "none";
    }
    const fontSize = Number.parseFloat(style.fontSize);
    if (!svg && fontSize * (own.scale ?? 1) < MIN_SIZE) return true;
    const indent = Number.parseFloat(style.textIndent);
    if (indent <= -999) return true;
    if (indent !== 0 && !own.isCollapsed && style.overflow !== "visible") {
      if (!overlaps(textBox(element), element.getBoundingClientRect())) return true;
    }
    if (own.cover) {
      const [text, { left, right, top, bottom }] = [textBox(element), own.cover];
      if (
        text.left >= left - 1 &&
        text.right <= right + 1 &&
        text.top >= top - 2 &&
        text.bottom <= bottom + 2
      )
        return true;
    }
    const { filter } = style;
    return isWipedOut(style, filter, fontSize) || contrast.lacksContrast(element, style, filter);
  };

  return (element, style, children, parent) => {
    const isInvisible = !parent.inheritsInvisible && style.visibility !== "visible";
    const inheritsInvisible = parent.inheritsInvisible || isInvisible;
    const { display } = style;
    const isUndisplayed = display === "none";
    // Pages hide themselves whole until their scripts have run.
    if (element === root || element === body)
      return { inheritsInvisible, isCollapsed: parent.isCollapsed || isUndisplayed };
    const { contentVisibility, position } = style;
    const isGone = isUndisplayed || contentVisibility === "hidden";
    const filtered = /opacity\(([\d.]+)\)/.exec(style.filter)?.[1] ?? 1;
    const opacity = (parent.opacity ?? 1) * Number(style.opacity) * Number(filtered);
    const isFaded = opacity < MIN_OPACITY;
    const scale =
      isGone || parent.isCollapsed ? 1 : visibleScale(element, style, { display, position }, parent.scale);
    if (isGone || isFaded || isInvisible || scale === 0) {
      // A rendered formula stands beside a hidden copy in MathML.
      const isFormula = element.childElementCount === 1 && element.firstElementChild?.localName === "math";
      const isWaiting = !isGone && (isFaded || isInvisible) && sections.isEntering(element, style);
      // Sections collapse; they are not pushed off the page.
      const isClosed = (isGone || isInvisible || position !== "absolute") && sections.isSection(element);
      if (isFormula || isWaiting || isClosed) return { isCollapsed: true, inheritsInvisible };
      if (isGone)
        return sections.mayBeCollapsed(element)
          ? { isHidden: true, isCollapsed: true, inheritsInvisible }
          : HIDDEN;
      const showsPart =
        isInvisible &&
        !isFaded &&
        [...element.querySelectorAll("*")].some((part) => getComputedStyle(part).visibility === "visible");
      return showsPart ? { isCollapsed: parent.isCollapsed, isTextHidden: true } : HIDDEN;
    }
    const isShut = nameOf(element) === "details" && !element.hasAttribute("open");
    const isCollapsed = parent.isCollapsed || isShut || contentVisibility === "auto";
    const staysBelow =
      parent.cover && style.zIndex === "auto" && position === "static" && style.transform === "none";
    const ownCover = position === "static" || isCollapsed ? undefined : coverOf(element, children);
    const cover = ownCover ?? (staysBelow ? parent.cover : undefined);
    const own: Visibility = { isCollapsed, inheritsInvisible, opacity, scale, cover, isTextHidden: false };
    if (!children.some((child) => isText(child) && /\S/.test(child.data))) return own;
    // The computed font size leaves out `zoom`.
    const zoom = element.currentCSSZoom ?? 1;
    own.isTextHidden = isUnreadable(element, style, zoom === 1 ? own : { ...own, scale: scale * zoom });
    return own.isTextHidden && children.every(isText) ? HIDDEN : own;
  };
}
