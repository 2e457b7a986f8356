const HEADER_BYTES = 8;
const MEMORY_SECTION = 5;
const PAGES_PER_MB = 16;

/** An unsigned LEB128 number, and the offset after it. */
function readNumber(bytes: Uint8Array, start: number): [value: number, end: number] {
  let value = 0;
  for (let offset = start; ; offset++) {
    const byte = bytes[offset] ?? 0;
    value += (byte & 127) * 128 ** (offset - start);
    if (byte < 128) return [value, offset + 1];
  }
}

function numberBytes(value: number): number[] {
  return value < 128 ? [value] : [(value & 127) | 128, ...numberBytes(value >>> 7)];
}

/**
 * A WebAssembly module with a maximum declared for its one memory. That memory is outside a worker's heap
 * limit, and V8's own flag for it would apply to the whole process.
 */
export function withMemoryLimit(module: Uint8Array, megabytes: number): Uint8Array<ArrayBuffer> {
  for (let offset = HEADER_BYTES; offset < module.length; ) {
    const [size, start] = readNumber(module, offset + 1);
    if (module[offset] === MEMORY_SECTION) {
      // The section holds the number of memories, a flag that says whether there is a maximum, and the sizes.
      const [minimum] = readNumber(module, start + 2);
      const content = [1, 1, ...numberBytes(minimum), ...numberBytes(megabytes * PAGES_PER_MB)];
      const section = Uint8Array.of(MEMORY_SECTION, content.length, ...content);
      return Buffer.concat([module.subarray(0, offset), section, module.subarray(start + size)]);
    }
    offset = start + size;
  }
  throw new Error("The WebAssembly module declares no memory.");
}
