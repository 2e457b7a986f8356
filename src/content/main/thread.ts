import { measure } from "../html/measure.js";
import {
  BLOCKS,
  closest,
  createElement,
  type Element,
  find,
  findAll,
  findOutermost,
  isElement,
  namesOf,
  textOf,
  walk,
  withAncestors,
} from "../html/tree.js";
import type { ParsedHtml } from "../page.js";
import { oneLine } from "../text.js";
import { anyWord, isComments, isSitePart, pruneParts } from "./boilerplate.js";

const THREAD_TYPE = /\b(DiscussionForumPosting|QAPage)\b/;
const THREAD_URL =
  /\/\/(forums?|discuss\w*|community|boards?|talk|answers|ask)\.[^/]+\/.*\d|\/(forums?|boards|threads?|t|topic|talk|questions|discussions?|issues|pull|comments)\/.*\d|(viewtopic|showthread|showtopic)\b|[?&](topic|tid)=\d|\/thread-\d|\/item\?id=\d/i;

const POST =
  /(^|\s)(\w+-)?(post|message|comment|answer|reply|question|postbit)(-?(item|container|wrapper|row))?(-\d+)?(\s|$)/;
const BODY = anyWord(String.raw`
  (post|message|msg|comment|answer|reply|question|topic)-?(body|text|content|message|copy) cooked commtext msg-\d+
  markdown-body rich-text-user usertext-body bb-wrapper user-content`);
const AUTHOR = anyWord(
  "author username user-name user-link user-details nickname poster creator hnuser byline user by",
);
const DATE = anyWord("date time timestamp postdate relativetime age created posted");
const POST_TRIMMING = anyWord(String.raw`
  signature sig\d* postprofile user-?(info|extras|stats|title|card) author-(info|stats|statistics) reactions?
  likes? vot(e|es|ing) actions? action-bar controls buttons badges? last-?edit edited quick-reply similar suggested`);

const WRITTEN_DATE = /\b(19|20)\d\d\b|\bago\b|\d:\d\d/;

function isPost(element: Element): boolean {
  return (
    POST.test(namesOf(element)) ||
    /\/(Comment|Answer)$/.test(element.attrs.itemtype ?? "") ||
    element.tag === "article"
  );
}

function isBody(element: Element): boolean {
  const { itemprop, slot, "data-role": role, "data-testid": testId } = element.attrs;
  if (element.size === 0 && !find(element, ({ tag }) => tag === "img")) return false;
  if (
    itemprop === "text" ||
    itemprop === "articleBody" ||
    role === "commentContent" ||
    slot === "comment" ||
    slot === "text-body"
  )
    return true;
  return BODY.test(namesOf(element)) || (testId !== undefined && BODY.test(testId));
}

/** The text of each post, as tightly as the markup names it. */
function bodiesOf(root: Element): Element[] {
  const within = (element: Element, test: (inner: Element) => boolean): Element[] =>
    findOutermost(
      element,
      (inner) => inner.tag === "blockquote" || inner.tag === "pre" || test(inner),
    ).filter(test);
  const tighten = (body: Element): Element[] => {
    const named = within(body, isBody);
    const inner = named.length > 0 ? named : within(body, ({ attrs }) => attrs.class === "content");
    return inner.length > 0 ? inner.flatMap(tighten) : [body];
  };
  return within(root, isBody).flatMap(tighten);
}

function isThread(page: ParsedHtml, root: Element, core: Element, bodies: Element[]): boolean {
  const { types, meta } = page.declared;
  if (THREAD_TYPE.test(types) || /discourse|vbulletin|phpbb/i.test(meta.get("generator") ?? "")) return true;
  if (/NewsArticle|BlogPosting|Product\b/.test(types)) return false;
  const posts = findAll(root, (element) => element.size > 0 && isPost(element) && element.tag !== "span");
  if (THREAD_URL.test(page.url)) return bodies.length > 1 || posts.length > 2;
  // Under an article, comments are made differently from the text. In a thread, the longest text is one post of several.
  const makeOf = ({ tag, attrs }: Element): string => `${tag} ${attrs.class?.trim().split(/[\s\d]/)[0]}`;
  const inBodies = new Set(bodies);
  const own = closest(core, (element) => inBodies.has(element));
  const twins = own ? bodies.filter((body) => body !== own && makeOf(body) === makeOf(own)) : [];
  if (twins.length > 0 && !/Article\b/.test(types) && meta.get("og:type") !== "article") return true;
  if (
    findAll(
      root,
      (element) =>
        /(^|\s)(question|answer)(\s|$)/.test(namesOf(element)) &&
        element.tag === "div" &&
        find(element, isComments),
    ).length > 1
  )
    return true;
  const comments = findOutermost(root, isComments).reduce((sum, { prose }) => sum + prose, 0);
  return comments > 0 && root.prose - comments < 100 && posts.length > 1;
}

/** Who wrote a post and when, from the nearest markup around its text that belongs to no other post. */
function attributionOf(body: Element, shared: Set<Element>, bodies: Set<Element>): Element | undefined {
  let author = "";
  let date = "";
  const look = (element: Element): boolean => {
    if (bodies.has(element) || shared.has(element) || element.size === 0) return false;
    if (element.size > 60) return true;
    const { tag, attrs } = element;
    const names = namesOf(element);
    const isProfileLink =
      tag === "a" && /\/(u|users?|members?|profile|people)\/|member(list)?\.php/.test(attrs.href ?? "");
    if (
      element.size > 1 &&
      (isProfileLink || attrs.itemprop === "author" || (AUTHOR.test(names) && !/avatar/.test(names)))
    ) {
      const link = find(element, (inner) => inner.tag === "a" && inner.size > 1);
      if (link || !find(element, (inner) => BLOCKS.has(inner.tag)))
        author ||= oneLine(textOf(link ?? element));
    }
    if (
      (tag === "time" || tag === "relative-time" || DATE.test(names)) &&
      !/join|regist/i.test(names + namesOf(element.parent ?? element))
    ) {
      const text = oneLine(textOf(find(element, (inner) => inner.tag === "time") ?? element));
      if (tag === "time" || WRITTEN_DATE.test(text)) date ||= text;
    }
    return true;
  };
  for (let scope = body.parent; scope && !(author && date); scope = scope.parent) {
    if (shared.has(scope) && !isPost(scope)) break;
    walk(scope, look);
    if (shared.has(scope)) break;
  }
  if (!author) return undefined;
  return createElement("p", [createElement("b", [author]), date && ` · ${date}`]);
}

/** All the posts of a forum thread, question or issue, or `undefined` for any other page. */
export function threadOf(
  page: ParsedHtml,
  root: Element,
  core: Element,
  headline: Element | undefined,
): Element[] | undefined {
  const found = bodiesOf(root);
  if (!isThread(page, root, core, found)) return undefined;

  const inMargin = (element: Element): boolean =>
    closest(
      element,
      (outer) =>
        /^(aside|nav|footer)$/.test(outer.tag) ||
        /(^|\s)(sidebar|related|similar)(\s|$)/.test(namesOf(outer)),
    ) !== undefined;
  const named = found.filter((body) => !inMargin(body));
  const isTheText = named.reduce((sum, { prose }) => sum + prose, 0) >= core.prose * 0.5;
  const bodies = isTheText ? named : [];
  const posts =
    bodies.length > 0 ? bodies : findAll(root, (element) => isPost(element) && !inMargin(element));
  const kept = withAncestors(closest(core, isPost) || posts.length === 0 ? [...posts, core] : posts);
  const isBodyElement = new Set(bodies);
  const seen = new Set<Element>();
  const shared = new Set<Element>();
  for (const body of bodies)
    closest(body, (outer) => shared.has(outer) || (seen.has(outer) ? !shared.add(outer) : !seen.add(outer)));
  const attributions = new Map(bodies.map((body) => [body, attributionOf(body, shared, isBodyElement)]));

  for (const body of bodies)
    pruneParts(
      body,
      (element) => element.tag === "button" || /\b(signature|expand-link)\b/.test(namesOf(element)),
    );
  const inBody = new Set(bodies.flatMap((body) => findAll(body, () => true)));
  pruneParts(
    root,
    (element) =>
      !kept.has(element) &&
      !inBody.has(element) &&
      ((isSitePart(element) && !(element.tag === "header" || element.tag === "footer")) ||
        ((element.tag === "footer" || element.tag === "header") && !closest(element, isPost)) ||
        POST_TRIMMING.test(namesOf(element))),
  );
  measure(root);

  let container = root;
  for (;;) {
    const [only, ...others] = container.children
      .filter(isElement)
      .filter((child) => kept.has(child) || child.prose > container.prose * 0.15);
    if (!only || others.length > 0 || isBodyElement.has(only) || (bodies.length === 0 && isPost(only))) break;
    container = only;
  }
  const parts: Element[] = headline ? [headline] : [];
  if (bodies.length === 0) return withAncestors(parts).has(container) ? [container] : [...parts, container];

  // Between the posts' texts, only running text is content: an opening post may be marked up differently.
  walk(container, (element) => {
    const attribution = attributions.get(element);
    if (attribution) parts.push(attribution);
    if (isBodyElement.has(element)) parts.push(createElement("div", [element]));
    else if (element === headline) return false;
    else if (kept.has(element) && seen.has(element)) return true;
    else if (element.prose > 80 && element.prose > element.size * 0.6) parts.push(element);
    else if (element.tag === "pre") parts.push(element);
    else return true;
    return false;
  });
  return parts;
}
