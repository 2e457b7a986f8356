import { BaseDocumentLoader } from "@langchain/core/document_loaders/base";
import { Document } from "@langchain/core/documents";
import type { CrawlOptions, CrawlRow, CrawlSummary } from "../client/crawl/types.js";
import { SearchwrightError } from "../core/errors.js";
import { siteClient, type ToolClient } from "../tools/client.js";

/** The options of `crawl`, and a listener for the pages that give no document. */
export interface SearchwrightLoaderOptions extends CrawlOptions {
  /** Told of each page that could not be read. */
  onError?: ((row: CrawlRow) => void) | undefined;
}

/** Crawls a site and gives one `Document` for each page. It rejects if there are errors and no page at all. */
export class SearchwrightLoader extends BaseDocumentLoader {
  /** What the last load did, with a warning for each limit that cut it short. */
  summary: CrawlSummary | undefined;
  readonly #client: ReturnType<typeof siteClient>;
  readonly #url: string | URL;
  readonly #options: SearchwrightLoaderOptions;

  constructor(client: ToolClient, url: string | URL, options: SearchwrightLoaderOptions = {}) {
    super();
    this.#client = siteClient(client);
    this.#url = url;
    this.#options = options;
  }

  /** All the documents at once. */
  async load(): Promise<Document[]> {
    const documents: Document[] = [];
    for await (const document of this.lazyLoad()) documents.push(document);
    return documents;
  }

  /** The documents one by one, so that a large site need not fit in memory. */
  async *lazyLoad(): AsyncGenerator<Document> {
    const { onError, ...options } = this.#options;
    const crawl = this.#client.crawl(this.#url, options);
    let firstError: CrawlRow["error"];
    try {
      for await (const row of crawl) {
        const { url, depth, page, error } = row;
        firstError ??= error;
        if (!page) {
          onError?.(row);
          continue;
        }
        // Flat values only, since most vector stores take no others.
        const { title, contentType, author, date, language, content } = page;
        const warnings = page.warnings.map(({ code }) => code).join(",");
        const known = Object.entries({ author, date, language, warnings }).filter(([, value]) => value);
        const metadata = { source: url, title, depth, contentType, ...Object.fromEntries(known) };
        yield new Document({ id: url, pageContent: content, metadata });
      }
    } finally {
      this.summary = crawl.summary;
      await crawl.return?.();
    }
    if (firstError && this.summary.pages + this.summary.resumed === 0) {
      const { code, message, ...details } = firstError;
      throw new SearchwrightError(code, message, details);
    }
  }
}
