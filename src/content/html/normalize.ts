// Rewrites what layout and roles say as plain HTML, so that later steps need to know only tags.
import { formulaFromImage, withRawTex } from "../formulas/raw-tex.js";
import { withoutInvisible } from "../text.js";
import { codeCells, isCodeBlock, isGutter } from "./code-blocks.js";
import { numberItems, withCounters } from "./lists.js";
import { parseHtml } from "./parse.js";
import {
  childElements,
  createElement,
  DEFAULT_LAYOUT,
  type Element,
  find,
  findAll,
  findOutermost,
  isBlock,
  isElement,
  type Node,
  namesOf,
  setChildren,
  setOf,
  textOf,
  withBreaksAt,
} from "./tree.js";

const ROLE_TAGS = new Map([
  ["table", "table"],
  ["grid", "table"],
  ["treegrid", "table"],
  ["row", "tr"],
  ["cell", "td"],
  ["gridcell", "td"],
  ["columnheader", "th"],
  ["rowheader", "th"],
  ["list", "ul"],
  ["listitem", "li"],
  ["term", "dt"],
  ["definition", "dd"],
  ["deletion", "del"],
  ["superscript", "sup"],
  ["subscript", "sub"],
]);
const TEXT_INPUT = /^(text|email|url|tel|number|date|time|datetime-local|month|week)$/i;
const LITERAL = setOf("pre xmp code kbd samp tt math textarea input select");

/** What was learned of the page before its hidden parts were removed. */
interface PageFacts {
  icons: Map<Element, string>;
  /** It loads a script that typesets TeX. */
  loadsTex: boolean;
}

function retag(element: Element, tag: string): void {
  element.tag = tag;
  element.layout = { ...element.layout, display: undefined };
}

/** Gives an element the tag that its ARIA role or its `display` stands for. */
function applyRole(element: Element): void {
  const { tag, attrs, layout } = element;
  if (tag !== "div" && tag !== "span" && !(attrs.role && /^(ul|li|p|section)$|-/.test(tag))) return;
  const role = ROLE_TAGS.get(attrs.role ?? "");
  if (attrs.role === "heading") retag(element, `h${/^[1-6]$/.exec(attrs["aria-level"] ?? "")?.[0] ?? 2}`);
  else if (role && (isBlock(element) || !/^(li|ul|dt|dd)$/.test(role))) {
    retag(element, role);
    attrs.colspan ??= attrs["aria-colspan"];
    attrs.rowspan ??= attrs["aria-rowspan"];
  } else if (layout.display === "row" || layout.display === "cell")
    retag(element, layout.display === "row" ? "tr" : "td");
  else if (element.children.length > 0 && tag === "div" && hasRows(element)) retag(element, "table");
}

/** Whether an element's children, or those of its row groups, are laid out as table rows. */
function hasRows(element: Element): boolean {
  const isRow = (node: Node): boolean => isElement(node) && node.layout.display === "row";
  if (element.parent?.tag === "table") return false;
  const parts = childElements(element);
  const groups = parts.filter((part) => part.children.some(isRow));
  return (
    parts.some(isRow) ||
    (groups.length > 1 &&
      groups.length === parts.length &&
      parts.length <= 3 &&
      childElements(parts[0]).length === 1)
  );
}

/** The text that a form field shows. */
function fieldText(field: Element): string {
  const { tag, attrs, layout } = field;
  if (tag === "input") {
    const isSearch = /^(q|s|query|search.*)$/i.test(attrs.name ?? "");
    const isSecret = /cc-|one-time|password/.test(attrs.autocomplete ?? "");
    return TEXT_INPUT.test(attrs.type ?? "text") && !isSearch && !isSecret
      ? (layout.value ?? attrs.value ?? "")
      : "";
  }
  if (layout.value !== undefined) return layout.value;
  if (tag === "textarea") {
    const source = textOf(field);
    // Sites keep templates in text areas that an external style sheet hides.
    if (attrs.readonly === undefined && /<\w+[ >]|^\s*[{[]/.test(source)) return "";
    // The tokenizer leaves a text area's character references as they are written.
    return parseHtml(source.replaceAll("<", "&lt;")).children.join("");
  }
  const options = findAll(field, (option) => option.tag === "option");
  const selected = options.filter((option) => option.attrs.selected !== undefined);
  return (selected.length > 0 ? selected : options.slice(0, 1))
    .map((option) => textOf(option).trim())
    .join(", ");
}

/** The labels of a diagram, each on its own line. */
function svgLabels(svg: Element): Node[] {
  const isHidden = ({ attrs }: Element): boolean =>
    attrs.display === "none" ||
    attrs.visibility === "hidden" ||
    [attrs.opacity, attrs["fill-opacity"], attrs["font-size"]].some(
      (value) => Number.parseFloat(value ?? "") === 0,
    );
  const isLabel = ({ tag }: Element): boolean => tag === "text" || tag === "foreignobject";
  // A <switch> shows only the first of its alternatives.
  const isFallback = (label: Element): boolean =>
    label.parent?.tag === "switch" && childElements(label.parent)[0] !== label;
  const labels = findOutermost(
    svg,
    (element) => isHidden(element) || isLabel(element) || isFallback(element),
  );
  return labels
    .filter((label) => !isHidden(label) && !isFallback(label) && label.size > 0)
    .map((label) => {
      for (const line of findAll(label, ({ tag, attrs }) => tag === "tspan" && (attrs.x ?? attrs.dy)))
        if (!/^[\d.]+ /.test(line.attrs.x ?? "") && line.size > 1) line.children.unshift(" ");
      const span = setChildren(createElement("span"), label.children);
      span.layout = { display: "block" };
      return span;
    });
}

/** Gives an element the tag and the children that it is shown with. */
function rewrite(element: Element, { icons }: PageFacts): void {
  applyRole(element);
  const { tag, attrs } = element;
  const icon = element.size === 0 && icons.get(element);
  const cells = tag === "table" && codeCells(element);
  if (icon && !find(element, (inner) => inner.tag === "input")) element.children = [icon];
  else if (cells) {
    for (const cell of cells) Object.assign(cell, { tag: "div", layout: { display: "row" } });
    retag(setChildren(element, cells), "pre");
  } else if (isCodeBlock(element)) retag(element, "pre");
  else if (tag === "ol" || tag === "ul") numberItems(element);
  // A note's link is often padded with spaces, which would part it from its `^`.
  else if (tag === "sup" && childElements(element).length === 1)
    element.children = element.children.filter(
      (child, index) => index > 0 || isElement(child) || child.trim(),
    );
  else if (tag === "svg") setChildren(element, svgLabels(element));
  else if (tag === "img") formulaFromImage(element);
  else if (tag === "input" || tag === "select" || tag === "textarea") {
    const text = withoutInvisible(fieldText(element));
    const isCode = tag === "textarea" && text.trim().includes("\n");
    setChildren(element, isCode ? [createElement("pre", [text])] : text ? [` ${text} `] : []);
    if (element.layout.value !== undefined)
      attrs.checked = element.layout.value === "checked" ? "" : undefined;
  } else if (
    element.size > 0 &&
    (tag === "rt" || (tag === "span" && /(^|\s)(side|margin)-?note(\s|$)/.test(namesOf(element))))
  ) {
    element.children = [tag === "rt" ? "(" : " (", ...element.children, ")"];
    element.layout = DEFAULT_LAYOUT;
  }
  const { before, after } = element.layout;
  if (before) element.children.unshift(withoutInvisible(withCounters(before)));
  if (after) element.children.push(withoutInvisible(withCounters(after)));
}

/** Normalises the visible elements under `root`, which must be measured and have their layout. */
export function normalize(root: Element, facts: PageFacts): void {
  const visit = (element: Element, keepsLines: boolean, isLiteral: boolean): void => {
    const children: Node[] = [];
    const mayHoldGutter = element.children.length < 9 && (element.tag === "tr" || element.tag === "div");
    for (const child of isLiteral ? element.children : withRawTex(element, facts.loadsTex)) {
      if (!isElement(child)) {
        for (const part of keepsLines ? withBreaksAt(child, "\n") : [child]) children.push(part);
        continue;
      }
      if (mayHoldGutter && isGutter(child)) continue;
      rewrite(child, facts);
      const { gap, whiteSpace } = child.layout;
      // A <time> often holds a long and a short form, of which a style sheet shows one.
      const isSecondForm = element.tag === "time" && isElement(children.at(-1)) && child.size > 2;
      if (gap === "before" || gap === "both" || isSecondForm) children.push(" ");
      children.push(child);
      if (gap === "after" || gap === "both") children.push(" ");
      if (child.tag !== "pre" && child.tag !== "xmp" && child.tag !== "math")
        visit(child, whiteSpace ? whiteSpace !== "normal" : keepsLines, isLiteral || LITERAL.has(child.tag));
    }
    setChildren(element, children);
  };
  visit(root, false, false);
}
