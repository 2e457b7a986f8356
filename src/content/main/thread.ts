import type { Element } from "../html/tree.js";
import type { ParsedHtml } from "../page.js";
export function threadOf(_page: ParsedHtml): Element[] | undefined {
  return undefined;
}
