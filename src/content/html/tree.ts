import type { Layout } from "../../core/page.js";

/** An element of a parsed page. Text is a plain string among `children`. */
export interface Element {
  tag: string;
  attrs: Record<string, string | undefined>;
  children: Node[];
  parent: Element | undefined;
  /** Shared between elements, so it is replaced and never changed. */
  layout: Readonly<Layout>;
  /** The weight of all text inside, as of the last `measure`. */
  size: number;
  /** The part of `size` that is in links. */
  linked: number;
  /** The part of `size` that reads as running text. */
  prose: number;
  /** What a list item shows in place of a bullet, such as `3.` or `(b)`. */
  marker?: string;
  /** The cache of `namesOf`. */
  names: string | undefined;
}

export type Node = Element | string;

/** A set from a list of words. */
export function setOf(words: string): ReadonlySet<string> {
  return new Set(words.trim().split(/\s+/));
}

export const HEADINGS = setOf("h1 h2 h3 h4 h5 h6");

/** Elements that start a new line. */
export const BLOCKS = setOf(`
  address article aside blockquote body caption center dd details dialog dir div dl dt fieldset figcaption
  figure footer form h1 h2 h3 h4 h5 h6 header hgroup hr html legend li main menu nav noscript ol p pre search
  section summary table tbody td tfoot th thead tr ul xmp`);

export const DEFAULT_LAYOUT: Readonly<Layout> = {};

export function createElement(tag: string, children: Node[] = []): Element {
  return {
    tag,
    attrs: {},
    children,
    parent: undefined,
    layout: DEFAULT_LAYOUT,
    size: 0,
    linked: 0,
    prose: 0,
    names: undefined,
  };
}

/** The text, with a `<br>` in place of each `separator`. */
export function withBreaksAt(text: string, separator: string): Node[] {
  return text
    .split(separator)
    .flatMap((line, index) => (index > 0 ? [createElement("br"), line] : line))
    .filter(Boolean);
}

export function isElement(node: Node | undefined): node is Element {
  return typeof node === "object";
}

/** Whether an element starts a new line, by its layout or else by its tag. */
export function isBlock({ tag, layout }: Element): boolean {
  return layout.display ? layout.display !== "inline" : BLOCKS.has(tag);
}

export function hasClass({ attrs }: Element, name: string): boolean {
  return attrs.class?.includes(name) === true && attrs.class.split(/\s+/).includes(name);
}

export function childElements(element: Element | undefined): Element[] {
  return element?.children.filter(isElement) ?? [];
}

/** Gives `parent` these children, and them their parent. */
export function setChildren(parent: Element, children: Node[]): Element {
  parent.children = children;
  for (const child of children) if (isElement(child)) child.parent = parent;
  return parent;
}

/** The nodes after an element. None are given in a very long row, where each search would be slow. */
export function nodesAfter(element: Element | undefined): Node[] {
  const siblings = element?.parent?.children ?? [];
  return element && siblings.length <= 400 ? siblings.slice(siblings.indexOf(element) + 1) : [];
}

export function nextElement(element: Element | undefined): Element | undefined {
  return nodesAfter(element).find(isElement);
}

/** The first child that is or holds some text. */
export function firstWithText(element: Element): Node | undefined {
  return element.children.find((child) => (isElement(child) ? child.size > 0 : child.trim()));
}

export function isMain({ tag, attrs }: Element): boolean {
  return tag === "main" || attrs.role === "main";
}

/** Visits the elements under `root` in page order, and skips the inside of one if `visit` returns false. */
export function walk(root: Element, visit: (element: Element) => unknown): void {
  for (const child of root.children) {
    if (isElement(child) && visit(child) !== false) walk(child, visit);
  }
}

export function findAll(root: Element, test: (element: Element) => unknown): Element[] {
  const found: Element[] = [];
  walk(root, (element) => {
    if (test(element)) found.push(element);
  });
  return found;
}

/** Like `findAll`, without matches that lie inside other matches. */
export function findOutermost(root: Element, test: (element: Element) => unknown): Element[] {
  const found: Element[] = [];
  walk(root, (element) => !(test(element) && found.push(element)));
  return found;
}

export function find(root: Element, test: (element: Element) => unknown): Element | undefined {
  for (const child of root.children) {
    const found = isElement(child) && (test(child) ? child : find(child, test));
    if (found) return found;
  }
  return undefined;
}

/** The element itself or its nearest ancestor that passes `test`. */
export function closest(
  start: Element | undefined,
  test: (element: Element) => unknown,
): Element | undefined {
  let element = start;
  while (element && !test(element)) element = element.parent;
  return element;
}

/** The elements and all their ancestors. */
export function withAncestors(elements: Element[]): Set<Element> {
  const all = new Set<Element>();
  for (const element of elements) closest(element, (next) => all.has(next) || !all.add(next));
  return all;
}

/** Removes every element under `root` that passes `test`. */
export function prune(root: Element, test: (element: Element) => unknown): void {
  if (!root.children.some(isElement)) return;
  root.children = root.children.filter((child) => !isElement(child) || !test(child));
  for (const child of root.children) if (isElement(child)) prune(child, test);
}

/** A copy that can be pruned without harm to the original. */
export function clone(element: Element, parent?: Element): Element {
  const copy = { ...element, parent };
  copy.children = element.children.map((child) => (isElement(child) ? clone(child, copy) : child));
  return copy;
}

/** The text inside, with a space around each block. */
export function textOf(node: Node): string {
  if (!isElement(node)) return node;
  let text = "";
  for (const child of node.children) text += textOf(child);
  return isBlock(node) || node.tag === "br" ? ` ${text} ` : text;
}

/** An element's classes and id as lower-case words: `postBody main_col` gives `post-body main-col`. */
export function namesOf(element: Element): string {
  const { id, class: classes = "" } = element.attrs;
  if (!id && !classes) return "";
  // Utility classes such as `md:top-[var(--nav)]` describe looks, not purpose.
  element.names ??= `${classes.slice(0, 500)} ${id?.slice(0, 100) ?? ""}`
    .split(/\s+/)
    .filter((name) => name && !/[:[(]/.test(name))
    .join(" ")
    .replace(/([a-z])(?=[A-Z])|[-_]+/g, "$1-")
    .toLowerCase();
  return element.names;
}
