import { dataRows } from "../html/data-tables.js";
import {
  closest,
  type Element,
  find,
  findAll,
  HEADINGS,
  isElement,
  isMain,
  type Node,
  namesOf,
  prune,
  setOf,
  textOf,
} from "../html/tree.js";
import { PLATFORM } from "./platforms.js";
import { SENTENCE_END } from "./wording.js";

/** Matches any of the words in the names of an element. */
export function anyWord(list: string): RegExp {
  return new RegExp(`\\b(?:${list.trim().split(/\s+/).join("|")})\\b`);
}

const TAGS = setOf("nav footer dialog search");
const ROLES = setOf(`
  navigation banner contentinfo complementary search dialog alertdialog menu menubar toolbar tooltip`);

/** Parts of a site that surround any kind of content. */
const SITE_PART = anyWord(`
  navbar navigation subnav topnav sidenav megamenu breadcrumbs? footer topbar sidebar
  side-bar right-rail pagination pager paging toc table-of-contents site-header global-header
  cookies? consent gdpr modal popup news-?letters? widget-area adverts? advertisement advertising sponsored upsells?
  cross-?sell recently-viewed noprint no-print robots-nocontent edit-link facets? minicart
  author-(bio|box|info|card|profile) about-(the-)?author hovercard ${PLATFORM.sitePart}`);

/** Boxes of links to other pages, which are the content of a page that has no subject of its own. */
const RELATED = anyWord(
  "related(posts|links|articles)? recirc similar-(posts|articles) read-also verwandte relacionad[ao]s",
);

/** Names that are also given to content, so they count only for what has little running text. */
const LIKELY_SITE_PART = anyWord(`
  nav menu masthead toolbar login subscribe signup sign-up share sharing sharebar social socials teilen ads? feedback
  recommended recommendations? filters? drawer dropdown offcanvas sort-by`);

const COMMENTS = anyWord(
  `comments? kommentare? commentaires? comentarios? commenti komentarze ${PLATFORM.comments}`,
);

/** Bylines, tags and the like: boilerplate in an article, but possibly content on another kind of page. */
const ARTICLE_BOILERPLATE = anyWord(`
  byline authors? bio meta metadata postmeta dateline date timestamp posted published tags? categories
  caption credits? promo cta popular trending most-read read-more more-stories read-next next prev
  previous gallery slideshow carousel copyright disclaimer print follow rating likes? video-player
  (entry|post)-?(footer|info|utility) postmetadata taglist tagcloud keywords schlagworte kicker disclosure
  (image|img|photo|picture|media)-(source|description|info|subtitle|title|text) bildunterschrift action-?bar back-link cta\\d autor`);

/** Classes that name what a post is about or how its page is laid out, not what the element is. */
const NOT_A_PURPOSE =
  /(^|\s)(tag|category|has|with|no|is|not|hide|show|format|topic|product-tag|product-cat)-(?!(list|links|cloud|print)\b)\S+|-(with|has|no|and)-\S+/g;

export const PRICE = /(\p{Sc}|USD|EUR|GBP)\s?\d|\d\s?(\p{Sc}|USD|EUR|GBP)/u;
const COLLAPSIBLE = /katex|tab|accordion|collaps|panel|slide(?!.*(clone|duplicate))/;
const CREDIT = /©|photo|image|credit|getty|reuters|\bAP\b|(?<!\d)\//i;
/** Wording that marks a box as promotion, even if it is marked up like a section of the text. */
const SELF_PROMOTION = /newsletter|subscribe|sign up|advertisement|sponsored|about the author/i;
const CALLOUT = anyWord(
  "(side|margin|foot|end)?notes? tip info warning caution admonition callout quote onebox",
);

/** Whether an element has a low link density and no form controls. */
export function isPlainText(element: Element): boolean {
  if (element.linked >= element.size * 0.25) return false;
  return !find(element, ({ tag }) => /^(button|input|form)$/.test(tag));
}

function headingOf({ children }: Element): Element | undefined {
  const first = children.find((child) => isElement(child) && child.size > 0);
  return isElement(first) && HEADINGS.has(first.tag) ? first : undefined;
}

/** Whether an element is one section of a text: a heading over paragraphs, beside paragraphs or similar sections. */
export function isTextSection(element: Element): boolean {
  const isText = (node: Node): boolean => isElement(node) && /^(p|pre|dl|table)$/.test(node.tag);
  const isLike = (other: Element): boolean =>
    other.tag === element.tag && (other.tag === "section" || other.attrs.class === element.attrs.class);
  const isPeer = (node: Node): boolean =>
    isText(node) || (isElement(node) && node !== element && isLike(node) && headingOf(node) !== undefined);
  const heading = headingOf(element);
  return (
    heading !== undefined &&
    !SELF_PROMOTION.test(textOf(heading)) &&
    !/comments|banner|sidebar/.test(element.attrs.class ?? "") &&
    element.children.some(isText) &&
    element.parent?.children.slice(0, 50).some(isPeer) === true &&
    isPlainText(element)
  );
}

/** An element's names, without those that only repeat its heading: `<section id="cookies">` is about cookies. */
function purposeOf(element: Element): string {
  const { tag, attrs, parent } = element;
  const names = namesOf(element).replace(NOT_A_PURPOSE, "");
  if (!names) return "";
  // A heading that links to itself is a section's. Its classes only style it, whatever words they contain.
  if (attrs.id && HEADINGS.has(tag) && find(element, (link) => link.attrs.href === `#${attrs.id}`)) return "";
  const withoutId = (): string => namesOf(element).replace(/\S+$/, "").replace(NOT_A_PURPOSE, "");
  if (attrs.id && (tag === "dt" || HEADINGS.has(tag) || HEADINGS.has(parent?.tag ?? ""))) return withoutId();
  const heading = headingOf(element);
  if (!heading || heading.size > 100) return names;
  const topic = textOf(heading).toLowerCase();
  if (isTextSection(element)) return withoutWordsOf(topic, names);
  const letters = (text: string): string => text.toLowerCase().replace(/[^a-z]/g, "");
  return attrs.id && attrs.id !== "comments" && letters(topic) === letters(attrs.id) ? withoutId() : names;
}

function withoutWordsOf(topic: string, names: string): string {
  return names.replace(/[a-z]{4,}/g, (word) => (topic.includes(word.replace(/s$/, "")) ? "" : word));
}

/** Whether an element has a boilerplate name only because of the page's topic, as in a cookie policy. */
export function isOnTopic(element: Element, title: string): boolean {
  const purpose = purposeOf(element);
  return (
    SITE_PART.test(purpose) &&
    !SITE_PART.test(withoutWordsOf(title.toLowerCase(), purpose)) &&
    !/banner|notice|bar\b/.test(purpose) &&
    element.prose > element.size / 2 &&
    isPlainText(element)
  );
}

function hasHeadline(element: Element): boolean {
  return find(element, ({ tag, size, linked }) => tag === "h1" && size > linked) !== undefined;
}

export function isComments(element: Element): boolean {
  const purpose = purposeOf(element);
  if (!COMMENTS.test(purpose)) return false;
  // API references call a description a comment. It is bare text, with no author and no other text beside it.
  const isOther = (node: Node): boolean =>
    isElement(node) && node !== element && (node.tag === "p" || COMMENTS.test(namesOf(node)));
  return (
    !/comment(\s|$)/.test(purpose) ||
    !element.children.every((child) => !isElement(child) || /^(p|pre|ul|ol|dl|h\d)$/.test(child.tag)) ||
    element.parent?.children.slice(0, 50).some(isOther) === true
  );
}

export function isRelated(element: Element): boolean {
  // A table with headings states how things are related, as in a manual.
  if (element.tag === "table" && find(element, ({ tag }) => tag === "th")) return false;
  return RELATED.test(purposeOf(element));
}

/** Whether an `<aside>` is a note in the text, and not a column beside it. */
function isNote(aside: Element): boolean {
  if (CALLOUT.test(`${namesOf(aside)} ${aside.attrs.role}`)) return true;
  const siblings = aside.parent?.children.slice(0, 50).filter(isElement) ?? [];
  return (
    (siblings.length === 1 || siblings.some(({ tag }) => tag === "p")) &&
    closest(aside, (outer) => isMain(outer) || outer.tag === "article") !== undefined &&
    (aside.prose > aside.size * 0.6 || SENTENCE_END.test(textOf(aside))) &&
    isPlainText(aside) &&
    ![SITE_PART, LIKELY_SITE_PART, ARTICLE_BOILERPLATE].some((names) => names.test(namesOf(aside))) &&
    !SELF_PROMOTION.test(textOf(aside))
  );
}

/** Whether an element is a box of text among paragraphs, which DocBook and reStructuredText call a sidebar. */
function isInset(element: Element): boolean {
  if (!/^(sidebar)?$/.test(element.attrs.class ?? "") || !(element.attrs.class || element.tag === "aside"))
    return false;
  const paragraphs = element.parent?.children
    .slice(0, 200)
    .filter((one) => isElement(one) && one.tag === "p" && one.prose > 0);
  return (
    (paragraphs?.length ?? 0) > 1 &&
    element.prose > 0 &&
    isPlainText(element) &&
    !SELF_PROMOTION.test(textOf(element))
  );
}

/** Whether a form shows a price, or several figures as a calculator does. */
function showsValues(form: Element): boolean {
  const isFigure = (field: Element): boolean =>
    /^(input|output)$/.test(field.tag) && /\d/.test(textOf(field));
  return PRICE.test(textOf(form)) || findAll(form, isFigure).length > 1;
}

/** Whether an element looks like a part of the site around the content. */
export function isSitePart(element: Element): boolean {
  const { tag, attrs, size, prose } = element;
  if (tag === "footer" && (element.parent?.tag === "blockquote" || /footnote/.test(namesOf(element))))
    return false;
  if (isInset(element)) return false;
  if (TAGS.has(tag) || ROLES.has(attrs.role ?? "")) return true;
  if (tag === "aside") return !isNote(element);
  if (tag === "form" && prose < 200 && !hasHeadline(element) && !showsValues(element)) return true;
  if (tag === "header" && !hasHeadline(element)) {
    if (!closest(element, (outer) => isMain(outer) || outer.tag === "article" || outer.tag === "section"))
      return true;
  }
  if (tag === "button") {
    const opensSection = attrs["aria-expanded"] !== undefined && attrs["aria-haspopup"] === undefined;
    if (!opensSection && attrs.role !== "tab" && size < 20)
      return !HEADINGS.has(element.parent?.tag ?? "") && !/\?\s*$/.test(textOf(element));
  }
  if (attrs["aria-hidden"] === "true" && !attrs["aria-labelledby"]) {
    // A price or a score is often written twice, once to be seen and once to be read aloud.
    const isFigure = size < 20 && /\d/.test(textOf(element));
    if (!isFigure && !COLLAPSIBLE.test(`${namesOf(element)} ${attrs.role}`)) return true;
  }
  const purpose = purposeOf(element);
  // The target of a skip link is often named like the link.
  if (SITE_PART.test(purpose) || (size < 200 && /\bskip-(link|nav|to)/.test(purpose))) return true;
  const isPriceList = /\bmenu\b/.test(purpose) && element.linked === 0 && PRICE.test(textOf(element));
  return (
    !isPriceList &&
    prose < Math.max(size * 0.3, 250) &&
    LIKELY_SITE_PART.test(purpose) &&
    !find(element, (inner) => inner.tag === "blockquote" || inner.tag === "pre")
  );
}

/** Whether a caption is the writer's own explanation, as opposed to the label and credit of a press photograph. */
function isLegend(caption: Element): boolean {
  return (
    /^\s*(fig(ure|\.)?|table|chart|listing|abb(ildung|\.)|图|図)\s*\d/i.test(textOf(caption)) ||
    find(caption.parent ?? caption, ({ tag }) => /^(table|pre|blockquote)$/.test(tag)) !== undefined ||
    (caption.linked === 0 && !namesOf(caption) && !find(caption, namesOf) && !CREDIT.test(textOf(caption)))
  );
}

/** Whether an element is the caption or small print of a table, which gives the unit or the terms of its values. */
function isTableNote(element: Element): boolean {
  if (element.size > 400 || !/\b(caption|disclaimer)\b/.test(namesOf(element))) return false;
  const siblings = element.parent?.children.slice(0, 400).filter(isElement) ?? [];
  const index = siblings.indexOf(element);
  const isTable = ({ tag }: Element): boolean => tag === "table";
  return [siblings[index - 1], siblings[index + 1]].some(
    (other) => index >= 0 && other && (isTable(other) || other.children.filter(isElement).some(isTable)),
  );
}

export function isArticleBoilerplate(element: Element): boolean {
  const { tag, attrs } = element;
  if (tag === "figcaption") return !isLegend(element);
  if (isTableNote(element)) return false;
  if (tag === "header" && hasHeadline(element))
    return !find(element, (inner) => /^(p|li)$/.test(inner.tag) && inner.prose > 60);
  if (
    tag === "figure" &&
    !find(element, (inner) => /^(table|pre|blockquote|img|embed|svg|math|dl|ol)$/.test(inner.tag))
  )
    return true;
  return (
    /^(author|datePublished|dateModified)$/.test(attrs.itemprop ?? "") ||
    ARTICLE_BOILERPLATE.test(purposeOf(element)) ||
    // A "teaser" without a link or a heading is the article's own lead.
    (/\bteasers?\b/.test(`${tag} ${purposeOf(element)}`) &&
      (element.linked > element.size * 0.1 || element.prose < element.size * 0.9))
  );
}

/** Whether an element is a few words in a sentence, which would break without them. */
function isInSentence({ tag, parent, size }: Element): boolean {
  // The text of a heading stays with the heading, whatever the name of the link around it.
  if (parent && HEADINGS.has(parent.tag) && tag !== "button" && size > parent.size * 0.7) return true;
  return (
    size < 40 &&
    /^(a|span|em|strong|b|i|time|button)$/.test(tag) &&
    parent !== undefined &&
    parent.children.length < 100 &&
    parent.children.some((child) => !isElement(child) && child.trim().length > (tag === "button" ? 3 : 20))
  );
}

/** Whether an element is the figure after a label, in a plain line or definition list. */
function isLabelledFigure(element: Element): boolean {
  const { tag, parent, size } = element;
  if (!parent || size >= 40 || element.linked > 0 || parent.attrs.class || !/\d/.test(textOf(element)))
    return false;
  if (tag === "dd") return parent.tag === "dl";
  const [label] = parent.children;
  return /^(li|p)$/.test(parent.tag) && !isElement(label) && /\p{L}/u.test(label ?? "");
}

/** Whether a table holds values, as opposed to a page's columns, posts or menus. */
function isDataTable(table: Element): boolean {
  if (table.prose < table.size * 0.7 && find(table, ({ tag }) => tag === "th")) return true;
  const cells = table.linked < table.size / 2 ? dataRows(table)?.flat() : undefined;
  return cells?.every(({ size }) => size <= 600) ?? false;
}

/** Prunes by `test`, but never within code, a sentence or a table of data, where names mean other things. */
export function pruneParts(root: Element, test: (element: Element) => boolean): void {
  root.children = root.children.filter(
    (child) => !isElement(child) || !test(child) || isInSentence(child) || isLabelledFigure(child),
  );
  for (const child of root.children) {
    if (!isElement(child)) continue;
    const isData = child.tag === "table" && isDataTable(child);
    if (child.tag === "pre" || child.tag === "code" || isData) prune(child, ({ tag }) => tag === "nav");
    else pruneParts(child, test);
  }
}
