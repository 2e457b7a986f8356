import type { Format } from "@firecrawl/anydoc-wasm";
import { isSearchwrightError } from "../../core/errors.js";
import type { FileInput, Reader } from "../document.js";
import { damaged, encrypted, type FileContent, fileDocument, ownTitle, unreadable } from "../file.js";
import { incompleteContent } from "../incomplete.js";
import { mediaKind, unsupportedContent } from "../media.js";
import { renderHtml } from "../render-html.js";
import { parseOffice } from "./anydoc.js";
import { Archive } from "./archive.js";
import { EPUB_CONTAINER, readEpub } from "./epub.js";
import { metadataOf } from "./metadata.js";
import { prepare } from "./prepare.js";
import { toHtml } from "./to-html.js";
import { renderWorkbook } from "./workbook.js";

const OOXML = "application/vnd.openxmlformats-officedocument";
const OPENDOCUMENT = "application/vnd.oasis.opendocument";
const MEDIA_TYPES: Partial<Record<Format, string>> = {
  docx: `${OOXML}.wordprocessingml.document`,
  xlsx: `${OOXML}.spreadsheetml.sheet`,
  pptx: `${OOXML}.presentationml.presentation`,
  odt: `${OPENDOCUMENT}.text`,
  ods: `${OPENDOCUMENT}.spreadsheet`,
  odp: `${OPENDOCUMENT}.presentation`,
  doc: "application/msword",
  ppt: "application/vnd.ms-powerpoint",
  rtf: "application/rtf",
};

/** The formats that are not XML, which `prepare` cannot correct. */
const OLDER_FORMAT = incompleteContent(
  "In this file format, raised, hidden and deleted text is read like any other (10⁶ as 106), and tables " +
    "on slides and text boxes may be lost. Check numbers against a PDF or a newer format, if there is one.",
);
/** The name of the stream in which Office stores an OOXML file that has a password. */
const ENCRYPTED_PACKAGE = Buffer.from("EncryptedPackage", "utf16le");

function parse(
  bytes: Uint8Array,
  { url, contentType }: FileInput,
): Pick<FileContent, "content" | "contentType"> {
  const { format, document } = parseOffice(bytes) ?? {};
  const type = format && MEDIA_TYPES[format];
  if (!document || !type) {
    if (Buffer.from(bytes).includes(ENCRYPTED_PACKAGE)) throw encrypted("document");
    if (mediaKind(contentType) === "office") throw new Error("its bytes are not those of its type");
    throw unsupportedContent(url, contentType);
  }
  const isWorkbook = format === "xlsx" || format === "ods";
  return { content: isWorkbook ? renderWorkbook(document) : renderHtml(toHtml(document)), contentType: type };
}

async function contentOf(file: FileInput): Promise<FileContent> {
  if (String.fromCharCode(...file.bytes.subarray(0, 2)) !== "PK") {
    const { content, contentType } = parse(file.bytes, file);
    // anydoc has one name for both of Excel's formats.
    const type = contentType === MEDIA_TYPES.xlsx ? "application/vnd.ms-excel" : contentType;
    return { content, contentType: type, metadata: {}, warnings: [{ ...OLDER_FORMAT }] };
  }
  const archive = await Archive.open(file.bytes);
  if (archive.has(EPUB_CONTAINER)) return readEpub(archive);
  const { bytes, warnings } = await prepare(archive);
  if (archive.has("xl/workbook.bin")) warnings.push({ ...OLDER_FORMAT });
  const properties = await archive.optionalXml(archive.has("meta.xml") ? "meta.xml" : "docProps/core.xml");
  return { ...parse(bytes, file), metadata: metadataOf(properties), warnings };
}

/** Word, Excel, PowerPoint, OpenDocument, RTF and EPUB. The bytes say which it is. */
export const readOffice: Reader = async (file) => {
  const { content, metadata, contentType, warnings } = await contentOf(file).catch((error: unknown) => {
    throw isSearchwrightError(error) ? error : damaged("document", error);
  });
  if (!content.text.trim()) {
    const reasons = warnings.map(({ message }) => message);
    throw unreadable(
      ["The document has no text that can be read: it is empty, or holds only images.", ...reasons].join(" "),
    );
  }
  const heading = content.markdown.startsWith("# ") && content.text.slice(0, 1000).split("\n")[0];
  const title = ownTitle(metadata.title) || heading || file.name;
  return { document: fileDocument(content, { ...metadata, title }), contentType, warnings };
};
