import { HIDDEN_ATTRIBUTE } from "../../core/page.js";
import { type Ink, inkOf, isFolded, isOutOfSight } from "./looks.js";
import { measure } from "./measure.js";
import { cascade, type Style } from "./styles.js";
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
} from "./tree.js";

/** Elements whose text is not drawn as part of the page. */
const UNDRAWN = setOf(`
  head title script style template svg canvas iframe object video audio noembed noframes datalist select
  textarea rp map meter progress`);

const PANEL_NAME =
  /\b(tab-?(pane|panel|content|item|body)s?|tabs?-(pane|panel|content)|tabbed-(block|content)|accordion|collapse|collapsible|expandable|disclosure|spoiler|faq-(answer|content|body)|toggle-content|(read|show)-more-(text|content))\b/;

const PANEL_GROUP_NAME = /\b(tab-content|tabs|accordion(-item)?|faq-item|code-group)(\s|$)/;
const OVERLAY_NAME = /\b(modal|dialog|popup|popover|tooltip|dropdown|menu)\b/;

/** Class names by which the common frameworks hide text, for pages whose style sheets were not loaded. */
const HIDING_CLASS =
  /(?:^|\s)(hidden|d-none|is-hidden|sr-only|visually-?hidden|screen-reader-text|screen-reader-only|element-invisible)(?:\s|$)/;
const SHOWN_ON_DESKTOP =
  /(?:^|\s)(?:(?:sm|md|lg|xl):|d-(?:sm|md|lg|xl)-)(?:block|flex|grid|inline|table|contents|not-sr-only)/;

function isUndrawn({ tag, attrs }: Element): boolean {
  if (tag === "body") return false;
  if (tag === "template") return attrs.shadowrootmode === undefined;
  return (
    UNDRAWN.has(tag) ||
    attrs[HIDDEN_ATTRIBUTE] !== undefined ||
    (tag === "dialog" && attrs.open === undefined)
  );
}

function nextOf(element: Element | undefined): Element | undefined {
  const siblings = element?.parent?.children ?? [];
  if (!element || siblings.length > 200) return undefined;
  return siblings.slice(siblings.indexOf(element) + 1).find(isElement);
}

/** Tells the panels of tabs and collapsed sections, which a person can open. */
function panelTest(elements: Element[]): (element: Element) => boolean {
  const controlled = new Set<Element | string | undefined>();
  for (const element of elements) {
    const { attrs } = element;
    const toggles = /^(tab|pill|collapse)$/.test(
      attrs["data-bs-toggle"] ?? attrs["data-toggle"] ?? attrs.role ?? "",
    );
    if (!toggles && (attrs["aria-expanded"] === undefined || attrs["aria-haspopup"])) continue;
    const ids = attrs["aria-controls"] ?? attrs["data-bs-target"] ?? attrs["data-target"] ?? attrs.href;
    if (ids) for (const id of ids.split(/[\s#]+/)) controlled.add(id);
    else controlled.add(nextOf(element) ?? nextOf(element.parent));
  }
  return (element) => {
    const { tag, attrs, parent } = element;
    if (attrs.role === "tabpanel" || attrs.hidden === "until-found") return true;
    if (OVERLAY_NAME.test(`${namesOf(element)} ${attrs.role}`)) return false;
    return (
      controlled.has(element) ||
      (Boolean(attrs.id) && controlled.has(attrs.id)) ||
      /^(closed|inactive)$/.test(attrs["data-state"] ?? "") ||
      PANEL_NAME.test(namesOf(element)) ||
      (tag !== "p" && tag !== "span" && PANEL_GROUP_NAME.test(namesOf(parent ?? element)))
    );
  };
}

/**
 * Tells an element that a page hides only until its scripts have run, so that nobody sees it half drawn: one
 * that holds the page itself, with much text and varied markup, and leaves no other content beside it.
 */
function cloakTest(root: Element): (element: Element, style: Style) => boolean {
  const landmarks = findAll(root, (element) => element.tag === "h1" || isMain(element));
  return (element, style) => {
    if (element.prose < 1000 || new Set(findAll(element, () => true).map(({ tag }) => tag)).size < 10)
      return false;
    const main = closest(element, isMain);
    if (main) return element.prose > main.prose * 0.8;
    const holdsAll =
      landmarks.length > 0 && landmarks.every((one) => closest(one, (outer) => outer === element));
    return holdsAll || (style.display !== "none" && element.prose > root.prose * 0.8);
  };
}

/** Removes all that a person could not see, even by opening every tab and section, and measures the rest. */
export function removeHidden(root: Element, elements: Element[]): void {
  // A browser has applied every style sheet, so its marks overrule what can be guessed here.
  const isMarked = elements.some(({ attrs }) => attrs[HIDDEN_ATTRIBUTE] !== undefined);
  const isInert = ({ tag }: Element): boolean => tag === "noscript" || tag === "template";
  const styleOf = cascade(
    isMarked ? [] : elements.filter((one) => one.tag === "style" && !closest(one, isInert)),
  );
  const isPanel = panelTest(elements);
  prune(root, isUndrawn);
  measure(root);
  const isCloak = cloakTest(root);
  let isCloaked = false;

  const isHidden = (element: Element, style: Style | undefined): boolean => {
    const { tag, attrs } = element;
    if (tag === "body") return false;
    if (style && isOutOfSight(style)) return true;
    // React streams a page's parts in hidden elements with such ids, and then moves them into place.
    if (attrs.hidden !== undefined && !/^S:[\da-f]+$/.test(attrs.id ?? "")) return !isPanel(element);
    const classes = attrs.class ?? "";
    if (!isMarked && !style?.display && HIDING_CLASS.test(classes) && !SHOWN_ON_DESKTOP.test(classes))
      return !isPanel(element);
    if (!style || !isFolded(style) || isPanel(element)) return false;
    if (!isMarked && isCloak(element, style)) {
      isCloaked ||= style.visibility === "hidden";
      return false;
    }
    // The style sheet that cloaks a page by `visibility` does the same to its parts.
    return (
      !isCloaked || /visibility/i.test(attrs.style ?? "") || isFolded({ ...style, visibility: undefined })
    );
  };

  // Pictures and style sheets that were not loaded can put anything behind a text.
  const hasBackdrops = elements.some(
    ({ tag, attrs }) => tag === "img" || tag === "video" || attrs.rel === "stylesheet" || attrs.bgcolor,
  );
  const visit = (element: Element, ink: Ink): void => {
    element.children = element.children.filter((child) => {
      if (!isElement(child)) return !(ink.isTiny || ink.isClear) || !child.trim();
      const isNeeded =
        !hasBackdrops || ink.isTiny || ink.isClear || HIDING_CLASS.test(child.attrs.class ?? "");
      const style = styleOf(child, isNeeded);
      if (isHidden(child, style)) return false;
      const inherited = hasBackdrops && ink.paper ? { ...ink, paper: undefined } : ink;
      visit(child, style && !isMarked ? inkOf(style, inherited) : inherited);
      return true;
    });
  };
  visit(root, { paper: "#ffffff" });
  measure(root);
  removeFallbacks(root);
}

/** `<noscript>` counts only where it stands in for the page, as it does for Discourse's threads. */
function removeFallbacks(root: Element): void {
  const fallbacks = findOutermost(root, ({ tag }) => tag === "noscript");
  const drawn = fallbacks.reduce((rest, { size }) => rest - size, root.size);
  const isContent = (element: Element): boolean =>
    isMain(element) || element.tag === "article" || element.attrs.itemprop !== undefined;
  const standsIn = (element: Element): boolean =>
    element.size > drawn && (drawn === 0 || element.prose > 300 || find(element, isContent) !== undefined);
  if (fallbacks.length === 0) return;
  prune(root, (element) => element.tag === "noscript" && !standsIn(element));
  measure(root);
}
