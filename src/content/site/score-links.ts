import type { PageLink } from "../../core/page-fields.js";
import { percentDecoded } from "../../core/util/urls.js";
import { languageOf } from "../ranking/languages.js";
import { parseQuery } from "../ranking/query.js";
import { analyze, tokensOf } from "../ranking/words.js";

/**
 * The share of the query's terms that each link has in its text or path, from 0 to 1. Unlike BM25, a score does
 * not depend on the other links, so links from different pages can be compared.
 */
export async function scoreLinks({ query, links }: { query: string; links: PageLink[] }): Promise<number[]> {
  const { stem, stopWords } = await languageOf(query);
  const wanted = [...new Set(parseQuery(query, stopWords).terms.map(({ word }) => stem(word)))];
  return links.map(({ url, text }) => {
    const { pathname, search } = new URL(url);
    const tokens = tokensOf(`${text} ${percentDecoded(pathname + search).replaceAll("/", " ")}`).map(analyze);
    const terms = new Set(tokens.flatMap(({ parts, wholes }) => [...parts, ...wholes]).map(stem));
    return wanted.filter((term) => terms.has(term)).length / (wanted.length || 1);
  });
}
