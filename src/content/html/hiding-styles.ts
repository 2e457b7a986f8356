import { isSameColor, isTransparent } from "./colors.js";
import type { Style } from "./styles.js";

/** A CSS length in pixels, roughly, or NaN. */
export const lengthOf = (value: string | undefined): number =>
  Number.parseFloat(value ?? "") *
  (/r?em$/.test(value ?? "") ? 16 : /(%|vw|vh|ex)$/.test(value ?? "") ? 10 : 1);

const EMPTY_CLIP_PATH =
  /^(inset\((50%\)|[^)]*\b100%)|(circle|ellipse)\(0(px|%)?[ )]|(polygon|rect)\((0(px|%)?[\s,]*)+\))/;

function crops(style: Style): boolean {
  return /hidden|clip|auto|scroll/.test(`${style.overflow}${style["overflow-x"]}${style["overflow-y"]}`);
}

/** Whether transforms shrink an element past reading, turn it edge-on or move it off the page. */
function isTransformedAway({ transform = "", scale, zoom, rotate = "", translate = "" }: Style): boolean {
  const isTiny = (factor: string): boolean =>
    Math.abs(Number.parseFloat(factor)) < (factor.includes("%") ? 20 : 0.2);
  const scales = [...transform.matchAll(/scale(?:[xy]|3d)?\(([^)]*)\)/g)].map((match) => match[1]);
  const matrix = /matrix\(([^)]*)\)/.exec(transform)?.[1]?.split(",").map(Number);
  const [a = 1, b = 0, c = 0, d = 1, x = 0, y = 0] = matrix ?? [];
  return (
    [...scales, scale, zoom === "0" ? "" : zoom].some((factors) =>
      factors?.split(/[\s,]+/, 2).some(isTiny),
    ) ||
    Math.abs(a * d - b * c) < 0.04 ||
    Math.min(x, y) <= -999 ||
    /(rotate[xy]\(|^[xy] |rotate3d\([^)]*,\s*0\s*,\s*)-?(90|270)deg/.test(transform + rotate) ||
    /translate(?:[xy]|3d)?\((?:[^,)]*,\s*)?-(\d{4,}px|[2-9]\d\dv)/.test(transform) ||
    /-(\d{4,}px|[2-9]\d\dv)/.test(translate) ||
    /(translatex?\(|^)(\d{5,}px|[5-9]\d{3}px|[2-9]\d\dvw)/.test(transform + translate) ||
    /skew[xy]?\(-?(89|90)(\.\d+)?deg/.test(transform)
  );
}

/** Hidden in one of the ways that tabs and accordions also use. */
export function isCollapsed(style: Style): boolean {
  if (style.display === "none" || style["content-visibility"] === "hidden") return true;
  if (style.visibility === "hidden" || style.visibility === "collapse") return true;
  // Content that fades in as one scrolls starts out transparent.
  const isAnimated = style.animation ?? style["animation-name"] ?? style.transition ?? style.transform;
  if (Number.parseFloat(style.opacity ?? "") < 0.05 && (!isAnimated || isAnimated === "none")) return true;
  const isFlat = [style.height, style["max-height"], style.width, style["max-width"]].some(
    (value) => lengthOf(value) < 4 && !/^[1-9].*%/.test(value ?? ""),
  );
  return crops(style) && isFlat && !(lengthOf(style["padding-bottom"] ?? style["padding-top"]) > 0);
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
    EMPTY_CLIP_PATH.test(style["clip-path"] ?? "") ||
    (style.position === "absolute" && /^-[5-9]\d\dpx/.test(style.top ?? "")) ||
    /opacity\(0%?\)/.test(style.filter ?? "") ||
    (style.position === "fixed" && lengthOf(style.top) >= 1000) ||
    (style.position === "fixed" && lengthOf(style.left) >= (/px$/.test(style.left ?? "") ? 2000 : 1000)) ||
    (crops(style) && lengthOf(style["text-indent"]) >= 1000) ||
    isTransformedAway(style)
  );
}

/** What text inherits, and a descendant can set anew. */
export interface TextStyle {
  isTiny?: boolean;
  /** A wide blur or the product of the opacities so far leaves nothing of it. No descendant can undo that. */
  isWipedOut?: boolean;
  opacity?: number;
  /** It is transparent, or has the colour of its background. */
  lacksContrast?: boolean;
  /** The colour behind the text, where it is known for sure. */
  background?: string;
}

export function textStyleOf(style: Style, inherited: TextStyle): TextStyle {
  const size = style["font-size"] ?? /^[\d.]+(?:px|pt|r?em)?(?=\/)|^0\w*/.exec(style.font ?? "")?.[0];
  const isRelative = /(\dem|%|inherit)$/.test(size ?? "inherit");
  const color = style["-webkit-text-fill-color"] ?? style.color;
  const declared = style["background-image"] ?? style["background-color"] ?? style.background;
  const own = declared === undefined || declared === "none" || isTransparent(declared) ? undefined : declared;
  const background = own ?? (style.position === "absolute" ? undefined : inherited.background);
  // Transparent text over a background of its own is how gradients are painted on letters.
  const lacksContrast =
    color === undefined
      ? inherited.lacksContrast && !own
      : isTransparent(color)
        ? !own
        : isSameColor(color, background);
  // An opacity near 0 belongs to a tab or an animation, which `isCollapsed` judges.
  const ownOpacity = Number(style.opacity) >= 0.05 ? Number(style.opacity) : 1;
  const opacity = (inherited.opacity ?? 1) * ownOpacity;
  const isBlurred =
    Number(/blur\(([\d.]+)px/.exec(style.filter ?? "")?.[1]) > 16 && !style.transition && !style.animation;
  const isWipedOut = inherited.isWipedOut || opacity < 0.05 || isBlurred;
  const isTiny = lengthOf(size) < 2 || (isRelative && inherited.isTiny);
  return { isTiny, isWipedOut, opacity, lacksContrast, background };
}
