import { HIDDEN_ATTRIBUTE } from "../../core/page.js";
import { weightOf } from "../text.js";
import { cascade, type Style } from "./styles.js";
import {
  closest,
  type Element,
  find,
  findAll,
  isElement,
  type Node,
  namesOf,
  prune,
  setOf,
  textOf,
  walk,
} from "./tree.js";

/** Elements whose text is not drawn as part of the page. */
const UNDRAWN = setOf(`
  head title script style template svg canvas iframe object video audio noembed noframes datalist select
  textarea rp map meter progress`);

const PANEL_NAME =
  /\b(tab-?(pane|panel|content|item|body)s?|tabs?-(pane|panel|content)|tabbed-(block|content)|accordion|collapse|collapsible|expandable|disclosure|spoiler|faq-(answer|content|body)|toggle-content)\b/;

/** Class names by which the common frameworks hide text, for pages whose style sheets were not loaded. */
const HIDING_CLASS =
  /(?:^|\s)(hidden|d-none|is-hidden|sr-only|visually-?hidden|screen-reader-text|screen-reader-only|element-invisible)(?:\s|$)/;
const SHOWN_ON_DESKTOP =
  /(?:^|\s)(?:(?:sm|md|lg|xl):|d-(?:sm|md|lg|xl)-)(?:block|flex|grid|inline|table|contents|not-sr-only)/;

const lengthOf = (value: string | undefined): number =>
  Number.parseFloat(value ?? "") * (/r?em$/.test(value ?? "") ? 16 : /(%|vw|vh)$/.test(value ?? "") ? 10 : 1);

/** Hidden in one of the ways that tabs and accordions also use. */
function isFolded(style: Style): boolean {
  if (style.display === "none" || style["content-visibility"] === "hidden") return true;
  if (style.visibility === "hidden" || style.visibility === "collapse") return true;
  // Content that fades in as one scrolls starts out transparent.
  const isAnimated = style.animation ?? style["animation-name"] ?? style.transition ?? style.transform;
  if (Number.parseFloat(style.opacity ?? "") < 0.05 && (!isAnimated || isAnimated === "none")) return true;
  const clips = /hidden|clip/.test(`${style.overflow}${style["overflow-x"]}${style["overflow-y"]}`);
  const isFlat = [style.height, style["max-height"], style.width, style["max-width"]].some(
    (value) => lengthOf(value) <= 1,
  );
  return clips && isFlat && !(lengthOf(style["padding-bottom"] ?? style["padding-top"]) > 0);
}

/** Hidden in a way that no control undoes. */
function isOutOfSight(style: Style): boolean {
  const isPositioned = /absolute|fixed|relative/.test(style.position ?? "");
  const offsets = [style["text-indent"], style["margin-left"]];
  if (isPositioned) offsets.push(style.left, style.top, style.right);
  return (
    offsets.some((value) => lengthOf(value) <= -999) ||
    (isPositioned && lengthOf(style.left) >= 5000) ||
    /^rect\((?:[01](?:px)?[\s,]*){4}\)/.test(style.clip ?? "") ||
    /^(inset\((50|100)%\)|circle\(0(px|%)?\))/.test(style["clip-path"] ?? "") ||
    /scale[xy]?\(0\)|translate[xy]?\(-\d{4,}px/.test(style.transform ?? "")
  );
}

function colourOf(value: string | undefined): string | undefined {
  const colour = value?.replace(/\s/g, "").replace(/^#(\w)(\w)(\w)$/, "#$1$1$2$2$3$3");
  if (/^(white|rgb\(255,255,255\))$/.test(colour ?? "")) return "#ffffff";
  if (/^(black|rgb\(0,0,0\))$/.test(colour ?? "")) return "#000000";
  return /^(rgba\(.*,0\)|#\w{6}00)$/.test(colour ?? "") ? "transparent" : colour;
}

/** What text inherits, and a descendant can set anew. */
interface Ink {
  isTiny: boolean;
  isClear: boolean;
}

function inkOf(style: Style, inherited: Ink): Ink {
  const size = style["font-size"] ?? /^[\d.]+(?:px|pt|r?em)?(?=\/)|^0\w*/.exec(style.font ?? "")?.[0];
  const colour = colourOf(style.color);
  const background = colourOf(style["background-color"] ?? style.background);
  const isPainted = style["background-clip"] ?? style["background-image"] ?? style.background;
  const isRelative = /(\dem|%|inherit)$/.test(size ?? "inherit");
  return {
    isTiny: lengthOf(size) < 2 || (isRelative && inherited.isTiny),
    isClear:
      colour === undefined
        ? inherited.isClear
        : colour === "transparent"
          ? !isPainted
          : colour === background && !/inherit|initial|unset/.test(colour) && !style["background-image"],
  };
}

/** The elements around all of a full page, with a headline and links. If one is hidden, that lasts only until scripts have run. */
function wrappersOf(root: Element): Set<Element> {
  const hasText = (node: Node): boolean =>
    isElement(node)
      ? !UNDRAWN.has(node.tag) && node.tag !== "noscript" && node.children.some(hasText)
      : /\S/.test(node);
  const wrappers = new Set<Element>();
  let [only, other] = root.children.filter(hasText);
  while (isElement(only) && other === undefined && /^(body|div)$/.test(only.tag)) {
    wrappers.add(only);
    [only, other] = only.children.filter(hasText);
  }
  const isPage = (): boolean =>
    findAll(root, ({ tag }) => tag === "a").length >= 10 && Boolean(find(root, ({ tag }) => tag === "h1"));
  return wrappers.size > 1 && isPage() ? wrappers : new Set();
}

function nextOf(element: Element | undefined): Element | undefined {
  const siblings = element?.parent?.children ?? [];
  if (!element || siblings.length > 200) return undefined;
  return siblings.slice(siblings.indexOf(element) + 1).find(isElement);
}

/** Removes all that a person could not see, even by opening every tab and collapsed section. */
export function removeHidden(root: Element): void {
  const sheets: Element[] = [];
  const fallbacks: Element[] = [];
  const controlled = new Set<string>();
  const opened = new Set<Element | undefined>();
  let isMarked = false;
  walk(root, (element) => {
    const { tag, attrs } = element;
    if (tag === "style" && !closest(element, (outer) => outer.tag === "noscript")) sheets.push(element);
    if (tag === "noscript") fallbacks.push(element);
    if (attrs[HIDDEN_ATTRIBUTE] !== undefined) isMarked = true;
    if (attrs.role === "tab" || (attrs["aria-expanded"] !== undefined && !attrs["aria-haspopup"])) {
      const targets = attrs["aria-controls"] ?? attrs["data-bs-target"] ?? attrs["data-target"] ?? attrs.href;
      if (!targets) opened.add(nextOf(element) ?? nextOf(element.parent));
      for (const id of targets?.split(/[\s#]+/) ?? []) if (id) controlled.add(id);
    }
    return tag !== "template";
  });
  // A browser has applied every style sheet, so its marks overrule what can be guessed here.
  const styleOf = cascade(isMarked ? [] : sheets);

  const cloaks = isMarked ? new Set<Element>() : wrappersOf(root);

  const isPanel = (element: Element): boolean =>
    element.attrs.role === "tabpanel" ||
    element.attrs.hidden === "until-found" ||
    controlled.has(element.attrs.id ?? "") ||
    opened.has(element) ||
    PANEL_NAME.test(namesOf(element)) ||
    (element.parent !== undefined &&
      /\b(tab-content|tabs|accordion(-item)?)(\s|$)/.test(namesOf(element.parent)));

  const isHidden = (element: Element, style: Style | undefined): boolean => {
    const { tag, attrs } = element;
    if (tag === "body" || cloaks.has(element)) return false;
    if (attrs[HIDDEN_ATTRIBUTE] !== undefined || (style && isOutOfSight(style))) return true;
    if (tag === "template") return attrs.shadowrootmode === undefined;
    if (UNDRAWN.has(tag) || (tag === "dialog" && attrs.open === undefined)) return true;
    // React streams a page's parts in hidden elements with such ids, and then moves them into place.
    const byAttribute = attrs.hidden !== undefined && !/^S:[\da-f]+$/.test(attrs.id ?? "");
    const classes = isMarked || style?.display ? "" : (attrs.class ?? "");
    const byClass = HIDING_CLASS.test(classes) && !SHOWN_ON_DESKTOP.test(classes);
    return (byAttribute || byClass || (style !== undefined && isFolded(style))) && !isPanel(element);
  };

  let drawn = 0;
  const visit = (element: Element, ink: Ink, isFallback: boolean): void => {
    // Selectors look at siblings, so these stay in place until all are judged.
    element.children = element.children.filter((child) => {
      if (!isElement(child)) {
        if (!isFallback && drawn < 10_000) drawn += weightOf(child);
        return !(ink.isTiny || ink.isClear) || !child.trim();
      }
      const style = styleOf(child);
      if (isHidden(child, style)) return false;
      visit(child, style ? inkOf(style, ink) : ink, isFallback || child.tag === "noscript");
      return true;
    });
  };
  visit(root, { isTiny: false, isClear: false }, false);

  // `<noscript>` counts only where it stands in for the page, as it does for Discourse's threads.
  const standsIn = (element: Element): boolean =>
    weightOf(textOf(element)) > drawn && (drawn === 0 || Boolean(find(element, isStructure)));
  if (fallbacks.length > 0) prune(root, (element) => element.tag === "noscript" && !standsIn(element));
}

function isStructure({ tag, attrs }: Element): boolean {
  return tag === "article" || tag === "main" || attrs.role === "main" || attrs.itemprop !== undefined;
}
