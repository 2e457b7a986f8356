import { BLOCKS, closest, type Element, isElement, isMain, namesOf, withAncestors } from "../html/tree.js";
import { isComments, isRelated } from "../main/boilerplate.js";
import { teasersOf } from "../main/core.js";
import { weightOf } from "../text.js";
import { BY, MODIFIED, PUBLISHED, WRITTEN } from "./labels.js";

/** A line of text as a person sees it. */
export interface TextLine {
  text: string;
  /** The elements that begin in the line, or just before it. */
  elements: Element[];
}

/** The places where a page credits its own author and date. */
export interface CreditLines {
  /** The lines around the headline, nearest first, down to the start of the text. */
  header: TextLine[];
  /** The start of the first paragraphs, where a press release has its dateline. */
  openings: string[];
  /** The last sentence of each of the first lines, since a lead may end with its byline. */
  closings: TextLine[];
  /** The short lines from the headline to the end of the element that holds the text. */
  text: TextLine[];
  /** All short lines from the headline on. */
  body: TextLine[];
}

/** A line with this weight of text outside its links is a paragraph, not a byline. */
const PARAGRAPH = 120;
const MAX_LINES = 1500;
const MAX_LINE_LENGTH = 500;
const FOREIGN_TAG = /^(nav|blockquote|pre|figcaption|select|dialog)$/;
const FOREIGN_NAME = /\b(sidebar|widget-area|breadcrumbs?|teasers?|caption|cookies?|newsletter|reviews?)\b/;
const AUTHOR_BOX = /\bauthors?(-(box|info|meta|bio|card|profile))?( |$)/;
const BY_ALONE = new RegExp(`^(?:(?:${WRITTEN}) )?(?:${BY})$`, "i");

/** Whether a line is only the label of what the next line gives, as in a definition list. */
function isLabel({ text, elements }: TextLine): boolean {
  if (text.length > 25 || /\d/.test(text)) return false;
  const isLink = elements.some(({ linked, size }) => linked === size);
  const isDateLabel = !isLink && (PUBLISHED.test(text) || MODIFIED.test(text));
  return /[:：]$/.test(text) || BY_ALONE.test(text) || isDateLabel;
}

/** Whether an element is a date alone. Themes stack its day, month and year as blocks. */
function isDateBox(element: Element): boolean {
  return element.size < 20 && (element.tag === "time" || /date\b/.test(namesOf(element)));
}

/** Whether an element is the site's own header, which may show today's date. */
function isMasthead(element: Element): boolean {
  const isContent = (outer: Element): boolean => isMain(outer) || /^(article|section)$/.test(outer.tag);
  const isNamed = /(^| )(site-header|masthead|top-?bar|header)( |$)/.test(namesOf(element));
  return (isNamed || element.attrs.role === "banner") && !closest(element, isContent);
}

/** The page's lines, without those of comments, quotations, sidebars and links to other pages. */
function ownLines(root: Element, heading: Element | undefined): TextLine[] {
  const around = withAncestors(heading ? [heading] : []);
  const teasers = teasersOf(root);
  const isForeign = (element: Element, isInArticle: boolean): boolean => {
    const { tag, prose } = element;
    if (around.has(element) || prose > root.prose * 0.5) return !around.has(element) && isComments(element);
    if (FOREIGN_TAG.test(tag) || isComments(element) || isRelated(element)) return true;
    // A box about the author is often an `<aside>`, or has a linked heading as a teaser does.
    if (AUTHOR_BOX.test(namesOf(element))) return false;
    if (teasers.has(element) || isMasthead(element)) return true;
    if (tag === "article") return element.linked > 0 && prose < 300;
    return !isInArticle && (tag === "aside" || tag === "footer" || FOREIGN_NAME.test(namesOf(element)));
  };
  const lines: TextLine[] = [];
  let line: TextLine = { text: "", elements: [] };
  const endLine = (): void => {
    if (!line.text) return;
    const text = line.text.trimEnd();
    const last = lines.at(-1);
    if (last && isLabel(last) && text.length < 60 && !(heading && line.elements.includes(heading))) {
      last.text += ` ${text}`;
      last.elements.push(...line.elements);
    } else lines.push({ ...line, text });
    line = { text: "", elements: [] };
  };
  // White space is collapsed first, so that the indentation of the markup does not count towards the limit.
  const append = (text: string): void => {
    if (line.text.length >= MAX_LINE_LENGTH) return;
    const words = text.replace(/\s+/g, " ").slice(0, MAX_LINE_LENGTH);
    line.text += line.text === "" || line.text.endsWith(" ") ? words.trimStart() : words;
  };
  const visit = (element: Element, isInArticle: boolean, isInDate: boolean): void => {
    for (const child of element.children) {
      if (lines.length >= MAX_LINES) return;
      if (!isElement(child)) append(child);
      else if (child.tag === "br" && !isInDate) endLine();
      else if (child.size === 0 || isForeign(child, isInArticle)) append(" ");
      else {
        const isBlock = BLOCKS.has(child.tag) && !isInDate;
        if (isBlock) endLine();
        line.elements.push(child);
        append(" ");
        visit(
          child,
          isInArticle || (child.tag === "article" && around.has(child)),
          isInDate || isDateBox(child),
        );
        // The term of a definition list is a label, also where only the style sheet gives it a colon.
        append(child.tag === "dt" && child.size < 20 && !/[:：] ?$/.test(line.text) ? ": " : " ");
        if (isBlock) endLine();
      }
    }
  };
  visit(root, false, false);
  endLine();
  return lines;
}

function isParagraph({ text, elements }: TextLine): boolean {
  const linked = elements.reduce((sum, { tag, size }) => sum + (tag === "a" ? size : 0), 0);
  return weightOf(text) - linked >= PARAGRAPH;
}

function lastSentenceOf({ text }: TextLine): TextLine {
  return { text: text.split(/\p{Ll}{3}[.!?] /u).at(-1) ?? "", elements: [] };
}

export function creditLinesOf(root: Element, heading: Element | undefined): CreditLines {
  const lines = ownLines(root, heading);
  const headline = heading ? lines.findIndex(({ elements }) => elements.includes(heading)) : -1;
  // Without a headline, the byline is looked for just above the text.
  const start = headline >= 0 ? headline : lines.findIndex(isParagraph) - 1;
  const after = lines.slice(Math.max(start + 1, 0));
  // A lead paragraph may stand between the headline and the byline.
  const paragraphs = after.slice(0, 25).filter(isParagraph).slice(0, 3);
  const end = paragraphs[2] ?? paragraphs[1];
  const below = after.slice(0, end ? after.indexOf(end) : 15);
  const above = lines.slice(Math.max(start - 3, 0), Math.max(headline >= 0 ? start : start + 1, 0)).reverse();
  const isShort = (line: TextLine): boolean => !isParagraph(line);
  const holder = closest(heading, ({ prose }) => prose > root.prose * 0.4);
  const body = after.filter(isShort);
  const textEnd = body.findIndex(
    ({ elements }) => elements[0] && !closest(elements.at(-1), (outer) => outer === holder),
  );
  return {
    header: [...below.slice(0, 4), ...above, ...below.slice(4)].filter(isShort),
    openings: paragraphs.slice(0, 2).map(({ text }) => text.slice(0, 100)),
    closings: after.slice(0, 3).map(lastSentenceOf),
    text: textEnd < 0 ? body : body.slice(0, textEnd),
    body,
  };
}
