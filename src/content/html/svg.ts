import {
  childElements,
  createElement,
  type Element,
  findAll,
  findOutermost,
  type Node,
  setChildren,
} from "./tree.js";

/** The labels of a diagram, each on its own line. */
export function svgLabels(svg: Element): Node[] {
  const isHidden = ({ attrs }: Element): boolean =>
    attrs.display === "none" ||
    attrs.visibility === "hidden" ||
    [attrs.opacity, attrs["fill-opacity"], attrs["font-size"]].some(
      (value) => Number.parseFloat(value ?? "") === 0,
    );
  const isLabel = ({ tag }: Element): boolean => tag === "text" || tag === "foreignobject";
  // A <switch> shows only the first of its alternatives.
  const isFallback = (label: Element): boolean =>
    label.parent?.tag === "switch" && childElements(label.parent)[0] !== label;
  const labels = findOutermost(
    svg,
    (element) => isHidden(element) || isLabel(element) || isFallback(element),
  );
  return labels
    .filter((label) => !isHidden(label) && !isFallback(label) && label.size > 0)
    .map((label) => {
      for (const line of findAll(label, ({ tag, attrs }) => tag === "tspan" && (attrs.x ?? attrs.dy)))
        if (!/^[\d.]+ /.test(line.attrs.x ?? "") && line.size > 1) line.children.unshift(" ");
      const span = setChildren(createElement("span"), label.children);
      span.layout = { display: "block" };
      return span;
    });
}
