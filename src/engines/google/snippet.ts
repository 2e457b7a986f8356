import { type DatedSnippet, isoDate, splitDate, withDate } from "../dates.js";
import { type DomElement, type DomNode, hidesItself, isBlock, isTag, lineText } from "../dom.js";
import type { Serp } from "../page.js";

/** A label and the mark that ends it. */
const LABEL = /^(.{1,200}?) ?([—·-])$/;

/** What marks an element as the snippet, most reliable first: a CSS line clamp, then its `data-sncf` slot. */
const MARKS: ((element: DomElement) => boolean)[] = [
  ({ attribs }) => attribs.style?.includes("line-clamp") ?? false,
  ({ attribs }) => /^1(?:,|$)/.test(attribs["data-sncf"] ?? attribs["data-content-feature"] ?? ""),
];

export function isMarkedSnippet(element: DomElement): boolean {
  return MARKS.some((isMarked) => isMarked(element));
}

/**
 * The snippet of a result. `levels` holds what follows its title: first the title's own siblings, then its
 * parent's, and so on outwards. `marksSnippets` tells whether the page marks any result's snippet.
 */
export function readSnippet(levels: DomElement[][], page: Serp, marksSnippets: boolean): DatedSnippet {
  const blocks = levels.map((level) => level.flatMap((element) => blocksIn(element)));
  const marked = MARKS.flatMap((isMarked) => blocks.flat().filter(isMarked)).slice(0, 4);
  // On a page that marks its snippets, an unmarked `data-snf` part is never one.
  const unnamed = marksSnippets && levels.flat().some(({ attribs }) => "data-snf" in attribs) ? [] : blocks;
  for (const candidates of [...marked.map((element) => blocksIn(element)), ...unnamed]) {
    const block = longest(candidates);
    if (block) return withoutLabel(lineOf(block), page);
  }
  return { snippet: "" };
}

/** Links, controls, displayed URLs and tables of sitelinks, whose text is never part of a snippet. */
function isNonSnippet(element: DomElement): boolean {
  return (
    /^(?:a|cite|button|table|h[1-6]|g-.*)$/.test(element.name) ||
    /^(?:button|menu|list|img)$/.test(element.attribs.role ?? "") ||
    hidesItself(element)
  );
}

/** `element` and the blocks in it, each of which may hold a line of text. */
function blocksIn(element: DomElement, isOutermost = true): DomElement[] {
  if (isNonSnippet(element)) return [];
  const inner = element.children.filter(isTag).flatMap((child) => blocksIn(child, false));
  return isOutermost || isBlock(element) ? [element, ...inner] : inner;
}

function isProse(node: DomNode): boolean {
  return node.type === "text" && /[\p{L}\p{N}]/u.test(node.data);
}

/** A block's inline nodes, without any row of facts (a rating, a price) that precedes a `<br>`. */
function lineOf(block: DomElement): DomNode[] {
  const isBreak = (node: DomNode): boolean => isTag(node) && node.name === "br";
  const nodes = block.children.filter((node) => isBreak(node) || !isBlock(node));
  const prose = nodes.findIndex(isProse);
  return nodes.slice(nodes.slice(0, Math.max(prose, 0)).findLastIndex(isBreak) + 1);
}

/** The block with the most text of its own. A row of facts has only spans, so bare text beats it. */
function longest(blocks: DomElement[]): DomElement | undefined {
  const lines = blocks.flatMap((block) => {
    const nodes = lineOf(block);
    const text = lineText(nodes, (element) => isNonSnippet(element) || isBlock(element));
    const isBare = nodes.some(isProse);
    const isRating = !isBare && block.children.some(hasStars);
    return isRating || !/[\p{L}\p{N}]/u.test(text) ? [] : [{ block, weight: text.length * (isBare ? 2 : 1) }];
  });
  return lines.sort((a, b) => b.weight - a.weight)[0]?.block;
}

function hasStars(node: DomNode): boolean {
  if (!isTag(node)) return false;
  if (node.name === "g-review-stars" || (node.attribs.role === "img" && "aria-label" in node.attribs))
    return true;
  return !isBlock(node) && node.children.some(hasStars);
}

/** Removes the span that may begin a snippet: a date, or a label such as "by A Author · 2019 —". */
function withoutLabel(line: DomNode[], page: Serp): DatedSnippet {
  const [first, ...rest] = line.filter((node, index) => index > 0 || lineText([node]) !== "");
  const snippet = lineText(rest, isNonSnippet);
  if (first && isTag(first) && first.name === "span") {
    if (snippet === "") return withoutLabel(first.children, page);
    const [, label = "", mark] = LABEL.exec(lineText([first], isNonSnippet)) ?? [];
    const parts = label.split("·").map((part) => part.trim());
    const date = parts.find((part) => isoDate(part, page));
    if (date) return withDate(snippet, date, page);
    if (mark === "—") return withDate(snippet, parts.length === 1 && /\p{N}/u.test(label) ? label : "", page);
  }
  return splitDate(lineText(line, isNonSnippet), page);
}
