// Recognises tables that are not one `<table>`: CSS grids, stacks of flex rows, and a head apart from its body.
import { rowsOf } from "./data-tables.js";
import { iconLabel } from "./icons.js";
import { measure } from "./measure.js";
import {
  childElements,
  closest,
  createElement,
  type Element,
  find,
  findAll,
  isBlock,
  isElement,
  nodesAfter,
  setChildren,
  textOf,
} from "./tree.js";

const MAX_CELL_SIZE = 120;
const NOT_IN_CELL = /^(h[1-6]|ul|ol|dl|table|pre|form|figure|embed|article)$/;

/** An element's children, unless it has text of its own between them. */
function boxesOf(element: Element): Element[] {
  return element.children.some((child) => !isElement(child) && child.trim()) ? [] : childElements(element);
}

/** The boxes of an element that sets three or more of them on one line. */
function lineOf(element: Element): Element[] | undefined {
  const { columns } = element.layout;
  const boxes = columns ? boxesOf(element) : [];
  return boxes.length > 2 && (columns === "all" || Number(columns) === boxes.length) ? boxes : undefined;
}

/** The lines that an element stacks, directly or in groups such as a head and a body. */
function stackedRows(element: Element): Element[][] {
  const rows: Element[][] = [];
  for (const part of boxesOf(element).filter(({ size }) => size > 0)) {
    const own = lineOf(part);
    const lines = own ? [own] : boxesOf(part).map(lineOf);
    if (lines.length === 0) return [];
    for (const line of lines) {
      if (!line || line.length !== (rows[0] ?? line).length) return [];
      rows.push(line);
    }
  }
  const { columns } = element.layout;
  return rows.length > 2 && (!columns || Number(columns) === rows[0]?.length) ? rows : [];
}

/** The rows of a grid whose children fill them. */
function gridRows(element: Element): Element[][] {
  const width = Number(element.layout.columns);
  const boxes = width > 1 && element.tag === "div" ? boxesOf(element) : [];
  const rows: Element[][] = [];
  let free = 0;
  for (const box of boxes) {
    if (free === 0) {
      rows.push([]);
      free = width;
    }
    rows.at(-1)?.push(box);
    free -= Number(box.layout.span ?? 1);
    if (free < 0) return [];
  }
  return free === 0 && rows.length > 1 ? rows : [];
}

/** Whether a box holds one short text. A card holds several. */
function isValue(box: Element): boolean {
  if (box.size > MAX_CELL_SIZE || NOT_IN_CELL.test(box.tag)) return false;
  const isLine = (part: Element): boolean => isBlock(part) && part.size > 0 && part.size < box.size;
  return !find(box, (part) => NOT_IN_CELL.test(part.tag) || isLine(part));
}

/** Whether the boxes of a first row of three or more are marked up alike, and unlike those of two or more below. */
function standsOut(head: Element[], body: Element[][]): boolean {
  const lookOf = (box: Element): string =>
    `${box.tag} ${box.attrs.class} ${box.attrs.style} ${childElements(box)[0]?.tag}`;
  const [look, other] = new Set(head.slice(1).map(lookOf));
  return (
    head.length > 2 &&
    body.length > 1 &&
    !other &&
    body.every((row) => row.slice(1).every((box) => lookOf(box) !== look))
  );
}

/** Whether the first row labels its columns: it stands out, or a later column mostly holds numbers, icons or blanks. */
function holdsData([head = [], ...rest]: Element[][]): boolean {
  const body = rest.filter((row) => row.length === head.length);
  const isFigure = (box: Element | undefined): boolean =>
    !box?.size || (box.size <= MAX_CELL_SIZE && /\d/.test(textOf(box)));
  return (
    head.slice(1).every(({ size }) => size > 0) &&
    (standsOut(head, body) ||
      head.some(
        (_, column) => column > 0 && body.filter((row) => isFigure(row[column])).length * 2 > body.length,
      )) &&
    [head, ...rest].every((row) => row.every(isValue))
  );
}

/** The `<tr>` elements for an element whose boxes CSS sets as a table of data. */
export function laidOutRows(element: Element): Element[] | undefined {
  if (!/^(div|section|ul)$/.test(element.tag) || element.linked * 2 >= element.size) return undefined;
  const rows = [stackedRows(element), gridRows(element)].find(
    (found) => found.length > 0 && holdsData(found),
  );
  const cellOf = (box: Element): Element => {
    const cell = setChildren(createElement("td"), [box]);
    cell.attrs.colspan = box.layout.span;
    const icon = box.size === 0 && iconLabel(cell);
    if (icon) cell.children = [icon];
    return cell;
  };
  return rows?.map((boxes) => {
    const row = setChildren(createElement("tr"), boxes.map(cellOf));
    measure(row);
    return row;
  });
}

/** Ends a line after each row of a grid that is no table, so that its rows do not run together. */
export function breakGridRows(grid: Element): void {
  const rows = gridRows(grid);
  if (rows.length === 0 || rows.flat().some(isBlock)) return;
  setChildren(
    grid,
    rows.flatMap((row, index) => (index > 0 ? [createElement("br"), ...row] : row)),
  );
}

/** Data grids keep their head in view by making it a table of its own. Moves such a head to its body. */
export function joinHeadToBody(head: Element): void {
  if (head.size > 1000 || head.size === 0 || find(head, ({ tag }) => tag === "td")) return;
  const holder = closest(head, ({ parent }) => parent?.size !== head.size);
  const next = nodesAfter(holder).find((node): node is Element => isElement(node) && node.size > 0);
  const body = next && (next.tag === "table" ? next : find(next, ({ tag }) => tag === "table"));
  if (!body || body.size !== next.size || find(body, ({ tag, size }) => tag === "thead" && size > 0)) return;
  const filled = (table: Element): Element[][] => rowsOf(table).filter((row) => row.some(({ size }) => size));
  const [labels, values] = [filled(head).at(-1), filled(body)[0]];
  // The head may have one more cell, above the body's scroll bar.
  const width = labels?.at(-1)?.size === 0 ? [labels.length, labels.length - 1] : [labels?.length];
  if (!values?.some(({ tag }) => tag === "td") || !width.includes(values.length)) return;
  const rows = findAll(head, ({ tag }) => tag === "tr");
  setChildren(body, [setChildren(createElement("thead"), rows), ...body.children]);
  head.children = [];
  measure(body);
}
