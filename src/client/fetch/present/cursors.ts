import { createHash } from "node:crypto";
import { LRUCache } from "lru-cache";
import type { Span } from "../../../content/budget/blocks.js";
import type { Order } from "../../../content/budget/parts.js";
import { SearchwrightError } from "../../../core/errors.js";
import type { FetchOptions } from "../../types.js";
import { samePage } from "../../urls.js";
import type { LoadedPage } from "../load/types.js";
import { type Redact, wouldRedactMore } from "./redact.js";

const KEEP_MS = 30 * 60_000;
const MAX_COPIES = 100;
const MAX_CHARACTERS = 16_000_000;

/** A copy of a page that a cursor continues. */
export interface PageCopy {
  id: string;
  /** After redaction. */
  page: LoadedPage;
  original: LoadedPage;
  redact?: Redact;
  /** The options of the first call, which a cursor cannot change. */
  asked: { format: "markdown" | "text"; linkUrls: boolean; query?: string; pages?: string };
}

/** How far a copy has been read: the ranges that one answer gave, and the position before that answer. */
export interface Position {
  spans: Span[];
  order: Order;
  previous?: Position;
}

interface Entry {
  copy: PageCopy;
  positions: Map<string, Position>;
}

/** Keeps the copies of pages that have more parts to give. A cursor is a copy's id and a position in it. */
export class CursorStore {
  readonly #copies = new LRUCache<string, Entry>({
    ttl: KEEP_MS,
    max: MAX_COPIES,
    maxSize: MAX_CHARACTERS,
    sizeCalculation: sizeOf,
  });

  keep(copy: PageCopy, position: Position): string {
    const entry = this.#copies.get(copy.id) ?? { copy, positions: new Map() };
    // The key depends only on what has been given, so that asking for a part again gives the same cursor.
    const key = createHash("sha256")
      .update(JSON.stringify(givenAt(position)))
      .digest("hex")
      .slice(0, 12);
    entry.positions.set(key, position);
    this.#copies.set(copy.id, entry);
    return `${copy.id}-${key}`;
  }

  /** What a cursor stands for. It throws if the call asks for something that the copy cannot give. */
  find(
    cursor: string,
    url: string,
    { format, query, linkUrls, pages, redact }: FetchOptions,
  ): { copy: PageCopy; position: Position; given: Span[] } {
    const [, id = "", key = ""] = /^(\w+)-(\w+)$/.exec(cursor) ?? [];
    const { copy, positions } = this.#copies.get(id) ?? {};
    const position = positions?.get(key);
    if (!copy || !position) {
      const message =
        "This cursor has expired or belongs to another client. Fetch the page again without it.";
      throw new SearchwrightError("cursor_expired", message);
    }
    const { page, original, asked } = copy;
    const mismatch = [
      !samePage(url, page.askedUrl) && !samePage(url, page.url) && `URL (${page.url})`,
      format && format !== asked.format && `format (${asked.format})`,
      linkUrls !== undefined && linkUrls !== asked.linkUrls && `linkUrls (${asked.linkUrls})`,
      pages && pages !== asked.pages && "range of pages",
      query?.trim() && query.trim() !== asked.query && "query",
    ].find(Boolean);
    if (mismatch) {
      const message = `This cursor was made for another ${mismatch}. Use the same, or leave the cursor out.`;
      throw new SearchwrightError("invalid_input", message);
    }
    // It is too late to redact the copy: an earlier cut may have split a secret.
    if (redact && redact !== copy.redact && wouldRedactMore(original, page, redact)) {
      const message =
        "This cursor's page was cut without this redact. Fetch the page again with redact and no cursor.";
      throw new SearchwrightError("invalid_input", message);
    }
    return { copy, position, given: givenAt(position) };
  }

  clear(): void {
    this.#copies.clear();
  }
}

function givenAt(position: Position): Span[] {
  const given: Span[][] = [];
  for (let at: Position | undefined = position; at; at = at.previous) given.push(at.spans);
  return given.flat();
}

/** A copy over the limit counts as the limit, so that it evicts the others and is still kept. */
function sizeOf({ copy: { page, original, asked } }: Entry): number {
  const [text, before] = [page.document[asked.format], original.document[asked.format]];
  return Math.min(1 + text.length + (before === text ? 0 : before.length), MAX_CHARACTERS);
}
