import {
  BLOCKS,
  closest,
  createElement,
  type Element,
  find,
  findOutermost,
  isElement,
  namesOf,
  textOf,
  walk,
} from "../html/tree.js";
import { oneLine } from "../text.js";
import { anyWord } from "./boilerplate.js";
import { PLATFORM } from "./platforms.js";

const POST =
  /(^|\s)(\w+-)?(post|message|comment|answer|reply|question|postbit)(-?(item|container|wrapper|row))?(-\d+)?(\s|$)/;
const BODY = anyWord(`
  (post|message|msg|comment|answer|reply|question|topic)-?(body|text|content|message|copy) user-content
  ${PLATFORM.postBody}`);
const AUTHOR = anyWord(
  `author username user-name user-link user-details nickname poster creator byline user by ${PLATFORM.postAuthor}`,
);
const DATE = anyWord("date time timestamp postdate relativetime age created posted");
const PROFILE_PATH = /\/(u|users?|members?|profile|people)\/|member(list)?\.php/;
const WRITTEN_DATE = /\b(19|20)\d\d\b|\bago\b|\d:\d\d/;

const QUOTE_LENGTH = 80;
/** How far back in a thread the source of a quotation is looked for. */
const QUOTE_REACH = 100_000;

/** Whether an element is named like one whole post, with its author and controls. */
export function isPost(element: Element): boolean {
  const { tag, attrs } = element;
  return tag === "article" || POST.test(namesOf(element)) || /\/(Comment|Answer)$/.test(attrs.itemtype ?? "");
}

function isBody(element: Element): boolean {
  const { itemprop, slot, "data-role": role, "data-testid": testId } = element.attrs;
  const isNamed =
    itemprop === "text" ||
    itemprop === "articleBody" ||
    role === "commentContent" ||
    slot === "comment" ||
    slot === "text-body" ||
    BODY.test(namesOf(element)) ||
    (testId !== undefined && BODY.test(testId));
  return isNamed && (element.size > 0 || find(element, ({ tag }) => tag === "img") !== undefined);
}

/** The body of each post: the innermost element that is named like one. */
export function bodiesOf(root: Element): Element[] {
  const within = (element: Element, test: (inner: Element) => boolean): Element[] =>
    findOutermost(element, (inner) => /^(blockquote|pre)$/.test(inner.tag) || test(inner)).filter(test);
  const tighten = (body: Element): Element[] => {
    const named = within(body, isBody);
    const inner = named.length > 0 ? named : within(body, ({ attrs }) => attrs.class === "content");
    return inner.length > 0 ? inner.flatMap(tighten) : [body];
  };
  return within(root, isBody).flatMap(tighten);
}

function nameIn(element: Element): string {
  const { tag, attrs, size } = element;
  const names = namesOf(element);
  const isAuthor =
    attrs.itemprop === "author" ||
    (tag === "a" && PROFILE_PATH.test(attrs.href ?? "")) ||
    (AUTHOR.test(names) && !/badge|icon/.test(names));
  if (!isAuthor || size < 2 || /avatar/.test(names)) return "";
  const link = find(element, (inner) => inner.tag === "a" && inner.size > 1);
  return link || !find(element, (inner) => BLOCKS.has(inner.tag)) ? oneLine(textOf(link ?? element)) : "";
}

function dateIn(element: Element): string {
  const isTime = ({ tag }: Element): boolean => tag === "time" || tag === "relative-time";
  if (!isTime(element) && !DATE.test(namesOf(element))) return "";
  const around = element.parent && element.parent.size < 60 ? element.parent : element;
  if (/join|regist/i.test(`${namesOf(element)} ${namesOf(around)} ${textOf(around)}`)) return "";
  const time = isTime(element) ? element : find(element, isTime);
  const text = oneLine(
    textOf(time?.children.find((child) => isElement(child) && child.size > 5) ?? time ?? element),
  );
  return time || WRITTEN_DATE.test(text) ? text : "";
}

/** For each post's text, a line that says who wrote it and when, from the markup that only this post has. */
export function attributionsOf(bodies: Element[]): Map<Element, Element> {
  const counts = new Map<Element, number>();
  for (const body of bodies) {
    closest(body, (outer) => counts.get(outer) === 2 || !counts.set(outer, (counts.get(outer) ?? 0) + 1));
  }
  const lines = new Map<Element, Element>();
  const searched = new Set<Element>();
  for (const body of bodies) {
    let author = "";
    let date = "";
    const look = (element: Element): boolean => {
      if (counts.has(element) || element.size === 0) return false;
      if (element.size <= 60) {
        // Where an editor is named first, the markup still says who the author is.
        if (!author || element.attrs.itemprop === "author") author = nameIn(element) || author;
        date ||= dateIn(element);
      }
      return true;
    };
    // A post that holds its replies is searched for the first text in it only.
    for (let scope = body.parent; scope && !searched.has(scope) && !(author && date); scope = scope.parent) {
      const isShared = counts.get(scope) === 2;
      if (isShared && ![scope, scope.parent, scope.parent?.parent].filter(isElement).some(isPost)) break;
      searched.add(scope);
      walk(scope, look);
      if (isShared) break;
    }
    if (author) lines.set(body, createElement("p", [createElement("b", [author]), date && ` · ${date}`]));
  }
  return lines;
}

/** Cuts each quotation of an earlier post to its start, which is enough to show what is being answered. */
export function shortenQuotes(bodies: Element[]): void {
  let earlier = "";
  for (const body of bodies) {
    for (const quote of findOutermost(body, ({ tag }) => tag === "blockquote")) {
      const text = oneLine(textOf(quote), QUOTE_REACH);
      const isRepeated = text.length > QUOTE_LENGTH * 1.5 && earlier.includes(text.slice(-QUOTE_LENGTH));
      if (isRepeated) quote.children = [oneLine(text, QUOTE_LENGTH)];
    }
    earlier += oneLine(textOf(body), QUOTE_REACH);
    if (earlier.length > QUOTE_REACH * 2) earlier = earlier.slice(-QUOTE_REACH);
  }
}
