import { isAscii, isUtf8 } from "node:buffer";
import { nextTurn } from "../core/util/turns.js";
import { mediaKind, mediaType } from "./media.js";

/** The standard looks at 1024 bytes, but browsers also heed a meta tag late in a long head. */
const DECLARATION_BYTES = 64 * 1024;
/** Decoded at a time, between turns of the event loop. */
const SLICE_BYTES = 1024 * 1024;

/** Text begins with ASCII as a rule, so UTF-16 without a BOM shows by a zero in its first pair of bytes. */
function defaultEncoding(bytes: Uint8Array): string {
  if (bytes.subarray(0, 2).includes(0)) return bytes[0] === 0 ? "UTF-16BE" : "UTF-16LE";
  return isUtf8(bytes) ? "UTF-8" : "windows-1252";
}

function snifferOptions(bytes: Uint8Array, contentType: string | undefined) {
  // Plain text only quotes a meta tag, and a page that was converted to UTF-8 often keeps its old one.
  const isMarkup = mediaKind(contentType, bytes) === "html" || /xml$|^$/.test(mediaType(contentType));
  return {
    maxBytes: isMarkup && (isAscii(bytes) || !isUtf8(bytes)) ? DECLARATION_BYTES : 3,
    transportLayerEncodingLabel: /;\s*charset\s*=\s*["']?([\w.:-]+)/i.exec(contentType ?? "")?.[1],
    defaultEncoding: defaultEncoding(bytes),
  };
}

/**
 * The encoding that `decodeText` uses, where a browser has to be told: it never guesses UTF-8, for one. Undefined
 * for an undeclared legacy encoding, which Chromium guesses better than the default here.
 */
export async function charsetOverride(bytes: Uint8Array, contentType?: string): Promise<string | undefined> {
  const { getEncoding } = await import("encoding-sniffer/sniffer");
  const options = snifferOptions(bytes, contentType);
  const encoding = getEncoding(bytes, options);
  const { transportLayerEncodingLabel } = options;
  return encoding === getEncoding(bytes, { transportLayerEncodingLabel }) ? undefined : encoding;
}

/** Decodes by the BOM, the header's charset, a meta tag or an XML declaration. Invalid bytes become U+FFFD. */
export async function decodeText(bytes: Uint8Array, contentType: string | undefined): Promise<string> {
  // Node's own decoders differ from a browser's for windows-1252, EUC-KR, Big5 and others.
  const { DecodeStream } = await import("encoding-sniffer");
  const buffer = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  try {
    const decoder = new DecodeStream(snifferOptions(bytes, contentType));
    const parts = decoder.toArray();
    for (let start = 0; start < buffer.length; start += SLICE_BYTES) {
      if (start > 0) await nextTurn();
      decoder.write(buffer.subarray(start, start + SLICE_BYTES));
    }
    decoder.end();
    return (await parts).join("");
  } catch {
    return buffer.toString(); // A retired encoding, such as ISO-2022-KR, has no decoder.
  }
}
