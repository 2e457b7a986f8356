import type { IncomingMessage } from "node:http";
import { pipeline, Readable, type Transform } from "node:stream";
import zlib from "node:zlib";
import { tooLarge } from "../../content/media.js";
import { createError } from "../../core/advice.js";
import { PAGE_LIMITS } from "../../core/limits.js";
import { onAbort } from "../../core/util/time.js";
import { networkError } from "../failures.js";

type Chunks = AsyncIterable<Buffer>;

/** What can be asked for in `Accept-Encoding`. */
export const ENCODINGS = "gzip, deflate, br";

/** Browsers accept a compressed stream that lacks its trailer, and servers have come to rely on it. */
const LENIENT = { finishFlush: zlib.constants.Z_SYNC_FLUSH };

const DECODERS = new Map<string, (firstByte: number) => Transform>([
  ["gzip", () => zlib.createGunzip(LENIENT)],
  ["x-gzip", () => zlib.createGunzip(LENIENT)],
  // "deflate" is sent both with the zlib header that the standard asks for and without it.
  ["deflate", (first) => ((first & 15) === 8 ? zlib.createInflate(LENIENT) : zlib.createInflateRaw(LENIENT))],
  ["br", () => zlib.createBrotliDecompress({ finishFlush: zlib.constants.BROTLI_OPERATION_FLUSH })],
]);

// Some servers send zstd unasked. Node has it from 22.15.
const { createZstdDecompress } = zlib as { createZstdDecompress?: () => Transform };

const MAX_LAYERS = 3;

/** A reply's body, decompressed only as fast as it is read, and failing once it passes the largest page limit. */
export function bodyOf(reply: IncomingMessage, url: URL, signal?: AbortSignal): ReadableStream<Uint8Array> {
  const chunks = decoded(reply, url);
  let detach = (): void => {};
  let isAwaited = false;
  // Callers often leave a body unread, which must neither keep Node alive nor hold a socket for ever.
  const setAwaited = (value: boolean): void => {
    isAwaited = value;
    if (reply.socket?.pending === false) reply.socket[value ? "ref" : "unref"]();
  };
  setAwaited(false);
  reply.on("timeout", () => isAwaited || reply.socket?.destroy());
  const release = (): void => {
    detach();
    // An untouched reply that has arrived whole leaves its connection fit for the next request.
    if (reply.complete && !reply.readableDidRead) reply.resume();
    else reply.destroy();
    chunks.return().catch(() => {});
  };
  const source: UnderlyingDefaultSource<Uint8Array> = {
    start(controller) {
      detach = onAbort(signal, () => {
        controller.error(signal?.reason);
        release();
      });
    },
    async pull(controller) {
      try {
        setAwaited(true);
        const { done, value } = await chunks.next();
        setAwaited(false);
        if (!done) return controller.enqueue(value);
        controller.close();
      } catch (error) {
        controller.error(networkError(url.host, error));
      }
      release();
    },
    cancel: release,
  };
  return new ReadableStream(source, { highWaterMark: 0 });
}

async function* decoded(reply: IncomingMessage, url: URL): AsyncGenerator<Buffer, void> {
  const names = (reply.headers["content-encoding"] ?? "").toLowerCase().split(/[\s,]+/);
  // Labels that name no compression, such as "utf-8" or "none", are ignored, as they are by browsers.
  const layers = names
    .reverse()
    .flatMap((name) => (name === "zstd" ? createZstdDecompress : DECODERS.get(name)) ?? []);
  const fact = `${url.host} compressed its reply in a way not asked for.`;
  if (layers.length > MAX_LAYERS) throw createError("unsupported_content", fact, []);
  if (names.includes("zstd") && !createZstdDecompress) {
    throw createError("network_error", fact, ["use a driver with a browser"], { retryable: false });
  }
  let chunks = limited(reply, url);
  for (const decoder of layers) chunks = limited(inflated(chunks, decoder), url);
  yield* chunks;
}

async function* inflated(source: Chunks, decoder: (firstByte: number) => Transform): Chunks {
  const iterator = source[Symbol.asyncIterator]();
  const first = await iterator.next();
  if (first.done) return;
  const inflater = decoder(first.value[0] ?? 0);
  inflater.write(first.value);
  yield* pipeline(Readable.from({ [Symbol.asyncIterator]: () => iterator }), inflater, () => {});
}

async function* limited(source: Chunks, url: URL): Chunks {
  let size = 0;
  for await (const chunk of source) {
    size += chunk.length;
    if (size > PAGE_LIMITS.pdfBytes) throw tooLarge(`${url.origin}${url.pathname}`, PAGE_LIMITS.pdfBytes);
    yield chunk;
  }
}
