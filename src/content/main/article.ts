import { isSameSite } from "../../core/util/site.js";
import { measure } from "../html/measure.js";
import {
  BLOCKS,
  closest,
  type Element,
  find,
  findAll,
  findOutermost,
  HEADINGS,
  isElement,
  textOf,
} from "../html/tree.js";
import { isSaidIn } from "../text.js";
import { isArticleBoilerplate, pruneParts } from "./boilerplate.js";
import { totalProse } from "./core.js";
import { leadsElsewhere } from "./sections.js";
import {
  CROSS_LINK_LABEL,
  PICTURE_CREDIT,
  POST_DETAILS,
  READER_PROMPT,
  SENTENCE_END,
  STOCK_LABEL,
} from "./wording.js";

function isExternal(href: string, url: string): boolean {
  return !URL.canParse(href, url) || !isSameSite(new URL(href, url).hostname, new URL(url).hostname);
}

/** A paragraph or list that only points to the site's other articles, by their headlines. */
function isCrossLink(element: Element, url: string): boolean {
  const { tag, size, linked } = element;
  if (linked < 10 || !/^(p|ul|div|h[3-6]|section)$/.test(tag) || size > 1500) return false;
  if (linked > size * 0.4 && size < 250 && CROSS_LINK_LABEL.test(textOf(element))) return true;
  if (linked < 15 || linked < size * 0.75 || element.prose > 0) return false;
  const links = findAll(element, (inner) => inner.tag === "a" && inner.size > 0);
  // A headline has no full stop. With one, the link is a sentence of the text.
  if (
    links.length === 1 &&
    tag !== "ul" &&
    /[^.]$/.test(textOf(element).trim().slice(0, -1)) &&
    SENTENCE_END.test(textOf(element)) &&
    !find(element, (inner) => HEADINGS.has(inner.tag) || inner.tag === "img")
  )
    return false;
  const isSource = (link: Element): boolean =>
    (HEADINGS.has(tag) && link.attrs.href?.startsWith("#")) ||
    /^\s*(https?:|www\.|\S+@)/.test(textOf(link)) ||
    (tag !== "div" && isExternal(link.attrs.href ?? "", url));
  return (
    !links.every(isSource) &&
    (linked / links.length >= 20 || tag === "div") &&
    !find(element, (inner) => inner.tag === "code")
  );
}

function isSectionText(block: Element | undefined): boolean {
  return block !== undefined && (/^(p|pre|table|dl)$/.test(block.tag) || block.prose > block.size * 0.6);
}

/** A line that is the site's and not the writer's: an advert's label, a picture's credit, a plea to subscribe. */
function isStockLine(element: Element): boolean {
  const { tag, size } = element;
  if (size === 0 || size > 250 || !(BLOCKS.has(tag) || size < 40) || /^(li|td|th|dt|dd)$/.test(tag))
    return false;
  const text = textOf(element);
  const isSentence = (outer: Element): boolean => /^(p|li|td|th|dd|dt|h\d)$/.test(outer.tag);
  if (size < 40 && !HEADINGS.has(tag) && STOCK_LABEL.test(text) && !closest(element.parent, isSentence))
    return true;
  const isLine = BLOCKS.has(tag) && !find(element, (inner) => BLOCKS.has(inner.tag) && inner.size > 0);
  if (!isLine || HEADINGS.has(tag)) return false;
  const isDetails = !(element.prose > 50 && SENTENCE_END.test(text)) && POST_DETAILS.test(text);
  return (
    isDetails || PICTURE_CREDIT.test(text) || (size < 120 && text.includes("©")) || READER_PROMPT.test(text)
  );
}

/** A picture and a run of links in the middle of a paragraph, which a style sheet shows only on hover. */
function isHoverCard(element: Element): boolean {
  const { tag, size, linked } = element;
  if (tag !== "span" || size < 80 || linked < size * 0.9 || !closest(element, (outer) => outer.tag === "p"))
    return false;
  const children = element.children.filter(isElement);
  return (
    children.some((child) => child.tag === "img") && children.filter((child) => child.tag === "a").length > 2
  );
}

/** A single card for another article of the site: a picture, a linked heading and a line or two. */
function isCard(element: Element, url: string): boolean {
  if (element.size > 400 || element.linked < 15 || !/^(div|article|section|a)$/.test(element.tag))
    return false;
  const heading = find(element, ({ tag, size, linked }) => HEADINGS.has(tag) && size > 0 && size === linked);
  const link =
    heading && (closest(heading, ({ tag }) => tag === "a") ?? find(heading, ({ tag }) => tag === "a"));
  const href = link?.attrs.href ?? "#";
  return (
    !href.startsWith("#") && !isExternal(href, url) && find(element, ({ tag }) => tag === "img") !== undefined
  );
}

/** Removes labels such as "Read also:" whose links have been removed, or are loaded by a script. */
function dropOrphanLabels(article: Element): void {
  const isLabel = (element: Element): boolean =>
    /^(p|div|h[2-6])$/.test(element.tag) && element.size > 4 && leadsElsewhere(element);
  for (const label of findOutermost(article, isLabel)) {
    const siblings = label.parent?.children ?? [];
    const index = siblings.indexOf(label);
    const next = siblings
      .slice(index + 1, index + 20)
      .find((one) => (isElement(one) ? one.size > 0 : one.trim()));
    if (next === undefined || (isElement(next) && HEADINGS.has(next.tag))) label.children = [];
  }
}

/** The links that are part of the text: a list that it introduces, a heading over a paragraph, a file. */
function citedLinks(article: Element): Set<Element> {
  const cited = new Set<Element>();
  for (const { children } of [article, ...findAll(article, ({ prose }) => prose > 0)]) {
    const blocks = children.filter(isElement).filter(({ size }) => size > 0);
    blocks.forEach((block, index) => {
      if (block.linked < block.size / 2) return;
      const before = blocks[index - 1];
      const lead = before && before.size < 1000 ? textOf(before).trim() : "";
      const isIntroduced =
        before !== undefined &&
        (HEADINGS.has(before.tag) ? !leadsElsewhere(before) : /[:：]$/.test(lead)) &&
        !CROSS_LINK_LABEL.test(`${lead}:`);
      const isFile = ({ attrs }: Element): boolean => /\.(pdf|zip|csv|xlsx?|docx?)$/i.test(attrs.href ?? "");
      const isCited = HEADINGS.has(block.tag)
        ? isSectionText(blocks[index + 1]) && !CROSS_LINK_LABEL.test(textOf(block))
        : /^(ul|p)$/.test(block.tag)
          ? isIntroduced || find(block, isFile)
          : isIntroduced && HEADINGS.has(before.tag) && before.attrs.id;
      if (isCited) for (const part of [block, ...findAll(block, () => true)]) cited.add(part);
    });
  }
  return cited;
}

/** Removes the headings at the end, whose sections have been removed. */
function dropLastHeadings(element: Element): void {
  for (let last = element.children.at(-1); last !== undefined; last = element.children.at(-1)) {
    if (!isElement(last)) {
      if (last.trim()) return;
    } else if (!HEADINGS.has(last.tag)) {
      if (BLOCKS.has(last.tag)) dropLastHeadings(last);
      if (last.children.length > 0 || last.tag === "img" || last.tag === "embed") return;
    }
    element.children.pop();
  }
}

/** Leaves the text of a news or blog article: no headline, byline, captions or links to other articles. */
export function trimArticle(article: Element, kept: Set<Element>, url: string, title: string): void {
  const hasCode = find(article, ({ tag }) => tag === "pre") !== undefined;
  const cited = citedLinks(article);
  // Many lists of links are the point of the article: a reading list, or a tutorial's index.
  const isIndex =
    hasCode || findAll(article, (element) => element.tag === "ul" && isCrossLink(element, url)).length > 3;
  // Many cards are the point of the article too, as in a list of the year's best books.
  const found = findOutermost(article, (element) => isCard(element, url));
  const cards = new Set(found.length <= 4 && totalProse(found) < article.prose * 0.2 ? found : []);
  pruneParts(article, (element) => {
    if (kept.has(element) || element.prose > article.prose * 0.4) return false;
    if (element.tag === "h1") return isSaidIn(textOf(element), title);
    if (isStockLine(element) || isHoverCard(element)) return true;
    if (isArticleBoilerplate(element)) return !(hasCode && find(element, ({ tag }) => tag === "pre"));
    if (cards.has(element)) return true;
    return !isIndex && !cited.has(element) && isCrossLink(element, url);
  });
  measure(article);
  dropOrphanLabels(article);
  dropLastHeadings(article);
  measure(article);
}
