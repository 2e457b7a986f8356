import { removeHidden } from "./html/hidden.js";
import { type Declared, readDeclared } from "./html/metadata.js";
import { parseHtml } from "./html/parse.js";
import { type Element, findAll } from "./html/tree.js";

/** A page parsed once, for both wall detection and extraction. */
export interface ParsedHtml {
  url: string;
  declared: Declared;
  /** Every element, also those that are hidden. */
  elements: Element[];
  /** What people can see, measured. */
  visible: Element;
}

export function parsePage(html: string, url: string): ParsedHtml {
  const root = parseHtml(html);
  const declared = readDeclared(root);
  const elements = findAll(root, () => true);
  removeHidden(root, elements);
  return { url, declared, elements, visible: root };
}
