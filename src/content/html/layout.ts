// Derives each element's layout from markup and inline style sheets, for pages that no browser laid out.
import type { Layout } from "../../core/page.js";
import { lengthOf } from "./hiding-styles.js";
import { joinNumber } from "./split-numbers.js";
import type { Style, StyleLookup } from "./styles.js";
import {
  BLOCKS,
  childElements,
  DEFAULT_LAYOUT,
  type Element,
  isElement,
  type Node,
  setOf,
  textOf,
} from "./tree.js";

const MONOSPACE = /mono|courier|consol|menlo/;
const MONOSPACE_TAGS = setOf("pre code tt kbd samp");
/** Inline elements that style sheets usually set apart from their neighbours. */
const BOXES = setOf("a button label time");
/** The most characters in a label, price or cell that is set beside others on one line. */
const SHORT_TEXT = 40;

/** Class names whose meaning is the same on every site, for pages whose style sheets were not loaded. */
const UTILITY_CLASSES: [RegExp, Style][] = [
  [/^(d-)?block$/, { display: "block" }],
  [/^(d-)?(inline-)?flex$/, { display: "flex" }],
  [/^(d-)?grid$/, { display: "grid" }],
  [/(^|:)grid-(cols-([2-9]|1\d|\[)|flow-col)/, { "grid-auto-flow": "column" }],
  ...[2, 3, 4, 5, 6].map((count): [RegExp, Style] => [
    RegExp(`(^|:)grid-cols-${count}$`),
    { "grid-auto-flow": "row", "grid-template-columns": `repeat(${count}, 1fr)` },
  ]),
  [/(^|:)(col|row)-(span|start)-/, { "grid-column": "span" }],
  ...[2, 3, 4, 5, 6].map((count): [RegExp, Style] => [
    RegExp(`^col-span-${count}$`),
    { "grid-column": `span ${count}` },
  ]),
  [/^col-span-full$/, { "grid-column": "1 / -1" }],
  [/:col-span-|(^|:)(row-span|(col|row)-start)-/, { "grid-row": "span" }],
  [/^col(-(xs|sm|md|lg|xl))?(-\d\d?)?$/, { float: "left" }],
  [/^flex-col(umn)?$/, { "flex-direction": "column" }],
  [/(^|-)(line-through|strike(-?through)?)$/, { "text-decoration": "line-through" }],
  [/^(align-super|superscript)$/, { "vertical-align": "super" }],
  [/^(align-sub|subscript)$/, { "vertical-align": "sub" }],
  [/^(whitespace-pre|blob-code|hljs-ln-code)$/, { "white-space": "pre" }],
  [/^whitespace-pre-(wrap|line)$/, { "white-space": "pre-wrap" }],
  [/^font-mono(space)?$/, { "font-family": "monospace" }],
  [/^(user-)?select-none$/, { "user-select": "none" }],
  [/^m[lsx]-[1-9]/, { "margin-left": "4px" }],
  [/^m[rex]-[1-9]/, { "margin-right": "4px" }],
];

/** What an element's children need to know of it. */
interface Context {
  isRow: boolean;
  /** Its children stand one below the other, as in a flex column. */
  isColumn: boolean;
  isTableRow: boolean;
  isCode: boolean;
  isMonospace: boolean;
  whiteSpace: string;
  listStyle: string | undefined;
}

function displayOf(element: Element, style: Style, parent: Context): Layout["display"] {
  const { tag, size } = element;
  const isBlockTag = BLOCKS.has(tag);
  const display = style.display?.replace("none", "") || (isBlockTag ? "block" : "inline");
  if (display === "table-row" && tag !== "tr" && !parent.isCode) return "row";
  if (display === "table-cell" && parent.isTableRow) return "cell";
  const startsLine = parent.isColumn || (!parent.isRow && !/^(inline|table-cell|contents|var)/.test(display));
  if (tag === "div" && !startsLine) {
    const isLabel = size <= SHORT_TEXT && element.children.filter(isElement).length < 2;
    return display === "inline" || parent.isCode || isLabel ? "inline" : undefined;
  }
  const floats = /left|right/.test(style.float ?? "") || /absolute|fixed/.test(style.position ?? "");
  return !isBlockTag && startsLine && !floats ? "block" : undefined;
}

function columnsOf(style: Style, parent: Context): Layout["columns"] {
  const { display = "", "grid-template-columns": tracks = "", "grid-auto-flow": flow = "" } = style;
  if (display.endsWith("flex"))
    return /column/.test(style["flex-direction"] ?? style["flex-flow"] ?? "") ? undefined : "all";
  if (!display.endsWith("grid")) return display === "contents" && parent.isRow ? "all" : undefined;
  if (flow.includes("column") || /auto-fi|subgrid|var\(/.test(tracks)) return "all";
  const list = tracks.replace(/\[[^\]]*\]|(?<!repeat)\([^()]*\)/g, "").match(/repeat\([^)]*\)|\S+/g) ?? [];
  const count = list.reduce((sum, track) => {
    const [, times, repeated = ""] = /^repeat\(\s*(\d+)\s*,(.*)\)$/.exec(track) ?? [];
    return sum + (times ? Number(times) * repeated.trim().split(/\s+/).length : 1);
  }, 0);
  return count > 1 ? String(count) : undefined;
}

/** Whether an element begins directly after a text of its parent's, other than a currency sign. */
function followsText(element: Element): boolean {
  const siblings = element.parent?.children ?? [];
  const previous = siblings.length <= 400 ? siblings[siblings.indexOf(element) - 1] : undefined;
  return (
    previous !== undefined &&
    (!isElement(previous) || previous.size < 200) &&
    /[^\s\p{Sc}]$/u.test(textOf(previous))
  );
}

/** How many columns a child of a grid takes. Undefined if it spans rows or names its place. */
function spanOf(style: Style, columns: string | undefined): string | undefined {
  if (style["grid-row"] ?? style["grid-area"]) return undefined;
  const place = style["grid-column"]?.replaceAll(" ", "") ?? "span1";
  return place === "1/-1" ? columns : /^(?:auto\/)?span(\d+)(?:\/span\d+)?$/.exec(place)?.[1];
}

function scriptOf(element: Element, style: Style): Layout["script"] {
  const { size } = element;
  const align = style["vertical-align"] ?? "";
  const place = `${align} ${style["font-variant-position"]} ${size <= 4 && style["font-feature-settings"]}`;
  if (/super|["']sups["'](?! 0)/.test(place)) return "sup";
  if (/\bsub\b|["']subs["'](?! 0)/.test(place)) return "sub";
  // A box of stacked parts is lowered to centre them.
  if (childElements(element).length > 1) return undefined;
  if (size > 8) return undefined;
  const mayBeExponent = size <= 4 && /^[-−+]?\d{1,3}$/.test(textOf(element)) && followsText(element);
  const isShifted = style.position === "relative";
  // Word shifts a number without making it smaller.
  if (!style["font-size"] && !(mayBeExponent && isShifted)) return undefined;
  // With `top: 50%`, a transform centres the box.
  const transform = style.top === "50%" ? "" : (style.transform ?? "");
  const moved = /translate(?:y\(|\(0\w*, *)([^)]*)\)/.exec(transform)?.[1];
  const shift =
    -lengthOf(moved) || (isShifted ? -lengthOf(style.top) || lengthOf(style.bottom) : lengthOf(align));
  if (shift >= 3 || (align.endsWith("top") && (size <= 2 || mayBeExponent))) return "sup";
  return shift <= -3 ? "sub" : undefined;
}

function gapOf(element: Element, style: Style, parent: Context): Layout["gap"] {
  const isBox =
    parent.isRow || style.display === "table-cell" || (style.display === "inline-block" && style.width);
  const [top, right = top, , left = right] = style.margin?.split(/\s+/) ?? [];
  const [block, inline = block] = style.padding?.split(/\s+/) ?? [];
  const padding = style["padding-inline"] ?? inline;
  // A highlight is padded too, also in the middle of a word.
  const isChip =
    padding !== undefined &&
    (style.display === "inline-block" || (element.size < 20 && /^\d(.*\d)?$/.test(textOf(element))));
  const isWide = (...lengths: (string | undefined)[]): boolean =>
    [style["margin-inline"], isChip ? padding : undefined, ...lengths].some(
      (length) => lengthOf(length) >= 3,
    );
  const before =
    isBox ||
    style.float === "right" ||
    isWide(style["margin-left"] ?? left, style["margin-inline-start"], style["padding-left"]);
  const after =
    isBox || isWide(style["margin-right"] ?? right, style["margin-inline-end"], style["padding-right"]);
  return before && after ? "both" : before ? "before" : after ? "after" : undefined;
}

/** The text that a pseudo-element shows. Counters need a browser. */
function generatedText(element: Element, style: Style, pseudo: "before" | "after"): string | undefined {
  const { tag, attrs, size } = element;
  const of = (property: string): string => style[`${pseudo}:${property}`] ?? "";
  const content = of("content");
  if (!content || /counter|url\(/.test(content) || /icon|awesome|symbol/.test(of("font-family")))
    return undefined;
  if (of("display") === "none" || of("visibility") === "hidden") return undefined;
  if (lengthOf(of("opacity")) < 0.05 || lengthOf(of("font-size")) < 2) return undefined;
  const decode = (_escape: string, hex: string): string =>
    String.fromCodePoint(Math.min(Number.parseInt(hex, 16), 0x10ffff));
  const text = [...content.matchAll(/"([^"]*)"|'([^']*)'|attr\(([\w-]+)\)/g)]
    .map(
      ([, double, single, name = ""]) =>
        (double ?? single)?.replace(/\\([\da-f]{1,6}) ?/gi, decode) ?? attrs[name],
    )
    .join("");
  // Before a number these are its sign or its decimal point. Elsewhere they are bullets and separators.
  const isPartOfNumber =
    /^[-.]$/.test(text) &&
    pseudo === "before" &&
    !BLOCKS.has(tag) &&
    size < 20 &&
    /^\p{Sc}?\d/u.test(textOf(element));
  if (!isPartOfNumber && !/[\p{L}\p{N}\p{Sc}%+−✓✔✗✘✕★☆✅❌]/u.test(text)) return undefined;
  return /block/.test(of("display")) ? ` ${text} ` : text;
}

/** Whether two inline elements in a row are likely to be set apart by a style sheet that was not loaded. */
function seemApart(left: Element, right: Element): boolean {
  if (left.size < 2 || right.size < 2) return false;
  // The parts of a qualified name or a path, as in `os.` and `DirEntry`, belong together.
  if (left.size < 100 && /^\S*([._/\\(<[-]|::)$/.test(textOf(left))) return false;
  if (left.tag === "span" && right.tag === "span")
    return right.size < 100 && /^[\p{Lu}\p{Sc}]/u.test(textOf(right));
  return (BOXES.has(left.tag) || BOXES.has(right.tag)) && right.tag !== "sup";
}

function layoutOf(element: Element, style: Style, parent: Context): [Layout, Context] {
  const { tag } = element;
  const layout: Layout = { display: displayOf(element, style, parent) };
  const isBlock = layout.display ? layout.display === "block" : BLOCKS.has(tag);
  const font = style["font-family"] ?? style.font;
  const isMonospace = font ? MONOSPACE.test(font) : parent.isMonospace || MONOSPACE_TAGS.has(tag);
  const whiteSpace = style["white-space"] ?? parent.whiteSpace;
  const isPreserved = /^(pre|pre-wrap|break-spaces)$/.test(whiteSpace);
  const listStyle = /[\w-]*(alpha|latin|roman|decimal)[\w-]*/.exec(
    style["list-style-type"] ?? style["list-style"] ?? "",
  )?.[0];
  if (parent.isCode) {
    if ((style["user-select"] ?? style["-webkit-user-select"]) === "none") layout.select = "none";
  } else {
    if (
      tag !== "pre" &&
      (whiteSpace !== parent.whiteSpace || (isPreserved && isMonospace !== parent.isMonospace))
    ) {
      const kept =
        whiteSpace === "pre" ? "pre" : isPreserved || whiteSpace === "pre-line" ? "lines" : "normal";
      layout.whiteSpace = isPreserved && isMonospace ? "code" : kept;
    }
    if (/line-through/.test(style["text-decoration-line"] ?? style["text-decoration"] ?? ""))
      layout.decoration = "strike";
    if (!isBlock) layout.script = scriptOf(element, style);
    const isDropCap = style.float === "left" && element.size === 1 && /\p{Lu}/u.test(textOf(element));
    if (!isBlock && !layout.script && !isDropCap && !MONOSPACE_TAGS.has(tag))
      layout.gap = gapOf(element, style, parent);
    if (layout.display === "block" && /\d/.test(style["border-top"] ?? "")) layout.rule = "above";
    else if (layout.display === "block" && /\d/.test(style["border-bottom"] ?? "")) layout.rule = "below";
    if (tag === "li") layout.listStyle = listStyle ?? parent.listStyle;
    layout.before = generatedText(element, style, "before");
    layout.after = generatedText(element, style, "after");
  }
  layout.columns = columnsOf(style, parent);
  const isRow = layout.columns !== undefined;
  const isColumn = !isRow && /(flex|grid)$/.test(style.display ?? "");
  const isCode = parent.isCode || tag === "pre" || (isBlock && layout.whiteSpace === "code");
  return [
    layout,
    { isRow, isColumn, isTableRow: layout.display === "row", isCode, isMonospace, whiteSpace, listStyle },
  ];
}

/** Sets `layout` on every element under `root`, which must be measured. */
export function deriveLayout(root: Element, styleOf: StyleLookup): void {
  const utilityStyles = new Map<string, Style>();
  const utilityStyleOf = (classes = ""): Style => {
    let style = utilityStyles.get(classes);
    if (!style) {
      const names = classes.slice(0, 500).split(/\s+/);
      const matches = UTILITY_CLASSES.filter(([pattern]) => names.some((name) => pattern.test(name)));
      style = Object.assign({}, ...matches.map(([, declared]) => declared)) as Style;
      utilityStyles.set(classes, style);
    }
    return style;
  };
  const visit = (element: Element, context: Context, inCodeSpan: boolean): void => {
    let previous: Node | undefined;
    let isFirst = element.children.length > 2;
    for (const child of element.children) {
      if (isElement(child) && child.tag !== "math") {
        const isGrid = Number(element.layout.columns) > 1;
        const own = styleOf(child, isGrid || (!BLOCKS.has(child.tag) && !context.isCode));
        const utility = utilityStyleOf(child.attrs.class);
        const style = own ? { ...utility, ...own } : utility;
        const [layout, inner] = layoutOf(child, style, context);
        const span = isGrid ? spanOf(style, element.layout.columns) : "1";
        if (span !== "1") layout.span = span;
        // A child that spans rows or names its place leaves the places of the others unknown.
        if (!span && !inner.isRow) element.layout = { ...element.layout, columns: undefined };
        const isSetBeside = style.float === "left" || style.display === "inline-block";
        if (
          isFirst &&
          isSetBeside &&
          child.tag === "div" &&
          !context.isRow &&
          childElements(element).length > 2
        )
          element.layout = { ...element.layout, columns: "all" };
        isFirst = false;
        if (!inCodeSpan && !layout.script && isElement(previous) && seemApart(previous, child))
          layout.gap = layout.gap && layout.gap !== "before" ? "both" : "before";
        child.layout = Object.values(layout).some(Boolean) ? layout : DEFAULT_LAYOUT;
        visit(child, inner, inCodeSpan || inner.isCode || MONOSPACE_TAGS.has(child.tag));
      }
      previous = child;
    }
    if (context.isRow) joinNumber(element);
  };
  const context = { isRow: false, isColumn: false, isTableRow: false, isCode: false, isMonospace: false };
  visit(root, { ...context, whiteSpace: "normal", listStyle: undefined }, false);
}
