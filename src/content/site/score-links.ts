import type { PageLink } from "../../core/page-fields.js";
import { percentDecoded } from "../../core/util/urls.js";
import { termsOf } from "../budget/scoring.js";

/**
 * The share of the query's terms that each link has in its text or path, from 0 to 1. Unlike BM25, a score does
 * not depend on the other links, so links from different pages can be compared.
 */
export function scoreLinks({ query, links }: { query: string; links: PageLink[] }): number[] {
  const wanted = [...new Set(termsOf(query))];
  return links.map(({ url, text }) => {
    const { pathname, search } = new URL(url);
    const terms = new Set(termsOf(`${text} ${percentDecoded(pathname + search).replace(/[_/.-]/g, " ")}`));
    return wanted.filter((term) => terms.has(term)).length / (wanted.length || 1);
  });
}
