import { HIDDEN_ATTRIBUTE, LAYOUT_ATTRIBUTE, type Layout } from "../../core/page.js";
import type { Element } from "./tree.js";

const MARKS = RegExp(` (?:${HIDDEN_ATTRIBUTE}|${LAYOUT_ATTRIBUTE})="[^"]*"`, "g");
/** The element that the serialiser puts around a hidden text whose parent is visible. */
const TEXT_WRAPPER = /<\/?searchwright-text>/g;

/** A page's HTML without what the browser's serialiser added for extraction. */
export function withoutMarks(html: string): string {
  return html.replace(MARKS, "").replace(TEXT_WRAPPER, "");
}

export function isMarkedHidden({ attrs }: Element): boolean {
  return attrs[HIDDEN_ATTRIBUTE] !== undefined;
}

/** Gives each element the layout that a browser wrote on it. False if no browser laid the page out. */
export function readLayoutMarks(root: Element, elements: Element[]): boolean {
  if (root.attrs[LAYOUT_ATTRIBUTE] === undefined) return false;
  const layouts = new Map<string, Layout>();
  for (const element of elements) {
    const mark = element.attrs[LAYOUT_ATTRIBUTE];
    if (!mark) continue;
    element.layout = layouts.get(mark) ?? Object.fromEntries(new URLSearchParams(mark));
    layouts.set(mark, element.layout);
  }
  return true;
}
