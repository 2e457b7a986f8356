import {
  childElements,
  createElement,
  type Element,
  findAll,
  findOutermost,
  type Node,
  setChildren,
} from "./tree.js";

/**
 * Marks a `<tspan>` as raised or lowered, or parts it from the text before it if it starts a line.
 * `offset` is how far below its line the text before it stands. Gives the offset after it.
 */
function placePart(part: Element, label: Element, offset: number): number {
  const { x, dy, "baseline-shift": shift = "", "font-size": fontSize, style = "" } = part.attrs;
  const named = /super|sub/.exec(shift || (/baseline-shift:[^;]*/.exec(style)?.[0] ?? ""))?.[0];
  const drop = Number.parseFloat(dy ?? "") || 0;
  const own = x === undefined ? offset + drop : 0;
  const isShifted = own !== 0 && drop !== 0 && fontSize !== undefined && part.size < Math.min(5, label.size);
  if (named || isShifted) {
    const script = named === "super" || (!named && own < 0) ? "sup" : "sub";
    part.layout = { ...part.layout, script, gap: undefined };
  } else if ((x ?? dy) && !/^[\d.]+ /.test(x ?? "") && (part.size > 1 || (x && drop > 0)))
    part.children.unshift(" ");
  return own;
}

/** The labels of a diagram, each on its own line. */
export function svgLabels(svg: Element): Node[] {
  const isHidden = ({ tag, attrs }: Element): boolean =>
    attrs.display === "none" ||
    attrs.visibility === "hidden" ||
    (tag === "text" &&
      /^(none|transparent)$/.test(attrs.fill ?? "") &&
      !attrs.stroke &&
      !attrs.class &&
      !attrs.style) ||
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
      let offset = 0;
      for (const part of findAll(label, ({ tag }) => tag === "tspan"))
        offset = placePart(part, label, offset);
      const span = setChildren(createElement("span"), label.children);
      span.layout = { display: "block" };
      return span;
    });
}
