import { constants, inflateSync } from "node:zlib";
import { CONTENT_LIMITS, overLimit } from "../limits.js";

const MB = 1024 * 1024;
const { pdfStreamMb, pdfStreamsMb } = CONTENT_LIMITS;

/**
 * Runs PDF.js with a cap on what it decompresses. It has no such option, and byte arrays are outside a
 * worker's heap limit. It decodes through `DecompressionStream`, or else into arrays that it doubles as
 * needed, so capping both stops a bomb however it is nested or encrypted. This swaps globals, so it may run
 * only in the extraction worker, which does one job at a time.
 *
 * PDF.js recovers from most errors, so `work` is given `check`, which throws once the cap has been met.
 */
export async function withDecompressionLimit<T>(work: (check: () => void) => Promise<T>): Promise<T> {
  const originals = { Uint8Array, DecompressionStream };
  let allocated = 0;
  let excess: Error | undefined;
  const check = (): void => {
    if (excess) throw excess;
  };
  const count = (bytes: number): void => {
    allocated += bytes;
    if (bytes > pdfStreamMb * MB) excess ??= overLimit(pdfStreamMb, "MB in one compressed stream");
    if (allocated > pdfStreamsMb * MB) excess ??= overLimit(pdfStreamsMb, "MB in compressed streams");
    check();
  };

  const CappedArray: Uint8ArrayConstructor = new Proxy(Uint8Array, {
    construct(target, args, subclass) {
      if (typeof args[0] === "number" && args[0] >= MB) count(args[0]);
      return Reflect.construct(target, args, subclass === CappedArray ? target : subclass);
    },
  });

  /** PDF.js writes a whole stream at once, and uses its own decoders for what this one rejects. */
  class CappedInflater extends TransformStream<Uint8Array, Uint8Array> {
    constructor() {
      super({
        transform(stream, output) {
          check();
          try {
            output.enqueue(
              inflateSync(stream, { maxOutputLength: pdfStreamMb * MB, finishFlush: constants.Z_SYNC_FLUSH }),
            );
          } catch (error) {
            if ((error as NodeJS.ErrnoException).code === "ERR_BUFFER_TOO_LARGE")
              count(Number.POSITIVE_INFINITY);
            throw error;
          }
        },
      });
    }
  }

  Object.assign(globalThis, { Uint8Array: CappedArray, DecompressionStream: CappedInflater });
  try {
    return await work(check).finally(check);
  } finally {
    Object.assign(globalThis, originals);
  }
}
