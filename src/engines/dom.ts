import type { Cheerio, CheerioAPI } from "cheerio/slim";

/** A node of cheerio's tree. Its types live in a package that is not ours to import. */
export type Node = ReturnType<ReturnType<CheerioAPI["root"]>["contents"]>[number];
export type Element = Extract<Node, { attribs: unknown }>;
export type Elements = Cheerio<Element>;

const BLOCK = /^(?:div|p|br|hr|li|ul|ol|table|tr|td|th|h[1-6]|section|article)$/;

export function isElement(node: { type: string } | null): node is Element {
  return node !== null && "attribs" in node;
}

/** Whether `node` begins a line of its own. */
export function isBlock(node: Node): boolean {
  return isElement(node) && BLOCK.test(node.name);
}

export function hasClass(element: Element, name: string): boolean {
  return element.attribs.class?.split(/\s+/).includes(name) ?? false;
}

/** `element` and the elements around it, innermost first. */
export function lineage(element: Element): Element[] {
  const elements = [element];
  for (let parent = element.parent; isElement(parent); parent = parent.parent) elements.push(parent);
  return elements;
}

export function nextElement(element: Element): Element | undefined {
  let { next } = element;
  while (next && !isElement(next)) next = next.next;
  return next ?? undefined;
}

/** The first element that passes `test`, of `element` and those in it. Far quicker than a selector. */
export function findIn(element: Element, test: (element: Element) => boolean): Element | undefined {
  if (test(element)) return element;
  for (const child of element.children) {
    const found = isElement(child) ? findIn(child, test) : undefined;
    if (found) return found;
  }
  return undefined;
}

export function hidesItself({ attribs }: Element): boolean {
  return "hidden" in attribs || /display:\s*none/.test(attribs.style ?? "");
}

/** Whether the markup itself hides `element`, or something around it. */
export function isHidden(element: Element): boolean {
  return lineage(element).some(hidesItself);
}

/** The text of `nodes` on one line, less that of the elements that `omit` picks. */
export function textOf(nodes: Iterable<Node>, omit?: (element: Element) => boolean): string {
  const read = (node: Node): string => {
    if (!isElement(node)) return node.type === "text" ? node.data : "";
    const text = omit?.(node) ? "" : node.children.map(read).join("");
    return isBlock(node) ? ` ${text} ` : text;
  };
  return oneLine(Array.from(nodes, read).join(""));
}

/** `text` with its white space collapsed, and without control characters. */
export function oneLine(text: string): string {
  return text.replace(/[\s\p{Cc}]+/gu, " ").trim();
}
