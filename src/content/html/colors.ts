import {
  modeHsl,
  modeHwb,
  modeLab,
  modeLch,
  modeOklab,
  modeOklch,
  modeP3,
  modeRgb,
  type Rgb,
  useMode,
} from "culori/fn";

/** The most that a channel can differ, from 0 to 1, without the eye noticing. */
const TOLERANCE = 8 / 255;

let toRgb: ((color: string) => Rgb | undefined) | undefined;

function rgbOf(color: string): Rgb | undefined {
  if (!toRgb) {
    for (const mode of [modeHsl, modeHwb, modeLab, modeLch, modeOklab, modeOklch, modeP3]) useMode(mode);
    toRgb = useMode(modeRgb);
  }
  try {
    // Pages are read in the light colour scheme.
    return toRgb(color.replace(/^light-dark\(\s*([^,(]+(\([^)]*\))?).*/, "$1").replace(/^canvas$/, "white"));
  } catch {
    // culori throws on some malformed functions, which a browser ignores.
    return undefined;
  }
}

export function isTransparent(color: string): boolean {
  return (rgbOf(color)?.alpha ?? 1) < 0.05;
}

/** Whether the eye cannot tell two CSS colours apart, in whatever syntax each is written. */
export function isSameColor(color: string, background = ""): boolean {
  const [one, other] = [rgbOf(color), rgbOf(background)];
  if (!one || !other) return color === background && !/inherit|initial|unset/.test(color);
  const isOpaque = (other.alpha ?? 1) === 1;
  return (
    isOpaque && (["r", "g", "b"] as const).every((part) => Math.abs(one[part] - other[part]) < TOLERANCE)
  );
}
