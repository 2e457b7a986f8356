import { HIDDEN_ATTRIBUTE } from "../../core/page.js";
import { inkOf, isFolded, isOutOfSight, type TextStyle } from "./looks.js";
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
  textOf,
  withAncestors,
} from "./tree.js";

/** Elements whose text is not drawn as part of the page. */
const UNDRAWN = setOf(`
  head title script style template svg canvas iframe object video audio noembed noframes datalist select
  textarea rp map meter progress`);

const PANEL_NAME =
  /\b(tab-?(pane|panel|content|item|body)s?|tabs?-(pane|panel|content)|tabbed-(block|content)|accordion|collapse|collapsible|expandable|disclosure|spoiler|faq-(answer|content|body)|toggle-content|(read|show)-more-(text|content))\b/;

const PANEL_GROUP_NAME = /\b(tab-content|tabs|accordion(-item)?|faq-item|code-group)(\s|$)/;
const FRAME = /\b(header|footer|nav|aside|sidebar|noscript|dialog|modal|popup|menu|cookies?|consent)\b/;
const OVERLAY_NAME = /\b(modal|dialog|popup|popover|tooltip|dropdown|menu)\b/;

/** Class names by which the common frameworks hide text, for pages whose style sheets were not loaded. */
const HIDING_CLASS =
  /(?:^|\s)(hidden|d-none|is-hidden|element-invisible|show-for-sr|(?!not-)[\w-]{0,30}(sr-?only|visually-?hidden|screen-?reader-?(text|only)|hidden-accessible)(_[\w-]+)?)(?:\s|$)/i;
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

/** Whether an element follows a question in a row of such pairs, which makes an accordion whatever its names. */
function isAnswer({ parent: pair }: Element): boolean {
  const asks = (element: Element): boolean => {
    const [question, answer, more] = element.children.length < 9 ? element.children.filter(isElement) : [];
    return Boolean(question && answer && !more && question.size < 150 && /[?？]\s*$/.test(textOf(question)));
  };
  const row = pair && asks(pair) ? (pair.parent?.children.slice(0, 20) ?? []) : [];
  return row.filter(isElement).filter(asks).length > 2;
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
      isAnswer(element) ||
      (tag !== "p" && tag !== "span" && PANEL_GROUP_NAME.test(namesOf(parent ?? element)))
    );
  };
}

/** Whether a page has text to read beside `element`, other than its menus, notices and fallbacks. */
function showsOtherText(root: Element, element: Element): boolean {
  const around = withAncestors([element]);
  const shows = (other: Element): boolean => {
    if (other === element || other.size === other.linked) return false;
    if (!around.has(other)) {
      if (FRAME.test(`${other.tag} ${namesOf(other)}`)) return false;
      if (/^(p|h1)$/.test(other.tag) && other.size - other.linked > 15) return true;
    }
    const inner = other.children.filter(isElement);
    return inner.reduce((own, { prose }) => own - prose, other.prose) > 40 || inner.some(shows);
  };
  return shows(root);
}

/**
 * Whether a page hides an element only until its scripts have run, so that nobody sees it half drawn: one with
 * much text and varied markup. A page that shows other text in its place is not waiting for anything, unless
 * it links a style sheet, which may undo the hiding and could as well have hidden any text unnoticed.
 */
function isCloak(root: Element, element: Element, linksSheet: boolean): boolean {
  const scope = closest(element, isMain) ?? root;
  // A shop's list has no running text, but in the main region it is no menu either.
  const amount = scope === root ? "prose" : "size";
  if (element[amount] < Math.max(1000, scope[amount] * 0.3)) return false;
  if (new Set(findAll(element, () => true).map(({ tag }) => tag)).size < 10) return false;
  const isThePage = element[amount] > scope[amount] * 0.8 || find(element, isMain) !== undefined;
  return (linksSheet && isThePage) || !showsOtherText(root, element);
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
  const linksSheet = elements.some(({ attrs }) => attrs.rel === "stylesheet");
  const isStreamed = elements.some(({ tag, attrs }) => tag === "template" && /^[BP]:/.test(attrs.id ?? ""));
  let isCloaked = false;

  const isHidden = (element: Element, style: Style | undefined): boolean => {
    const { tag, attrs } = element;
    if (tag === "body") return false;
    if (style && isOutOfSight(style)) return true;
    if (attrs.popover !== undefined && !isMarked) return true;
    // React streams a page's parts in hidden elements with such ids, and then moves them into place.
    if (attrs.hidden !== undefined && !(isStreamed && /^S:[\da-f]+$/.test(attrs.id ?? "")))
      return !isPanel(element);
    const classes = attrs.class ?? "";
    if (!isMarked && !style?.display && HIDING_CLASS.test(classes) && !SHOWN_ON_DESKTOP.test(classes))
      return !isPanel(element);
    if (!style || !isFolded(style) || isPanel(element)) return false;
    if (!isMarked && isCloak(root, element, linksSheet)) {
      isCloaked ||= style.visibility === "hidden";
      return false;
    }
    // The style sheet that cloaks a page by `visibility` does the same to its parts.
    return (
      !isCloaked || /visibility/i.test(attrs.style ?? "") || isFolded({ ...style, visibility: undefined })
    );
  };

  // Pictures and style sheets that were not loaded can put anything behind a text.
  const hasBackdrops =
    linksSheet || elements.some(({ tag, attrs }) => tag === "img" || tag === "video" || attrs.bgcolor);
  const visit = (element: Element, ink: TextStyle): void => {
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
    element.size > drawn &&
    (drawn === 0 ||
      (element.size > root.size / 10 &&
        (element.prose > 300 || find(element, isContent) !== undefined) &&
        !showsOtherText(root, element)));
  if (fallbacks.length === 0) return;
  prune(root, (element) => element.tag === "noscript" && !standsIn(element));
  measure(root);
}
