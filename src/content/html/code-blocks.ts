// Recognises code that is not in a `<pre>`, and the line numbers beside code.
import {
  childElements,
  type Element,
  find,
  findOutermost,
  isBlock,
  isElement,
  namesOf,
  nodesAfter,
  textOf,
} from "./tree.js";

const LINE_NUMBER_NAME = /\b(line-?(numbers?|nos?|num)(-rows)?|gutters?|lnt?|copy-?(button|btn))(\s|$)/;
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
  const first = element.children.find((child) => (isElement(child) ? child.size > 0 : child.trim()));
  return isElement(first) ? firstText(first) : (first ?? "");
}

/** Whether an element shows only consecutive numbers, in a column to the left of a code block. */
export function isGutter(element: Element): boolean {
  if (!/^\s*\d/.test(firstText(element))) return false;
  const code = nodesAfter(element).find(isElement);
  if (!code || element.size > code.size || !(code.tag === "pre" || find(code, ({ tag }) => tag === "pre")))
    return false;
  const numbers = textOf(element).trim().split(/\s+/).map(Number);
  const isColumn = element.tag === "td" || (numbers.length > 1 && element.tag !== code.tag);
  return (
    isColumn && element.size > 0 && numbers.every((number, index) => number === (numbers[0] ?? 0) + index)
  );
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
    (lines.length > 1 &&
      lines.every(
        (line) => isLine(line) && line.layout.whiteSpace === "code" && !textOf(line).trim().includes("\n"),
      ) &&
      children.every((child) => isElement(child) || !child.trim()));
  return isSetAsCode && element.size > 0 && !find(element, (inner) => PROSE_TAG.test(inner.tag));
}
