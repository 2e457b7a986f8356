import { posix } from "node:path";
import { buffer } from "node:stream/consumers";
import { crc32 } from "node:zlib";
import yauzl, { type Entry, type ZipFile } from "yauzl";
import { percentDecoded } from "../../core/util/urls.js";
import { decodeText } from "../charset.js";
import { encrypted } from "../file.js";
import { CONTENT_LIMITS, overLimit } from "../limits.js";

const { archiveEntries, unpackedMb } = CONTENT_LIMITS;

/** The name of the part that `href` names in the part `from`. */
export function resolvePart(from: string, href = ""): string {
  return posix.resolve("/", posix.dirname(from), percentDecoded(href.replace(/#.*/, ""))).slice(1);
}

/** A ZIP file whose parts are unpacked on request, within one limit for all of them. */
export class Archive {
  #unpacked = 0;

  private constructor(
    private readonly zip: ZipFile,
    private readonly entries: Map<string, Entry>,
  ) {}

  static async open(bytes: Uint8Array): Promise<Archive> {
    const file = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
    const zip = await yauzl.fromBufferPromise(file);
    if (zip.entryCount > archiveEntries) throw overLimit(archiveEntries, "parts");
    const entries = new Map<string, Entry>();
    for await (const entry of zip.eachEntry()) entries.set(entry.fileName, entry);
    return new Archive(zip, entries);
  }

  get names(): string[] {
    return [...this.entries.keys()];
  }

  has(name: string): boolean {
    return this.entries.has(name);
  }

  /** It throws for a part that is missing, or whose size or checksum is not the declared one. */
  async bytes(name: string): Promise<Buffer> {
    const entry = this.entries.get(name);
    if (!entry) throw new Error(`${name} is missing`);
    if (entry.isEncrypted()) throw encrypted("document");
    this.#unpacked += entry.uncompressedSize;
    if (this.#unpacked > unpackedMb * 2 ** 20) throw overLimit(unpackedMb, "MB once unpacked");
    const bytes = await buffer(await this.zip.openReadStreamPromise(entry));
    if (crc32(bytes) !== entry.crc32) throw new Error(`${name} has a wrong checksum`);
    return bytes;
  }

  /** The text of an XML part, without the declaration of an encoding that it no longer has. */
  async xml(name: string): Promise<string> {
    return (await decodeText(await this.bytes(name), "application/xml")).replace(/^<\?xml\s[^>]*>/, "");
  }

  /** The same for a part that a file may lack: empty if it does. */
  async optionalXml(name: string): Promise<string> {
    return this.has(name) ? this.xml(name) : "";
  }
}
