import { weightOf } from "../text.js";
import { BLOCKS, type Element, HEADINGS, isElement } from "./tree.js";

/** The text that lies directly in one block. */
interface OwnText {
  size: number;
  linked: number;
}

/** How much of the text that lies directly in one block reads as running text. */
function proseOf(block: Element, { size, linked }: OwnText): number {
  if (block.tag === "pre") return size;
  if (HEADINGS.has(block.tag) || linked > size * 0.7) return 0;
  const unlinked = size - linked;
  return unlinked * Math.min(1, Math.max(0, (unlinked - 15) / 65));
}

/** Sets `size`, `linked` and `prose` on `element` and all inside it. */
export function measure(element: Element, outer?: OwnText, inLink = false): void {
  const isLink = inLink || (element.tag === "a" && element.attrs.href !== undefined);
  const own = outer && !BLOCKS.has(element.tag) ? outer : { size: 0, linked: 0 };
  element.size = element.linked = element.prose = 0;
  for (const child of element.children) {
    if (isElement(child)) {
      measure(child, own, isLink);
      element.size += child.size;
      element.linked += child.linked;
      element.prose += child.prose;
    } else {
      const weight = weightOf(child);
      element.size += weight;
      own.size += weight;
      if (isLink) {
        element.linked += weight;
        own.linked += weight;
      }
    }
  }
  if (own !== outer) element.prose += proseOf(element, own);
}
