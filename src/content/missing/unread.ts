import { rowsOf } from "../html/data-tables.js";
import { type Element, HEADINGS, textOf } from "../html/tree.js";

/** A part of a page whose text is not in the page's HTML. `heading` is a tab's label, or the heading above it. */
export interface Unread {
  kind: "canvas" | "video" | "rows" | "tab";
  heading?: string;
}

/** A smaller canvas is an icon or a sparkline. */
const MIN_PIXELS = 100;

function kindOf(element: Element): Unread["kind"] | undefined {
  const { tag, attrs, layout } = element;
  // A tab whose panel has any content has been moved into it.
  if (attrs.role === "tab")
    return attrs["aria-selected"] === "false" && element.size > 0 && !/^[^#]/.test(attrs.href ?? "")
      ? "tab"
      : undefined;
  if (tag === "table")
    return Number(attrs["aria-rowcount"]) > rowsOf(element).length + 1 ? "rows" : undefined;
  if (tag === "canvas")
    return layout.size?.split("x").every((side) => Number(side) >= MIN_PIXELS) ? tag : undefined;
  // A video without controls is a decoration.
  return tag === "video" && attrs.controls !== undefined ? tag : undefined;
}

/** Whether `findUnread` could find an element, which is quicker to tell than whether it is in the content. */
export function mayBeUnread({ tag, attrs }: Element): boolean {
  return tag === "canvas" || tag === "video" || attrs.role === "tab" || attrs["aria-rowcount"] !== undefined;
}

/** The charts, videos, partly rendered tables and unrendered tabs among `scope`. */
export function findUnread(scope: Element[]): Unread[] {
  let heading: Element | undefined;
  return scope.flatMap((element) => {
    if (HEADINGS.has(element.tag) && element.tag !== "h1") heading = element;
    const kind = mayBeUnread(element) && kindOf(element);
    if (!kind) return [];
    const label = kind === "tab" ? element : heading;
    return { kind, heading: label && textOf(label) };
  });
}
