import { CONTENT_LIMITS, overLimit } from "../limits.js";

const MB = 1024 * 1024;

/**
 * Runs PDF.js with a cap on what it decompresses. It has no such option, and byte arrays are outside a
 * worker's heap limit. Without `DecompressionStream` it decodes every filter into arrays that it doubles as
 * needed, so capping those stops a bomb however it is nested or encrypted. This swaps globals, so it may
 * run only in the extraction worker, which does one job at a time.
 *
 * PDF.js recovers from most errors, so `work` is given `check`, which throws once the cap has been met.
 */
export async function metered<T>(work: (check: () => void) => Promise<T>): Promise<T> {
  const originals = { Uint8Array, DecompressionStream };
  let allocated = 0;
  let excess: Error | undefined;
  const check = (): void => {
    if (excess) throw excess;
  };
  const capped: Uint8ArrayConstructor = new Proxy(Uint8Array, {
    construct(target, args, subclass) {
      const [length] = args;
      if (typeof length === "number" && length >= MB) {
        const { pdfStreamMb, pdfStreamsMb } = CONTENT_LIMITS;
        // Half of a doubled array replaces the one before it.
        allocated += length / 2;
        if (length > pdfStreamMb * MB) excess ??= overLimit(pdfStreamMb, "MB in one compressed stream");
        if (allocated > pdfStreamsMb * MB) excess ??= overLimit(pdfStreamsMb, "MB in compressed streams");
        check();
      }
      return Reflect.construct(target, args, subclass === capped ? target : subclass);
    },
  });
  Object.assign(globalThis, { Uint8Array: capped, DecompressionStream: undefined });
  try {
    return await work(check).finally(check);
  } finally {
    Object.assign(globalThis, originals);
  }
}
