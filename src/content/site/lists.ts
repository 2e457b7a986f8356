import { constants, createGunzip } from "node:zlib";
import { Parser } from "htmlparser2";
import { SearchwrightError } from "../../core/errors.js";
import { webUrl } from "../../core/util/urls.js";
import { decodeText } from "../charset.js";
import { mediaKind } from "../media.js";
import { oneLine } from "../text.js";

/** What the sitemap protocol allows in one file. The size is after decompression. */
const LIMITS = { urls: 50_000, bytes: 50 * 2 ** 20, urlLength: 2048 };
const MARKDOWN_LINK = /\[([^[\]\n]{0,300})\]\(\s*<?((?:[^\s()<>]|\([^\s()]{0,200}\)){1,2048})/g;

/** A downloaded sitemap or llms.txt. */
export interface ListFile {
  url: string;
  bytes: Uint8Array;
  /** Whether the download stopped before the end. */
  truncated: boolean;
}

/** A page that a site lists. */
export interface ListedPage {
  url: string;
  title?: string;
  lastModified?: string;
}

/** What one file lists. `truncated` says that a limit left something out. */
export interface UrlList {
  pages: ListedPage[];
  sitemaps: string[];
  truncated: boolean;
}

/** Reads a sitemap in any form that the protocol has: XML, an index, RSS, Atom or plain text, gzipped or not. */
export async function readSitemap(file: ListFile): Promise<UrlList> {
  const isGzip = file.bytes[0] === 0x1f && file.bytes[1] === 0x8b;
  const { bytes, truncated } = isGzip ? await gunzipped(file).catch(damaged) : file;
  const text = await decodeText(bytes, "application/xml");
  const list: UrlList = { pages: [], sitemaps: [], truncated };
  if (/^\s*</.test(text)) readXml(text, file.url, list);
  else {
    const line = truncated ? /^[ \t]*(https?:\/\/\S+)[ \t]*[\r\n]/gim : /^[ \t]*(https?:\/\/\S+)[ \t]*$/gim;
    for (const [, url = ""] of text.matchAll(line)) add(list, file.url, { url });
  }
  return list;
}

/** Reads the Markdown links of an llms.txt. Sites that answer every path with a page have none. */
export async function readLlmsTxt({ url: base, bytes, truncated }: ListFile): Promise<UrlList> {
  const list: UrlList = { pages: [], sitemaps: [], truncated: false };
  if (mediaKind(undefined, bytes) === "html") return list;
  const text = await decodeText(bytes, "text/plain");
  for (const [, title = "", url = ""] of text.matchAll(MARKDOWN_LINK)) add(list, base, { url, title });
  return { ...list, truncated: truncated || list.truncated };
}

async function gunzipped(file: ListFile): Promise<Omit<ListFile, "url">> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of createGunzip({ finishFlush: constants.Z_SYNC_FLUSH }).end(file.bytes)) {
    chunks.push(chunk);
    size += chunk.length;
    if (size > LIMITS.bytes) break;
  }
  return { bytes: Buffer.concat(chunks), truncated: file.truncated || size > LIMITS.bytes };
}

function damaged(cause: unknown): never {
  throw new SearchwrightError("unsupported_content", "Its gzip compression is damaged.", { cause });
}

/** Only the direct children of an entry count, because extensions have a `loc` too, such as `image:loc`. */
function readXml(xml: string, base: string, list: UrlList): void {
  const path: string[] = [];
  let fields: Record<string, string> = {};
  let text = "";
  const isEntry = (name = ""): boolean => /^(url|sitemap|item|entry)$/.test(name);
  const parser: Parser = new Parser(
    {
      onopentag(name, { href, rel = "alternate" }) {
        path.push(name.slice(name.indexOf(":") + 1));
        text = "";
        if (isEntry(path.at(-1)) && !path.slice(0, -1).some(isEntry)) fields = {};
        if (name === "link" && href && rel === "alternate") fields.link ??= href;
        // No sitemap nests deeply, and a page that was sent in its place has nothing to give.
        if (path.length > 16 || name.toLowerCase() === "html") parser.pause();
      },
      ontext(part) {
        text += part;
      },
      onclosetag() {
        const name = path.pop() ?? "";
        if (isEntry(path.at(-1)) && text.trim()) fields[name] ??= text.trim();
        if (!isEntry(name) || path.some(isEntry)) return;
        const { loc, link, title, lastmod, updated } = fields;
        add(
          list,
          base,
          { url: loc ?? link ?? "", title, lastModified: lastmod ?? updated },
          name === "sitemap",
        );
      },
    },
    { xmlMode: true },
  );
  // Without `end`, an element that the file breaks off in is never closed, so half a URL is not taken.
  parser.write(xml);
}

function add(list: UrlList, base: string, entry: ListedPage, isSitemap = false): void {
  if (list.pages.length + list.sitemaps.length >= LIMITS.urls) {
    list.truncated = true;
    return;
  }
  const url = entry.url && webUrl(entry.url, base)?.href;
  if (!url || url.length > LIMITS.urlLength) return;
  const title = oneLine(entry.title ?? "", 200);
  const lastModified = /^\d{4}(-\d\d(-\d\d(T[\d:.]{5,20}(Z|[+-][\d:]{4,5})?)?)?)?$/.exec(
    entry.lastModified ?? "",
  )?.[0];
  if (isSitemap) list.sitemaps.push(url);
  else list.pages.push({ url, ...(title && { title }), ...(lastModified && { lastModified }) });
}
