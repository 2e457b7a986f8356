import { measure } from "../html/measure.js";
import { descriptionOf, summaryOf } from "../html/metadata.js";
import {
  clone,
  closest,
  createElement,
  type Element,
  find,
  findAll,
  findOutermost,
  HEADINGS,
  isElement,
  isMain,
  type Node,
  textOf,
  withAncestors,
} from "../html/tree.js";
import type { ParsedHtml } from "../page.js";
import { oneLine, weightOf } from "../text.js";
import { trimArticle } from "./article.js";
import {
  isArticleBoilerplate,
  isComments,
  isOnTopic,
  isPlainText,
  isRelated,
  isSitePart,
  pruneParts,
} from "./boilerplate.js";
import { coreOf, dropRemarks, headlineOf, signatureOf, teasersOf, totalProse } from "./core.js";
import { type DeclaredKind, declaredKindOf, looksLikeArticle } from "./kind.js";
import { closingParagraphsOf, leadsOf } from "./outer-paragraphs.js";
import { descriptionsOf, productParts, sellsOneThing, trimProduct } from "./product.js";
import { firstText, isCallToAction, isMenu, repeatsOf, sideSections } from "./sections.js";
import { threadOf } from "./thread.js";

/** Thresholds of running text: the minimum for an article, and enough to be the content by itself. */
const PROSE = { brief: 200, ample: 1500 };
/** A wider container is taken when it has this many times the running text. */
const GAIN = 1.3;

/** The elements that are surely content, around which boilerplate is removed. */
interface Landmarks {
  title: string;
  root: Element;
  core: Element;
  main: Element | undefined;
  headline: Element | undefined;
  teasers: Set<Element>;
  /** The landmarks and their ancestors, which stay whatever they are named. */
  kept: Set<Element>;
}

function isArticleTag({ tag }: Element): boolean {
  return tag === "article";
}

function holds(outer: Element, inner: Element): boolean {
  return closest(inner, (element) => element === outer) !== undefined;
}

function isBareParagraph(node: Node): boolean {
  return isElement(node) && node.tag === "p" && !node.attrs.class && node.prose > 60;
}

/** A bare paragraph, or a box with a heading and a list, such as a recipe's ingredients. */
function isProseBlock(element: Element): boolean {
  if (isBareParagraph(element)) return true;
  const has = (tags: RegExp): boolean => find(element, ({ tag }) => tags.test(tag)) !== undefined;
  return has(/^h[2-4]$/) && has(/^[uo]l$/) && isPlainText(element) && !isArticleBoilerplate(element);
}

/** The heading with which an element begins, however deeply it is wrapped. */
function openingHeading(element: Element): Element | undefined {
  const first = firstText(element);
  return first && (HEADINGS.has(first.tag) ? first : openingHeading(first));
}

/** Whether `inner` is all that stands under the heading of `outer`, or one of several sections in it. */
function isSectionIn(outer: Element, inner: Element): boolean {
  const heading = openingHeading(outer);
  const isLike = (other: Node): boolean =>
    isElement(other) &&
    other !== inner &&
    other.prose > 0 &&
    signatureOf(other) === signatureOf(inner) &&
    openingHeading(other)?.tag === openingHeading(inner)?.tag;
  if (!openingHeading(inner)) return heading?.size === outer.size - inner.size;
  return inner.attrs.class !== undefined && outer.children.some(isLike);
}

/** Whether `outer` has more of the same text beside `inner`: code, tabs, or elements with the core's tag and class. */
function continues(outer: Element, inner: Element, core: Element): boolean {
  const isTwin = (element: Element): boolean =>
    element.attrs.class !== undefined && signatureOf(element) === signatureOf(core);
  const isInArticle = closest(outer, isArticleTag) !== undefined;
  if (isSectionIn(outer, inner)) return true;
  return outer.children.filter(isElement).some((child) => {
    if (child === inner || child.size === 0) return false;
    if (child.tag === "pre" || child.tag === "details" || child.attrs.role === "tabpanel") return true;
    if (child.tag === "table") return child.linked < child.size / 2 && inner.tag !== "table";
    if (isInArticle && (child.tag === "header" ? child.children.some(isBareParagraph) : isProseBlock(child)))
      return true;
    if (child.tag === "section" && inner.tag === "section") return child.prose > 0;
    return child.prose > 0 && (isTwin(child) || find(child, isTwin) !== undefined);
  });
}

/** Widens `core` for as long as that adds much running text, or continues the text. */
function widen(core: Element, isEnough: (container: Element) => boolean = () => false): Element {
  let container = core;
  for (let inner = core; inner.parent && !isEnough(inner); inner = inner.parent) {
    const outer = inner.parent;
    const isAdjacent = inner.prose < container.prose * 1.1;
    const isText = outer.prose - container.prose > (outer.size - container.size) * 0.4;
    if (outer.prose > container.prose * (isText ? GAIN : 2) || (isAdjacent && continues(outer, inner, core)))
      container = outer;
  }
  return container;
}

/** Whether the core is text of the page's own, as opposed to a list of other pages. */
function hasOwnText({ core, teasers }: Landmarks): boolean {
  const teased = totalProse(findAll(core, (element) => teasers.has(element)));
  if (closest(core, (outer) => teasers.has(outer))) return false;
  return core.prose - teased >= Math.max(PROSE.brief, teased);
}

function removeSiteParts({ title, root, core, main, headline, kept }: Landmarks, hasSubject: boolean): void {
  const sections = hasSubject ? sideSections(root, kept) : new Set();
  const topic = headline ? textOf(headline) : title;
  // A boilerplate name such as "nav-section" is ignored on an element that holds most of the main text.
  const isMisnamed = (element: Element): boolean =>
    main !== undefined &&
    element.tag === "div" &&
    element.prose > Math.max(main.prose, core.prose) / 2 &&
    holds(main, element);
  // Where "comments" are all the text there is, as in a live commentary, they are the content.
  const commented = totalProse(findOutermost(main ?? root, (one) => one.prose > 0 && isComments(one)));
  const isCommentary = commented > PROSE.ample && (main ?? root).prose - commented < PROSE.brief / 2;
  // The title page of a book or a part has little but its table of contents.
  // DocBook names both the box and the list in it "toc".
  const isToc = ({ attrs }: Element): boolean => attrs.class === "toc";
  const isIndex = (element: Element): boolean => {
    const outer = isToc(element) && closest(element, (one) => !isToc(one));
    return Boolean(outer && headline && element.size > root.size / 2 && holds(outer, headline));
  };
  const isBoilerplate = (element: Element): boolean =>
    sections.has(element) ||
    (isComments(element) && !isCommentary) ||
    (isRelated(element) && (hasSubject || !main || !holds(main, element)) && !isMisnamed(element)) ||
    (isSitePart(element) && !isMisnamed(element) && !isOnTopic(element, topic));
  pruneParts(root, (element) => !kept.has(element) && isBoilerplate(element) && !isIndex(element));
  measure(root);
}

/** Whether the core is one entry among many under the page's headline, or is outweighed by teasers. */
function isListing({ root, core, main, headline, teasers }: Landmarks): boolean {
  if (headline && holds(closest(core, isArticleTag) ?? core, headline)) return false;
  const teased = totalProse(findAll(main ?? root, (one) => teasers.has(one)));
  if (core.prose < PROSE.ample / 2 && teased > core.prose * 3) return true;
  const entry = closest(core, (outer) => /^(article|li)$/.test(outer.tag));
  const entries = entry?.parent?.children.filter(
    (other) => isElement(other) && other.tag === entry.tag && other.prose > entry.prose / 5,
  );
  return headline !== undefined && (entries?.length ?? 0) > 2;
}

/** Whether a page that calls itself an article is one, and not a listing or a run of unrelated sections. */
function confirmsArticle(landmarks: Landmarks, kind: DeclaredKind): boolean {
  const { root, core, main } = landmarks;
  const { prose, size } = main ?? root;
  const isIntroduction = core.prose < PROSE.ample / 2 && core.size < size * 0.3;
  const isSpread = isIntroduction || (core.prose < prose * 0.3 && !closest(core, isArticleTag));
  return hasOwnText(landmarks) && !isListing(landmarks) && (kind === "story" || !isSpread);
}

function articleOf({ title, root, core, headline, teasers }: Landmarks, url: string): Element[] {
  const kept = withAncestors([core]);
  const inCore = new Set(findAll(core, () => true));
  const isInArticle = closest(core, isArticleTag) !== undefined;
  const isAnother = (element: Element): boolean =>
    teasers.has(element) ||
    (isInArticle && isArticleTag(element) && (element.linked > 0 || element.parent !== core.parent));
  pruneParts(root, (element) => !kept.has(element) && !inCore.has(element) && isAnother(element));
  measure(root);
  const isWhole = (element: Element): boolean =>
    isMain(element) || (isArticleTag(element) && headline !== undefined && holds(element, headline));
  const container = widen(core, isWhole);
  const leads = headline ? leadsOf(root, headline, core) : [];
  const closing = closingParagraphsOf(container);
  trimArticle(container, kept, url, title);
  const start = oneLine(textOf(container), 3000);
  const opening = leads
    .filter((lead) => !start.includes(oneLine(textOf(lead), 3000).slice(0, 60)))
    .map((lead) => createElement("p", lead.children));
  return [...opening, container, ...closing];
}

/** The container of any other page's content: the one that the page marks, if it is plausible. */
function regionOf({ root, core, main, headline }: Landmarks): Element {
  const text = widen(core);
  const isAmple = text.prose >= Math.max(PROSE.ample, text.size * 0.6);
  const article = closest(text, isArticleTag);
  const leastShare = isAmple || !main ? 0.3 : 0.7;
  const isOneOfMany = article?.parent?.children.some(
    (other) =>
      isElement(other) &&
      other !== article &&
      other.linked < other.size / 2 &&
      signatureOf(other) === signatureOf(article),
  );
  if (article && !isOneOfMany && article.size > (main ?? root).size * leastShare) return article;
  const isTitled = main && headline && holds(main, headline) && main.size > PROSE.ample;
  if (main && (isTitled || holds(main, text) || main.prose > text.prose / 2 || main.size > text.size))
    return main;
  const titled = headline && closest(text, (outer) => holds(outer, headline));
  const region = titled && (!isAmple || titled.size < text.size * 1.5) ? titled : text;
  // On a page of links, the longest text may be small print.
  const isSmallPrint = !isAmple && region.size < root.size * 0.25 && !(headline && holds(region, headline));
  return isSmallPrint || region.prose < PROSE.brief * 2 || core.prose < region.prose * 0.3 ? root : region;
}

/** Removes menus, buttons and what cards repeat. Documentation has none of these, and its links matter. */
function trimRegion(region: Element, { core, main, teasers, kept }: Landmarks, isProduct: boolean): void {
  if (find(region, ({ tag }) => tag === "pre")) return;
  const inCore = new Set(findAll(core, () => true));
  const repeats = repeatsOf(region, teasers);
  const isMarked = region === main || isArticleTag(region);
  const isControl = (element: Element): boolean =>
    (isProduct || (region.prose > PROSE.brief * 2 && !inCore.has(element))) &&
    (isCallToAction(element) || (!isMarked && isMenu(element)));
  pruneParts(region, (element) => !kept.has(element) && (repeats.has(element) || isControl(element)));
}

/** The `<main>` element, or one that is named like it. */
function mainOf(root: Element, core: Element, headline: Element | undefined): Element | undefined {
  const isNamedMain = (element: Element): boolean =>
    /^(main|(main|page|site)?[-_]?content)$/i.test(element.attrs.id ?? "") &&
    (!headline || holds(element, headline));
  return (
    closest(core, isMain) ??
    find(root, (element) => isMain(element) && element.size > 0) ??
    closest(core, isNamedMain)
  );
}

/** The elements that hold a page's main content, cleared of boilerplate. The page itself is not changed. */
export function mainContent(page: ParsedHtml, title: string, isDated: boolean): Element[] {
  const root = clone(page.visible);
  const teasers = teasersOf(root);
  const headline = headlineOf(root, title);
  const kind = declaredKindOf(page, headline);
  const isProduct = kind === "product" || (kind !== "story" && sellsOneThing(root, headline));
  const longest = coreOf(root, headline, teasers, summaryOf(page.declared), isProduct);
  const thread = isProduct ? undefined : threadOf(page, root, longest, headline);
  // A few stray "posts" on a page of something else are no thread.
  if (thread && weightOf(thread.map(textOf).join("")) > root.size / 10) return thread;

  const core = ((kind === "story" || kind === "article") && dropRemarks(longest, headline)) || longest;
  const main = mainOf(root, core, headline);
  const kept = withAncestors([core, main, headline].filter(isElement));
  if (isProduct && main) for (const holder of withAncestors(descriptionsOf(main))) kept.add(holder);
  const landmarks = { title, root, core, main, headline, teasers, kept };
  removeSiteParts(landmarks, isProduct || hasOwnText(landmarks));
  if (isProduct) {
    trimProduct(root, kept, teasers);
    const parts = productParts(main ?? root, headline, descriptionOf(page.declared));
    if (parts) return parts;
  } else if (kind === "none" ? looksLikeArticle(page, core, isDated) : kind !== "other") {
    if (confirmsArticle(landmarks, kind)) return articleOf(landmarks, page.url);
  }
  const region = regionOf(landmarks);
  trimRegion(region, landmarks, isProduct);
  return headline && !holds(region, headline) ? [headline, region] : [region];
}
