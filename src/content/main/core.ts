import {
  closest,
  type Element,
  find,
  findAll,
  findOutermost,
  HEADINGS,
  isElement,
  isMain,
  type Node,
  textOf,
  walk,
  withAncestors,
} from "../html/tree.js";
import { oneLine } from "../text.js";
import { isComments, isRelated, isSitePart } from "./boilerplate.js";
import { isReviews } from "./product.js";

/** The share of its score that an element keeps for each ancestor that is named like boilerplate. */
const BOILERPLATE_PENALTY = 0.2;
/** The share of their score that paragraphs pass on with each level of nesting. */
const DECAY = 0.5;

const ASIDE_TESTS = [isSitePart, isRelated, isComments];
/** A page with less than this has no core, and is read whole. */
const MIN_SCORE = 15;
/** An `<article>` with less running text than this may be only the introduction to what follows it. */
const MIN_ARTICLE = 400;

/** Elements that look alike to a style sheet have the same signature. */
export function signatureOf({ tag, attrs }: Element): string {
  return `${tag} ${(attrs.class ?? "").replace(/\d+/g, "").trim()}`;
}

export function totalProse(elements: Element[]): number {
  return elements.reduce((sum, { prose }) => sum + prose, 0);
}

function isTeaser(element: Element): boolean {
  if (element.size > 800 || !/^(li|div|article|a|section)$/.test(element.tag)) return false;
  const leadsAway = ({ tag, attrs }: Element): boolean => tag === "a" && !attrs.href?.startsWith("#");
  const heading = find(element, ({ tag, size }) => HEADINGS.has(tag) && size > 0);
  if (!heading) return element.tag === "article" && element.linked > 15;
  return heading.linked === heading.size && (leadsAway(element) || find(element, leadsAway) !== undefined);
}

/** Cards that lead to other pages: small boxes with a linked heading, several in a row. */
export function teasersOf(root: Element): Set<Element> {
  const teasers = new Set<Element>();
  walk(root, (element) => {
    if (element.linked === 0 || teasers.has(element)) return false;
    const cards = element.children.filter(isElement).filter((child) => child.linked > 0 && isTeaser(child));
    if (cards.length > 1) for (const card of cards) teasers.add(card);
    return true;
  });
  return teasers;
}

/** The elements around the text with which the page's own summary begins. */
function holdersOf(root: Element, summary: string): Set<Element> {
  const start = summary.slice(0, 40);
  if (start.length < 40) return new Set();
  const quotes = findAll(root, ({ children }) =>
    children.some((child) => !isElement(child) && child.includes(start)),
  );
  return withAncestors(quotes);
}

/** The top candidate, as in Readability: the element with the most running text in its nearest descendants. */
export function coreOf(
  root: Element,
  headline: Element | undefined,
  teasers: Set<Element>,
  summary: string,
  isProduct: boolean,
): Element {
  const titled = closest(headline, ({ tag }) => tag === "article");
  const aroundTitled = withAncestors(titled ? [titled] : []);
  const summarised = holdersOf(root, summary);
  let best = { element: root, score: MIN_SCORE };
  const visit = (element: Element, trust: number): number => {
    let own = element.prose;
    let nested = 0;
    for (const child of element.children) {
      if (!isElement(child) || child.prose === 0) continue;
      own -= child.prose;
      if (isProduct && isReviews(child)) continue;
      const isAside =
        !aroundTitled.has(child) &&
        !/^(body|form)$/.test(child.tag) &&
        ASIDE_TESTS.some((test) => test(child));
      const isBody = child.attrs.itemprop === "articleBody" || child === titled;
      const ownTrust = isAside ? trust * BOILERPLATE_PENALTY : trust;
      const near = visit(child, isMain(child) || isBody ? Math.max(trust, 1) * 1.5 : ownTrust);
      if (!isAside) nested += teasers.has(child) ? near * DECAY : near;
    }
    const linkPenalty = 1 - element.linked / (element.size || 1) / 2;
    const score = (own + nested) * trust * linkPenalty * (summarised.has(element) ? 1.5 : 1);
    const holdsParagraphs = !/^(p|pre|li|ul|ol|dl|blockquote|tr|tbody)$/.test(element.tag);
    if (holdsParagraphs && score > best.score) best = { element, score };
    return own + nested * (/^(ul|ol|dl|li|blockquote)$/.test(element.tag) ? 1 : DECAY);
  };
  visit(root, 1);
  return best.element;
}

/** Whether an element is one of several alike, each a short line such as a name and then some unlinked text. */
function isRemark(element: Element): boolean {
  const parts = element.children.filter(isElement).filter(({ size }) => size > 0);
  const [first] = parts;
  if (!first || first.size > 60 || HEADINGS.has(first.tag) || element.prose === 0) return false;
  const isAlike = (other: Node): boolean => isElement(other) && signatureOf(other) === signatureOf(element);
  return (
    element.linked < element.size * 0.2 &&
    !find(element, ({ tag }) => /^(h[1-3]|pre|table)$/.test(tag)) &&
    (element.parent?.children.slice(0, 50).filter(isAlike).length ?? 0) >= 4
  );
}

/**
 * If `core` is a run of readers' remarks that no class name gives away, beside the headline's `<article>`: removes
 * them, and gives that article.
 */
export function dropRemarks(core: Element, headline: Element | undefined): Element | undefined {
  const article = closest(headline, ({ tag }) => tag === "article");
  if (!article || article.prose < MIN_ARTICLE || closest(core, (outer) => outer === article))
    return undefined;
  const around = withAncestors([article]);
  if (around.has(core)) return undefined;
  if (totalProse(findOutermost(core, isRemark)) <= core.prose * 0.7 && !closest(core, isRemark))
    return undefined;
  const branch = closest(core, ({ parent }) => parent && around.has(parent));
  const parent = branch?.parent;
  if (parent) parent.children = parent.children.filter((child) => child !== branch);
  return article;
}

/** A heading's text, without the mark of its permalink. */
export function headingText(heading: Element): string {
  return oneLine(textOf(heading)).replace(/ ?[¶#§]$|^[¶#] /, "");
}

/** The heading that names the page: the one that equals its title, or else the first `<h1>` that is no link. */
export function headlineOf(root: Element, title: string): Element | undefined {
  const headings = findAll(root, ({ tag, size }) => tag === "h1" && size > 0).slice(0, 10);
  const isTitle = (heading: Element): boolean => headingText(heading) === title;
  return (
    headings.find(isTitle) ??
    find(root, (one) => /^h[23]$/.test(one.tag) && one.size < 300 && one.size > 0 && isTitle(one)) ??
    headings.find(({ linked }) => linked === 0)
  );
}
