import { measure } from "../html/measure.js";
import { descriptionOf, summaryOf } from "../html/metadata.js";
import {
  clone,
  closest,
  type Element,
  find,
  findAll,
  isElement,
  isMain,
  withAncestors,
} from "../html/tree.js";
import type { ParsedHtml } from "../page.js";
import { trimArticle } from "./article.js";
import { isComments, isSitePart, pruneParts } from "./boilerplate.js";
import { coreOf, headlineOf, signatureOf, teasersOf } from "./core.js";
import { claimOf, looksLikeArticle } from "./kind.js";
import { productParts, sellsOneThing, trimProduct } from "./product.js";
import { isCallToAction, isMenu, repeatsOf, sideSections } from "./sections.js";
import { threadOf } from "./thread.js";

/** Amounts of running text: the least that makes an article, and that which needs no context around it. */
const PROSE = { brief: 200, ample: 1500 };
/** A wider container is taken when it has this many times the running text. */
const GAIN = 1.3;

/** The fixed points of a page, around which the rest is cleared. */
interface Landmarks {
  root: Element;
  core: Element;
  main: Element | undefined;
  headline: Element | undefined;
  teasers: Set<Element>;
  /** The landmarks and their ancestors, which stay whatever they are named. */
  kept: Set<Element>;
}

function holds(outer: Element, inner: Element): boolean {
  return closest(inner, (element) => element === outer) !== undefined;
}

/** Whether `outer` has more of the same text beside `inner`: code, tabs, or parts of the core's make. */
function continues(outer: Element, inner: Element, core: Element): boolean {
  const isTwin = (element: Element): boolean =>
    element.attrs.class !== undefined && signatureOf(element) === signatureOf(core);
  return outer.children.filter(isElement).some((child) => {
    if (child === inner || child.size === 0) return false;
    if (child.tag === "pre" || child.tag === "details" || child.attrs.role === "tabpanel") return true;
    if (child.tag === "table") return child.linked < child.size / 2 && inner.tag !== "table";
    if (child.tag === "section" && inner.tag === "section") return child.prose > 0;
    return child.prose > 0 && (isTwin(child) || find(child, isTwin) !== undefined);
  });
}

/** Widens `core` for as long as that adds much running text, or continues the text. */
function widen(core: Element, isEnough: (container: Element) => boolean = () => false): Element {
  let container = core;
  for (
    let inner = core, outer = core.parent;
    outer && !isEnough(inner);
    inner = outer, outer = outer.parent
  ) {
    const isAdjacent = inner.prose < container.prose * 1.1;
    const isText = outer.prose - container.prose > (outer.size - container.size) * 0.4;
    if (outer.prose > container.prose * (isText ? GAIN : 2) || (isAdjacent && continues(outer, inner, core)))
      container = outer;
  }
  return container;
}

/** Whether the core is text of the page's own, as opposed to a list of other pages. */
function hasOwnText({ core, teasers }: Landmarks): boolean {
  const teased = findAll(core, (element) => teasers.has(element)).reduce((sum, { prose }) => sum + prose, 0);
  return (
    core.prose - teased >= Math.max(PROSE.brief, teased) && !closest(core, (outer) => teasers.has(outer))
  );
}

function removeSiteParts({ root, core, main, kept }: Landmarks, hasSubject: boolean): void {
  const sections = hasSubject ? sideSections(root, kept) : new Set();
  const total = (main ?? root).prose;
  // A name such as "nav-section" on most of the page's text is not what it seems.
  const isMisnamed = (element: Element): boolean =>
    element.tag === "div" &&
    element.prose > total * 0.5 &&
    element.prose > core.prose / 2 &&
    holds(main ?? root, element) &&
    main !== undefined;
  pruneParts(
    root,
    (element) =>
      !kept.has(element) &&
      (sections.has(element) || isComments(element) || (isSitePart(element) && !isMisnamed(element))),
  );
  measure(root);
}

/** The article around the core, or `undefined` if the page has none after all. */
function articleOf(landmarks: Landmarks, isStory: boolean): Element[] | undefined {
  const { root, core, main, headline, teasers } = landmarks;
  const isSpread = core.prose < (main ?? root).prose * 0.3;
  if (!hasOwnText(landmarks) || (isSpread && !isStory && !closest(core, ({ tag }) => tag === "article")))
    return undefined;
  const kept = withAncestors([core]);
  const inCore = new Set(findAll(core, () => true));
  const own = closest(core, ({ tag }) => tag === "article");
  const isOther = (element: Element): boolean =>
    teasers.has(element) ||
    (own !== undefined &&
      element.tag === "article" &&
      (own !== core || !holds(own.parent ?? own, element) || element.linked > 0));
  pruneParts(root, (element) => !kept.has(element) && !inCore.has(element) && isOther(element));
  measure(root);
  const isWhole = (element: Element): boolean =>
    element.prose >= PROSE.brief &&
    (isMain(element) || (element.tag === "article" && headline !== undefined && holds(element, headline)));
  const container = widen(core, isWhole);
  trimArticle(container, kept);
  return [container];
}

/** The content of any other page: documentation, a product, a listing, a service. */
function regionOf({ root, core, main, headline, teasers, kept }: Landmarks): Element[] {
  let container = widen(core);
  const article = closest(container, ({ tag }) => tag === "article");
  const isAmple = container.prose >= PROSE.ample && container.prose >= container.size * 0.6;
  if (
    article &&
    (isAmple || !main || article.size > main.size * 0.7) &&
    article.size > 0.3 * (main ?? root).size
  )
    container = article;
  else if (main && (holds(main, container) || main.prose > container.prose / 2 || main.size > container.size))
    container = main;
  else {
    const withHeadline = headline?.parent && closest(container, (outer) => holds(outer, headline));
    if (withHeadline && (!isAmple || withHeadline.size < container.size * 1.5)) container = withHeadline;
    if (container.prose < PROSE.brief * 2 || core.prose < container.prose * 0.3) container = root;
  }
  if (container.prose > PROSE.brief * 2) {
    const inCore = new Set(findAll(core, () => true));
    const isDocumentation = find(container, ({ tag }) => tag === "pre") !== undefined;
    const isMarked = container === article || container === main;
    pruneParts(
      container,
      (element) =>
        !kept.has(element) &&
        !inCore.has(element) &&
        (isCallToAction(element) || (!isDocumentation && !isMarked && isMenu(element))),
    );
  }
  if (teasers.size > 0 && !find(container, ({ tag }) => tag === "pre")) {
    const repeats = repeatsOf(container, teasers);
    pruneParts(container, (element) => repeats.has(element));
  }
  return headline && !holds(container, headline) ? [headline, container] : [container];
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
export function mainContent(page: ParsedHtml, title: string): Element[] {
  const root = clone(page.visible);
  const teasers = teasersOf(root);
  const headline = headlineOf(root, title);
  const claim = claimOf(page);
  const isProduct = claim === "product" || (claim !== "story" && sellsOneThing(root, headline));
  const core = coreOf(root, teasers, summaryOf(page.declared), isProduct);
  const thread = isProduct ? undefined : threadOf(page, root, core, headline);
  if (thread) {
    return thread;
  }

  const main = mainOf(root, core, headline);
  const kept = withAncestors([core, main, headline].filter(isElement));
  const landmarks = { root, core, main, headline, teasers, kept };
  const isArticle =
    !isProduct &&
    (claim === "story" || claim === "article" || (claim === "none" && looksLikeArticle(page, core)));
  removeSiteParts(landmarks, isProduct || hasOwnText(landmarks));

  if (isProduct) {
    trimProduct(root, kept, teasers);
    return productParts(main ?? root, headline, descriptionOf(page.declared)) ?? regionOf(landmarks);
  }
  return (isArticle && articleOf(landmarks, claim === "story")) || regionOf(landmarks);
}
