import { isWidgetName } from "../../core/page-hints.js";
import { closest, type Element, find, isMain, namesOf, walk, withAncestors } from "../html/tree.js";
import { isComments, isRelated, isSitePart } from "../main/boilerplate.js";

/** A page with less text than this has no main region to speak of. */
const SHORT_PAGE = 500;

/**
 * The elements in and beside the selected content, in page order and without boilerplate. Selection goes by text,
 * so it can leave out a frame or an empty container that belongs to the article. `selected` are copies, which share
 * their `attrs` with the elements under `visible`; `body` is the original of the largest.
 */
export function contentScope(visible: Element, selected: Element[]): { elements: Element[]; body: Element } {
  const largest = selected.reduce((best, one) => (one.size > best.size ? one : best), selected[0] ?? visible);
  const body = find(visible, ({ attrs }) => attrs === largest.attrs) ?? visible;
  const region = closest(body, (outer) => outer.tag === "article" || isMain(outer)) ?? body.parent;
  const around = withAncestors([body]);
  const isBoilerplate = (element: Element): boolean =>
    element.size <= visible.size / 2 &&
    element.tag !== "body" &&
    (isSitePart(element) || isRelated(element) || isComments(element) || isWidgetName(namesOf(element)));
  const elements: Element[] = [];
  walk(visible.size < SHORT_PAGE ? visible : (region ?? visible), (element) => {
    if (!around.has(element) && isBoilerplate(element)) return false;
    return elements.push(element);
  });
  return { elements, body };
}
