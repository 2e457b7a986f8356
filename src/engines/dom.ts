import type { Cheerio, CheerioAPI } from "cheerio/slim";

/** A node of cheerio's tree. Its type is derived, because `domhandler` is not a direct dependency. */
export type DomNode = ReturnType<ReturnType<CheerioAPI["root"]>["contents"]>[number];
export type DomElement = Extract<DomNode, { attribs: unknown }>;
export type Selection = Cheerio<DomElement>;

const BLOCK = /^(?:div|p|br|hr|li|ul|ol|table|tr|td|th|h[1-6]|section|article)$/;

export function isTag(node: { type: string } | null): node is DomElement {
  return node !== null && "attribs" in node;
}

/** Whether `node` begins a line of its own. */
export function isBlock(node: DomNode): boolean {
  return isTag(node) && BLOCK.test(node.name);
}

export function hasClass(element: DomElement, name: string): boolean {
  return element.attribs.class?.split(/\s+/).includes(name) ?? false;
}

/** `element` and the elements around it, innermost first. */
export function lineage(element: DomElement): DomElement[] {
  const elements = [element];
  for (let parent = element.parent; isTag(parent); parent = parent.parent) elements.push(parent);
  return elements;
}

export function nextElement(element: DomElement): DomElement | undefined {
  let { next } = element;
  while (next && !isTag(next)) next = next.next;
  return next ?? undefined;
}

/** The first element that passes `test`, of `element` and those in it. Far quicker than a selector. */
export function findIn(element: DomElement, test: (element: DomElement) => boolean): DomElement | undefined {
  if (test(element)) return element;
  for (const child of element.children) {
    const found = isTag(child) ? findIn(child, test) : undefined;
    if (found) return found;
  }
  return undefined;
}

export function hidesItself({ attribs }: DomElement): boolean {
  return "hidden" in attribs || /display:\s*none/.test(attribs.style ?? "");
}

/** Whether the markup itself hides `element`, or something around it. */
export function isHidden(element: DomElement): boolean {
  return lineage(element).some(hidesItself);
}

/** The text of `nodes` on one line, less that of the elements that `omit` picks. */
export function lineText(nodes: Iterable<DomNode>, omit?: (element: DomElement) => boolean): string {
  const read = (node: DomNode): string => {
    if (!isTag(node)) return node.type === "text" ? node.data : "";
    const text = omit?.(node) ? "" : node.children.map(read).join("");
    return isBlock(node) ? ` ${text} ` : text;
  };
  return collapseSpaces(Array.from(nodes, read).join(""));
}

/** `text` with its white space collapsed, and without control characters. */
export function collapseSpaces(text: string): string {
  return text.replace(/[\s\p{Cc}]+/gu, " ").trim();
}
