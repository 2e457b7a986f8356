import { type Element, find } from "../html/tree.js";
import type { ParsedHtml } from "../page.js";

/** The elements that hold a page's main content. */
export function mainContent({ visible }: ParsedHtml, _title: string): Element[] {
  return [find(visible, ({ tag }) => tag === "main") ?? find(visible, ({ tag }) => tag === "article") ?? visible];
}
