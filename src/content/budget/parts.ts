import type { OutlineEntry, PageField, Passage } from "../../core/page-fields.js";
import type { Span } from "./blocks.js";
import { chooseBest, chooseNext } from "./choose.js";
import { chunkTokensFor } from "./chunks.js";
import { skipSpace } from "./cut.js";
import { offsetOfFragment } from "./fragments.js";
import { type Portion, readInOrder } from "./in-order.js";
import type { Layout, Source } from "./layout.js";
import { outlineOf, passagesOf } from "./passages.js";
import { PreparedPage, prepare } from "./prepared.js";
import { type Candidate, candidatesOf, type Relevance, type Reranked, relevanceOf } from "./relevance.js";
import { shareOut } from "./share.js";
import { estimateTokens } from "./tokens.js";

/** A page that has no relevant passage still shows its opening: this many tokens, and a tenth of the budget in all. */
const OPENING = { tokens: 30, share: 0.1 };

/** A page to cut. `url` is where it is, and `askedUrl` has the fragment at which reading starts. */
export interface PageInput {
  source: Source;
  url: string;
  askedUrl: string;
}

interface CutOptions {
  maxTokens: number;
  include?: readonly PageField[];
}

/** Pages that share one budget. */
export interface CutRequest extends CutOptions {
  pages: PageInput[];
  query?: string;
  /** For each page, what `rerank` made of its `rerankCandidates`. */
  reranked?: Reranked[];
}

/** What fixed the order of a page's parts, which `nextPart` needs to repeat it. */
export interface Order {
  chunkTokens: number;
  /** Set when the parts come by relevance. Otherwise they run from `start` to the end, and then up to `start`. */
  query?: string;
  reranked?: Reranked;
  start: number;
}

/** The part of a page that one answer holds. */
export interface Part {
  fields: {
    content: string;
    tokens: number;
    totalTokens: number;
    passages?: Passage[];
    outline?: OutlineEntry[];
  };
  /** The ranges of the page that it gives. */
  spans: Span[];
  hasMore: boolean;
  isOutlineCut: boolean;
  /** Set when there is a query, and no passage matches it. */
  noMatch: boolean;
  order: Order;
}

/** The passages that the user's `rerank` is to score. There are none when no score would be used. */
export async function rerankCandidates(request: CutRequest & { query: string }): Promise<Candidate[]> {
  const pages = request.pages.map(({ source }) => prepare(source, chunkTokensFor(request.maxTokens)));
  if (allFit(pages, request.maxTokens) && !request.include?.includes("passages")) return [];
  return candidatesOf(pages, await relevanceOf(pages, request.query));
}

/** The first part of each page. With a query the budget goes to the best passages of all, and otherwise evenly. */
export async function firstParts(request: CutRequest): Promise<Part[]> {
  const { query, maxTokens, reranked } = request;
  const chunkTokens = chunkTokensFor(maxTokens);
  // Without a query there is no index worth keeping, and a crawl would only fill the cache.
  const prepared = request.pages.map(({ source }) =>
    query ? prepare(source, chunkTokens) : new PreparedPage(source, chunkTokens),
  );
  const relevance = query ? await relevanceOf(prepared, query, reranked) : [];
  const isRanked = !allFit(prepared, maxTokens) && relevance.some(({ hasMatch }) => hasMatch);
  const shares = shareOut(
    maxTokens,
    prepared.map(({ layout }) => layout.tokens),
  );
  const pages = request.pages.map((input, index) => {
    const page = prepared[index] as PreparedPage;
    const share = shares[index] ?? 0;
    const start = page.layout.tokens > share ? startOf(page.layout, input) : 0;
    const ranked = isRanked && relevance[index]?.hasMatch && { query, reranked: reranked?.[index] };
    return { input, page, share, relevance: relevance[index], order: { chunkTokens, start, ...ranked } };
  });
  const portions = isRanked
    ? spendByRelevance(pages, maxTokens)
    : pages.map(({ page, order, share }) => readOn(page.layout, order.start, [], share));
  return pages.map((each, index) => ({
    ...partOf(each, portions[index] as Portion, [], request),
    noMatch: each.relevance?.hasMatch === false,
  }));
}

/** The part that follows the earlier ones, which have `given` some ranges of the page. */
export async function nextPart(
  request: CutOptions & { page: PageInput; order: Order; given: Span[] },
): Promise<Part> {
  const { page: input, order, given, maxTokens } = request;
  const page = prepare(input.source, order.chunkTokens);
  const [relevance] = order.query ? await relevanceOf([page], order.query, [order.reranked ?? []]) : [];
  const portion = relevance
    ? chooseNext({ page, ranks: relevance.ranks }, given, maxTokens)
    : readOn(page.layout, order.start, given, maxTokens);
  return { ...partOf({ input, page, relevance, order }, portion, given, request), noMatch: false };
}

interface OrderedPage {
  input: PageInput;
  page: PreparedPage;
  relevance?: Relevance;
  order: Order;
}

function allFit(pages: PreparedPage[], maxTokens: number): boolean {
  return pages.reduce((sum, { layout }) => sum + layout.tokens, 0) <= maxTokens;
}

function startOf(layout: Layout, { askedUrl, url }: PageInput): number {
  const start = offsetOfFragment(layout, askedUrl) ?? offsetOfFragment(layout, url) ?? 0;
  return start < (layout.blocks.at(-1)?.end ?? 0) ? start : 0;
}

function spendByRelevance(pages: OrderedPage[], maxTokens: number): Portion[] {
  const reserved = Math.min(OPENING.tokens * (pages.length - 1), Math.floor(maxTokens * OPENING.share));
  const ranked = pages.map(({ page, relevance }) => ({
    page,
    ranks: relevance?.ranks ?? new Float64Array(),
  }));
  const best = chooseBest(ranked, maxTokens - reserved);
  const left = best.reduce((sum, { content }) => sum - estimateTokens(content), maxTokens);
  const share = Math.min(OPENING.tokens, Math.floor(left / best.filter(({ content }) => !content).length));
  return pages.map(({ page: { layout }, order }, index) => {
    const chosen = best[index] as Portion;
    const block = layout.blocks.find(({ end }) => end > order.start);
    if (chosen.content || !block) return chosen;
    const opening = readInOrder(layout, { start: order.start, end: block.end }, share);
    const isRepeat = !block.isTitle && best.some(({ content }) => content.includes(opening.content));
    return isRepeat ? chosen : opening;
  });
}

/** Reads in page order from `start`, and after the end of the page from its beginning up to `start`. */
function readOn(layout: Layout, start: number, given: Span[], maxTokens: number): Portion {
  const unread = unreadRanges(layout, given).flatMap((range) =>
    range.start < start && start < range.end
      ? [
          { start: range.start, end: start },
          { start, end: range.end },
        ]
      : range,
  );
  return readInOrder(
    layout,
    unread.find((range) => range.start >= start) ?? unread[0] ?? { start: 0, end: 0 },
    maxTokens,
  );
}

/** The ranges outside `given` that hold some text. */
function unreadRanges({ text }: Layout, given: Span[]): Span[] {
  const ranges: Span[] = [];
  let from = 0;
  for (const { start, end } of [
    ...given.toSorted((a, b) => a.start - b.start),
    { start: text.length, end: 0 },
  ]) {
    if (skipSpace(text, from, 0) < start) ranges.push({ start: from, end: start });
    from = Math.max(from, end);
  }
  return ranges;
}

function partOf(
  { input: { url }, page, relevance, order }: OrderedPage,
  portion: Portion,
  given: Span[],
  { include }: CutOptions,
): Omit<Part, "noMatch"> {
  const { content, spans } = portion;
  const { layout } = page;
  const outline = include?.includes("outline") ? outlineOf(layout, url) : undefined;
  return {
    fields: {
      content,
      tokens: estimateTokens(content),
      totalTokens: layout.tokens,
      ...(include?.includes("passages") && { passages: passagesOf(page, portion, url, relevance) }),
      ...(outline && { outline: outline.entries }),
    },
    spans,
    hasMore: unreadRanges(layout, [...given, ...spans]).length > 0,
    isOutlineCut: outline?.isCut ?? false,
    order,
  };
}
