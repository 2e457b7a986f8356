import { setImmediate } from "node:timers/promises";
import { createError } from "../../core/advice.js";
import type { Reader } from "../document.js";
import { fileDocument, ownTitle, unreadable } from "../file.js";
import { CONTENT_LIMITS, overLimit } from "../limits.js";
import { drawingOf, type PageContext } from "./drawing.js";
import { type Font, fontOf } from "./fonts.js";
import { type FormField, fieldGlyphs } from "./form-fields.js";
import type { Matrix } from "./geometry.js";
import { blocksOf, layoutOf, type PageLayout } from "./layout.js";
import { parsePageRanges } from "./page-range.js";
import { type Pdf, withPdf } from "./pdfjs.js";
import { type Omission, omissionWarnings, readableGlyphs } from "./unread.js";
import { writeBlocks } from "./write.js";

/** No page is begun after this, so that those before it can be laid out within the worker's deadline. */
const DRAWING_MS = CONTENT_LIMITS.deadlineMs * 0.65;

function pageNumbers(pages: string | undefined, count: number): number[] {
  const ranges = parsePageRanges(pages ?? "1-")
    .map(([first, last]) => ({ first, length: Math.min(last, count) - first + 1 }))
    .filter(({ length }) => length > 0);
  const selected = ranges.reduce((sum, { length }) => sum + length, 0);
  const { pdfPages } = CONTENT_LIMITS;
  if (selected > pdfPages) {
    const fact = `The PDF has ${count} pages, and at most ${pdfPages} pages are read at once.`;
    throw createError("too_large", fact, [`set {pages} to a range such as "1-100"`]);
  }
  if (selected === 0 && count > 0) {
    throw createError("invalid_input", `The PDF ends at page ${count}.`, [`set {pages} within "1-${count}"`]);
  }
  return ranges.flatMap(({ first, length }) => Array.from({ length }, (_, index) => first + index));
}

async function drawPage(pdf: Pdf, number: number, shared: Pick<PageContext, "operators" | "isLayerVisible">) {
  const page = await pdf.getPage(number);
  const [list, annotations] = await Promise.all([page.getOperatorList(), page.getAnnotations()]);
  const fields: FormField[] = annotations.filter(({ fieldType }) => fieldType && fieldType !== "Sig");
  // Fonts are registered in promise callbacks that may come after the operator list.
  await setImmediate();
  const fonts = new Map<string, Font>();
  const font = (id: string): Font | undefined => {
    const data = !fonts.has(id) && page.commonObjs.has(id) && page.commonObjs.get(id);
    if (data && typeof data === "object") fonts.set(id, fontOf(data));
    return fonts.get(id);
  };
  const { transform, width, height } = page.getViewport({ scale: 1 });
  const matrix = transform as Matrix;
  const box = { left: 0, top: 0, right: width, bottom: height };
  const skippedAnnotations = new Set(fields.map(({ id }) => id));
  const drawing = drawingOf(list, {
    ...shared,
    matrix,
    box,
    skippedAnnotations,
    font,
  });
  page.cleanup();
  return { box, drawing: { ...drawing, glyphs: [...drawing.glyphs, ...fieldGlyphs(fields, matrix)] } };
}

function contentsOf(bytes: Uint8Array, range: string | undefined) {
  const stopAt = performance.now() + DRAWING_MS;
  return withPdf(bytes, async ({ pdf, operators, check, takeDamage }) => {
    const layers = await pdf.getOptionalContentConfig();
    const shared = { operators, isLayerVisible: (layer: unknown) => layers.isVisible(layer) };
    const { outputCharacters } = CONTENT_LIMITS;
    const pages: PageLayout[] = [];
    const omissions: { omission: Omission; page: number }[] = [];
    let characters = 0;
    for (const page of pageNumbers(range, pdf.numPages)) {
      if (pages.length > 0 && performance.now() > stopAt) {
        omissions.push({ omission: "time", page });
        continue;
      }
      const drawn = await drawPage(pdf, page, shared).catch(() => undefined);
      check();
      if (takeDamage() || !drawn) omissions.push({ omission: "damage", page });
      if (!drawn) continue;
      const readable = readableGlyphs(drawn.drawing, drawn.box);
      characters += readable.glyphs.length;
      if (characters > outputCharacters) throw overLimit(outputCharacters, "characters of text");
      pages.push(layoutOf({ ...drawn.drawing, glyphs: readable.glyphs }, page, drawn.box));
      omissions.push(...readable.omissions.map((omission) => ({ omission, page })));
    }
    const info: Record<string, unknown> = { ...(await pdf.getMetadata()).info };
    return { pages, omissions, info, pageCount: pdf.numPages };
  });
}

/** Only for the extraction worker: see `withPdf`. */
export const readPdf: Reader = async ({ bytes, name, pages: range }) => {
  const { pages, omissions, info, pageCount } = await contentsOf(bytes, range);
  const { blocks, bodySize } = blocksOf(pages);
  const { anchors, heading, ...content } = writeBlocks(blocks, bodySize);
  const warnings = omissionWarnings(omissions);
  if (!content.text.trim()) {
    const isScan = omissions.every(({ omission }) => omission === "scan");
    const reason = isScan
      ? ": it may be scanned images, which need OCR"
      : `. ${warnings.at(-1)?.message.slice(0, -1)}`;
    throw unreadable(`The PDF has no text that can be read${range ? " on these pages" : ""}${reason}.`);
  }
  const field = (key: string): string | undefined => (typeof info[key] === "string" ? info[key] : undefined);
  const document = fileDocument(content, {
    title: ownTitle(field("Title")) || (pages[0]?.number === 1 && heading) || name,
    author: field("Author"),
    date: /\d{8}/.exec(field("CreationDate") ?? "")?.[0],
    language: field("Language"),
  });
  return { document: { ...document, anchors, pageCount }, contentType: "application/pdf", warnings };
};
