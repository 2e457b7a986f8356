// Sets the parts of an inline box that stand one above the other on one line.
import { childElements, type Element, isElement, namesOf, textOf } from "./tree.js";

const MAX_SIZE = 40;

function isFraction(upper: Element, lower: Element): boolean {
  const isNamed = /\bnum(erator)?\b/.test(namesOf(upper)) && /\bden(om|ominator)?\b/.test(namesOf(lower));
  return isNamed || upper.layout.rule === "below" || lower.layout.rule === "above";
}

function operand(part: Element): Element {
  part.layout = {};
  if (!/^\s*[\p{L}\p{N}.,]+\s*$/u.test(textOf(part))) part.children = ["(", ...part.children, ")"];
  return part;
}

/** Writes a stacked fraction as `1/2`, and an exponent above an index without the line break between them. */
export function unstack(box: Element): void {
  if (box.size < 2 || box.size > MAX_SIZE || box.layout.display || box.layout.columns) return;
  const [upper, lower, more] = childElements(box).filter(({ size }) => size > 0);
  if (!upper || !lower || more || box.children.some((child) => !isElement(child) && child.trim())) return;
  if (upper.tag === "sup" && lower.tag === "sub" && childElements(box).some(({ tag }) => tag === "br"))
    box.children = [lower, upper];
  // The space parts the numerator from a whole number before it.
  else if (isFraction(upper, lower)) box.children = [" ", operand(upper), "/", operand(lower)];
}
