import { DomHandler, type Element, isTag } from "domhandler";
import { Parser } from "htmlparser2";
import { CONTENT_LIMITS, overLimit } from "./limits.js";

/** A name without its namespace prefix, which each program chooses for itself. */
export function localName(name: string): string {
  return name.slice(name.indexOf(":") + 1);
}

/** The children of `parent` with this local name. */
export function childrenNamed(parent: Element | undefined, name: string): Element[] {
  return parent?.children.filter(isTag).filter((child) => localName(child.name) === name) ?? [];
}

/** The first child of `parent` with this local name. */
export function childNamed(parent: Element | undefined, name: string): Element | undefined {
  return childrenNamed(parent, name)[0];
}

export function parentOf(element: Element | undefined): Element | undefined {
  return element?.parent && isTag(element.parent) ? element.parent : undefined;
}

/** The attribute with this local name. */
export function attribute(element: Element | undefined, name: string): string | undefined {
  for (const key in element?.attribs) if (localName(key) === name) return element.attribs[key];
  return undefined;
}

/** Text that is safe in XML or HTML, also in a quoted attribute. */
export function escapeMarkup(text: string): string {
  return text.replace(/[&<>"]/g, (mark) => `&#${mark.charCodeAt(0)};`);
}

/** What to do at the end of each element, by its local name. A returned string is the XML that replaces it. */
export type XmlRules = Record<string, (element: Element) => unknown>;

/** Rows, paragraphs and records, whose children are dropped after their rule has run, so that no whole tree is held. */
const RELEASED = new Set(["row", "table-row", "si", "w:p", "item", "entry"]);

/** Whether an element ends with its own tag. The parser also ends one silently at an outer tag or the file's end. */
function isClosed({ name, children, endIndex }: Element, xml: string): boolean {
  const tag = xml.slice(xml.lastIndexOf("<", endIndex ?? 0), (endIndex ?? 0) + 1);
  return tag.startsWith(`</${name}`) || (children.length === 0 && tag.endsWith("/>"));
}

/** Applies `rules` to a document in one pass, and gives it back with their replacements. */
export function visitXml(xml: string, rules: XmlRules): { edited: string; isWellFormed: boolean } {
  const edits: { start: number; end: number; replacement: string }[] = [];
  const rulesByName = new Map(Object.entries(rules));
  const { xmlElements, depth: maxDepth } = CONTENT_LIMITS;
  let count = 0;
  let isWellFormed = true;
  const onEnd = (element: Element): void => {
    isWellFormed &&= isClosed(element, xml);
    const name = localName(element.name);
    const replacement = rulesByName.get(name)?.(element);
    if (RELEASED.has(name) || RELEASED.has(element.name)) element.children = [];
    if (typeof replacement !== "string") return;
    const start = element.startIndex ?? 0;
    while ((edits.at(-1)?.start ?? -1) >= start) edits.pop();
    edits.push({ start, end: (element.endIndex ?? 0) + 1, replacement });
  };
  class LimitedHandler extends DomHandler {
    override onopentag(name: string, attributes: Record<string, string>): void {
      if (++count > xmlElements) throw overLimit(xmlElements, "XML elements in one part");
      if (this.tagStack.length > maxDepth) throw overLimit(maxDepth, "levels of nesting");
      super.onopentag(name, attributes);
    }
  }
  const options = { xmlMode: true, withStartIndices: true, withEndIndices: true };
  new Parser(new LimitedHandler(undefined, options, onEnd), options).end(xml);
  const pieces = edits.map(
    ({ start, replacement }, index) => xml.slice(edits[index - 1]?.end, start) + replacement,
  );
  return { edited: pieces.join("") + xml.slice(edits.at(-1)?.end), isWellFormed };
}

/** The name of a document's root element, as it is written. */
export function rootName(xml: string): string | undefined {
  return /<([\w:.-]+)/.exec(xml.slice(0, 65_536).replace(/<!--.*?(-->|$)/gs, ""))?.[1];
}
