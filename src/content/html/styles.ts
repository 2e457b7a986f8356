import { compile, type Options } from "css-select";
import { parse, type Selector } from "css-what";
import { type Element, find, findAll, isElement, type Node, textOf } from "./tree.js";

/** CSS properties that bear on visibility, with lower-case values. */
export type Style = Record<string, string | undefined>;

interface Declaration {
  property: string;
  value: string;
  important: boolean;
}

interface Rule {
  selector: Selector[];
  declarations: Declaration[];
  /** Specificity, then order. */
  rank: number;
  /** Whether it can take part in hiding an element, as opposed to only undoing that. */
  mayHide: boolean;
  matches?: (element: Element) => boolean;
}

const PROPERTIES =
  /^(display|(content-)?visibility|opacity|font(-size)?|(-webkit-text-fill-)?color|filter|scale|background(-color|-image|-clip)?|position|left|top|right|bottom|margin-(left|top)|text-indent|clip(-path)?|(max-)?(width|height)|overflow(-[xy])?|transform|transition|animation(-name)?|padding(-top|-bottom)?)$/;

const HIDING_VALUE =
  /^(none|hidden|collapse|transparent|[01](\.\d+)?(px|r?em|%|pt)?)$|^0\/|-\d{3}|\d{4}px|(rect|inset|circle)\(|(scale\w?|opacity)\(0|[,/]\s*0\)$/;

const DESKTOP_WIDTH = 1280;
/** Bounds the work for one element, whatever the size of the style sheets. */
const MAX_RULES_PER_KEY = 100;

/** `+` and `~` scan an element's siblings, so in a very long row they see only its two ends. */
function siblingsOf(node: Node): Node[] {
  const all = (isElement(node) && node.parent?.children) || [node];
  return all.length <= 200 ? all : [...all.slice(0, 20), node, ...all.slice(-20)];
}

const roots = (nodes: Node[]): Element => ({ children: nodes }) as Element;
const adapter: Options<Node, Element>["adapter"] = {
  isTag: isElement,
  getName: (element) => element.tag,
  getParent: (element) => element.parent ?? null,
  getChildren: (node) => (isElement(node) ? node.children : []),
  getSiblings: siblingsOf,
  getAttributeValue: (element, name) => element.attrs[name],
  hasAttrib: (element, name) => element.attrs[name] !== undefined,
  getText: textOf,
  existsOne: (test, nodes) => find(roots(nodes), test) !== undefined,
  findOne: (test, nodes) => find(roots(nodes), test) ?? null,
  findAll: (test, nodes) => findAll(roots(nodes), test),
  removeSubsets: (nodes) => nodes,
};

function declarationsOf(css: string): Declaration[] {
  const declarations: Declaration[] = [];
  for (const part of withoutComments(css).toLowerCase().split(";")) {
    const colon = part.indexOf(":");
    const property = part.slice(0, colon).trim();
    if (colon < 0 || !PROPERTIES.test(property)) continue;
    const [value = "", flag] = part.slice(colon + 1, colon + 200).split("!");
    declarations.push({ property, value: value.trim(), important: flag !== undefined });
  }
  return declarations;
}

function canHide(declarations: Declaration[]): boolean {
  const has = (pattern: RegExp): boolean => declarations.some(({ property }) => pattern.test(property));
  return (
    (has(/^color/) && has(/^background/)) ||
    declarations.some(({ property, value }) =>
      /^(margin-)?(left|top|right|bottom)$/.test(property)
        ? /\d{3}/.test(value)
        : !/^(padding|background|overflow)/.test(property) && HIDING_VALUE.test(value),
    )
  );
}

function withoutComments(css: string): string {
  return css.replace(/\/\*[\s\S]*?(?:\*\/|$)/g, "");
}

/** Whether a media query holds on a desktop screen. Features other than width count as absent. */
function holdsOnDesktop(media: string): boolean {
  return media.split(",").some((query) => {
    if (/\b(print|speech|not)\b/.test(query)) return false;
    return (query.slice(0, 200).match(/\([^()]*\)/g) ?? []).every((feature) => {
      const [, bound, relation, amount, unit] =
        /(min-|max-)?width\s*([:<>])=?\s*([\d.]+)(r?em)?/.exec(feature) ?? [];
      const pixels = Number(amount) * (unit ? 16 : 1);
      return bound === "min-" || relation === ">" ? pixels <= DESKTOP_WIDTH : pixels >= DESKTOP_WIDTH;
    });
  });
}

/** The selectors and bodies of the rules that apply on a desktop screen. */
function* rulesOf(sheet: string): Generator<[selectors: string, body: string]> {
  const css = withoutComments(sheet).replace(/<!--|-->/g, "");
  const open: { prelude: string; applies: boolean }[] = [];
  let start = 0;
  for (const { 0: brace, index } of css.matchAll(/[{}]/g)) {
    const text = css.slice(start, index);
    start = index + 1;
    if (brace === "}") {
      const rule = open.pop();
      if (rule?.applies && !rule.prelude.startsWith("@")) yield [rule.prelude, text];
      continue;
    }
    const prelude = text.slice(text.lastIndexOf(";") + 1).trim();
    const outer = open.at(-1);
    const holds = prelude.startsWith("@media")
      ? holdsOnDesktop(prelude)
      : !prelude.startsWith("@") || /^@(layer|supports(?! not))/.test(prelude);
    open.push({ prelude, applies: holds && (!outer || (outer.applies && outer.prelude.startsWith("@"))) });
  }
}

/** The id, class or tag that an element must have to match. */
function keyOf(selector: Selector[]): string {
  let key = "*";
  for (const part of selector) {
    if (part.type === "tag") key = part.name.toLowerCase();
    else if (part.type === "attribute") {
      if (part.name === "id" && part.action === "equals") key = `#${part.value}`;
      if (part.name === "class" && part.action === "element") key = `.${part.value}`;
    } else if (part.type !== "pseudo") key = "*";
  }
  return key;
}

function specificityOf(selector: Selector[]): number {
  let sum = 0;
  for (const part of selector) {
    if (part.type === "tag") sum += 1;
    else if (part.type === "attribute") sum += part.name === "id" ? 10_000 : 100;
    else if (part.type === "pseudo" && part.name !== "where") sum += 100;
  }
  return sum;
}

/** `undefined` for a selector that neither library knows, which a browser would drop too. */
function attempt<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}

/**
 * Gives each element's own style, from its `style` attribute and the `<style>` elements given. Matching is
 * costly, so unless `isNeeded` it gives nothing for an element that no rule could hide.
 */
export function cascade(sheets: Element[]): (element: Element, isNeeded: boolean) => Style | undefined {
  const index = new Map<string, Rule[]>();
  let order = 0;
  for (const sheet of sheets.filter(({ attrs }) => holdsOnDesktop(attrs.media ?? ""))) {
    for (const [selectors, body] of rulesOf(textOf(sheet))) {
      const declarations = declarationsOf(body);
      if (declarations.length === 0) continue;
      const mayHide = canHide(declarations);
      for (const selector of attempt(() => parse(selectors)) ?? []) {
        // These never hold on a page at rest, style something other than the element, or are costly to match.
        const isSkipped = selector.some(
          (part) =>
            part.type === "pseudo-element" ||
            (part.type === "pseudo" && /^(hover|focus|active|has|nth-)/.test(part.name)),
        );
        const key = keyOf(selector);
        if (isSkipped || selector.length > 20) continue;
        const rules = index.get(key) ?? [];
        index.set(key, rules);
        const rank = specificityOf(selector) * 1e7 + order++;
        if (rules.length < MAX_RULES_PER_KEY) rules.push({ selector, declarations, rank, mayHide });
      }
    }
  }

  const matching = (element: Element, isNeeded: boolean): Rule[] => {
    const { id, class: classes } = element.attrs;
    const keys = ["*", element.tag];
    if (id) keys.push(`#${id}`);
    if (classes) for (const name of new Set(classes.split(/\s+/))) keys.push(`.${name}`);
    const matches = (rule: Rule): boolean => {
      rule.matches ??= attempt(() => compile([rule.selector], { adapter })) ?? (() => false);
      return rule.matches(element);
    };
    if (!isNeeded && !keys.some((key) => index.get(key)?.some((rule) => rule.mayHide && matches(rule))))
      return [];
    return keys.flatMap((key) => index.get(key)?.filter(matches) ?? []).sort((a, b) => a.rank - b.rank);
  };

  return (element, isNeeded) => {
    const rules = index.size > 0 ? matching(element, isNeeded || Boolean(element.attrs.style)) : [];
    const lists = rules.map((rule) => rule.declarations);
    if (element.attrs.style) lists.push(declarationsOf(element.attrs.style));
    if (lists.length === 0) return undefined;
    const normal: Style = {};
    const important: Style = {};
    for (const list of lists) {
      for (const one of list) (one.important ? important : normal)[one.property] = one.value;
    }
    return Object.assign(normal, important);
  };
}
