import { rowsOf } from "../html/data-tables.js";
import { type Element, HEADINGS, textOf } from "../html/tree.js";

/** A part of a page whose text is not in the page's HTML. `heading` is a tab's or section's label, or the heading above it. */
export interface Unread {
  kind: "canvas" | "video" | "rows" | "tab" | "section";
  heading?: string;
}

/** A smaller canvas is an icon or a sparkline. */
const MIN_PIXELS = 100;

/** Whether an element is the closed control in the heading of an accordion's item, which holds no other text. */
function opensEmptySection({ attrs, parent, size }: Element): boolean {
  if (attrs["aria-expanded"] !== "false" || attrs["aria-haspopup"] || size === 0) return false;
  const namesPanel = attrs["aria-controls"] !== undefined || attrs["data-state"] === "closed";
  return namesPanel && HEADINGS.has(parent?.tag ?? "") && parent?.parent?.size === size;
}

function kindOf(element: Element, hasText: (id: string | undefined) => boolean): Unread["kind"] | undefined {
  const { tag, attrs, layout } = element;
  if (opensEmptySection(element)) return hasText(attrs["aria-controls"]) ? undefined : "section";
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
export function mayBeUnread(element: Element): boolean {
  const { tag, attrs } = element;
  return (
    opensEmptySection(element) ||
    tag === "canvas" ||
    tag === "video" ||
    attrs.role === "tab" ||
    attrs["aria-rowcount"] !== undefined
  );
}

/** The charts, videos, partly rendered tables and unrendered tabs and sections among `scope`. */
export function findUnread(scope: Element[]): Unread[] {
  let heading: Element | undefined;
  let filled: Set<string | undefined> | undefined;
  const hasText = (id: string | undefined): boolean => {
    filled ??= new Set(scope.filter(({ size }) => size > 0).map(({ attrs }) => attrs.id));
    return id !== undefined && filled.has(id);
  };
  return scope.flatMap((element) => {
    if (HEADINGS.has(element.tag) && element.tag !== "h1") heading = element;
    const kind = mayBeUnread(element) && kindOf(element, hasText);
    if (!kind) return [];
    const label = kind === "tab" || kind === "section" ? element : heading;
    return { kind, heading: label && textOf(label) };
  });
}
