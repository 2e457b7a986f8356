import { randomBytes } from "node:crypto";
import type { Part } from "../../../content/budget/parts.js";
import type { FetchAnswer, Warning } from "../../../core/answers.js";
import type { Call } from "../../call.js";
import type { FetchOptions } from "../../types.js";
import type { ContentWorkers } from "../../workers/content-workers.js";
import type { LoadedPage } from "../load/types.js";
import { CursorStore, type PageCopy } from "./cursors.js";
import { redactPage } from "./redact.js";

const NO_MATCH: Warning = {
  code: "no_match",
  message: "No passage matches the query, so this is the start of the page.",
};

export type PresentOptions = Pick<FetchOptions, "format" | "query" | "redact" | "include" | "linkUrls"> & {
  maxTokens: number;
};

/** Turns loaded pages into answers: redacts them, then ranks and cuts them to the token budget in a worker. */
export class Presenter {
  readonly #cursors = new CursorStore();

  constructor(private readonly workers: ContentWorkers) {}

  /** One answer for each page, all within one budget. */
  async present(originals: LoadedPage[], options: PresentOptions, call: Call): Promise<FetchAnswer[]> {
    const { format = "markdown", maxTokens, redact } = options;
    const pages = originals.map((page) => (redact ? redactPage(page, redact) : page));
    const documents = pages.map(({ document }) => document);
    const input = { documents, format, query: options.query?.trim() || undefined, maxTokens };
    const parts = await call.budget.run("Cutting the page", call.signal, ({ signal }) =>
      this.workers.run("firstParts", input, signal),
    );
    return parts.map((part, index) => {
      const { html, ...page } = pages[index] as LoadedPage;
      const original = { ...(originals[index] as LoadedPage), html: undefined };
      const copy = { id: randomBytes(9).toString("hex"), page, original, redact, order: part.order };
      return { ...this.#answer(copy, part, options), ...(html !== undefined && { html }) };
    });
  }

  /** The answer that a cursor stands for. */
  async follow(cursor: string, url: string, options: PresentOptions, call: Call): Promise<FetchAnswer> {
    const { copy, offset } = this.#cursors.find(cursor, url, options);
    const { id, page, order } = copy;
    const input = { id, document: page.document, order, offset, maxTokens: options.maxTokens };
    const part = await call.budget.run("Cutting the page", call.signal, ({ signal }) =>
      this.workers.run("nextPart", input, signal),
    );
    return this.#answer(copy, part, options);
  }

  close(): void {
    this.#cursors.clear();
  }

  #answer(copy: PageCopy, { order, next, noMatch, ...part }: Part, { include }: PresentOptions): FetchAnswer {
    const { askedUrl: _askedUrl, document, warnings, ...facts } = copy.page;
    const {
      markdown: _markdown,
      text: _text,
      anchors,
      definitions,
      links,
      data,
      truncated,
      ...metadata
    } = document;
    return {
      kind: "fetch",
      ...metadata,
      ...facts,
      format: order.format,
      ...part,
      ...(include?.includes("links") && { links: links ?? [] }),
      ...(include?.includes("data") && { data: data ?? { jsonLd: [], openGraph: {}, feeds: [] } }),
      ...(next !== undefined && { nextCursor: this.#cursors.keep(copy, next) }),
      warnings: [...warnings, ...(noMatch ? [{ ...NO_MATCH }] : [])],
    };
  }
}
