import { SearchwrightError } from "../core/errors.js";
import { PAGE_LIMITS } from "../core/limits.js";
import { describeValue } from "../core/util/describe-value.js";

/** How a body is read. `unknown` means that only its first bytes can tell, and none were given. */
export type MediaKind = "html" | "pdf" | "office" | "text" | "json" | "markdown" | "unsupported" | "unknown";

/** How many of a body's first bytes `mediaKind` looks at. */
export const SNIFF_BYTES = 1024;

const KINDS: [RegExp, MediaKind][] = [
  [/^(text\/html|application\/xhtml\+xml)$/, "html"],
  [/^(application|text)\/(x-)?(pdf|acrobat)$/, "pdf"],
  [/^(application|text)\/(x-|.+\+)?json$/, "json"],
  [/^(text|application)\/(x-)?(web-)?(markdown|md)$/, "markdown"],
  [/^application\/vnd\.(openxmlformats-officedocument\.|ms-(word|excel|powerpoint))/, "office"],
  [/^application\/vnd\.oasis\.opendocument\.(text|spreadsheet|presentation)(-template)?$/, "office"],
  [/^application\/((x-)?(msword|(ms-?)?excel|mspowerpoint|rtf)|epub\+zip)$|^text\/rtf$/, "office"],
  [/^text\/event-stream$/, "unsupported"],
  [/^text\/|^application\/(.+\+)?(xml|yaml)$/, "text"],
  [
    /^application\/(x-)?(javascript|ecmascript|typescript|ndjson|jsonl|yaml|toml|csv|sql|sh|tex|bibtex)$/,
    "text",
  ],
  // What servers say when they do not know, or want a browser to save the file.
  [/^$|\/(x-)?(octet-stream|(force-)?download|unknown|binary|\*)$/, "unknown"],
];

/** A ZIP file whose first part is one of OOXML, OpenDocument or EPUB. Its name follows a header of 30 bytes. */
const OFFICE_ZIP =
  /^PK.{28}(mimetype|\[Content_Types\]|(_rels|docProps|customXml|word|xl|ppt|OEBPS|EPUB|Configurations2|Thumbnails)\/|(content|meta|styles|settings|META-INF\/(container|manifest))\.xml)/s;
/** The start of a compound file, which holds Office's older formats and its encrypted files. */
const COMPOUND_FILE = "\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1";
/** The start of a PNG, JPEG, GIF, gzip or ZIP file, which servers also send under the type of a page. */
const BINARY_FILE = ["\x89PNG\r\n", "\xff\xd8\xff", "GIF87a", "GIF89a", "\x1f\x8b\x08", "PK\x03\x04"];
/** How many bytes are enough to know a PDF or an office file under any type. */
export const SIGNATURE_BYTES = 64;

/** The type and subtype of a `Content-Type` header, in lower case; "" if it has none. */
export function mediaType(contentType: string | undefined): string {
  return /^\s*([\w.+*-]+\/[\w.+*-]+)/.exec(contentType ?? "")?.[1]?.toLowerCase() ?? "";
}

/** Whether a browser parses a page of this type as XML. */
export function isXhtml(contentType: string | undefined): boolean {
  return mediaType(contentType) === "application/xhtml+xml";
}

/** Whether a browser gave up on XHTML that is not well-formed, and rendered its report in place of the rest. */
export function isXmlErrorPage(contentType: string | undefined, renderedHtml: string): boolean {
  return isXhtml(contentType) && renderedHtml.includes("<parsererror");
}

/** How to read a body, from its `Content-Type` and, where they are at hand, its first bytes. */
export function mediaKind(contentType: string | undefined, start?: Uint8Array): MediaKind {
  const type = mediaType(contentType);
  const declared = KINDS.find(([pattern]) => pattern.test(type))?.[1] ?? "unsupported";
  if (!start) return declared;
  const head = String.fromCharCode(...start.subarray(0, SNIFF_BYTES));
  const text = head.replace(/^(\xef\xbb\xbf)?\s*/, "");
  if (/^%PDF-\d/.test(text)) return "pdf";
  // A link to a PDF often answers with a sign-in or error page under the same type.
  if (declared === "pdf") return looksLikeHtml(text) && !head.includes("%PDF-") ? "html" : "pdf";
  if (OFFICE_ZIP.test(head)) return "office";
  const isCompoundFile = head.startsWith(COMPOUND_FILE);
  if (declared === "unknown" && isCompoundFile) return "office";
  // Servers also give Office's types to sign-in pages, and Excel's to CSV.
  if (declared === "office" && (isCompoundFile || /^(\{\\rtf|$)/.test(text))) return "office";
  if (declared !== "unknown" && declared !== "office") {
    return BINARY_FILE.some((signature) => head.startsWith(signature)) ? "unsupported" : declared;
  }
  if (looksLikeHtml(text)) return "html";
  if (/^(\xff\xfe|\xfe\xff)/.test(head)) return "text";
  if (start.subarray(0, SNIFF_BYTES).some(isBinary)) {
    if (head.includes("%PDF-")) return "pdf";
    return declared === "office" ? "office" : "unsupported";
  }
  return /^(\{\s*["}]|\[\s*[{["\]])/.test(text) ? "json" : "text";
}

function looksLikeHtml(text: string): boolean {
  return /^(<\?xml[^>]*>\s*)?<(!doctype html|!--|(html|head|body|meta|title|script|style|div|table|h1|p)[\s>])/i.test(
    text,
  );
}

/** The control codes that text does not use: all but tab, line ends, form feed and escape. */
function isBinary(byte: number): boolean {
  return byte < 32 && ![9, 10, 12, 13, 27].includes(byte);
}

/** The most bytes that a body of this kind may have, after decompression. */
export function byteLimit(kind: MediaKind): number {
  return ["pdf", "office", "unknown"].includes(kind) ? PAGE_LIMITS.pdfBytes : PAGE_LIMITS.documentBytes;
}

/** The error for a body that cannot be read. */
export function unsupportedContent(url: string, contentType: string | undefined): SearchwrightError {
  const type = mediaType(contentType).slice(0, 100);
  const isMislabelled = !["unsupported", "unknown"].includes(mediaKind(contentType));
  return new SearchwrightError(
    "unsupported_content",
    `${describeValue(url)} is ${isMislabelled ? `binary data labelled ${type}` : type || "binary data"}, which cannot be read as a page. HTML, PDF, Office, OpenDocument, EPUB and text files can.`,
  );
}

/** The error for a body of more than `limit` bytes. */
export function tooLarge(url: string, limit: number): SearchwrightError {
  const mebibytes = Number((limit / 2 ** 20).toFixed(1));
  return new SearchwrightError(
    "too_large",
    `${describeValue(url)} is larger than the limit of ${mebibytes} MiB. Look for a smaller version, or a part of it.`,
  );
}
