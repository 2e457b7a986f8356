import { Document, type DocumentInterface } from "@langchain/core/documents";
import { BaseRetriever, type BaseRetrieverInput } from "@langchain/core/retrievers";
import { ensureConfig, type RunnableConfig } from "@langchain/core/runnables";
import type { SearchAndFetchOptions } from "../client/types.js";
import type { ReadResult, Warning } from "../core/answers.js";
import { SearchwrightError } from "../core/errors.js";
import type { Given } from "../core/util/optional.js";
import { definedOnly } from "../engines/fields.js";
import type { ToolClient } from "../tools/client.js";

/** The options of `searchAndFetch`, which apply to every query, and LangChain's own. */
export interface SearchwrightRetrieverOptions
  extends Given<BaseRetrieverInput>,
    Omit<SearchAndFetchOptions, "signal"> {
  /** `false` loads no pages: each document is then a result's snippet. Default: true. */
  read?: boolean | undefined;
}

/**
 * Searches the web and gives one `Document` for each result. A page that cannot be read gives its snippet,
 * with `metadata.error`. With `include: ["passages"]` it gives one for each passage, whose `metadata.source`
 * opens the page at it. A failed search rejects with its `SearchwrightError`.
 */
export class SearchwrightRetriever extends BaseRetriever {
  lc_namespace = ["searchwright", "retrievers"];
  private readonly retrieve: (query: string, signal?: AbortSignal) => Promise<DocumentInterface[]>;

  constructor(client: ToolClient, options: SearchwrightRetrieverOptions = {}) {
    const { callbacks, tags, metadata, verbose, read = true, ...asked } = options;
    const { maxTokens, format, redact, include, linkUrls, maxAgeMs, ...search } = asked;
    super({ callbacks, tags, metadata, verbose });
    if (typeof client?.search !== "function") {
      throw new SearchwrightError(
        "invalid_input",
        "SearchwrightRetriever: the client must be a SearchClient.",
      );
    }
    this.retrieve = async (query, signal) => {
      const { results, warnings } = await (read
        ? client.searchAndFetch(query, { ...asked, signal })
        : client.search(query, { ...search, signal }));
      return results.flatMap((result) => toDocuments(result, warnings));
    };
  }

  /** Searches for `query`. `config.signal` aborts the search. */
  override invoke(query: string, config?: RunnableConfig): Promise<DocumentInterface[]> {
    // LangChain does not hand the signal on to _getRelevantDocuments, so override that method per call.
    const { signal } = ensureConfig(config);
    const _getRelevantDocuments = { value: (text: string) => this.retrieve(text, signal) };
    return super.invoke.call(Object.create(this, { _getRelevantDocuments }), query, config);
  }

  override _getRelevantDocuments(query: string): Promise<DocumentInterface[]> {
    return this.retrieve(query);
  }
}

function toDocuments({ page, error, ...result }: ReadResult, ofSearch: Warning[]): Document[] {
  const warnings = [...ofSearch, ...(page?.warnings ?? [])];
  // Flat values only, since most vector stores take no others.
  const { url, title, snippet, rank, engine, date = page?.date } = result;
  // `source` is LangChain's name for where a document is from, so the result's own is `publisher`.
  const { source: publisher, imageUrl, thumbnailUrl, width, height, durationSeconds } = result;
  const metadata = {
    source: page?.url ?? url,
    url,
    title,
    snippet,
    rank,
    engine,
    ...definedOnly({ date, publisher, imageUrl, thumbnailUrl, width, height, durationSeconds }),
    ...(error && { error: error.code }),
    ...(warnings.length > 0 && { warnings: warnings.map(({ code }) => code).join(",") }),
    ...(page?.outline && { outline: JSON.stringify(page.outline) }),
    ...(page?.links && { links: JSON.stringify(page.links) }),
    ...(page?.data && { data: JSON.stringify(page.data) }),
  };
  if (!page?.passages?.length)
    return [new Document({ pageContent: page?.content || snippet || title, metadata })];
  return page.passages.map(({ text, headings, url: source, ...place }) => {
    const own = { ...metadata, ...place, source, headings: headings.join(" > ") };
    return new Document({ pageContent: [...headings, text].join("\n"), metadata: own });
  });
}
