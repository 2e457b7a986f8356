// Rewrites what layout and roles say as plain HTML, so that later steps need to know only tags.
import { formulaFromImage, withRawTex } from "../formulas/raw-tex.js";
import { withoutInvisible } from "../text.js";
import { codeCells, codeLines, isCodeBlock, isGutter } from "./code-blocks.js";
import { checkboxFor, fillField } from "./fields.js";
import { figureLabel, writeItemSigns } from "./icons.js";
import { breakGridRows, joinHeadToBody, laidOutRows } from "./implied-tables.js";
import { numberItems, withCounters } from "./lists.js";
import { unstack } from "./stacks.js";
import { svgLabels } from "./svg.js";
import {
  childElements,
  DEFAULT_LAYOUT,
  type Element,
  find,
  isBlock,
  isElement,
  type Node,
  namesOf,
  setChildren,
  setOf,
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
  const role = ROLE_TAGS.get(attrs.role ?? "");
  const isTablePart =
    /^t[rdh]$/.test(role ?? "") && /^(a|button|label|article|header|strong|time)$/.test(tag);
  if (tag !== "div" && tag !== "span" && !isTablePart && !(attrs.role && /^(ul|li|p|section)$|-/.test(tag)))
    return;
  if (tag === "a" && role !== "tr")
    setChildren(element, [
      setChildren({ ...element, attrs: { href: attrs.href }, layout: DEFAULT_LAYOUT }, element.children),
    ]);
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

/** Whether a group of a definition list sets its value above its term, as a row of statistics does. */
function isTermLast(group: Element): boolean {
  const tags = group.parent?.tag === "dl" ? childElements(group).map(({ tag }) => tag) : [];
  return tags.join() === "dd,dt";
}

/** Gives an element the tag and the children that it is shown with. */
function rewrite(element: Element, { icons }: PageFacts): void {
  applyRole(element);
  const { tag, attrs } = element;
  const icon = element.size === 0 && (icons.get(element) ?? figureLabel(element));
  const lines = tag === "table" ? codeCells(element) : codeLines(element);
  const rows = !lines && laidOutRows(element);
  if (!rows && /^(ul|ol|div)$/.test(tag)) writeItemSigns(element);
  if (!rows && !lines) breakGridRows(element);
  if (tag === "span") unstack(element);
  if (icon && !find(element, (inner) => inner.tag === "input")) element.children = [icon];
  else if (lines) {
    for (const line of lines) Object.assign(line, { tag: "div", layout: { display: "row" } });
    retag(setChildren(element, lines), "pre");
  } else if (isCodeBlock(element)) retag(element, "pre");
  else if (rows) retag(setChildren(element, rows), "table");
  else if (tag === "table") joinHeadToBody(element);
  else if (tag === "ol" || tag === "ul") numberItems(element);
  // A note's link is often padded with spaces, which would part it from its `^`.
  else if (tag === "sup" && childElements(element).length === 1)
    element.children = element.children.filter(
      (child, index) => index > 0 || isElement(child) || child.trim(),
    );
  else if (tag === "svg") setChildren(element, svgLabels(element));
  else if (tag === "img") formulaFromImage(element);
  else if (tag === "input" || tag === "select" || tag === "textarea") fillField(element);
  else if (isTermLast(element)) element.children.reverse();
  else if (
    element.size > 0 &&
    (tag === "rt" || (tag === "span" && /(^|\s)(side|margin)-?note(\s|$)/.test(namesOf(element))))
  ) {
    element.children = [tag === "rt" ? "(" : " (", ...element.children, ")"];
    element.layout = DEFAULT_LAYOUT;
  }
  if (/^(checkbox|switch|radio)$/.test(attrs.role ?? "") && tag !== "input" && element.size > 0)
    setChildren(element, [checkboxFor(element), ...element.children]);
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
