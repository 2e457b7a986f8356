import type { Element } from "domhandler";
import { textContent } from "domutils";
import { shifted, struck } from "../markdown/marked-text.js";
import { attribute, childNamed, childrenNamed, escapeMarkup, parentOf, type XmlRules } from "../xml.js";
import { Styles, type TextStyle } from "./styles.js";
import { WorkbookSize } from "./workbook.js";

function scriptOf(position: string): TextStyle["script"] {
  const shift = { super: 1, sub: -1 }[position.split(" ")[0] ?? ""] ?? Number.parseFloat(position);
  if (!shift) return "baseline";
  return shift > 0 ? "sup" : "sub";
}

function styleOf(style: Element): TextStyle {
  const text = childNamed(style, "text-properties");
  const position = attribute(text, "text-position");
  const display = attribute(text, "display") ?? attribute(childNamed(style, "table-properties"), "display");
  const line = attribute(text, "text-line-through-style");
  return {
    script: position === undefined ? undefined : scriptOf(position),
    isHidden: display === undefined ? undefined : display === "none" || display === "false",
    isStruck: line === undefined ? undefined : line !== "none",
  };
}

function repeats(element: Element | undefined, what: "rows" | "columns"): number {
  return Math.max(Number(attribute(element, `number-${what}-repeated`)) || 1, 1);
}

function isCollapsed(element: Element): boolean {
  return (attribute(element, "visibility") ?? "visible") !== "visible";
}

/** Rules that leave out a spreadsheet's hidden rows and columns, and mark the cells that are struck out. */
function sheetRules(styleFor: (element: Element) => TextStyle): XmlRules {
  const size = new WorkbookSize();
  /** The columns of the current sheet, as runs that end before `end`. */
  let columns: { end: number; isHidden: boolean }[] = [];
  let [rowsAbove, column, run] = [0, 0, 0];
  return {
    "table-column": (element) => {
      columns.push({
        end: (columns.at(-1)?.end ?? 0) + repeats(element, "columns"),
        isHidden: isCollapsed(element),
      });
    },
    "covered-table-cell": (cell) => {
      column += repeats(cell, "columns");
    },
    "table-cell": (cell) => {
      const count = repeats(cell, "columns");
      while ((columns[run]?.end ?? Infinity) <= column) run++;
      column += count;
      const paragraphs = childrenNamed(cell, "p");
      if (paragraphs.length === 0) return undefined;
      const rows = repeats(parentOf(cell), "rows");
      size.add("cells", count * rows);
      size.reach(rowsAbove + rows, column);
      const span = Number(attribute(cell, "number-columns-spanned") ?? 1);
      const isHidden = columns[run]?.isHidden && column + span - 1 <= (columns[run]?.end ?? 0);
      if (!isHidden && !styleFor(cell).isStruck) return undefined;
      const text = isHidden
        ? ""
        : `<text:p>${escapeMarkup(struck(paragraphs.map(textContent).join(" ")))}</text:p>`;
      return `<${cell.name} table:number-columns-repeated="${count}">${text}</${cell.name}>`;
    },
    "table-row": (row) => {
      [column, run] = [0, 0];
      rowsAbove += repeats(row, "rows");
      return isCollapsed(row) ? "" : undefined;
    },
    table: (sheet) => {
      [columns, rowsAbove] = [[], 0];
      size.endSheet();
      size.add("sheets");
      return styleFor(sheet).isHidden ? "" : undefined;
    },
  };
}

/**
 * Rules that remove comments and hidden text, and mark raised and lowered text.
 * `styles.xml` must be visited before `content.xml`.
 */
export function openDocumentRules(isSpreadsheet: boolean): XmlRules {
  const styles = new Styles();
  const styleFor = (element: Element): TextStyle => styles.get(attribute(element, "style-name"));
  const removeIfHidden = (element: Element): string | undefined =>
    styleFor(element).isHidden ? "" : undefined;
  return {
    style: (style) =>
      styles.define(attribute(style, "name"), styleOf(style), attribute(style, "parent-style-name")),
    annotation: (element) => (element.name === "office:annotation" ? "" : undefined),
    section: (section) => (attribute(section, "display") === "none" ? "" : undefined),
    p: removeIfHidden,
    h: removeIfHidden,
    span: (span) => {
      const { script, isHidden } = styleFor(span);
      if (isHidden) return "";
      // The mark of a footnote is often in a raised span, with the whole note inside it.
      if (!script || script === "baseline" || childNamed(span, "note")) return undefined;
      const text = span.children.map((child) =>
        "name" in child && child.name === "text:s" ? " " : textContent(child),
      );
      return escapeMarkup(shifted(text.join(""), script));
    },
    ...(isSpreadsheet && sheetRules(styleFor)),
  };
}
