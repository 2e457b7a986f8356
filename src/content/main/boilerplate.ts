import {
  closest,
  type Element,
  find,
  HEADINGS,
  isElement,
  isMain,
  namesOf,
  prune,
  setOf,
  textOf,
} from "../html/tree.js";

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
  side-bar right-rail pagination pager paging skip-(link|nav|to)s? toc table-of-contents site-header global-header
  cookies? consent gdpr modal popup newsletters?
  sharedaddy addthis adverts? advertisement advertising adsense sponsored dfp
  outbrain taboola related relatedposts recirc upsells? cross-?sell
  recently-viewed noprint no-print robots-nocontent editsection catlinks printfooter edit-link facets? minicart
  author-(bio|box|info|card|profile) about-(the-)?author hovercard rollover-block`);

/** Names that are also given to content, so they count only for what has little running text. */
const LIKELY_SITE_PART = anyWord(`
  nav menu masthead toolbar login subscribe signup sign-up share sharing social ads? feedback
  recommended recommendations? filters? drawer dropdown offcanvas sort-by`);

const COMMENTS = anyWord("comments? commentlist disqus respond");

/** What stands around an article's text, but may be the content of another kind of page. */
const ARTICLE_TRIMMING = anyWord(`
  byline authors? bio meta metadata postmeta dateline date timestamp posted published tags? categories
  caption credits? promo teaser cta popular trending most-read read-more more-stories read-next next prev
  previous gallery slideshow carousel copyright disclaimer print follow rating likes? video-player`);

/** Classes that name what a post is about or how its page is laid out, not what the element is. */
const NOT_A_PURPOSE =
  /(^|\s)(tag|category|has|with|no|is|not|hide|show|format|topic|product-tag|product-cat)-(?!(list|links|cloud|print)\b)\S+|-(with|has|no|and)-\S+/g;

export const PRICE = /(\p{Sc}|USD|EUR|GBP)\s?\d|\d\s?(\p{Sc}|USD|EUR|GBP)/u;
const CALLOUT = anyWord("note tip info warning caution admonition callout footnotes? quote onebox");

function purposeOf(element: Element): string {
  const names = namesOf(element);
  if (!names) return "";
  return (isNamedByTopic(element) ? names.replace(/\S+$/, "") : names).replace(NOT_A_PURPOSE, "");
}

/** Documentation makes ids from its headings: `<section id="cookies">` is about cookies. */
function isNamedByTopic({ tag, attrs, children, parent }: Element): boolean {
  if (!attrs.id) return false;
  if (tag === "dt" || HEADINGS.has(tag) || HEADINGS.has(parent?.tag ?? "")) return true;
  const heading = children.find((child) => isElement(child) && HEADINGS.has(child.tag));
  if (!heading || attrs.id === "comments") return false;
  const letters = (text: string): string => text.toLowerCase().replace(/[^a-z]/g, "");
  return letters(textOf(heading)) === letters(attrs.id);
}

function hasHeadline(element: Element): boolean {
  return find(element, ({ tag, size, linked }) => tag === "h1" && size > linked) !== undefined;
}

export function isComments(element: Element): boolean {
  return COMMENTS.test(purposeOf(element));
}

/** Whether an element looks like a part of the site around the content. */
export function isSitePart(element: Element): boolean {
  const { tag, attrs, size, prose } = element;
  if (tag === "footer" && element.parent?.tag === "blockquote") return false;
  if (TAGS.has(tag) || ROLES.has(attrs.role ?? "")) return true;
  if (tag === "aside") return !CALLOUT.test(`${namesOf(element)} ${attrs.role}`);
  if (tag === "form" && prose < 200 && !hasHeadline(element) && !PRICE.test(textOf(element))) return true;
  if (tag === "header" && !hasHeadline(element)) {
    if (!closest(element, (outer) => isMain(outer) || outer.tag === "article" || outer.tag === "section"))
      return true;
  }
  if (tag === "button") {
    const opensSection = attrs["aria-expanded"] !== undefined && attrs["aria-haspopup"] === undefined;
    if (!opensSection && attrs.role !== "tab" && size < 20) return !HEADINGS.has(element.parent?.tag ?? "");
  }
  if (
    attrs["aria-hidden"] === "true" &&
    !attrs["aria-labelledby"] &&
    !/katex|tab|accordion|collaps|panel|slide(?!.*(clone|duplicate))/.test(
      `${namesOf(element)} ${attrs.role}`,
    )
  )
    return true;
  const purpose = purposeOf(element);
  if (SITE_PART.test(purpose)) return true;
  return (
    prose < Math.max(size * 0.3, 250) &&
    LIKELY_SITE_PART.test(purpose) &&
    !find(element, (inner) => inner.tag === "blockquote" || inner.tag === "pre")
  );
}

export function isArticleTrimming(element: Element): boolean {
  const { tag, attrs } = element;
  if (tag === "figcaption" || tag === "h1" || (tag === "header" && hasHeadline(element))) return true;
  if (tag === "figure" && !find(element, (inner) => /^(table|pre|blockquote|img)$/.test(inner.tag)))
    return true;
  return (
    /^(author|datePublished|dateModified)$/.test(attrs.itemprop ?? "") ||
    ARTICLE_TRIMMING.test(purposeOf(element))
  );
}

/** Whether an element is a few words in a sentence, which would break without them. */
function isInSentence({ tag, parent, size }: Element): boolean {
  return (
    size < 40 &&
    /^(a|span|em|strong|b|i|time)$/.test(tag) &&
    parent !== undefined &&
    parent.children.length < 100 &&
    parent.children.some((child) => !isElement(child) && child.trim().length > 20)
  );
}

/** Prunes by `test`, but never within code, a sentence or a table of data, where names mean other things. */
export function pruneParts(root: Element, test: (element: Element) => boolean): void {
  root.children = root.children.filter((child) => !isElement(child) || !test(child) || isInSentence(child));
  for (const child of root.children) {
    if (!isElement(child)) continue;
    const isData =
      child.tag === "table" && find(child, ({ tag }) => tag === "th") && child.prose < child.size * 0.7;
    if (child.tag === "pre" || child.tag === "code" || isData) prune(child, ({ tag }) => tag === "nav");
    else pruneParts(child, test);
  }
}
