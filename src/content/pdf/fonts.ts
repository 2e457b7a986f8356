/** The fields of a PDF.js font that place and style text. */
export interface FontData {
  name?: string;
  fontMatrix?: number[];
  bbox?: number[];
  vertical?: boolean;
  isType3Font?: boolean;
}

export interface Font {
  isBold: boolean;
  isMonospace: boolean;
  /** It holds the large operators and brackets of displayed formulas. */
  isMath: boolean;
  isVertical: boolean;
  isBitmap: boolean;
  /** Text space units for each unit of a glyph's width. */
  unit: number;
  /** The height of the letters at a font size of 1. Only a Type 3 font has a scale of its own. */
  scale: number;
}

const BOLD = /bold|black|heavy|demi|-medi|^(cm|sf|ec)(ss)?bx|^cmb\d/i;
const MONOSPACE = /mono(?!type)|courier|consol|menlo|typewriter|nimbusmon|^(cm|sf|ec|tx|t1x)(sl|i)?tt/i;
const MATH = /^(cmex|[tp]xex|mtex)|mathext|math-regular/i;

export function fontOf(data: FontData): Font {
  const name = data.name?.replace(/^[A-Z]{6}\+/, "") ?? "";
  const [unit = 0.001, , , unitHeight = 0.001] = data.fontMatrix ?? [];
  const [, bottom = 0, , top = 0] = data.bbox ?? [];
  const height = Math.abs((top - bottom) * unitHeight);
  return {
    isBold: BOLD.test(name),
    isMonospace: MONOSPACE.test(name),
    isMath: MATH.test(name),
    isVertical: Boolean(data.vertical),
    isBitmap: Boolean(data.isType3Font),
    unit,
    scale: data.isType3Font && height > 0 && (height > 3 || height < 0.3) ? height : 1,
  };
}

/** TeX's bitmap fonts have no Unicode map. These are the low codes of its OT1 and T1 encodings. */
const TEX_CODES: Record<number, string> = {
  ...{ 11: "ff", 12: "fi", 13: "fl", 14: "ffi", 15: "ffl", 16: "“", 17: "”", 21: "–", 22: "—" },
  ...{ 27: "ff", 28: "fi", 29: "fl", 30: "ffi", 31: "ffl", 136: "•" },
};

/** The bullets of Symbol and Wingdings, which word processors map to private-use characters. */
const PRIVATE_BULLET = /[\uf0b7\uf0a7\uf0a8\uf0d8\uf076\uf06c\uf06e]/;
/** Ligatures, Hebrew, Arabic and vertical presentation forms, and radicals that stand for ideographs. */
const PRESENTATION_FORM = /[\u2f00-\u2fdf\ufb00-\ufdff\ufe10-\ufe19\ufe30-\ufe48\ufe70-\ufefc]/g;

/** Chromium writes these radicals for the ideographs that share their glyphs, and NFKC leaves them. */
const RADICALS = "⺠⻄⻅⻉⻋⻑⻓⻔⻘⻚⻛⻜⻝⻢⻣⻤⻥⻦⻨⻩⻫⻬⻭⻯⻰⻲";
const IDEOGRAPHS = "民西见贝车長长门青页风飞食马骨鬼鱼鸟麦黄斉齐歯竜龙亀";

export const UNKNOWN_GLYPH = "\ufffd";

/** The text that a glyph shows, from the Unicode that PDF.js gives for it. */
export function glyphText(unicode: string, font: Font): string {
  if (unicode >= " " && unicode <= "~" && unicode.length === 1) return unicode;
  const fromTex = font.isBitmap && TEX_CODES[unicode.charCodeAt(0)];
  if (fromTex) return fromTex;
  return (
    unicode
      // A soft hyphen that was drawn is a hyphen or a minus sign.
      .replace("\u00ad", "-")
      .replace(PRIVATE_BULLET, "•")
      .replace(PRESENTATION_FORM, (form) => form.normalize("NFKC"))
      .replace(/[\u2e80-\u2eff]/, (radical) => IDEOGRAPHS[RADICALS.indexOf(radical)] ?? radical)
      .replace(/\s/g, " ")
      .replace(/[\p{Cc}\p{Co}]/gu, UNKNOWN_GLYPH)
  );
}
