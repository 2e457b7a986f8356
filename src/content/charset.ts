import { isUtf8 } from "node:buffer";
import { mediaKind, mediaType } from "./media.js";

/** The standard looks at 1024 bytes, but browsers also heed a meta tag late in a long head. */
const DECLARATION_BYTES = 64 * 1024;

/**
 * The encoding of a body, by the first of: its BOM, the header's charset, a meta tag, an XML declaration.
 * With none it is UTF-8 if it is valid as that, and otherwise windows-1252.
 */
export async function encodingOf(bytes: Uint8Array, contentType: string | undefined): Promise<string> {
  const label = /;\s*charset\s*=\s*["']?([\w.:-]+)/i.exec(contentType ?? "")?.[1];
  const isValid = isUtf8(bytes);
  if (isValid && /^utf-?8$/i.test(label ?? "")) return "UTF-8";
  const { getEncoding } = await import("encoding-sniffer/sniffer");
  // In plain text, JSON or Markdown, a meta tag is only being quoted.
  const isMarkup = mediaKind(contentType, bytes) === "html" || /xml$|^$/.test(mediaType(contentType));
  return getEncoding(bytes, {
    maxBytes: isMarkup ? DECLARATION_BYTES : 3,
    transportLayerEncodingLabel: label,
    defaultEncoding: isValid ? "UTF-8" : "windows-1252",
  });
}

/** A body as text, without its BOM. Bytes that its encoding does not have become U+FFFD. */
export async function decodeText(bytes: Uint8Array, contentType: string | undefined): Promise<string> {
  const encoding = await encodingOf(bytes, contentType);
  // The standard has no decoder for "replacement", its name for a few encodings that it retired.
  if (/^(utf-8|replacement)$/i.test(encoding)) return new TextDecoder().decode(bytes);
  // Node's own decoders differ from a browser's for windows-1252, EUC-KR, Big5 and others.
  const { decodeBuffer } = await import("encoding-sniffer");
  return decodeBuffer(Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length), { userEncoding: encoding });
}
