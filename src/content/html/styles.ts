import { compile, type Options } from "css-select";
import { parse, type Selector } from "css-what";
import { type Element, find, findAll, isElement, type Node, textOf } from "./tree.js";

/** The CSS properties that bear on visibility and layout. Those of `::before` are named like `before:content`. */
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
  /** Whether it can hide an element or change how a block is read, as opposed to only undoing that. */
  isDecisive: boolean;
  matches?: (element: Element) => boolean;
}

const VISIBILITY_PROPERTIES =
  /^(display|(content-)?visibility|opacity|font(-size)?|(-webkit-text-fill-)?color|filter|scale|zoom|rotate|translate|background(-color|-image|-clip)?|position|left|top|right|bottom|margin-(left|top)|text-indent|clip(-path)?|(max-)?(width|height)|overflow(-[xy])?|transform|transition|animation(-name)?|padding(-top|-bottom)?)$/;
const LAYOUT_PROPERTIES =
  /^(white-space|font-(family|variant-position|feature-settings)|border-(top|bottom)|vertical-align|text-decoration(-line)?|(-webkit-)?user-select|list-style(-type)?|float|flex-(direction|flow)|grid-(template-columns|auto-flow|column|row|area)|margin(-right|-inline(-start|-end)?)?|padding-(left|right|inline)|content)$/;
const LAYOUT_VALUE =
  /^(pre|break-spaces|line-through|(inline-)?(flex|grid)|inline|contents|left$|table-|(lower|upper)-|decimal)|monospace/;

const HIDING_VALUE =
  /^(none|hidden|collapse|transparent|[01](\.\d+)?(px|r?em|%|pt)?)$|^0\/|-\d{3}|\d{4}px|(rect|inset|circle|blur|skew[xy]?)\(|(scale\w*|opacity|matrix)\(0?[.,)]|rotate[xy]|90deg|\d{3}v[wh]|^\.\d|^100%$|[,/]\s*0%?\)$/;

const DESKTOP_WIDTH = 1280;
/** Bounds the work for one element, whatever the size of the style sheets. */
const MAX_RULES_PER_KEY = 150;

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
  for (const part of withoutComments(css).split(";")) {
    const colon = part.indexOf(":");
    const property = part.slice(0, colon).trim().toLowerCase();
    if (colon < 0 || !(VISIBILITY_PROPERTIES.test(property) || LAYOUT_PROPERTIES.test(property))) continue;
    const [written = "", flag] = part.slice(colon + 1, colon + 200).split(/!\s*important/i);
    const value = (property === "content" ? written : written.toLowerCase()).trim();
    declarations.push({ property, value, important: flag !== undefined });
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
        : !/^(padding|background|overflow)/.test(property) &&
          VISIBILITY_PROPERTIES.test(property) &&
          HIDING_VALUE.test(value) &&
          (value !== "100%" || property === "text-indent"),
    )
  );
}

/** Gives a colour with its CSS variable replaced, if the page defines that once and so needs no cascade for it. */
function colorResolver(sheets: Element[], elements: Element[]): (color: string) => string {
  let values: Map<string, string | undefined> | undefined;
  const read = (): Map<string, string | undefined> => {
    const found = new Map<string, string | undefined>();
    for (const css of [...sheets.map(textOf), ...elements.flatMap(({ attrs }) => attrs.style ?? [])]) {
      for (const [, name = "", value = ""] of css.matchAll(/(?<![\w-])(--[\w-]{1,80})\s*:([^;{}]{0,100})/g))
        found.set(name.toLowerCase(), found.has(name.toLowerCase()) ? undefined : value.trim().toLowerCase());
    }
    return found;
  };
  return (color) =>
    color.replace(/var\((--[\w-]+)\)/, (variable, name) => {
      values ??= read();
      return values.get(name) ?? variable;
    });
}

/** The declarations of a rule for `::before` or `::after`, as properties of the element. */
function forPseudoElement(name: string, declarations: Declaration[]): Declaration[] {
  return declarations
    .filter(({ property, value }) => property !== "content" || /attr\(|["'][^"'\s]/.test(value))
    .filter(({ property }) => /^(content|display|visibility|opacity|font-family|font-size)$/.test(property))
    .map((declaration) => ({ ...declaration, property: `${name}:${declaration.property}` }));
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

/** Tests whether all the ids and classes that a selector requires occur among `elements`. */
function namesTest(elements: Element[]): (selector: Selector[]) => boolean {
  const ids = new Set(elements.map(({ attrs }) => attrs.id));
  const classLists = new Set(elements.map(({ attrs }) => attrs.class ?? ""));
  const classes = new Set([...classLists].flatMap((list) => list.split(/\s+/)));
  const occurs = (part: Selector): boolean => {
    if (part.type !== "attribute" || part.ignoreCase !== "quirks") return true;
    return (part.name === "id" ? ids : classes).has(part.value);
  };
  return (selector) => selector.every(occurs);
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

/** Gives an element's own style, without what it inherits. */
export type StyleLookup = (element: Element, isNeeded: boolean) => Style | undefined;

/**
 * Gives each element's own style, from its `style` attribute and the `<style>` elements given. Matching is
 * costly, so unless `isNeeded` it gives nothing for an element that no decisive rule matches.
 */
export function cascade(sheets: Element[], elements: Element[]): StyleLookup {
  const index = new Map<string, Rule[]>();
  const mayMatch = namesTest(sheets.length > 0 ? elements : []);
  const resolveColor = colorResolver(sheets, elements);
  let order = 0;
  for (const sheet of sheets.filter(({ attrs }) => holdsOnDesktop(attrs.media ?? ""))) {
    for (const [selectors, body] of rulesOf(textOf(sheet))) {
      // Most rules of a site's style sheet are for its other pages.
      const used = attempt(() => parse(selectors))?.filter(mayMatch) ?? [];
      const declared = used.length > 0 ? declarationsOf(body) : [];
      // A border matters only on the parts of a fraction, whose rules also set their display.
      if (declared.every(({ property }) => property.startsWith("border"))) continue;
      const mayHide = canHide(declared);
      const affectsVisibility = declared.some(({ property }) => VISIBILITY_PROPERTIES.test(property));
      const affectsLayout = declared.some(
        ({ property, value }) => property === "content" || LAYOUT_VALUE.test(value),
      );
      for (const whole of used) {
        const last = whole.at(-1);
        const pseudo = last?.type === "pseudo-element" && /^(before|after)$/.test(last.name) ? last.name : "";
        const selector = pseudo ? whole.slice(0, -1) : whole;
        const declarations = pseudo ? forPseudoElement(pseudo, declared) : declared;
        // These never hold on a page at rest, style something other than the element, or are costly to match.
        const isSkipped = selector.some(
          (part) =>
            part.type === "pseudo-element" ||
            (part.type === "pseudo" && /^(hover|focus|active|has|nth-)/.test(part.name)),
        );
        const key = keyOf(selector);
        if (isSkipped || selector.length > 20 || declarations.length === 0) continue;
        const rules = index.get(key) ?? [];
        index.set(key, rules);
        const rank = specificityOf(selector) * 1e7 + order++;
        // Rules that only affect layout must not crowd out those that hide text.
        const limit = affectsVisibility && !pseudo ? MAX_RULES_PER_KEY : MAX_RULES_PER_KEY / 3;
        const isDecisive = pseudo
          ? declarations.some(({ property }) => property.endsWith("content"))
          : mayHide || affectsLayout;
        if (rules.length < limit) rules.push({ selector, declarations, rank, isDecisive });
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
    if (!isNeeded && !keys.some((key) => index.get(key)?.some((rule) => rule.isDecisive && matches(rule))))
      return [];
    return keys.flatMap((key) => index.get(key)?.filter(matches) ?? []).sort((a, b) => a.rank - b.rank);
  };

  return (element, isNeeded) => {
    const rules = index.size > 0 ? matching(element, isNeeded || Boolean(element.attrs.style)) : [];
    const lists = rules.map((rule) => rule.declarations);
    if (element.tag === "font" && element.attrs.color)
      lists.unshift(declarationsOf(`color:${element.attrs.color}`));
    if (element.attrs.style) lists.push(declarationsOf(element.attrs.style));
    if (lists.length === 0) return undefined;
    const normal: Style = {};
    const important: Style = {};
    for (const list of lists) {
      for (const one of list) (one.important ? important : normal)[one.property] = one.value;
    }
    const style = Object.assign(normal, important);
    for (const property of ["color", "background", "background-color"])
      if (style[property]?.includes("var(")) style[property] = resolveColor(style[property]);
    return style;
  };
}
