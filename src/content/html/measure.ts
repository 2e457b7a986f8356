import { weightOf } from "../text.js";
import { BLOCKS, type Element, HEADINGS, isElement } from "./tree.js";

interface Line {
  size: number;
  linked: number;
}

/** How much of the text that lies directly in one block reads as running text. */
function proseOf(block: Element, { size, linked }: Line): number {
  if (block.tag === "pre") return size;
  if (HEADINGS.has(block.tag) || linked > size * 0.7) return 0;
  const own = size - linked;
  return own * Math.min(1, Math.max(0, (own - 15) / 65));
}

/** Sets `size`, `linked` and `prose` on `element` and all inside it. */
export function measure(element: Element, outer?: Line, inLink = false): void {
  const isLink = inLink || (element.tag === "a" && element.attrs.href !== undefined);
  const line = outer && !BLOCKS.has(element.tag) ? outer : { size: 0, linked: 0 };
  element.size = element.linked = element.prose = 0;
  for (const child of element.children) {
    if (isElement(child)) {
      measure(child, line, isLink);
      element.size += child.size;
      element.linked += child.linked;
      element.prose += child.prose;
    } else {
      const weight = weightOf(child);
      element.size += weight;
      line.size += weight;
      if (isLink) {
        element.linked += weight;
        line.linked += weight;
      }
    }
  }
  if (line !== outer) element.prose += proseOf(element, line);
}
