import { closest, type Element, find, HEADINGS, namesOf, setOf, textOf } from "../html/tree.js";

const words = (list: string): RegExp => new RegExp(`\\b(?:${list.trim().split(/\s+/).join("|")})\\b`);

const TAGS = setOf("nav footer dialog search");
const ROLES = setOf(
  "navigation banner contentinfo complementary search dialog alertdialog menu menubar toolbar tooltip",
);

/** Parts of a site that surround any kind of content. */
const SITE_PART = words(`
  nav navbar navigation subnav topnav sidenav menu megamenu breadcrumbs? footer masthead topbar toolbar
  sidebar side-bar pagination pager paging skip toc table-of-contents site-header global-header
  cookies? consent gdpr modal popup newsletter subscribe subscription signup sign-up login
  share sharing sharedaddy social addthis ads? advert adverts advertisement advertising adsense sponsored dfp
  outbrain taboola related relatedposts recommended recommendations? recirc upsells? cross-?sell recently-viewed
  noprint no-print editsection edit-link feedback filters? facets? minicart drawer dropdown`);

const COMMENTS = words("comments? commentlist disqus respond");

/** What stands around an article's text, but may be the content of another kind of page. */
const ARTICLE_TRIMMING = words(`
  byline author bio meta metadata dateline date timestamp posted published tags? categories caption credits?
  promo teaser widget banner cta popular trending most-read read-more more-stories read-next next prev previous
  gallery slideshow carousel copyright disclaimer print follow rating likes?`);

/** Classes that name what a post is about or how its page is laid out, not what the element is. */
const NOT_A_PURPOSE =
  /(^|\s)(tag|category|author|has|with|no|is|not|hide|show|js-has|format|topic|product-tag|product-cat)-(?!(bio|box|info|name|card|details|list|links|cloud|print|description)\b)\S+|\S+-(with|has|no|and)-\S+/g;

function purposeOf(element: Element): string {
  const names = namesOf(element);
  if (!names || (HEADINGS.has(element.tag) && !element.attrs.class)) return "";
  // Documentation makes ids from its headings: `<section id="cookies">` is about cookies.
  const heading =
    element.attrs.id &&
    element.children.find((child) => typeof child === "object" && HEADINGS.has(child.tag));
  const slug =
    heading &&
    textOf(heading)
      .toLowerCase()
      .match(/[a-z\d]+/g)
      ?.join("-");
  const isTopic =
    HEADINGS.has(element.tag) ||
    element.tag === "dt" ||
    (slug && names.endsWith(slug) && slug !== "comments");
  return (isTopic && element.attrs.id ? names.replace(/\S+$/, "") : names).replace(NOT_A_PURPOSE, "");
}

export function isComments(element: Element): boolean {
  return COMMENTS.test(purposeOf(element));
}

/** Whether an element looks like a part of the site around the content. */
export function isSitePart(element: Element): boolean {
  const { tag, attrs } = element;
  if (TAGS.has(tag) || ROLES.has(attrs.role ?? "")) return true;
  if (tag === "header")
    return (
      !closest(element, isSection) && !find(element, (inner) => inner.tag === "h1" && inner.linked === 0)
    );
  if (tag === "aside")
    return (
      !/\b(note|tip|warning|caution|admonition|callout|footnotes?|aside-\w+)\b/.test(namesOf(element)) &&
      attrs.role !== "note"
    );
  if (tag === "button")
    return (
      attrs["aria-expanded"] === undefined &&
      attrs.role !== "tab" &&
      !closest(element, (outer) => HEADINGS.has(outer.tag)) &&
      element.size < 40
    );
  if (tag === "form") return element.prose < 200 && !find(element, (inner) => inner.tag === "h1");
  if (attrs["aria-hidden"] === "true" && element.size < 40) return !/katex/.test(namesOf(element));
  return SITE_PART.test(purposeOf(element));
}

export function isArticleTrimming(element: Element): boolean {
  return (
    element.tag === "figcaption" || element.tag === "header" || ARTICLE_TRIMMING.test(purposeOf(element))
  );
}

function isSection({ tag, attrs }: Element): boolean {
  return tag === "main" || tag === "article" || tag === "section" || attrs.role === "main";
}
