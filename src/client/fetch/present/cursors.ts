import { LRUCache } from "lru-cache";
import type { CutOptions } from "../../../content/budget/parts.js";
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
  order: CutOptions;
}

/** Keeps the copies of pages that have more parts to give. A cursor is a copy's id and an offset in it. */
export class CursorStore {
  readonly #copies = new LRUCache<string, PageCopy>({
    ttl: KEEP_MS,
    max: MAX_COPIES,
    maxSize: MAX_CHARACTERS,
    sizeCalculation: sizeOf,
  });

  keep(copy: PageCopy, offset: number): string {
    this.#copies.set(copy.id, copy);
    return `${copy.id}-${offset}`;
  }

  /** What a cursor stands for. It throws if the call asks for something that the copy cannot give. */
  find(
    cursor: string,
    url: string,
    { format, query, redact }: FetchOptions,
  ): { copy: PageCopy; offset: number } {
    const [, id = "", offset] = /^([0-9a-f]+)-([1-9]\d{0,9})$/.exec(cursor) ?? [];
    const copy = this.#copies.get(id);
    if (!copy) {
      const message =
        "This cursor has expired or belongs to another client. Fetch the page again without it.";
      throw new SearchwrightError("cursor_expired", message);
    }
    const { page, original, order } = copy;
    const mismatch = [
      !samePage(url, page.askedUrl) && !samePage(url, page.url) && `URL (${page.url})`,
      format && format !== order.format && `format (${order.format})`,
      query?.trim() && query.trim() !== order.query && "query",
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
    return { copy, offset: Number(offset) };
  }

  clear(): void {
    this.#copies.clear();
  }
}

/** A copy over the limit counts as the limit, so that it evicts the others and is still kept. */
function sizeOf({ page, original, order }: PageCopy): number {
  const [text, before] = [page.document[order.format], original.document[order.format]];
  return Math.min(1 + text.length + (before === text ? 0 : before.length), MAX_CHARACTERS);
}
