import { BLOCKS, type Element, isElement, namesOf, withAncestors } from "../html/tree.js";
import { isComments, isRelated } from "../main/boilerplate.js";
import { teasersOf } from "../main/core.js";
import { weightOf } from "../text.js";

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
  /** All short lines from the headline on. */
  body: TextLine[];
}

/** A line of this weight or more is a paragraph, not a byline. */
const PARAGRAPH = 120;
const MAX_LINES = 1500;
const FOREIGN_TAG = /^(nav|blockquote|pre|figcaption|select|dialog)$/;
const FOREIGN_NAME = /\b(sidebar|widget-area|breadcrumbs?|teasers?|caption|cookies?|newsletter|reviews?)\b/;

/** The page's lines, without those of comments, quotations, sidebars and links to other pages. */
function ownLines(root: Element, heading: Element | undefined): TextLine[] {
  const around = withAncestors(heading ? [heading] : []);
  const teasers = teasersOf(root);
  const isForeign = (element: Element, isInArticle: boolean): boolean => {
    const { tag, prose } = element;
    if (around.has(element) || prose > root.prose * 0.5) return !around.has(element) && isComments(element);
    if (FOREIGN_TAG.test(tag) || teasers.has(element) || isComments(element) || isRelated(element))
      return true;
    if (tag === "article") return element.linked > 0 && prose < 300;
    return !isInArticle && (tag === "aside" || tag === "footer" || FOREIGN_NAME.test(namesOf(element)));
  };
  const lines: TextLine[] = [];
  let line: TextLine = { text: "", elements: [] };
  const endLine = (): void => {
    const text = line.text.replace(/\s+/g, " ").trim();
    if (!text) return;
    lines.push({ ...line, text });
    line = { text: "", elements: [] };
  };
  const visit = (element: Element, isInArticle: boolean): void => {
    for (const child of element.children) {
      if (lines.length >= MAX_LINES) return;
      if (!isElement(child)) line.text += line.text.length < 500 ? child.slice(0, 500) : "";
      else if (child.tag === "br") endLine();
      else if (child.size > 0 && !isForeign(child, isInArticle)) {
        const isBlock = BLOCKS.has(child.tag);
        if (isBlock) endLine();
        line.elements.push(child);
        line.text += " ";
        visit(child, isInArticle || (child.tag === "article" && around.has(child)));
        line.text += " ";
        if (isBlock) endLine();
      }
    }
  };
  visit(root, false);
  endLine();
  return lines;
}

export function creditLinesOf(root: Element, heading: Element | undefined): CreditLines {
  const lines = ownLines(root, heading);
  const isParagraph = ({ text }: TextLine): boolean => weightOf(text) >= PARAGRAPH;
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
  return {
    header: [...below.slice(0, 4), ...above, ...below.slice(4)].filter(isShort),
    openings: paragraphs.slice(0, 2).map(({ text }) => text.slice(0, 100)),
    body: after.filter(isShort),
  };
}
