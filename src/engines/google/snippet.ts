import { type DatedSnippet, isoDate, splitDate, withDate } from "../dates.js";
import { type Element, hidesItself, isBlock, isElement, type Node, textOf } from "../dom.js";
import type { Page } from "../page.js";

/** A label and the mark that ends it. A capture that was saved in the wrong encoding has U+FFFD there. */
const LABEL = /^(.{1,200}?) ?([—·\uFFFD-])$/;

/** What sets a snippet apart, surest first: its cut to a few lines, and its slot in the result. */
const MARKS: ((element: Element) => boolean)[] = [
  ({ attribs }) => attribs.style?.includes("line-clamp") ?? false,
  ({ attribs }) => /^1(?:,|$)/.test(attribs["data-sncf"] ?? attribs["data-content-feature"] ?? ""),
];

export function isMarkedSnippet(element: Element): boolean {
  return MARKS.some((isMarked) => isMarked(element));
}

/**
 * The snippet of a result. `levels` holds what follows its title: first the title's own siblings, then its
 * parent's, and so on outwards. `marksSnippets` tells whether the page marks any result's snippet.
 */
export function readSnippet(levels: Element[][], page: Page, marksSnippets: boolean): DatedSnippet {
  const blocks = levels.map((level) => level.flatMap((element) => blocksIn(element)));
  const marked = MARKS.flatMap((isMarked) => blocks.flat().filter(isMarked)).slice(0, 4);
  // Where Google names a result's parts, one that is not marked as the snippet is something else.
  const unnamed = marksSnippets && levels.flat().some(({ attribs }) => "data-snf" in attribs) ? [] : blocks;
  for (const candidates of [...marked.map((element) => blocksIn(element)), ...unnamed]) {
    const block = longest(candidates);
    if (block) return withoutLabel(lineOf(block), page);
  }
  return { snippet: "" };
}

/** Links, controls, addresses and tables of sitelinks, whose text is never part of a snippet. */
function isFurniture(element: Element): boolean {
  return (
    /^(?:a|cite|button|table|h[1-6]|g-.*)$/.test(element.name) ||
    /^(?:button|menu|list|img)$/.test(element.attribs.role ?? "") ||
    hidesItself(element)
  );
}

/** `element` and the blocks in it, each of which may hold a line of text. */
function blocksIn(element: Element, isOutermost = true): Element[] {
  if (isFurniture(element)) return [];
  const inner = element.children.filter(isElement).flatMap((child) => blocksIn(child, false));
  return isOutermost || isBlock(element) ? [element, ...inner] : inner;
}

function isProse(node: Node): boolean {
  return node.type === "text" && /[\p{L}\p{N}]/u.test(node.data);
}

/** The nodes of a block's own line, less a row of facts (a rating, a price) that a break sets above it. */
function lineOf(block: Element): Node[] {
  const isBreak = (node: Node): boolean => isElement(node) && node.name === "br";
  const nodes = block.children.filter((node) => isBreak(node) || !isBlock(node));
  const prose = nodes.findIndex(isProse);
  return nodes.slice(nodes.slice(0, Math.max(prose, 0)).findLastIndex(isBreak) + 1);
}

/** The block with the most text of its own. A row of facts has only spans, so bare text beats it. */
function longest(blocks: Element[]): Element | undefined {
  const lines = blocks.flatMap((block) => {
    const nodes = lineOf(block);
    const text = textOf(nodes, (element) => isFurniture(element) || isBlock(element));
    const isBare = nodes.some(isProse);
    const isRating = !isBare && block.children.some(hasStars);
    return isRating || !/[\p{L}\p{N}]/u.test(text) ? [] : [{ block, weight: text.length * (isBare ? 2 : 1) }];
  });
  return lines.sort((a, b) => b.weight - a.weight)[0]?.block;
}

function hasStars(node: Node): boolean {
  if (!isElement(node)) return false;
  if (node.name === "g-review-stars" || (node.attribs.role === "img" && "aria-label" in node.attribs))
    return true;
  return !isBlock(node) && node.children.some(hasStars);
}

/** Takes off the span that may lead a line: a date, or a label such as "by A Author · 2019 —". */
function withoutLabel(line: Node[], page: Page): DatedSnippet {
  const [first, ...rest] = line.filter((node, index) => index > 0 || textOf([node]) !== "");
  const snippet = textOf(rest, isFurniture);
  if (first && isElement(first) && first.name === "span") {
    if (snippet === "") return withoutLabel(first.children, page);
    const [, label = "", mark] = LABEL.exec(textOf([first], isFurniture)) ?? [];
    const parts = label.split("·").map((part) => part.trim());
    const date = parts.find((part) => isoDate(part, page));
    if (date) return withDate(snippet, date, page);
    if (mark === "—") return withDate(snippet, parts.length === 1 && /\p{N}/u.test(label) ? label : "", page);
  }
  return splitDate(textOf(line, isFurniture), page);
}
