// Finds typeset formulas, which pages hold in up to three copies, and leaves one copy in TeX.
import { isMarkedHidden } from "../html/marks.js";
import { parseHtml } from "../html/parse.js";
import { childElements, type Element, find, findAll, hasClass, isElement, textOf } from "../html/tree.js";
import { katexToTex } from "./katex.js";
import { mathmlToTex } from "./mathml.js";
import { makeFormula } from "./raw-tex.js";

const MATHJAX_2_OUTPUT = /\b(MathJax(_\w+)?|mjx-chtml|MJXc-display)\b/;
/** TeX's commands, and the arguments that name something and are not shown. */
const TEX_MARKUP =
  /\\(?:begin\{array\}|begin|end|label|(?:text)?color|operatorname|[hv]space|class|href)\*?\{[^}]*\}|\\[a-zA-Z]+/g;

function isMath({ tag }: Element): boolean {
  return tag === "math" || tag.endsWith(":math");
}

/** Whether `tex` can be the source of `math`. Nobody sees the source, so it could say anything. */
function isSourceOf(tex: string, math: Element): boolean {
  const tokens = findAll(
    math,
    ({ tag, children }) => !tag.includes("annotation") && !children.some(isElement),
  );
  if (tokens.length === 0 && math.children.every(isElement)) return tex.length < 200;
  const shown = [...math.children.filter((child) => !isElement(child)), ...tokens]
    .map(textOf)
    .join("")
    .normalize("NFKC");
  const words = tex.replace(TEX_MARKUP, " ").match(/\p{L}{4,}/gu) ?? [];
  return (
    tex.length <= 60 + shown.length * 30 &&
    words.every((word) => shown.includes(word) || /^[lcr]+$/.test(word))
  );
}

function texOf(math: Element): string {
  const annotation = find(math, ({ attrs }) =>
    /^(application\/x-(la)?tex|(la)?tex)$/i.test(attrs.encoding ?? ""),
  );
  const source = annotation ? textOf(annotation) : math.attrs.alttext;
  return source?.trim() && isSourceOf(source, math) ? source : mathmlToTex(math);
}

/** Whether an element holds a formula both as MathML and in a rendered form. */
function isContainer(element: Element): boolean {
  if (element.tag === "mjx-container" || hasClass(element, "katex") || hasClass(element, "mwe-math-element"))
    return true;
  const [first, second, more] = element.children.length < 6 ? childElements(element) : [];
  if (!first || !second || more || element.children.some((child) => !isElement(child) && child.trim()))
    return false;
  const wrapsMath = (one: Element): boolean =>
    childElements(one).length === 1 && childElements(one).some(isMath);
  const isRendering = (one: Element): boolean => one.attrs["aria-hidden"] === "true";
  return (wrapsMath(first) && isRendering(second)) || (isRendering(first) && wrapsMath(second));
}

function replaceContainer(container: Element): void {
  const math = find(container, isMath);
  const isDisplay =
    math?.attrs.display === "block" ||
    container.attrs.display === "true" ||
    /display|-block/.test(
      `${container.parent?.attrs.class?.match(/\bkatex-display\b/)} ${container.attrs.class?.match(/element-block/)}`,
    );
  if (math) makeFormula(container, texOf(math), isDisplay);
  else if (container.tag === "mjx-container") makeFormula(container, mathmlToTex(container), isDisplay);
  else if (hasClass(container, "katex") && container.children.some(isElement))
    makeFormula(container, katexToTex(container), isDisplay);
}

/** MathJax 2 keeps the source in a script, after its preview and its rendered output. */
function replaceScripts(parent: Element): void {
  let rendered: Element[] = [];
  for (const child of parent.children) {
    if (!isElement(child)) {
      if (child.trim()) rendered = [];
    } else if (child.tag === "script" && /^math\/(tex|mml)/.test(child.attrs.type ?? "")) {
      const source = textOf(child).replace(/^\s*%?\s*<!\[CDATA\[|%?\s*\]\]>\s*$/g, "");
      const tex = child.attrs.type?.includes("mml") ? mathmlToTex(parseHtml(source)) : source;
      const isHidden = rendered.length > 1 && rendered.every(isMarkedHidden);
      makeFormula(child, isHidden ? "" : tex, /display/.test(child.attrs.type ?? ""));
      for (const copy of rendered) makeFormula(copy, "", false);
      rendered = [];
    } else rendered = MATHJAX_2_OUTPUT.test(child.attrs.class ?? "") ? [...rendered.slice(-2), child] : [];
  }
}

/** Replaces every typeset formula among `elements`. Says whether the page loads a script that typesets TeX. */
export function replaceFormulas(elements: Element[]): boolean {
  const scripts = elements.filter(({ tag }) => tag === "script");
  const sources = scripts.filter(({ attrs }) => attrs.type?.startsWith("math/"));
  const loadsTex = scripts.some((script) =>
    /mathjax|katex/i.test(script.attrs.src ?? textOf(script).slice(0, 500)),
  );
  const hasMath = elements.some(
    (one) => isMath(one) || one.tag === "mjx-container" || hasClass(one, "katex"),
  );
  const unconverted = new Set(hasMath ? elements.filter(isMath) : []);
  for (const parent of new Set(sources.map((script) => script.parent))) if (parent) replaceScripts(parent);
  const visit = (element: Element): void => {
    if (unconverted.has(element)) makeFormula(element, texOf(element), element.attrs.display === "block");
    else if (isContainer(element)) replaceContainer(element);
    if (element.tag !== "math") for (const child of element.children) if (isElement(child)) visit(child);
  };
  const root = elements[0]?.parent;
  if (hasMath && root) visit(root);
  return loadsTex;
}
