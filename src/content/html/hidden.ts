import { isCollapsed, isOutOfSight, type TextStyle, textStyleOf } from "./hiding-styles.js";
import { isMarkedHidden } from "./marks.js";
import { measure } from "./measure.js";
import { findTabs, hasReadMoreControl, labelTabs, panelTest } from "./panels.js";
import type { Style, StyleLookup } from "./styles.js";
import {
  closest,
  type Element,
  find,
  findAll,
  findOutermost,
  isElement,
  isMain,
  namesOf,
  prune,
  setOf,
  withAncestors,
} from "./tree.js";

/** Elements whose text is not rendered as part of the page. */
const UNRENDERED = setOf(`
  head title script style template iframe object audio noembed noframes datalist rp map meter
  progress desc defs symbol metadata`);

const SITE_PART = /\b(header|footer|nav|aside|sidebar|noscript|dialog|modal|popup|menu|cookies?|consent)\b/;

/** Class names by which the common frameworks hide text, for pages whose style sheets were not loaded. */
const HIDING_CLASS =
  /(?:^|\s)(hidden|d-none|is-hidden|element-invisible|show-for-sr|(?!not-)[\w-]{0,30}(sr-?only|visually-?hidden|screen-?reader-?(text|only)|hidden-accessible|offscreen)(_[\w-]+)?)(?:\s|$)/i;
const SHOWN_ON_DESKTOP =
  /(?:^|\s)(?:(?:sm|md|lg|xl):|d-(?:sm|md|lg|xl)-)(?:block|flex|grid|inline|table|contents|not-sr-only)/;

function isUnrendered({ tag, attrs }: Element): boolean {
  return UNRENDERED.has(tag) || (tag === "dialog" && attrs.open === undefined);
}

/** Whether a browser found the element hidden, with no control that might reveal it. */
function isHiddenForGood(element: Element): boolean {
  return isMarkedHidden(element) && element.tag !== "body" && !element.layout.hidden;
}

/** Whether a page has text to read beside `element`, other than its menus, notices and fallbacks. */
function showsOtherText(root: Element, element: Element): boolean {
  const around = withAncestors([element]);
  const shows = (other: Element): boolean => {
    if (other === element || other.size === other.linked) return false;
    if (!around.has(other)) {
      if (SITE_PART.test(`${other.tag} ${namesOf(other)}`)) return false;
      if (/^(p|h1)$/.test(other.tag) && other.size - other.linked > 15) return true;
    }
    const inner = other.children.filter(isElement);
    return inner.reduce((own, { prose }) => own - prose, other.prose) > 40 || inner.some(shows);
  };
  return shows(root);
}

/**
 * Whether a page hides an element only until its scripts have run, so that nobody sees it half rendered: one with
 * much text and varied markup. A page that shows other text in its place is not waiting for anything, unless
 * it links a style sheet, which may undo the hiding and could as well have hidden any text unnoticed.
 */
function isHiddenUntilLoaded(root: Element, element: Element, linksSheet: boolean): boolean {
  const scope = closest(element, isMain) ?? root;
  // A shop's list has no running text, but in the main region it is no menu either.
  const amount = scope === root ? "prose" : "size";
  if (element[amount] < Math.max(1000, scope[amount] * 0.3)) return false;
  if (new Set(findAll(element, () => true).map(({ tag }) => tag)).size < 10) return false;
  const isThePage = element[amount] > scope[amount] * 0.8 || find(element, isMain) !== undefined;
  return (linksSheet && isThePage) || !showsOtherText(root, element);
}

/**
 * Removes all that a person could not see, even by opening every tab and section, and measures the rest.
 * `isMarked` says that a browser marked the hidden elements, which overrules what can be guessed here.
 */
export function removeHidden(
  root: Element,
  elements: Element[],
  styleOf: StyleLookup,
  isMarked: boolean,
): void {
  const isNamedPanel = panelTest(elements);
  // These stay, so that they can be named, without the fallback content that a browser does not show.
  for (const element of elements)
    if (element.tag === "canvas" || element.tag === "video") element.children = [];
  prune(root, (element) => isUnrendered(element) || isHiddenForGood(element));
  measure(root);
  const tabs = findTabs(
    elements,
    (element) =>
      isMarkedHidden(element) ||
      element.attrs.hidden !== undefined ||
      isCollapsed(styleOf(element, false) ?? {}),
  );
  const isOpenable = (element: Element): boolean => tabs.has(element) || hasReadMoreControl(element);
  const isPanel = (element: Element): boolean => isNamedPanel(element) || isOpenable(element);
  const linksSheet = elements.some(({ attrs }) => attrs.rel === "stylesheet");
  const isStreamed = elements.some(({ tag, attrs }) => tag === "template" && /^[BP]:/.test(attrs.id ?? ""));
  let awaitsVisibility = false;

  const isHidden = (element: Element, style: Style | undefined): boolean => {
    const { tag, attrs } = element;
    if (tag === "body") return false;
    if (isMarkedHidden(element)) return element.layout.hidden !== "collapsed" || !isOpenable(element);
    if (style && isOutOfSight(style)) return true;
    if (attrs.popover !== undefined && !isMarked) return true;
    // React streams a page's parts in hidden elements with such ids, and then moves them into place.
    if (attrs.hidden !== undefined && !(isStreamed && /^S:[\da-f]+$/.test(attrs.id ?? "")))
      return !isPanel(element);
    const classes = attrs.class ?? "";
    if (!isMarked && !style?.display && HIDING_CLASS.test(classes) && !SHOWN_ON_DESKTOP.test(classes))
      return !isPanel(element);
    if (!style || !isCollapsed(style) || isPanel(element)) return false;
    if (!isMarked && isHiddenUntilLoaded(root, element, linksSheet)) {
      awaitsVisibility ||= style.visibility === "hidden";
      return false;
    }
    // The style sheet that hides a loading page by `visibility` does the same to its parts.
    return (
      !awaitsVisibility ||
      /visibility/i.test(attrs.style ?? "") ||
      isCollapsed({ ...style, visibility: undefined })
    );
  };

  // Pictures and style sheets that were not loaded can put anything behind a text.
  const hasBackdrops =
    linksSheet || elements.some(({ tag, attrs }) => tag === "img" || tag === "video" || attrs.bgcolor);
  const visit = (element: Element, text: TextStyle): void => {
    const isUnreadable = text.isTiny || text.isWipedOut || text.lacksContrast;
    element.children = element.children.filter((child) => {
      if (!isElement(child)) return !isUnreadable || !child.trim();
      const style = styleOf(
        child,
        !hasBackdrops || isUnreadable || HIDING_CLASS.test(child.attrs.class ?? ""),
      );
      if (isHidden(child, style)) {
        // Removing a cell that keeps its place would move the next cells under the wrong headings.
        const isBlank =
          child.layout.hidden === "blank" || (child.tag === "td" && style?.visibility === "hidden");
        if (isBlank) child.children = [];
        return isBlank;
      }
      const inherited = hasBackdrops && text.background ? { ...text, background: undefined } : text;
      visit(child, style && !isMarked ? textStyleOf(style, inherited) : inherited);
      return true;
    });
  };
  visit(root, { background: "#ffffff" });
  measure(root);
  removeFallbacks(root);
  labelTabs(root, tabs);
}

/** `<noscript>` counts only where it stands in for the page, as it does for Discourse's threads. */
function removeFallbacks(root: Element): void {
  const fallbacks = findOutermost(root, ({ tag }) => tag === "noscript");
  const shown = fallbacks.reduce((rest, { size }) => rest - size, root.size);
  const isContent = (element: Element): boolean =>
    isMain(element) || element.tag === "article" || element.attrs.itemprop !== undefined;
  const standsIn = (element: Element): boolean =>
    element.size > shown &&
    (shown === 0 ||
      (element.size > root.size / 10 &&
        (element.prose > 300 || find(element, isContent) !== undefined) &&
        !showsOtherText(root, element)));
  if (fallbacks.length === 0) return;
  prune(root, (element) => element.tag === "noscript" && !standsIn(element));
  measure(root);
}
