import { messageOf } from "../core/errors.js";
import { looksLikeCsv, renderCsv } from "./csv.js";
import type { FileInput, ReadResult } from "./document.js";
import { isFeed, readFeed } from "./feed.js";
import { fileDocument } from "./file.js";
import { mediaKind, mediaType } from "./media.js";
import { oneLine } from "./text.js";

const CSV_TYPE = /[/-](csv|tsv|(comma|tab)-separated-values)$/;

function isCsv(text: string, { contentType, name }: FileInput): boolean {
  if (CSV_TYPE.test(mediaType(contentType)) || /\.(csv|tsv)$/i.test(name)) return true;
  return (
    ["unknown", "office"].includes(mediaKind(contentType)) && !/^\s*[<{[]/.test(text) && looksLikeCsv(text)
  );
}

/**
 * CSV or a feed as Markdown, and nothing for other text. A file that cannot be converted gives only a warning,
 * since its own text still says all that it holds.
 */
export function convertText(text: string, file: FileInput): Partial<ReadResult> {
  try {
    if (isFeed(text)) return readFeed(text, file.url, file.name);
    return isCsv(text, file) ? { document: fileDocument(renderCsv(text), { title: file.name }) } : {};
  } catch (error) {
    const message = `This is the file's own text, because it could not be converted: ${oneLine(messageOf(error), 200)}`;
    return { warnings: [{ code: "unsupported_option", message }] };
  }
}
