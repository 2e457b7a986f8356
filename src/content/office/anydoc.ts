import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import {
  type ConvertErrorCode,
  type Document,
  type Format,
  formatFromBytes,
  initSync,
  toDocument,
} from "@firecrawl/anydoc-wasm";
import { createError } from "../../core/advice.js";
import { messageOf } from "../../core/errors.js";
import { damaged, encrypted } from "../file.js";
import { CONTENT_LIMITS, overLimit } from "../limits.js";
import { retireWorker } from "../retirement.js";
import { oneLine } from "../text.js";
import { withMemoryLimit } from "./wasm-memory.js";

const MB = 2 ** 20;
/** A worker whose instance has grown past this is not kept for the next job. */
const MAX_IDLE_MB = 128;
const { wasmMemoryMb } = CONTENT_LIMITS;

let memory: WebAssembly.Memory | undefined;

function instantiate(): WebAssembly.Memory {
  const path = createRequire(import.meta.url).resolve("@firecrawl/anydoc-wasm/anydoc_wasm_bg.wasm");
  return initSync({ module: withMemoryLimit(readFileSync(path), wasmMemoryMb) }).memory;
}

function failure(error: unknown, usedMb: number): Error {
  // A failed allocation ends in a trap, as a panic does. Arrays double, so one can fail well below the limit.
  if (error instanceof WebAssembly.RuntimeError && usedMb > wasmMemoryMb / 3) {
    return overLimit(wasmMemoryMb, "MB of content once parsed");
  }
  const { code } = error as { code?: ConvertErrorCode };
  if (code === "encrypted") return encrypted("document");
  if (code !== "resourceLimit") return damaged("document", error);
  const fact = `The document is too large to read (${oneLine(messageOf(error), 150)}).`;
  return createError("too_large", fact, ["look for a smaller version of it"]);
}

/** Parses a file with anydoc. It gives nothing for bytes that are in none of its formats. */
export function parseOffice(bytes: Uint8Array): { format: Format; document: Document } | undefined {
  memory ??= instantiate();
  try {
    const format = formatFromBytes(bytes);
    return format && { format, document: toDocument(bytes, format) };
  } catch (error) {
    // A trap leaves the instance in an unknown state.
    if (!(error instanceof Error && "code" in error)) retireWorker();
    throw failure(error, memory.buffer.byteLength / MB);
  } finally {
    if (memory.buffer.byteLength > MAX_IDLE_MB * MB) retireWorker();
  }
}
