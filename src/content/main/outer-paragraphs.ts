import {
  BLOCKS,
  closest,
  type Element,
  isElement,
  isMain,
  namesOf,
  textOf,
  walk,
  withAncestors,
} from "../html/tree.js";
import { anyWord, isArticleBoilerplate } from "./boilerplate.js";
import { PICTURE_CREDIT, READER_PROMPT, SENTENCE_END } from "./wording.js";

const LEAD = anyWord(`
  lead lede intro introduction standfirst excerpt summary abstract description deck dek subheadline subhead
  subtitle teaser chapo chapeau vorspann einleitung anleser bajada entradilla sommario perex`);
const MAX_LEADS = 3;

/** Whether an element is one block of text, with no other block in it. */
function isTextBlock(element: Element): boolean {
  return (
    /^(p|div|h[2-4]|strong|span)$/.test(element.tag) &&
    element.size >= 30 &&
    element.linked < element.size * 0.3 &&
    !element.children.some((child) => isElement(child) && child.size > 0 && BLOCKS.has(child.tag))
  );
}

function isOwnWords(block: Element): boolean {
  const text = textOf(block);
  return !PICTURE_CREDIT.test(text) && !READER_PROMPT.test(text);
}

/**
 * The lead, or standfirst, and any other opening paragraphs between the headline and `core`. Page layouts put
 * them in a container of their own, above the picture and the byline.
 */
export function leadsOf(root: Element, headline: Element, core: Element): Element[] {
  const around = withAncestors([headline, core]);
  const leads: Element[] = [];
  let place: "above" | "between" | "below" = "above";
  walk(root, (element) => {
    if (element === core) place = "below";
    else if (element === headline && place === "above") place = "between";
    else if (around.has(element)) return true;
    else if (place === "between" && !/^(figure|ul|ol|table|a|form|blockquote)$/.test(element.tag)) {
      const isLead = (one: Element): boolean => LEAD.test(`${namesOf(one)} ${one.attrs.itemprop}`);
      if (isArticleBoilerplate(element) && !isLead(element) && element.tag !== "header") return false;
      if (!isTextBlock(element)) return true;
      const isNamed = closest(element, (outer) => !around.has(outer) && isLead(outer)) !== undefined;
      const isSentence = SENTENCE_END.test(textOf(element)) && (element.tag !== "div" || element.size > 80);
      if ((isSentence || element.size > (isNamed ? 60 : 120)) && isOwnWords(element)) leads.push(element);
    }
    return false;
  });
  return leads.length <= MAX_LEADS ? leads : [];
}

/** The paragraphs of a container that holds nothing else, or `undefined` for any other container. */
function bareParagraphsOf(element: Element): Element[] | undefined {
  if (isArticleBoilerplate(element)) return undefined;
  if (element.tag === "p") {
    const isBare = !element.attrs.class && isTextBlock(element) && SENTENCE_END.test(textOf(element));
    return isBare && isOwnWords(element) ? [element] : undefined;
  }
  const parts = element.children.filter((child) => (isElement(child) ? child.size > 0 : child.trim()));
  const found = parts.map((part) => (isElement(part) ? bareParagraphsOf(part) : undefined));
  return /^(div|section)$/.test(element.tag) && !found.includes(undefined)
    ? found.flatMap((one) => one ?? [])
    : undefined;
}

/** The paragraphs that continue an article after `body`, in containers of their own in its `<article>` or `<main>`. */
export function closingParagraphsOf(body: Element): Element[] {
  const scope = closest(body, (outer) => isMain(outer) || outer.tag === "article");
  const closing: Element[] = [];
  for (let inner = body; scope && inner !== scope && inner.parent; inner = inner.parent) {
    const siblings = inner.parent.children;
    for (const next of siblings.slice(siblings.indexOf(inner) + 1).filter(isElement)) {
      const paragraphs = bareParagraphsOf(next);
      if (paragraphs) closing.push(...paragraphs);
      else if (next.size > 40 && !isArticleBoilerplate(next)) return closing;
    }
  }
  return closing;
}
