import type { Span } from "./blocks.js";
import { type Chunk, termOf } from "./chunks.js";
import { skipSpace } from "./cut.js";
import type { Portion } from "./in-order.js";
import { visibleText } from "./layout.js";
import type { PreparedPage } from "./prepared.js";
import { Selection } from "./selection.js";

/** A page whose best chunk is below this share of the best of all pages is not about the query. */
const PAGE_FLOOR = 0.3;
/** Each page's best chunk counts this much more, so that an answer has several sources. It never passes `rerank`'s. */
const BEST_OF_PAGE = 1.3;
/** After this many chunks that do not fit, the budget counts as spent. */
const MAX_MISSES = 8;
/** A shorter text repeats another only under the same title: two settings can have one default. */
const DISTINCT_CHARACTERS = 80;

/** A page, with the rank of each of its chunks. */
export interface RankedPage {
  page: PreparedPage;
  ranks: Float64Array;
}

/** Spends one budget on the best chunks of all the pages. What several pages say is taken from one of them. */
export function chooseBest(pages: RankedPage[], maxTokens: number): Portion[] {
  const bests = pages.map(({ ranks }) => ranks.reduce((a, b) => Math.max(a, b), 0));
  const entries = pages.map(({ page, ranks }, index) => ({
    page,
    ranks,
    best: bests[index] ?? 0,
    selection: new Selection(page.layout, page.chunks, maxTokens),
  }));
  const relevant = entries.filter(({ best }) => best > Math.max(...bests) * PAGE_FLOOR);
  const queue = relevant
    .flatMap((entry) => {
      const first = entry.ranks.indexOf(entry.best);
      return entry.page.chunks.flatMap((chunk) => {
        const rank = entry.ranks[chunk.index] ?? 0;
        const raised = chunk.index === first ? Math.min(1, rank * BEST_OF_PAGE) : 0;
        return rank > 0 ? { entry, chunk, rank, priority: Math.max(rank, raised) } : [];
      });
    })
    .sort((a, b) => b.priority - a.priority || b.rank - a.rank);

  // Each page's tokens are rounded up by themselves.
  const left = (): number =>
    entries.reduce((sum, { selection }) => sum - Math.ceil(selection.tokens), maxTokens);
  const sources = new Map<string, object>();
  const take = (entry: (typeof entries)[number], chunk: Chunk): boolean => {
    const key = entries.length > 1 && !chunk.block.isTitle ? repeatKey(entry.page, chunk) : undefined;
    if (key && (sources.get(key) ?? entry) !== entry) return true;
    const { selection } = entry;
    if (!selection.add(chunk, left() + Math.ceil(selection.tokens) - selection.tokens)) {
      if (left() < maxTokens) return false;
      selection.squeeze(chunk, maxTokens);
    }
    if (key) sources.set(key, entry);
    return true;
  };
  let misses = 0;
  for (const { entry, chunk } of queue) {
    if (!take(entry, chunk) && ++misses > MAX_MISSES) break;
  }
  // What is left over completes the relevant pages that are short enough.
  for (const entry of relevant.toSorted((a, b) => b.best - a.best)) {
    if (entry.page.layout.tokens - entry.selection.tokens > left() || entry.selection.isEmpty) continue;
    for (const chunk of entry.page.chunks) if (!chunk.isContextOnly) take(entry, chunk);
  }
  return entries.map(({ selection }) => selection.portion());
}

/** The best chunks that earlier answers have not `given`, and after those the rest in page order. */
export function chooseNext({ page, ranks }: RankedPage, given: Span[], maxTokens: number): Portion {
  const unread = unreadOf(page, given);
  const rankOf = ({ chunk }: Unread): number => ranks[chunk.index] ?? 0;
  const queue =
    [
      unread.filter((each) => rankOf(each) > 0).sort((a, b) => rankOf(b) - rankOf(a)),
      unread.filter(({ chunk }) => !chunk.isContextOnly),
    ].find((list) => list.length > 0) ?? unread;
  const selection = new Selection(page.layout, page.chunks, maxTokens);
  for (const { chunk, start } of queue) {
    if (selection.add(chunk, maxTokens - selection.tokens, start)) continue;
    if (selection.isEmpty) selection.squeeze(chunk, maxTokens, start);
    break;
  }
  return selection.portion();
}

/** A chunk of which the text from `start` has not been given. */
interface Unread {
  chunk: Chunk;
  start: number;
}

function unreadOf({ chunks, layout }: PreparedPage, given: Span[]): Unread[] {
  const spans = given.toSorted((a, b) => a.start - b.start);
  let [next, end] = [0, 0];
  return chunks.flatMap((chunk) => {
    const resume = (): number => (end > chunk.start ? skipSpace(layout.text, end, 0) : chunk.start);
    for (
      let span = spans[next];
      span && span.start <= skipSpace(layout.text, resume(), 0);
      span = spans[++next]
    )
      end = Math.max(end, span.end);
    return end < chunk.end ? { chunk, start: resume() } : [];
  });
}

function repeatKey({ layout }: PreparedPage, chunk: Chunk): string {
  const text = visibleText(layout, chunk.block, chunk);
  const title = text.length < DISTINCT_CHARACTERS ? chunk.title : termOf(chunk);
  const head = chunk.block.kind === "table" ? chunk.block.frame?.open : "";
  return [title && visibleText(layout, title.block), head, text].join("\n").replace(/\s+/g, " ");
}
