import { readFile } from "node:fs/promises";
import { getResolvedPDFJS } from "unpdf";
import { isSearchwrightError } from "../../core/errors.js";
import { damaged, encrypted } from "../file.js";
import { withDecompressionLimit } from "./decompression-limit.js";

type PdfJs = Awaited<ReturnType<typeof getResolvedPDFJS>>;
export type Pdf = Awaited<ReturnType<PdfJs["getDocument"]>["promise"]>;
export type Operators = PdfJs["OPS"];

interface OpenPdf {
  pdf: Pdf;
  operators: Operators;
  /** Throws once a limit on decompression has been met. */
  check(): void;
  /** Whether PDF.js has skipped damaged content since the last call. */
  takeDamage(): boolean;
}

/** Gives PDF.js the standard character maps of CJK fonts, which the build copies beside the worker. */
class CharacterMaps {
  async fetch({ kind, filename }: { kind: string; filename: string }): Promise<Uint8Array> {
    if (kind !== "cMapUrl" || !/^[\w-]+\.bcmap$/.test(filename))
      throw new Error(`${filename} is not included.`);
    return new Uint8Array(await readFile(new URL(`cmaps/${filename}`, import.meta.url)));
  }
}

const OPTIONS = {
  BinaryDataFactory: CharacterMaps,
  disableFontFace: true,
  isEvalSupported: false,
  maxImageSize: 0,
  useSystemFonts: true,
  useWasm: false,
  useWorkerFetch: false,
  verbosity: 1,
};

/** PDF.js reports content that it skips only in a warning on the console. */
const DAMAGE_WARNING = /ignoring (errors during|XObject|sub-stream)|Invalid stream/;

/** PDF.js needs this to load a font, and Node 20 does not have it. */
function addTransferToFixedLength(): void {
  if ("transferToFixedLength" in ArrayBuffer.prototype) return;
  Object.defineProperty(ArrayBuffer.prototype, "transferToFixedLength", {
    value(this: ArrayBuffer, length: number) {
      return this.slice(0, length);
    },
  });
}

/** Opens a PDF for `work`. This changes globals, so it may run only in a worker that does one job at a time. */
export async function withPdf<T>(bytes: Uint8Array, work: (open: OpenPdf) => Promise<T>): Promise<T> {
  addTransferToFixedLength();
  const { getDocument, OPS } = await getResolvedPDFJS();
  const { warn } = console;
  let isDamaged = false;
  const takeDamage = (): boolean => {
    const result = isDamaged;
    isDamaged = false;
    return result;
  };
  console.warn = (message: unknown) => {
    isDamaged ||= DAMAGE_WARNING.test(String(message));
  };
  const data = new Uint8Array(bytes);
  try {
    return await withDecompressionLimit(async (check) => {
      const task = getDocument({ data, ...OPTIONS });
      try {
        return await work({ pdf: await task.promise, operators: OPS, check, takeDamage });
      } finally {
        await task.destroy();
      }
    });
  } catch (error) {
    if (isSearchwrightError(error)) throw error;
    throw (error as Error | undefined)?.name === "PasswordException"
      ? encrypted("PDF")
      : damaged("PDF", error);
  } finally {
    console.warn = warn;
  }
}
