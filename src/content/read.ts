import type { Wall } from "../core/page.js";
import { percentDecoded } from "../core/util/urls.js";
import { decodeText } from "./charset.js";
import type { Reader, ReadResult } from "./document.js";
import { type MediaKind, mediaKind, mediaType, unsupportedContent } from "./media.js";
import { type FrameDocuments, FrameInliner } from "./missing/frames.js";
import type { MissingPart } from "./missing/types.js";
import { parsePage } from "./page.js";
import { type RenderingHints, renderingHints } from "./rendering.js";
import { readStructured } from "./structure/read-structured.js";
import { oneLine } from "./text.js";
import { wallOf } from "./walls.js";

/** What a tab gave: the HTML of a page, or the body of anything else. */
export interface ReadInput {
  url: string;
  status: number;
  contentType?: string;
  fullPage?: boolean;
  /** Of a PDF: see `parsePageRanges`. */
  pages?: string;
  /** Whether CSV and feeds become Markdown. */
  convert?: boolean;
  /** Adds `hints` to the result for an HTML page. */
  withHints?: boolean;
  html?: string;
  /** Those of the page's frames that have been loaded. */
  frames?: FrameDocuments;
  bytes?: Uint8Array;
}

/** A wall, or a document with its media type. `html` and `missing` are set for a page. */
export type Reading =
  | { wall: Wall }
  | (ReadResult & { wall?: undefined; html?: string; missing?: MissingPart[]; hints?: RenderingHints });

const textReader = async () => (await import("./read-text.js")).readText;
/** The reader of each kind of file in `media.ts`, imported on first use. */
const READERS: Record<Exclude<MediaKind, "html" | "unsupported" | "unknown">, () => Promise<Reader>> = {
  pdf: async () => (await import("./pdf/read-pdf.js")).readPdf,
  office: async () => (await import("./office/read-office.js")).readOffice,
  text: textReader,
  json: textReader,
  markdown: textReader,
};

function fileNameOf(url: string): string {
  const { pathname, host } = new URL(url);
  return oneLine(percentDecoded(pathname.split("/").findLast(Boolean) ?? host));
}

function readPage(
  html: string,
  { url, status, contentType, fullPage, frames, withHints }: ReadInput,
): Reading {
  const page = parsePage(html, url);
  const wall = wallOf(page, status);
  if (wall) return { wall };
  const type = mediaType(contentType);
  const hints = withHints ? renderingHints(page) : undefined;
  const inliner = new FrameInliner(frames, fullPage);
  const document = readStructured(page, {
    fullPage,
    withFrames: (selected) => inliner.inline(page, selected),
  });
  // With hints, a check in the browser settles whether scripts add anything, so no warning is needed.
  const unfilled = hints && inliner.missing.find((part) => part.kind === "scripted");
  if (hints && unfilled) hints[unfilled.awaitsData ? "looksUnrendered" : "hasUnfilled"] = true;
  return {
    document,
    missing: inliner.missing.filter((part) => part !== unfilled),
    contentType: type.includes("html") ? type : "text/html",
    hints,
  };
}

async function readByKind(input: ReadInput): Promise<Reading> {
  const { url, contentType, html, bytes = new Uint8Array() } = input;
  if (html !== undefined) return readPage(html, input);
  const kind = mediaKind(contentType, bytes);
  if (kind === "unsupported" || kind === "unknown") throw unsupportedContent(url, contentType);
  if (kind !== "html") return (await READERS[kind]())({ ...input, bytes, name: fileNameOf(url) });
  const text = await decodeText(bytes, contentType);
  const reading = readPage(text, input);
  return reading.wall ? reading : { ...reading, html: text };
}

/** Reads whatever was fetched. `html` is in the result only when it was decoded here. */
export async function read(input: ReadInput): Promise<Reading> {
  const reading = await readByKind(input);
  if (reading.wall || input.pages === undefined || reading.document.pageCount !== undefined) return reading;
  const message = `Only a PDF has pages to choose from. This is ${reading.contentType}, so all of it was read.`;
  return { ...reading, warnings: [...(reading.warnings ?? []), { code: "unsupported_option", message }] };
}
