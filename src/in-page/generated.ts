import type { Layout } from "../core/page.js";
import type { Contrast } from "./contrast.js";

/** Reads the text that `::before`, `::after` and `::marker` generate. Elements must be given in document order. */
export interface GeneratedContent {
  /** `signature` is the same for elements that the same CSS rules are likely to match. */
  read(element: Element, style: CSSStyleDeclaration, signature: string, layout: Layout): void;
}

/** Runs in the page, so it uses nothing outside itself. */
export function createGeneratedContent(contrast: Contrast): GeneratedContent {
  const MEANINGFUL = /[\p{L}\p{N}\p{Sc}%+−✓✔✗✘✕×★☆✅❌]|^[-.]$/u;
  const ICON_FONT = /icon|awesome|symbol|glyph|fontello|icomoon/i;
  const TOKEN =
    /(url|image-set)\("(?:[^"\\]|\\.)*"\)|"((?:[^"\\]|\\.)*)"|(counters?)\(([\w-]+)(?:, "([^"]*)")?(?:, ([\w-]+))?\)|\//g;
  /** Resolving a pseudo-element's style is slow, so a signature that generated nothing is not tried again. */
  const generates = new Map<string, boolean>();

  /** This many numbers are read all the same, because a missed sign or unit changes what they say. */
  let extraReads = 500;
  const isNumber = ({ firstChild }: Element): boolean =>
    /^\s*\p{Sc}?\s?\d[\d.,\s]{0,20}\p{Sc}?\s*$/u.test(firstChild?.nodeValue ?? "");

  /** The CSS counters in scope, outermost first. They are tracked only once a page has displayed one. */
  let counters: { name: string; value: number; scope: Element | null }[] | undefined;

  const updateCounters = (style: CSSStyleDeclaration, scope: Element | null): void => {
    for (const property of ["counterReset", "counterIncrement", "counterSet"] as const) {
      const changes = style[property];
      if (changes === "none") continue;
      for (const [, name = "", amount] of changes.matchAll(/([\w-]+) (-?\d+)/g)) {
        counters = counters?.filter((counter) => counter.scope?.contains(scope) ?? true) ?? [];
        let counter = counters.findLast((other) => other.name === name);
        if (!counter || (property === "counterReset" && counter.scope !== scope)) {
          counter = { name, value: 0, scope };
          counters.push(counter);
        }
        counter.value = Number(amount) + (property === "counterIncrement" ? counter.value : 0);
      }
    }
  };

  const startCounting = (element: Element): void => {
    counters = [];
    const ancestors: Element[] = [];
    for (let at: Element | null = element; at; at = at.parentElement) ancestors.unshift(at);
    for (const at of ancestors) updateCounters(getComputedStyle(at), at.parentElement);
  };

  const isShown = (element: Element, style: CSSStyleDeclaration): boolean =>
    style.display !== "none" &&
    style.visibility === "visible" &&
    Number(style.opacity) > 0.05 &&
    Number.parseFloat(style.fontSize) >= 4 &&
    Number.parseFloat(style.textIndent) > -999 &&
    ![style.width, style.height].some(
      (size) => Number.parseFloat(size) < 4 && style.overflow !== "visible",
    ) &&
    !/-\d{3}/.test(style.position === "static" ? "" : `${style.left} ${style.top}`) &&
    !/^matrix\(0(\.0\d*)?,/.test(style.transform) &&
    style.clip === "auto" &&
    style.clipPath === "none" &&
    (contrast.alphaOf(style.backgroundColor) > 0 || !contrast.lacksContrast(element, style));

  const textOf = (element: Element, pseudo: string): string | undefined => {
    const style = getComputedStyle(element, pseudo);
    const { content } = style;
    if (content === "none" || content === "normal" || content === '""') return undefined;
    if (!counters && content.includes("counter")) startCounting(element);
    if (counters) updateCounters(style, element);
    let text = "";
    for (const [token, , string, kind, name, separator = "", format = "decimal"] of content.matchAll(TOKEN)) {
      // What follows a slash is alternative text for screen readers.
      if (token === "/") break;
      if (string) text += string.replace(/\\[\da-f]{1,2} ?|\\(.)/g, (_escape, sign = " ") => sign);
      if (!kind) continue;
      const values = counters?.filter((one) => one.name === name && one.scope?.contains(element)) ?? [];
      if (values.length === 0) return undefined;
      const shown = kind === "counters" ? values : values.slice(-1);
      text += shown.map(({ value }) => `counter(${value},${format})`).join(separator);
    }
    if (!MEANINGFUL.test(text) || ICON_FONT.test(style.fontFamily) || !isShown(element, style))
      return undefined;
    const facing =
      pseudo === "::after" ? [style.marginLeft, style.paddingLeft] : [style.marginRight, style.paddingRight];
    const isApart = style.display !== "inline" || facing.some((length) => Number.parseFloat(length) >= 3);
    if (text.length === 1 && /[-.]/.test(text) && isApart) return undefined;
    return !isApart ? text : pseudo === "::after" ? ` ${text}` : `${text} `;
  };

  /** Whether a pseudo-element draws a line through a price, as shops do to slant or colour it. */
  const isCrossedOut = (element: Element): boolean =>
    isNumber(element) &&
    /\p{Sc}/u.test(element.firstChild?.nodeValue ?? "") &&
    ["::before", "::after"].some((pseudo) => {
      const line = getComputedStyle(element, pseudo);
      if (line.content === "none" || line.position !== "absolute" || line.display === "none") return false;
      const { width, height } = element.getBoundingClientRect();
      const [top, length, thickness] = [line.top, line.width, line.height].map(Number.parseFloat);
      return (
        Number(thickness) <= 4 && Number(length) > width / 2 && Math.abs(Number(top) / height - 0.5) < 0.2
      );
    });

  return {
    read(element, style, signature, layout) {
      if (counters) updateCounters(style, element.parentElement);
      if (generates.get(signature) === false && !(isNumber(element) && extraReads-- > 0)) return;
      const marker = element.parentElement?.localName === "ol" ? textOf(element, "::marker") : undefined;
      const [before, after] = [textOf(element, "::before") ?? marker, textOf(element, "::after")];
      if (isCrossedOut(element)) layout.decoration = "strike";
      if (before) layout.before = before;
      if (after) layout.after = after;
      if (!generates.has(signature)) generates.set(signature, Boolean(before || after));
    },
  };
}
