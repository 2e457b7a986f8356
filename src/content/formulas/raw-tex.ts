// The element that stands for a formula, and TeX that no script has typeset.
import {
  createElement,
  DEFAULT_LAYOUT,
  type Element,
  hasClass,
  isElement,
  type Node,
  namesOf,
  withBreaksAt,
} from "../html/tree.js";
import { withoutInvisible } from "../text.js";

const DELIMITED =
  /\\\(((?:[^\\]|\\[^()]){1,2000}?)\\\)|\\\[((?:[^\\]|\\[^[\]]){1,5000}?)\\\]|\$\$([^$]{1,5000})\$\$|(\\begin\{(equation|align|gather|multline|eqnarray)\*?\}(?:(?!\\begin\{\5)[\s\S]){1,5000}?\\end\{\5\*?\})|(?<![\w$\\])\$(?=\S)([^$\n]{1,300})(?<=\S)\$(?![\w$])/g;
const TEX_SYNTAX = /\\[a-zA-Z]{2}|[\w)}|][_^][{\w\\]/;
/** Stands for `<br>` while text is searched. The parser has removed every NUL of the page's own. */
const LINE_BREAK = "\n\0";

/** Turns an element into `<math>` whose only child is its TeX, which is how every formula reaches the renderer. */
export function makeFormula(element: Element, source: string, isDisplay: boolean): Element {
  const tex = withoutInvisible(source)
    .replace(/(?<![\\\d])%.*/g, "")
    .replace(/\s+/g, " ")
    .trim()
    .replace(/^\{\\(?:display|text)style ?(.*)\}$/, "$1")
    .replace(/(\\[a-zA-Z]+) (?=[\\}^_])/g, "$1");
  element.tag = "math";
  element.attrs.display = isDisplay ? "block" : undefined;
  // The rendered copy is often hidden from screen readers, and main-content selection drops such elements.
  element.attrs["aria-hidden"] = undefined;
  // It drops elements by name too, and MathJax gives each formula a class for its context menu.
  element.names = "";
  element.layout = DEFAULT_LAYOUT;
  element.children = tex ? [tex] : [];
  return element;
}

/** Splits text at the formulas in it. Unless the page `loadsTex`, only text with TeX's syntax is a formula. */
function splitTex(text: string, loadsTex: boolean): Node[] {
  const nodes: Node[] = [];
  let start = 0;
  for (const match of text.matchAll(DELIMITED)) {
    const [whole, inline, bracketed, doubled, environment, , single] = match;
    const tex = inline ?? bracketed ?? doubled ?? environment ?? single ?? "";
    if (!TEX_SYNTAX.test(tex) && (!loadsTex || single !== undefined)) continue;
    nodes.push(
      text.slice(start, match.index),
      makeFormula(createElement("math"), tex, (inline ?? single) === undefined),
    );
    start = match.index + whole.length;
  }
  return [...nodes, text.slice(start)];
}

/** An element's children, with the formulas in its own text as elements. A formula may span `<br>` elements. */
export function withRawTex(element: Element, loadsTex: boolean): Node[] {
  const { children } = element;
  if (!children.some((child) => !isElement(child) && /[\\$]/.test(child))) return children;
  const joined: Node[] = [];
  for (const child of children) {
    const node = isElement(child) && child.tag === "br" ? LINE_BREAK : child;
    const last = joined.at(-1);
    if (typeof last === "string" && !isElement(node)) joined[joined.length - 1] = last + node;
    else joined.push(node);
  }
  const expectsTex = loadsTex || hasClass(element, "math") || hasClass(element, "arithmatex");
  return joined
    .flatMap((node) => (isElement(node) ? node : splitTex(node, expectsTex)))
    .flatMap((node) => (isElement(node) ? node : withBreaksAt(node, LINE_BREAK)));
}

/** Turns a picture of a formula into the formula, if its alt text is the TeX. */
export function formulaFromImage(image: Element): void {
  const { alt, src = "" } = image.attrs;
  const names = `${namesOf(image)} ${image.parent?.parent?.attrs.class === "math" ? "math" : ""}`;
  const isFormula =
    /(^|\s)(math|latex|tex|ql-img-\S+|mwe-math-\S+)(\s|$)/.test(names) ||
    /latex\.(php|codecogs)/.test(src) ||
    /^\s*\$.*[^\s\d].*\$\s*$/s.test(alt ?? "") ||
    (/\b(equation|formula)\b/.test(names) && TEX_SYNTAX.test(alt ?? ""));
  if (alt && isFormula)
    makeFormula(image, alt.replace(/^\s*(\$+|\\[[(])|(\$+|\\[\])])\s*$/g, ""), /display/.test(names));
}
