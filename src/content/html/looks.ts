import type { Style } from "./styles.js";

const lengthOf = (value: string | undefined): number =>
  Number.parseFloat(value ?? "") * (/r?em$/.test(value ?? "") ? 16 : /(%|vw|vh)$/.test(value ?? "") ? 10 : 1);

/** Hidden in one of the ways that tabs and accordions also use. */
export function isFolded(style: Style): boolean {
  if (style.display === "none" || style["content-visibility"] === "hidden") return true;
  if (style.visibility === "hidden" || style.visibility === "collapse") return true;
  // Content that fades in as one scrolls starts out transparent.
  const isAnimated = style.animation ?? style["animation-name"] ?? style.transition ?? style.transform;
  if (Number.parseFloat(style.opacity ?? "") < 0.05 && (!isAnimated || isAnimated === "none")) return true;
  const clips = /hidden|clip/.test(`${style.overflow}${style["overflow-x"]}${style["overflow-y"]}`);
  const isFlat = [style.height, style["max-height"], style.width, style["max-width"]].some(
    (value) => lengthOf(value) <= 1,
  );
  return clips && isFlat && !(lengthOf(style["padding-bottom"] ?? style["padding-top"]) > 0);
}

/** Hidden in a way that no control undoes. */
export function isOutOfSight(style: Style): boolean {
  const isPositioned = /absolute|fixed|relative/.test(style.position ?? "");
  const offsets = [style["text-indent"], style["margin-left"], style["margin-top"]];
  if (isPositioned) offsets.push(style.left, style.top, style.right, style.bottom);
  return (
    offsets.some((value) => lengthOf(value) <= -999) ||
    (isPositioned && lengthOf(style.left) >= 5000) ||
    /^rect\((?:[01](?:px)?[\s,]*){4}\)/.test(style.clip ?? "") ||
    /^(inset\((50|100)%\)|circle\(0(px|%)?\))/.test(style["clip-path"] ?? "") ||
    (style.position === "absolute" && /^-[5-9]\d\dpx/.test(style.top ?? "")) ||
    /opacity\(0%?\)/.test(style.filter ?? "") ||
    style.scale === "0" ||
    /scale[xy]?\(0[,)]|translate[xy]?\(-(\d{4,}px|[2-9]\d\dv)/.test(style.transform ?? "")
  );
}

function colourOf(value: string | undefined): string | undefined {
  const colour = value?.replace(/\s/g, "").replace(/^#(\w)(\w)(\w)$/, "#$1$1$2$2$3$3");
  if (/^(white|rgb\(255,255,255\))$/.test(colour ?? "")) return "#ffffff";
  if (/^(black|rgb\(0,0,0\))$/.test(colour ?? "")) return "#000000";
  return /^((rgb|hsl)a?\((([^,]*,){3}|.*\/)0(\.0+|%)?\)|#\w{6}00|#\w{3}0)$/.test(colour ?? "")
    ? "transparent"
    : colour;
}

/** Whether the eye cannot tell two colours apart. */
function isAlike(one: string, other = ""): boolean {
  if (!/^(#[\da-f]{6}){2}$/.test(one + other)) return one === other && !/inherit|initial|unset/.test(one);
  const channel = (colour: string, at: number): number => Number.parseInt(colour.slice(at, at + 2), 16);
  return [1, 3, 5].every((at) => Math.abs(channel(one, at) - channel(other, at)) < 8);
}

/** What text inherits, and a descendant can set anew. */
export interface TextStyle {
  isTiny?: boolean;
  isClear?: boolean;
  /** The colour behind the text, where it is known for sure. */
  paper?: string;
}

export function inkOf(style: Style, inherited: TextStyle): TextStyle {
  const size = style["font-size"] ?? /^[\d.]+(?:px|pt|r?em)?(?=\/)|^0\w*/.exec(style.font ?? "")?.[0];
  const isRelative = /(\dem|%|inherit)$/.test(size ?? "inherit");
  const colour = colourOf(style["-webkit-text-fill-color"] ?? style.color);
  const background = colourOf(style["background-image"] ?? style["background-color"] ?? style.background);
  const paper = background ?? (style.position === "absolute" ? undefined : inherited.paper);
  // Transparent text over a background of its own is how gradients are painted on letters.
  const isClear = colour === "transparent" ? !background : colour !== undefined && isAlike(colour, paper);
  return {
    isTiny: lengthOf(size) < 2 || (isRelative && inherited.isTiny),
    isClear: colour === undefined ? inherited.isClear && !background : isClear,
    paper,
  };
}
