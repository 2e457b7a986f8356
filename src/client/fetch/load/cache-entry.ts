import { promisify } from "node:util";
import { deflate, inflate } from "node:zlib";
import * as z from "zod/mini";
import type { LoadedPage } from "./types.js";

/** An entry's format is named in its key, so a release never reads an entry that it does not know. */
export const KEY_PREFIX = "page:v1:";
const MAX_PAGE_BYTES = 128 * 2 ** 20;

const headSchema = z.object({
  /** Names the body, which stays the same through revalidations. */
  id: z.string(),
  /** When the site last gave or confirmed the page, in ms since 1970. */
  checkedAt: z.number(),
  /** Set when the page was loaded with cookies that only one driver object has. */
  session: z.optional(z.string()),
  /** Set for a type of file that `convert` can change. */
  convert: z.optional(z.boolean()),
  validators: z.optional(
    z.object({
      driver: z.string(),
      url: z.string(),
      etag: z.optional(z.string()),
      lastModified: z.optional(z.string()),
    }),
  ),
});

const pageSchema = z.looseObject({
  url: z.string(),
  status: z.number(),
  contentType: z.string(),
  driver: z.string(),
  warnings: z.array(z.object({ code: z.string(), message: z.string() })),
  document: z.looseObject({ title: z.string(), markdown: z.string(), text: z.string(), excerpt: z.string() }),
});

/** A page without what belongs to one request. */
export type CachedPage = Omit<LoadedPage, "askedUrl" | "fetchedAt" | "cached">;

/** As text, it is one line of JSON for the head, and then the body: the page's JSON, deflated, in base64. */
export type CacheEntry = z.infer<typeof headSchema> & { body: string };

export function formatEntry({ body, ...head }: CacheEntry): string {
  return `${JSON.stringify(head)}\n${body}`;
}

/** Text that is not an entry is a miss. */
export function parseEntry(text: string): CacheEntry | undefined {
  try {
    const end = text.indexOf("\n");
    return { ...headSchema.parse(JSON.parse(text.slice(0, end))), body: text.slice(end + 1) };
  } catch {
    return undefined;
  }
}

/** The body for a page, and the length of its JSON. zlib works off the main thread. */
export async function packPage(page: CachedPage): Promise<{ body: string; size: number }> {
  const json = JSON.stringify(page);
  return { body: (await promisify(deflate)(json)).toString("base64"), size: json.length };
}

/** Undefined for a damaged body. */
export async function unpackPage(body: string): Promise<{ page: CachedPage; size: number } | undefined> {
  try {
    const json = await promisify(inflate)(Buffer.from(body, "base64"), { maxOutputLength: MAX_PAGE_BYTES });
    return { page: pageSchema.parse(JSON.parse(json.toString())), size: json.length };
  } catch {
    return undefined;
  }
}
