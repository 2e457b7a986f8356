/* The extension runs this file too, so it uses only what Node and Chrome share. */

import {
  byteLimit,
  type MediaKind,
  mediaKind,
  SNIFF_BYTES,
  tooLarge,
  unsupportedContent,
} from "../../content/media.js";
import { LINK_BODY_BYTES } from "../../core/limits.js";
import { withTimeout } from "../../core/util/time.js";

type Bytes = Uint8Array<ArrayBuffer>;
type Reader = ReadableStreamDefaultReader<Uint8Array>;

/** How long a reply that its headers rule out has to show, by its first bytes, that it is a mislabelled PDF. */
const PEEK_MS = 1000;

/** Reads a body that can be read as a page. Of any other it takes only enough to be sure. */
export function download(response: Response, url: string): Promise<{ kind: MediaKind; bytes: Bytes }> {
  const contentType = response.headers.get("content-type") ?? undefined;
  const promised = Number(response.headers.get("content-length"));
  const objection = (kind: MediaKind, size: number): Error | undefined => {
    if (kind === "unsupported") return unsupportedContent(url, contentType);
    return size > byteLimit(kind) ? tooLarge(url, byteLimit(kind)) : undefined;
  };
  return reading(response, async (reader) => {
    const early = objection(mediaKind(contentType), promised);
    const start = await (early
      ? withTimeout({ ms: PEEK_MS, onTimeout: () => early }, () => readPast(reader, "%PDF-".length))
      : readPast(reader, SNIFF_BYTES));
    const kind = mediaKind(contentType, join(start));
    const chunks = objection(kind, promised) ? start : await readPast(reader, byteLimit(kind), start);
    const late = objection(kind, Math.max(promised || 0, sizeOf(chunks)));
    if (late) throw late;
    return { kind, bytes: join(chunks) };
  });
}

/** As much of a body as the reply to a link needs. */
export function downloadStart(response: Response): Promise<Bytes> {
  return reading(response, async (reader) =>
    join(await readPast(reader, LINK_BODY_BYTES)).subarray(0, LINK_BODY_BYTES),
  );
}

async function reading<T>(response: Response, read: (reader: Reader) => Promise<T>): Promise<T> {
  const reader = (response.body ?? new Blob([]).stream()).getReader();
  try {
    return await read(reader);
  } finally {
    reader.cancel().catch(() => {});
  }
}

/** Adds to `chunks` until they hold more than `limit` bytes or the body ends. */
async function readPast(reader: Reader, limit: number, chunks: Uint8Array[] = []): Promise<Uint8Array[]> {
  for (let size = sizeOf(chunks); size <= limit; ) {
    const { done, value } = await reader.read();
    if (done) break;
    chunks.push(value);
    size += value.length;
  }
  return chunks;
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
