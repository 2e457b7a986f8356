import { BLOCKS, type Element, find, isElement, namesOf } from "../html/tree.js";
import { withoutDataUris } from "../text.js";
import { fenceFor, type Rendered } from "./inline.js";

const GUTTER = /\b(line-?(numbers?|nos?|num)(-rows)?|gutter|lnt?|copy-?(button|btn))(\s|$)/;
const LANGUAGE =
  /(?:^|\s)(?:language-|lang-|highlight-(?:source-|text-)?|brush: ?|sourceCode |mw-highlight-lang-)([\w+#.-]{1,30})/;

/** Whether an element holds the line numbers beside a listing. */
export function isGutter(element: Element): boolean {
  return GUTTER.test(namesOf(element)) && !/\p{L}{5}|[^\p{L}\d\s]/u.test(sourceOf(element));
}

function sourceOf(listing: Element): string {
  const parts: string[] = [];
  const endLine = (): unknown => parts.length > 0 && !parts.at(-1)?.endsWith("\n") && parts.push("\n");
  const visit = (element: Element): void => {
    let afterBlock = false;
    for (const child of element.children) {
      if (!isElement(child)) {
        if (!(afterBlock && child === "\n")) parts.push(child);
      } else if (child.tag === "br") parts.push("\n");
      else if (
        child.tag !== "button" &&
        !(child.size < 2000 && child.children.length === 1 && isGutter(child))
      ) {
        const isLine = BLOCKS.has(child.tag) && child.tag !== "td";
        if (isLine) endLine();
        visit(child);
        if (isLine) endLine();
      }
      afterBlock = isElement(child) && BLOCKS.has(child.tag);
    }
  };
  visit(listing);
  return parts.join("");
}

function languageOf(listing: Element): string {
  const holders = [
    find(listing, ({ tag }) => tag === "code"),
    listing,
    listing.parent,
    listing.parent?.parent,
  ];
  for (const attrs of holders.map((holder) => holder?.attrs ?? {})) {
    const name = attrs["data-language"] ?? attrs["data-lang"] ?? LANGUAGE.exec(attrs.class ?? "")?.[1];
    if (name && /^[\w+#.-]{1,30}$/.test(name) && !/^(default|none|undefined)$/.test(name)) return name;
  }
  return "";
}

/** A fenced block with the exact text of a `<pre>`. */
export function renderCode(listing: Element): Rendered | undefined {
  const text = withoutDataUris(sourceOf(listing)).replaceAll("\u00a0", " ").replace(/^\n+/, "").trimEnd();
  if (!text) return undefined;
  const fence = fenceFor(text, 3);
  return { markdown: `${fence}${languageOf(listing)}\n${text}\n${fence}`, text };
}

/** Code that is set as one `<div>` a line, as Doxygen does. */
export function isCodeLines({ attrs, children }: Element): boolean {
  return (
    attrs.class === "fragment" && children.some((child) => isElement(child) && child.attrs.class === "line")
  );
}
