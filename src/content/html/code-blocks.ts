// Recognises code that is not in a `<pre>`, and the line numbers beside code.
import {
  childElements,
  type Element,
  find,
  findOutermost,
  firstWithText,
  isBlock,
  isElement,
  namesOf,
  nextElement,
  textOf,
} from "./tree.js";

const LINE_NUMBER_NAME =
  /\b(line-?(numbers?|nos?|num)(-rows)?|gutters?|lnt?|pre-numbering|copy-?(button|btn))(\s|$)/;
const NUMBER_TOKEN = /^(m[if]?|dv|lit|(hljs-|cm-|token )number)$/;
const PROSE_TAG = /^(h[1-6]|p|ul|ol|pre|img|blockquote)$/;

function isPreformatted({ layout }: Element): boolean {
  return layout.whiteSpace === "code" || layout.whiteSpace === "pre";
}

/** Whether an element holds one line number or a column of them. */
export function isLineNumbers(element: Element): boolean {
  if (element.layout.select === "none") return /^[\d\s.:|]*$/.test(textOf(element));
  return LINE_NUMBER_NAME.test(namesOf(element)) && !/\p{L}{5}|[^\p{L}\d\s]/u.test(textOf(element));
}

function firstText(element: Element): string {
  const first = firstWithText(element);
  return isElement(first) ? firstText(first) : (first ?? "");
}

function isConsecutive(numbers: number[]): boolean {
  return numbers.every((number, index) => number === (numbers[0] ?? 0) + index);
}

/** Whether an element shows only consecutive numbers, in a column beside a code block. */
export function isGutter(element: Element): boolean {
  if (element.size === 0 || !/^\s*\d/.test(firstText(element))) return false;
  const isCode = (one: Element): boolean => one.tag === "pre" || isCodeBlock(one);
  const holdsCode = (one: Element): boolean => isCode(one) || find(one, isCode) !== undefined;
  const isNamed = LINE_NUMBER_NAME.test(namesOf(element).replace(/-(wrapper|container)\b/g, ""));
  // A gutter that CSS positions can be written after its code.
  const code = (isNamed ? childElements(element.parent) : [nextElement(element)]).find(
    (one) => one && one !== element && (isNamed || element.size <= one.size) && holdsCode(one),
  );
  if (!code) return false;
  const numbers = textOf(element).trim().split(/\s+/).map(Number);
  // Numbers in a code block of their own, before another, are a program's input or output.
  const isColumn = numbers.length > 1 && (element.tag !== code.tag || !holdsCode(element));
  return (element.tag === "td" || isNamed || isColumn) && isConsecutive(numbers);
}

/** An element that begins a line of code and holds only a number. */
export interface LeadingNumber {
  element: Element;
  /** The rest of its line. */
  rest: string;
}

/**
 * Whether the numbers that begin the lines of a code block count them. A highlighter also wraps the numbers
 * of the code itself, but names them as literals, does not pad them, and leaves a delimiter after them.
 */
export function countsLines(numbers: LeadingNumber[]): boolean {
  const isSetApart = ({ element, rest }: LeadingNumber): boolean =>
    /\d\s+$/.test(textOf(element)) ||
    (/^[\p{L}\d#<{}$@_]|^\/[/*]/u.test(rest) && !NUMBER_TOKEN.test(element.attrs.class ?? ""));
  return (
    numbers.length > 1 &&
    isConsecutive(numbers.map(({ element }) => Number(textOf(element)))) &&
    numbers.some(isSetApart)
  );
}

/** Whether the first of a code block's two parts is a column with a number for each line of the second. */
export function isInnerGutter(element: Element): boolean {
  const [first, code] = element.parent?.children.length === 2 ? childElements(element.parent) : [];
  if (first !== element || !code || !/^\s*\d+\s*\n/.test(textOf(element))) return false;
  const numbers = textOf(element).trim().split(/\s+/).map(Number);
  return (
    numbers.length > 1 && numbers.length === textOf(code).trim().split("\n").length && isConsecutive(numbers)
  );
}

/** The sign that a style sheet puts before an added or a removed line. */
export function diffSign({ attrs }: Element): string | undefined {
  const change = /(?:^| )diff[ -](add|remove|rm|del)(?: |$)/.exec(attrs.class ?? "")?.[1];
  return change ? (change === "add" ? "+" : "-") : /^[-+ ]$/.exec(attrs["data-code-marker"] ?? "")?.[0];
}

/** The cells of a table that sets code one line a row, after its line number. */
export function codeCells(table: Element): Element[] | undefined {
  const rows = findOutermost(table, ({ tag }) => tag === "tr").map(childElements);
  const cells = rows.flatMap((row) => row.slice(-1));
  const isNumber = (cell: Element): boolean =>
    cell.tag === "td" && cell.size < 7 && /^\s*\d*\s*$/.test(textOf(cell));
  const isCode = (cell: Element): boolean =>
    cell.tag === "td" &&
    (isPreformatted(cell) || childElements(cell).some((part) => part.tag === "pre" || isPreformatted(part)));
  if (rows.length === 0 || !rows.every((row) => row.length > 1 && row.slice(0, -1).every(isNumber)))
    return undefined;
  if (!isPreformatted(table) && !cells.every((cell) => cell.size === 0 || isCode(cell))) return undefined;
  const numbers = rows.map(([first]) => Number(first && textOf(first)));
  const counts = numbers.every((number, index) => number === 0 || number === (numbers[0] ?? 0) + index);
  return counts &&
    cells.some(({ size }) => size > 0) &&
    (rows.length > 1 || !find(table, ({ tag }) => tag === "pre"))
    ? cells
    : undefined;
}

/** The one line of code in a row, which may also hold the line's number. */
function lineIn(row: Element): Element | undefined {
  const isLine = (one: Element): boolean =>
    one.tag === "pre" || (isBlock(one) && one.layout.whiteSpace === "code");
  const line = row.size < 300 && (row.tag === "pre" ? row : find(row, isLine));
  if (!line || /\S\s*\n\s*\S/.test(textOf(line))) return undefined;
  const number = /^\s*\d*/.exec(textOf(row))?.[0].trim() ?? "";
  return line.size === row.size || line.size + number.length === row.size ? line : undefined;
}

/** The lines of an editor or a highlighter that makes each of them a code block of its own. */
export function codeLines(element: Element): Element[] | undefined {
  if (element.tag !== "div" || element.children.length < 2) return undefined;
  const lines: Element[] = [];
  for (const row of element.children) {
    if (!isElement(row) && !row.trim()) continue;
    const line = isElement(row) && lineIn(row);
    // Code blocks that only follow each other are not lines of one.
    if (!line || (line.tag === "pre" && !/\bline\b/.test(namesOf(line)))) return undefined;
    lines.push(line);
  }
  return lines.length > 1 ? lines : undefined;
}

/** Whether an element is a line as SyntaxHighlighter writes it, with a `<code>` for each token. */
function isLineOfTokens(line: Element): boolean {
  return (
    line.tag === "div" &&
    /^line number\d/.test(line.attrs.class ?? "") &&
    line.children.every((token) => (isElement(token) ? token.tag === "code" : !token.trim()))
  );
}

/** Whether an element other than `<pre>` is laid out as a code block. */
export function isCodeBlock(element: Element): boolean {
  const { tag, attrs, children, layout } = element;
  if (tag !== "div" && tag !== "code" && tag !== "span" && tag !== "p") return false;
  if (
    !isBlock(element) &&
    !(tag === "code" && isPreformatted(element) && /\S\s*\n\s*\S/.test(textOf(element)))
  )
    return false;
  const lines = childElements(element);
  const isLine = (line: Element): boolean =>
    line.tag === "div" &&
    line.size < 300 &&
    (isPreformatted(line) || (attrs.class === "fragment" && line.attrs.class === "line"));
  const isIndented = (): boolean =>
    /\n\s*\S/.test(textOf(element).trim()) || lines.some((line) => /^ {3}/.test(textOf(line)));
  const isSetAsCode =
    layout.whiteSpace === "code" ||
    tag === "code" ||
    (layout.whiteSpace === "pre" && isIndented()) ||
    (attrs.class === "fragment" && lines.some(isLine)) ||
    (lines.length > 0 && lines.every(isLineOfTokens)) ||
    (lines.length > 1 &&
      lines.every(
        (line) => isLine(line) && line.layout.whiteSpace === "code" && !textOf(line).trim().includes("\n"),
      ) &&
      children.every((child) => isElement(child) || !child.trim()));
  return isSetAsCode && element.size > 0 && !find(element, (inner) => PROSE_TAG.test(inner.tag));
}
