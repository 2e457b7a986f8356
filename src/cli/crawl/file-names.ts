import { hash } from "node:crypto";
import { keyOf } from "../../client/crawl/urls.js";
import { percentDecoded } from "../../core/util/urls.js";

/** In UTF-8. File systems allow 255 for a name, and Windows 260 characters for a path with the output folder. */
const MAX_NAME_BYTES = 100;
const MAX_PATH_BYTES = 160;
const WINDOWS_DEVICE = /^(con|prn|aux|nul|com\d|lpt\d)(\.|$)/;

/**
 * Two relative paths for a page's file: the plain one, and one with a hash of the URL for when another page has
 * that. They are in lower case, because Windows and macOS do not tell cases apart.
 */
export function fileNamesOf(url: URL, withHost: boolean): [plain: string, distinct: string] {
  const segments = [...(withHost ? [url.host] : []), ...url.pathname.split("/").slice(1)];
  const last = (segments.pop() || "index").replace(/\.(html?|md)$/i, "");
  const name = safeName(last + url.search);
  const folders: string[] = [];
  let left = MAX_PATH_BYTES - Buffer.byteLength(name);
  for (const segment of segments.filter(Boolean)) {
    // A folder must never have the name of a page's file, or of its temporary copy.
    const folder = safeName(segment).replace(/\.(md|tmp)$/, "-$1");
    left -= Buffer.byteLength(folder) + 1;
    if (left >= 0) folders.push(folder);
  }
  const stem = [...folders, name].join("/");
  return [`${stem}.md`, `${stem}~${hash("sha256", keyOf(url)).slice(0, 12)}.md`];
}

function safeName(segment: string): string {
  const plain = percentDecoded(segment)
    .normalize("NFKC")
    .toUpperCase()
    .toLowerCase()
    .normalize("NFC")
    .replace(/[^\p{L}\p{N}\p{M}_.]+/gu, "-");
  const { read } = new TextEncoder().encodeInto(plain, new Uint8Array(MAX_NAME_BYTES));
  const name = plain.slice(0, read).replace(/^[.-]+|[.-]+$/g, "");
  return !name || WINDOWS_DEVICE.test(name) ? `_${name}` : name;
}
