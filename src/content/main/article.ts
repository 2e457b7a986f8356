import { isSameSite } from "../../core/util/site.js";
import { measure } from "../html/measure.js";
import { BLOCKS, type Element, find, findAll, HEADINGS, isElement, textOf } from "../html/tree.js";
import { isSaidIn } from "../text.js";
import { isArticleBoilerplate, pruneParts } from "./boilerplate.js";
import { leadsElsewhere } from "./sections.js";

const ADVERT_LABEL =
  /^\W*(advertisement|advert|sponsored|anzeige|werbung|publicidad|publicidade|publicité|pubblicità|реклама|广告|広告|(story|article) continues below( advertisement)?|loading)\W*$/i;
const CROSS_LINK_LABEL =
  /^\W*(related|read (more|also|next)|also (read|see)|see (also|more)|more|watch|recommended|don.t miss)\b[^:]{0,20}:/i;

function isExternal(href: string, url: string): boolean {
  return !URL.canParse(href, url) || !isSameSite(new URL(href, url).hostname, new URL(url).hostname);
}

/** A paragraph or list that only points to the site's other articles, by their headlines. */
function isCrossLink(element: Element, url: string): boolean {
  const { tag, size, linked } = element;
  if (linked < 15 || !/^(p|ul|div|h[3-6]|section)$/.test(tag) || size > 1500) return false;
  if (linked > size * 0.4 && size < 250 && CROSS_LINK_LABEL.test(textOf(element))) return true;
  if (linked < size * 0.75 || element.prose > 0) return false;
  const links = findAll(element, (inner) => inner.tag === "a" && inner.size > 0);
  const isSource = (link: Element): boolean =>
    /^\s*(https?:|www\.|\S+@)/.test(textOf(link)) ||
    (tag !== "div" && isExternal(link.attrs.href ?? "", url));
  return (
    !links.every(isSource) &&
    (linked / links.length >= 20 || tag === "div") &&
    !find(element, (inner) => inner.tag === "code")
  );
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
        ? blocks[index + 1]?.tag === "p" && !CROSS_LINK_LABEL.test(textOf(block))
        : /^(ul|p)$/.test(block.tag) && (isIntroduced || find(block, isFile));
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
      if (last.children.length > 0 || last.tag === "img") return;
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
  pruneParts(article, (element) => {
    if (kept.has(element) || element.prose > article.prose * 0.4) return false;
    if (element.tag === "h1") return isSaidIn(textOf(element), title);
    if (element.size > 0 && element.size < 40 && ADVERT_LABEL.test(textOf(element))) return true;
    if (isArticleBoilerplate(element)) return !(hasCode && find(element, ({ tag }) => tag === "pre"));
    return !isIndex && !cited.has(element) && isCrossLink(element, url);
  });
  dropLastHeadings(article);
  measure(article);
}
