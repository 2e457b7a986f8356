import type { Warning } from "../../core/warning.js";
import { incompleteContent } from "../incomplete.js";
import type { Drawing, Glyph } from "./drawing.js";
import { type Font, UNKNOWN_GLYPH } from "./fonts.js";
import { type Box, heightOf, shareOf, widthOf } from "./geometry.js";
import { formatPages } from "./page-range.js";

/** Why part of a page is missing from its text. */
export type Omission = "scan" | "font" | "formula" | "damage" | "time";

const MESSAGES: Record<Omission, (pages: string) => string> = {
  scan: (pages) => `Scanned or image-only content on ${pages} of the PDF was not read: there is no OCR.`,
  font: (pages) =>
    `Some text on ${pages} of the PDF was not read: its font does not say which characters it shows.`,
  formula: (pages) =>
    `Formulas on ${pages} of the PDF are given as their symbols, line by line, without their layout.`,
  damage: (pages) => `The PDF is damaged, and some or all of ${pages} could not be read.`,
  time: (pages) =>
    `There was no time to read ${pages} of the PDF. Fetch it again with pages set to that range.`,
};

/** A scan may carry this much real text: a page number, a stamp or the scanner's name. */
const MAX_STAMP_GLYPHS = 150;

/** Fonts with no Unicode map. Their glyph numbers pass for letters, but some fall on control codes. */
function unmappedFonts(glyphs: Glyph[]): Set<Font> {
  const suspects = new Set(glyphs.filter(({ text }) => text === UNKNOWN_GLYPH).map(({ font }) => font));
  return new Set(
    [...suspects].filter((font) => {
      const own = glyphs.filter((glyph) => glyph.font === font);
      const unknown = shareOf(own, ({ text }) => text === UNKNOWN_GLYPH);
      return (
        !font.isMath &&
        own.length >= 10 &&
        unknown > 0.06 &&
        (unknown > 0.5 || own.every(({ isRawCode }) => isRawCode))
      );
    }),
  );
}

/** The glyphs of a page that can be read and that a person sees, and what else the page shows. */
export function readableGlyphs(drawing: Drawing, page: Box): { glyphs: Glyph[]; omissions: Omission[] } {
  const areaOf = (box: Box): number => widthOf(box) * heightOf(box);
  const imageShare = drawing.images.reduce((sum, image) => sum + areaOf(image), 0) / areaOf(page);
  const visible = drawing.glyphs.filter(({ isInvisible }) => !isInvisible);
  const countOf = (glyphs: Glyph[]): number => glyphs.filter(({ text }) => text.trim()).length;
  const isPicture =
    countOf(visible) === 0
      ? imageShare > 0.05 || drawing.hasShapes
      : imageShare > 0.5 && countOf(visible) < MAX_STAMP_GLYPHS;
  // OCR programs put their text invisibly over the scan.
  const shown = isPicture || imageShare > 0.5 ? drawing.glyphs : visible;
  const unmapped = unmappedFonts(shown);
  const found: Partial<Record<Omission, boolean>> = {
    scan: isPicture && shown.length === visible.length,
    font: drawing.hasBrokenFont || unmapped.size > 0,
    formula: shown.some(({ font }) => font.isMath),
  };
  const omissions = (Object.keys(found) as Omission[]).filter((omission) => found[omission]);
  return { glyphs: shown.filter(({ font }) => !unmapped.has(font)), omissions };
}

export function omissionWarnings(omissions: { omission: Omission; page: number }[]): Warning[] {
  return Object.entries(MESSAGES).flatMap(([kind, messageFor]) => {
    const pages = omissions.filter(({ omission }) => omission === kind).map(({ page }) => page);
    return pages.length > 0
      ? [incompleteContent(messageFor(`${pages.length > 1 ? "pages" : "page"} ${formatPages(pages)}`))]
      : [];
  });
}
