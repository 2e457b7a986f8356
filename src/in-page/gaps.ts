import { isLoadingText, isWidgetName } from "../core/page-hints.js";
import { createDom } from "./dom.js";

/** A place in the main content that a script has yet to fill. */
export interface Gap {
  /**
   * An `indicator` says that it is loading, or is a counter that has not reached its number.
   * An `empty` one plainly lacks data: a table without rows, a section
   * without text, a dash or nothing for a value. A `lazy` one only looks like the work of a lazy loader.
   */
  kind: "indicator" | "empty" | "lazy";
  /** The heading above it. */
  heading?: string;
  isBelowFold: boolean;
  /** An inline script that watches the scroll position names it. */
  awaitsScroll: boolean;
}

export const GAP_HELPERS = { createDom, findGaps, isLoadingText, isWidgetName };
type Helpers = {
  createDom: typeof createDom;
  isLoadingText: typeof isLoadingText;
  isWidgetName: typeof isWidgetName;
};

/** The gaps of a page by their elements, and the length of its main text. It runs in the page. */
export function findGaps(helpers: Helpers): { gaps: Map<Element, Gap>; textLength: number } {
  const MAX_GAPS = 12;
  const MAX_CANDIDATES = 3000;
  const OUTSIDE = "nav,footer,aside,dialog,a,button,label,select,pre,code,svg,h1,h2,h3,h4,h5,h6,dt,th";
  const NO_VALUE = /^\p{Sc}?\s*(-{1,3}|[–—…?]|\.\.\.|0([.,]0+)?)$/u;
  const PICTURE = /image|img|photo|picture|video|player|\.(jpe?g|png|gif|webp|avif)/i;
  const SPACER = /clear|spacer|divider|separator|line|border|icon/i;
  const LAZY = /lazy|sentinel|infinite|load-?more|defer/i;
  const { attribute, childrenOf, isElement, isText, nameOf } = helpers.createDom();
  const headline = document.querySelector("main h1,article h1") ?? document.querySelector("h1");
  const scope = headline?.closest("article") ?? document.querySelector("main,[role=main]") ?? document.body;
  const gaps = new Map<Element, Gap>();
  if (!scope) return { gaps, textLength: 0 };

  // What a news site appends at the end of an article is the next article.
  const isStory = document.querySelector("meta[property='og:type'][content=article]") !== null;
  // Long scripts are libraries, which mention everything.
  const scrollScripts = [...document.scripts]
    .map((script) => script.text)
    .filter(
      (text) => text.length < 10_000 && /IntersectionObserver|["']scroll["']|onscroll|\.scroll\(/.test(text),
    );
  const scrollWords = new Set(scrollScripts.join(" ").split(/[^\w-]+/));
  const namesOf = (element: Element): string => `${attribute(element, "id")} ${attribute(element, "class")}`;
  const isEmpty = (node: Node): boolean =>
    isElement(node)
      ? /^(div|section|span|ul|ol|dl|table|tbody)$/.test(nameOf(node)) &&
        !node.shadowRoot &&
        childrenOf(node).every(isEmpty)
      : !isText(node) || !/\S/.test(node.data);
  const isInWidget = (element: Element): boolean => {
    let outer: Element | null = element;
    for (let level = 0; outer && outer !== scope && level < 10; level++, outer = outer.parentElement) {
      if (helpers.isWidgetName(namesOf(outer)) && !Node.prototype.contains.call(outer, headline)) return true;
    }
    return false;
  };
  const add = (element: Element, kind: Gap["kind"]): void => {
    if (gaps.size >= MAX_GAPS || gaps.has(element) || Element.prototype.closest.call(element, OUTSIDE))
      return;
    if (isInWidget(element) || !Element.prototype.checkVisibility.call(element)) return;
    const isBelowFold = Element.prototype.getBoundingClientRect.call(element).top > innerHeight;
    if (kind === "lazy" && !isBelowFold) return;
    const heading = [...scope.querySelectorAll("h2,h3,h4")].findLast(
      (one) => one.compareDocumentPosition(element) & Node.DOCUMENT_POSITION_FOLLOWING,
    );
    const awaitsScroll = isBelowFold && element.id !== "" && scrollWords.has(element.id);
    gaps.set(element, { kind, heading: heading?.textContent?.slice(0, 200), isBelowFold, awaitsScroll });
  };
  const select = (selector: string): Element[] =>
    [...scope.querySelectorAll(selector)].slice(0, MAX_CANDIDATES);

  let textLength = 0;
  const texts = document.createTreeWalker(scope, NodeFilter.SHOW_TEXT);
  while (texts.nextNode()) {
    const { data, length, parentElement: parent } = texts.currentNode as Text;
    textLength += length;
    if (length > 120 || length < 2 || !parent || !helpers.isLoadingText(data.trim())) continue;
    // Without an ellipsis, "Loading" is as likely a word of the text.
    const isMessage = /(\.\.\.|…)\s*$/.test(data) ? /^(div|p|span|td|li|section|main)$/ : /^div$/;
    if (isMessage.test(nameOf(parent)) && parent.textContent?.trim() === data.trim())
      add(parent, "indicator");
  }
  for (const element of select("[aria-busy=true]")) add(element, "indicator");
  for (const counter of select("[data-target],[data-to],[data-to-value],[data-count],[data-end]")) {
    const [end = 0] = ["target", "to", "to-value", "count", "end"]
      .map((name) => Number(attribute(counter, `data-${name}`)))
      .filter(Boolean);
    const shown = counter.firstElementChild
      ? undefined
      : /^\s*(\d[\d,.\s]*)[+%]?\s*$/.exec(counter.textContent ?? "")?.[1];
    if (shown && Number(shown.replace(/\D/g, "")) < end) add(counter, "indicator");
  }
  for (const element of select("[class*=skeleton],[class*=spinner]")) add(element, "empty");
  for (const table of select("table") as HTMLTableElement[]) {
    if (table.rows.length === 1 && !table.querySelector("td")) add(table, "empty");
  }
  for (const value of select(":is(span,td,dd,b,strong,output)[id]")) {
    if (!value.firstElementChild && NO_VALUE.test(value.textContent?.trim() ?? "")) add(value, "empty");
  }
  for (const value of select(":is(span,b,strong):is([id],[class]):empty")) {
    const isLabelled = /[:：]\s*$/.test(value.previousSibling?.nodeValue ?? "");
    if (
      isLabelled &&
      !value.nextElementSibling &&
      !SPACER.test(namesOf(value)) &&
      !(value as HTMLElement).offsetWidth
    )
      add(value, "empty");
  }
  for (const box of select(":is(div,section,ul,ol,dl,table,tbody):is([id],[class],[data-src],[data-url])")) {
    const isLazy = LAZY.test(namesOf(box)) || box.matches("[data-src],[data-url]");
    let before = box.previousElementSibling;
    while (before && /^(link|script|style|template)$/.test(nameOf(before)))
      before = before.previousElementSibling;
    const isIntroduced =
      before && (/^h[1-6]$/.test(nameOf(before)) || /[:：]\s*$/.test(before.lastChild?.nodeValue ?? ""));
    const after = isIntroduced && box.nextElementSibling;
    const isSection =
      isIntroduced && (!after || /^(h[1-6]|script)$/.test(nameOf(after))) && !SPACER.test(namesOf(box));
    if (!(box.id || isLazy || isSection) || !isEmpty(box) || box.matches("[data-ad],[data-ad-slot],#fb-root"))
      continue;
    const names = `${namesOf(box)} ${attribute(box, "data-src")}`;
    if (PICTURE.test(names) || (isStory && /infinite|next/i.test(names))) continue;
    if (isIntroduced || nameOf(box) === "tbody") add(box, "empty");
    else if (isLazy || scrollWords.has(box.id) || (box.id && box.clientHeight >= 20)) add(box, "lazy");
  }

  const isFeed =
    !isStory &&
    scrollScripts.some(
      (text) =>
        /scrollHeight|offsetHeight|\.height\(\)/.test(text) &&
        /fetch\(|ajax|XMLHttp|append|insertAdjacent/.test(text),
    );
  if (isFeed) gaps.set(document.documentElement, { kind: "lazy", isBelowFold: true, awaitsScroll: true });
  return { gaps, textLength };
}

/** Scrolls each gap below the fold into view, so that lazy loaders start, and then scrolls back. It runs in the page. */
export async function scrollToGaps(_: undefined, helpers = GAP_HELPERS): Promise<void> {
  /** Scroll handlers are commonly debounced by up to this long. */
  const DEBOUNCE_MS = 250;
  const pause = (ms: number): Promise<void> => new Promise((resolve) => setTimeout(resolve, ms));
  // Observers are told after the frame has been rendered. A hidden tab renders none.
  const rendered = (): Promise<void> =>
    Promise.race([pause(500), new Promise(requestAnimationFrame).then(() => pause(0))]);
  const [left, top] = [scrollX, scrollY];
  for (const [element, gap] of helpers.findGaps(helpers).gaps) {
    if (!gap.isBelowFold) continue;
    if (element === document.documentElement) scrollTo({ top: element.scrollHeight, behavior: "instant" });
    else element.scrollIntoView({ block: "center", behavior: "instant" });
    await rendered();
    await (gap.awaitsScroll ? pause(DEBOUNCE_MS) : rendered());
  }
  scrollTo({ left, top, behavior: "instant" });
}

scrollToGaps.helpers = GAP_HELPERS;
