import type { PageDocument } from "../document.js";
import { type Outline, outlineOf } from "./blocks.js";
import { type Ranking, rankPassages, readRelevant } from "./passages.js";
import { type Portion, readInOrder } from "./portion.js";
import { shareOut } from "./share.js";
import { estimateTokens } from "./tokens.js";

/** How pages are to be cut. */
export interface CutOptions {
  format: "markdown" | "text";
  query?: string;
  maxTokens: number;
}

/** The part of a page that one answer holds. */
export interface Part extends Portion {
  tokens: number;
  totalTokens: number;
  /** Set when the page was to be ranked, but no passage matches the query. */
  noMatch: boolean;
  /** The options that fixed the order of the page's parts, which `nextPart` needs to repeat it. */
  order: CutOptions;
}

/** A page in the order in which its parts are given: by relevance if it has a ranking. */
interface OrderedPage extends Pick<Part, "totalTokens" | "noMatch" | "order"> {
  outline: Outline;
  ranking?: Ranking;
}

/** The page of the last `nextPart`, kept so that following a cursor does not rank it again for every part. */
let last: { id: string; page: OrderedPage } | undefined;

/** The first part of each page. They share `maxTokens` evenly, and what a short page leaves goes to the others. */
export function firstParts({ documents, ...options }: CutOptions & { documents: PageDocument[] }): Part[] {
  const needs = documents.map((document) => estimateTokens(document[options.format]));
  const shares = shareOut(options.maxTokens, needs);
  return documents.map((document, index) => {
    const maxTokens = shares[index] ?? 0;
    return partOf(orderPage(document, { ...options, maxTokens }), 0, maxTokens);
  });
}

/** The part that begins at `offset`, the `next` of an earlier part. `id` names the document and its order. */
export function nextPart(input: {
  id: string;
  document: PageDocument;
  order: CutOptions;
  offset: number;
  maxTokens: number;
}): Part {
  const { id, document, order, offset, maxTokens } = input;
  if (last?.id !== id) last = { id, page: orderPage(document, order) };
  return { ...partOf(last.page, offset, maxTokens), noMatch: false };
}

function orderPage(document: PageDocument, order: CutOptions): OrderedPage {
  const { format, query, maxTokens } = order;
  const outline = outlineOf(document, format);
  const totalTokens = estimateTokens(outline.text);
  const ranking = query && totalTokens > maxTokens ? rankPassages(outline, query, maxTokens) : undefined;
  const noMatch = ranking?.matching === 0;
  return { outline, totalTokens, order, noMatch, ranking: noMatch ? undefined : ranking };
}

function partOf({ outline, ranking, ...facts }: OrderedPage, offset: number, maxTokens: number): Part {
  const portion = ranking
    ? readRelevant(ranking, offset, maxTokens)
    : readInOrder(outline, offset, maxTokens);
  return { ...facts, ...portion, tokens: estimateTokens(portion.content) };
}
