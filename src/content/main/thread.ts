import { measure } from "../html/measure.js";
import {
  closest,
  createElement,
  type Element,
  find,
  findAll,
  findOutermost,
  HEADINGS,
  isElement,
  namesOf,
  walk,
  withAncestors,
} from "../html/tree.js";
import type { ParsedHtml } from "../page.js";
import { anyWord, isComments, isRelated, isSitePart, pruneParts } from "./boilerplate.js";
import { totalProse } from "./core.js";
import { PLATFORM } from "./platforms.js";
import { attributionsOf, bodiesOf, isPost, shortenQuotes } from "./posts.js";

const THREAD_TYPE = /\b(DiscussionForumPosting|QAPage)\b/;
const THREAD_HOST = /^(forums?|discuss\w*|community|boards?|talk|answers|ask)\./;
const THREAD_PATH = /\/(forums?|boards|threads?|t|topic|talk|questions|discussions?|issues|pull|comments)\//i;

const POST_BOILERPLATE = anyWord(`
  signature user-?(info|extras|stats|title|card) author-(info|stats|statistics) reactions?
  likes? vot(e|es|ing) actions? action-bar controls buttons badges? last-?edit edited quick-reply similar suggested
  ${PLATFORM.postControls}`);

const IN_BODY = anyWord(`signature ${PLATFORM.postControls}`);

function hasThreadUrl(url: string): boolean {
  const { hostname, pathname, search } = new URL(url);
  const path = pathname + search;
  const isThreadPath = THREAD_PATH.test(path) || PLATFORM.threadUrl.test(path);
  return /\d/.test(path) && (isThreadPath || THREAD_HOST.test(hostname));
}

/** Whether the longest text is one in a row of posts that have no titles of their own, under one headline. */
function isOneOfPosts(core: Element, headline: Element | undefined): boolean {
  const isTitle = ({ tag, size, linked }: Element): boolean =>
    /^h[12]$/.test(tag) || (HEADINGS.has(tag) && size === linked && size > 30);
  const isUntitled = (post: Element): boolean => post.size > 0 && isPost(post) && !find(post, isTitle);
  const own = closest(core, isPost);
  if (!headline || (own && (!isUntitled(own) || closest(own.parent, isComments)))) return false;
  const row = (own?.parent ?? core).children.filter(isElement).filter(isUntitled);
  if (row.some(({ tag }) => tag !== row[0]?.tag)) return false;
  return row.length > 2 && (own !== undefined || totalProse(row) > core.prose * 0.8);
}

/** The paragraphs between the headline and the first post: an opening post that is not marked as one. */
function openingOf(root: Element, headline: Element | undefined, first: Element | undefined): Element[] {
  if (!headline || !first || !closest(first, isComments)) return [];
  const marks = findOutermost(
    root,
    (one) => one === headline || one === first || (one.tag === "p" && one.linked < one.size / 2),
  );
  const between = marks.slice(marks.indexOf(headline) + 1, marks.indexOf(first));
  const post = closest(first, isComments);
  return between.filter((paragraph) => !closest(paragraph, (outer) => outer === post));
}

/** Tells a thread, whose every post is content, from an article, whose comments are not. */
function isThread(
  { declared, url }: ParsedHtml,
  root: Element,
  core: Element,
  bodies: Element[],
  headline: Element | undefined,
): boolean {
  const { types, meta } = declared;
  if (THREAD_TYPE.test(types) || PLATFORM.forumGenerator.test(meta.get("generator") ?? "")) return true;
  if (/NewsArticle|BlogPosting/.test(types)) return false;
  const posts = findAll(root, (element) => element.size > 0 && element.tag !== "span" && isPost(element));
  const isSubstantial = (all: Element[]): boolean =>
    all.length > 1 && all.reduce((sum, { size }) => sum + size, 0) > root.prose / 10;
  if (hasThreadUrl(url) && (isSubstantial(bodies) || isSubstantial(posts))) return true;
  if (isOneOfPosts(core, headline)) return true;
  if (/Article\b/.test(types) || meta.get("og:type") === "article") return false;

  // An article is marked up differently from its comments. In a thread, other posts share the markup of the longest.
  const markupOf = ({ tag, attrs }: Element): string => `${tag} ${attrs.class?.trim().split(/[\s\d]/)[0]}`;
  const hasSimilar = (all: Element[]): boolean => {
    const members = new Set(all);
    const own = closest(core, (element) => members.has(element));
    return own !== undefined && all.some((other) => other !== own && markupOf(other) === markupOf(own));
  };
  const isAnswer = (post: Element): boolean =>
    /(^|\s)(answer|reply)(\s|$)/.test(namesOf(post)) && find(post, isComments) !== undefined;
  if (hasSimilar(bodies) || posts.some(isAnswer)) return true;
  const comments = totalProse(findOutermost(root, isComments));
  const isUnderArticle = closest(headline, ({ tag }) => tag === "article") !== undefined;
  if (comments > root.prose / 10 && hasThreadUrl(url)) return true;
  return (
    posts.length > 1 &&
    comments > 0 &&
    (root.prose - comments < Math.max(100, isUnderArticle ? 0 : comments / 15) ||
      (hasSimilar(posts) && closest(core, isComments) !== undefined && root.prose - comments < 400))
  );
}

function isInSidebar(element: Element): boolean {
  const isSidebar = (outer: Element): boolean =>
    /^(aside|nav|footer)$/.test(outer.tag) ||
    (outer.tag !== "body" && /(^|\s)(sidebar|related|similar)(\s|$)/.test(namesOf(outer)));
  return closest(element, isSidebar) !== undefined;
}

function removePostBoilerplate(root: Element, kept: Set<Element>, bodies: Element[]): void {
  const inBody = new Set(bodies.flatMap((body) => findAll(body, () => true)));
  pruneParts(root, (element) => {
    if (kept.has(element)) return false;
    const names = namesOf(element);
    if (inBody.has(element)) return element.tag === "button" || IN_BODY.test(names);
    const namesAuthor = (element.tag === "header" || element.tag === "footer") && closest(element, isPost);
    return POST_BOILERPLATE.test(names) || isRelated(element) || (!namesAuthor && isSitePart(element));
  });
  measure(root);
}

/** The smallest element with all the posts, and with any other long text such as an opening post. */
function containerOf(element: Element, kept: Set<Element>, posts: Set<Element>): Element {
  const [only, other] = element.children
    .filter(isElement)
    .filter((child) => kept.has(child) || child.prose > element.prose * 0.15);
  return !only || other || posts.has(only) ? element : containerOf(only, kept, posts);
}

/** All the posts of a forum thread, question or issue, or `undefined` for any other page. */
export function threadOf(
  page: ParsedHtml,
  root: Element,
  core: Element,
  headline: Element | undefined,
): Element[] | undefined {
  const found = bodiesOf(root);
  if (!isThread(page, root, core, found, headline)) return undefined;

  const named = found.filter((body) => !isInSidebar(body));
  const isTheText = totalProse(named) >= core.prose / 2;
  const bodies = isTheText ? named : [];
  const posts =
    bodies.length > 0 ? bodies : findAll(root, (element) => isPost(element) && !isInSidebar(element));
  const kept = withAncestors(posts.length === 0 || closest(core, isPost) ? [...posts, core] : posts);
  const attributions = attributionsOf(bodies);
  removePostBoilerplate(root, kept, bodies);
  const opening = openingOf(root, headline, posts[0]);
  const container = containerOf(root, withAncestors([...kept, ...opening]), new Set(posts));
  const parts = headline ? [headline] : [];
  if (bodies.length === 0) return withAncestors(parts).has(container) ? [container] : [...parts, container];

  shortenQuotes(bodies);
  const isBody = new Set([...opening, ...bodies]);
  const aroundBodies = withAncestors([...bodies, ...parts]);
  walk(container, (element) => {
    const attribution = attributions.get(element);
    if (attribution) parts.push(attribution);
    // Between the posts' texts only running text counts: an opening post may be marked up differently.
    const isText = element.tag === "pre" || (element.prose > 60 && element.prose > element.size * 0.5);
    const isContent = isBody.has(element) || (isText && !aroundBodies.has(element));
    if (isContent) parts.push(createElement("div", [element]));
    return !isContent;
  });
  return parts;
}
