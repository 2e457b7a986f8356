/* The extension runs this file too, so it uses only what Node and Chrome share. */

import {
  byteLimit,
  type MediaKind,
  mediaKind,
  SIGNATURE_BYTES,
  SNIFF_BYTES,
  tooLarge,
  unsupportedContent,
} from "../../content/media.js";
import { LINK_BODY_BYTES } from "../../core/limits.js";
import { waitUpTo, withTimeout } from "../../core/util/time.js";

type Bytes = Uint8Array<ArrayBuffer>;
type BodyReader = ReadableStreamDefaultReader<Uint8Array>;

/** How long to wait for the first bytes of a response that its headers rule out: it may be a mislabelled file. */
const PEEK_MS = 1000;
/** How long to wait for more after a page's last tag. Some servers never end the response. */
const AFTER_END_MS = 2000;

/** Reads a body of a supported type and size. Any other is rejected after its first bytes. */
export function download(response: Response, url: string): Promise<{ kind: MediaKind; bytes: Bytes }> {
  const contentType = response.headers.get("content-type") ?? undefined;
  const declaredSize = Number(response.headers.get("content-length"));
  const rejection = (kind: MediaKind, size: number): Error | undefined => {
    if (kind === "unsupported") return unsupportedContent(url, contentType);
    return size > byteLimit(kind) ? tooLarge(url, byteLimit(kind)) : undefined;
  };
  return withReader(response, async (reader) => {
    const isPage = mediaKind(contentType) === "html";
    const early = rejection(mediaKind(contentType), declaredSize);
    const start = await (early
      ? withTimeout({ ms: PEEK_MS, onTimeout: () => early }, () => readPast(reader, SIGNATURE_BYTES))
      : readPast(reader, SNIFF_BYTES, [], isPage));
    const kind = mediaKind(contentType, join(start));
    const chunks = rejection(kind, declaredSize)
      ? start
      : await readPast(reader, byteLimit(kind), start, isPage);
    const late = rejection(kind, Math.max(declaredSize || 0, sizeOf(chunks)));
    if (late) throw late;
    return { kind, bytes: join(chunks) };
  });
}

/** Reads the start of a body of any type: by default, enough to find a redirect link's target. */
export function downloadStart(response: Response, limit = LINK_BODY_BYTES): Promise<Bytes> {
  return withReader(response, async (reader) => join(await readPast(reader, limit)).subarray(0, limit));
}

async function withReader<T>(response: Response, read: (reader: BodyReader) => Promise<T>): Promise<T> {
  const reader = (response.body ?? new Blob([]).stream()).getReader();
  try {
    return await read(reader);
  } finally {
    reader.cancel().catch(() => {});
  }
}

/** Adds to `chunks` until they hold more than `limit` bytes or the body ends. */
async function readPast(
  reader: BodyReader,
  limit: number,
  chunks: Uint8Array[] = [],
  isPage = false,
): Promise<Uint8Array[]> {
  for (let size = sizeOf(chunks); size <= limit; ) {
    const reading = reader.read();
    const { value } =
      (await (isPage && endsPage(chunks.at(-1)) ? waitUpTo(AFTER_END_MS, reading) : reading)) ?? {};
    if (!value) return reader.cancel().then(() => chunks);
    chunks.push(value);
    size += value.length;
  }
  return chunks;
}

function endsPage(chunk: Uint8Array | undefined): boolean {
  return chunk !== undefined && /<\/html>\s*$/i.test(String.fromCharCode(...chunk.subarray(-64)));
}

function sizeOf(chunks: Uint8Array[]): number {
  return chunks.reduce((sum, chunk) => sum + chunk.length, 0);
}

/** Not `Buffer.concat`, whose result can share its memory and so cannot be handed to a worker. */
function join(chunks: Uint8Array[]): Bytes {
  const bytes = new Uint8Array(sizeOf(chunks));
  let offset = 0;
  for (const chunk of chunks) {
    bytes.set(chunk, offset);
    offset += chunk.length;
  }
  return bytes;
}
