import type { EngineResult, QueryFilters } from "../../core/engine.js";
import { identifyingUrl, inDomains } from "../../engines/urls.js";
import type { SearchOptions } from "../types.js";

export const OUTSIDE_DOMAINS = "Every result was outside the domains asked for.";

/** Engines loosen `site:` when hits are few, so every result's URL is checked again once it is known. */
export function passesDomainFilters(
  url: string,
  { includeDomains, excludeDomains }: Pick<SearchOptions, "includeDomains" | "excludeDomains">,
): boolean {
  return (!includeDomains || inDomains(url, includeDomains)) && !inDomains(url, excludeDomains ?? []);
}

/** Gathers an engine's results page by page, without repeats and within the domain filters. */
export class Rows {
  readonly kept: EngineResult[] = [];
  readonly #filters: QueryFilters;
  readonly #limit: number;
  readonly #urls = new Set<string>();
  readonly #texts = new Set<string>();

  constructor(filters: QueryFilters, limit: number) {
    this.#filters = filters;
    this.#limit = limit;
  }

  /** How many different rows have been seen, kept or not. */
  get seen(): number {
    return this.#urls.size;
  }

  get missing(): number {
    return this.#limit - this.kept.length;
  }

  /** The rows of a page that no earlier page had. An opaque link differs each time, so its row is compared by text. */
  unseen(page: EngineResult[]): EngineResult[] {
    return page.filter(
      (row) => !(row.unresolved ? this.#texts.has(textOf(row)) : this.#urls.has(this.#urlOf(row))),
    );
  }

  add(rows: EngineResult[]): void {
    for (const row of rows) {
      const repeat = this.#urls.has(this.#urlOf(row));
      this.#urls.add(this.#urlOf(row));
      this.#texts.add(textOf(row));
      const outside = !row.unresolved && !passesDomainFilters(row.url, this.#filters);
      if (!repeat && !outside && this.missing > 0) this.kept.push(row);
    }
  }

  #urlOf(row: EngineResult): string {
    return identifyingUrl(row, this.#filters.category);
  }
}

function textOf({ title, snippet }: EngineResult): string {
  return `${title}\n${snippet}`;
}

export function isMostlyUnresolved(results: { unresolved?: true }[]): boolean {
  return countUnresolved(results) > results.length / 2;
}

export function countUnresolved(results: { unresolved?: true }[]): number {
  return results.filter((row) => row.unresolved).length;
}
