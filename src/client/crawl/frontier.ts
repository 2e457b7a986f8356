/** A URL that waits to be loaded. */
export interface Entry {
  url: string;
  depth: number;
  /** How well its link matches the query, from 0 to 1. */
  score?: number;
  /** Its link may be an action, so it is loaded only without a login. */
  mayAct?: true;
  /** The keys of pages that make this one a duplicate, if one of them is read. */
  sameAs?: string[];
}

const SCORE_STEPS = 20;

/** Whether an entry waits for all others, because they decide whether it is loaded at all. */
export function isDeferred({ mayAct, sameAs }: Entry): boolean {
  return Boolean(mayAct ?? sameAs);
}

/** One host's entries: the best score first, and in order of arrival among equals, which is breadth-first. */
export class Frontier {
  readonly #byRank = new Map<number, Entry[]>();

  add(entry: Entry): void {
    const rank = isDeferred(entry) ? -1 : Math.round((entry.score ?? 0) * SCORE_STEPS);
    const entries = this.#byRank.get(rank) ?? [];
    this.#byRank.set(rank, entries);
    entries.push(entry);
  }

  /** Removes the next entry, if `isReady` accepts it. */
  take(isReady: (entry: Entry) => boolean): Entry | undefined {
    const rank = Math.max(...this.#byRank.keys());
    const entries = this.#byRank.get(rank);
    if (!entries?.[0] || !isReady(entries[0])) return undefined;
    if (entries.length === 1) this.#byRank.delete(rank);
    return entries.shift();
  }
}
