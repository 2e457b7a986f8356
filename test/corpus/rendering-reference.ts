// What Chromium shows of a page, read without any of the library's code, and how an extraction differs from it.
import type { Page } from "patchright";
import { callInPage } from "../../src/in-page/source.js";

export const KINDS = ["headings", "cells", "code lines"] as const;

export type Kind = (typeof KINDS)[number];

export interface Rendering extends Record<Kind, string[]> {
  /** All text of the page, with a space wherever two pieces do not touch on one baseline. */
  text: string;
  /** It shows no text at all, as a saved page can that waits for its scripts. */
  isBlank: boolean;
}

/**
 * Runs in the page. Without `main`, the main content runs from the first to the last paragraph of the element that
 * holds the most text in paragraphs, without the asides, forms and boxes of links between them.
 */
function readRendering(main: string | null): Rendering {
  const isShown = (element: Element) => {
    const { width, height } = element.getBoundingClientRect();
    return (
      width > 2 && height > 2 && element.checkVisibility({ visibilityProperty: true, opacityProperty: true })
    );
  };
  // biome-ignore lint/performance/useDomNodeTextContent: the rendered text is the point.
  const shownText = (element: Element) => (element as HTMLElement).innerText ?? "";
  const all = (selector: string) => [...document.querySelectorAll(selector)].filter(isShown);

  const amounts = new Map<Element | null, number>();
  const paragraphs = main ? [] : all("p").filter((one) => shownText(one).length > 80);
  for (const one of paragraphs)
    amounts.set(one.parentElement, (amounts.get(one.parentElement) ?? 0) + shownText(one).length);
  const [container] = [...amounts].sort((a, b) => b[1] - a[1])[0] ?? [];
  const own = paragraphs.filter((one) => one.parentElement === container);
  const [first, last] = [own[0], own.at(-1)];
  const span = document.createRange();
  if (first && last) {
    span.setStartBefore(first);
    span.setEndAfter(last);
  }
  const lengthOf = (elements: Element[]) => elements.map(shownText).join("").replace(/\s/g, "").length;
  const isBoxOfLinks = (block: Element) =>
    block.querySelectorAll("a").length > 1 &&
    lengthOf([...block.querySelectorAll("a")]) > lengthOf([block]) / 2;
  const blocks = [...(container?.children ?? [])].filter(
    (one) => span.intersectsNode(one) && !isBoxOfLinks(one),
  );
  const isMain = (element: Element) => {
    const around = element.closest("aside, nav, form, footer, .navfooter");
    if (main) return element.closest(main) && !around?.matches("nav, .navfooter");
    return blocks.some((block) => block.contains(element) && !block.contains(around));
  };
  const textsOf = (selector: string) => all(selector).filter(isMain).map(shownText);

  let text = "";
  let previous: DOMRect | undefined;
  const range = document.createRange();
  const boxAt = (node: Node, offset: number) => {
    range.setStart(node, offset);
    range.setEnd(node, offset + 1);
    return range.getBoundingClientRect();
  };
  const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  for (let node = walker.nextNode(); node; node = walker.nextNode()) {
    const { nodeValue: value, parentElement: parent } = node;
    if (!value || parent?.matches("style, script:not([type^=math])")) continue;
    // Forums that need scripts have their posts here, as markup.
    if (parent?.matches("noscript")) {
      text += ` ${value.replace(/<[^>]*>/g, " ")}`;
      continue;
    }
    // Without its style sheet, a <time> shows its long and its short form with nothing between them.
    const box = previous && /^[\d.,]/.test(value) && !parent?.closest("time") && boxAt(node, 0);
    const touches =
      box &&
      previous &&
      Math.abs(box.left - previous.right) < 2 &&
      Math.abs(box.bottom - previous.bottom) < 2;
    text += touches ? value : ` ${value}`;
    previous = /[\d.,]$/.test(value) ? boxAt(node, value.length - 1) : undefined;
  }
  // An icon's label and a formula's source stand for what the picture shows.
  for (const picture of document.querySelectorAll("td img[alt], td [aria-label], img[class*=tex], math"))
    text += ` ${["alt", "aria-label", "alttext"].map((name) => picture.getAttribute(name)).join(" ")}`;

  return {
    headings: textsOf("h1, h2, h3, h4, h5, h6"),
    cells: textsOf(":is(td, th):not(:has(table, pre))"),
    "code lines": textsOf("pre:not(.linenos pre, .gutter pre)").flatMap((code) => code.split("\n")),
    text,
    isBlank: !/\S/.test(shownText(document.body)),
  };
}

export async function renderingOf(page: Page, url: string, main: string | undefined): Promise<Rendering> {
  await page.goto(url);
  const rendering = await page.evaluate<Rendering>(callInPage(readRendering, main ?? null));
  // List markers, generated content and the values of fields are not text nodes.
  const session = await page.context().newCDPSession(page);
  const { documents, strings } = await session.send("DOMSnapshot.captureSnapshot", { computedStyles: [] });
  await session.detach();
  const others = documents.flatMap(({ layout, nodes }) => [
    ...layout.text.filter((_, index) => nodes.nodeType?.[layout.nodeIndex[index] ?? 0] !== 3),
    ...(nodes.inputValue?.value ?? []),
  ]);
  return { ...rendering, text: [rendering.text, ...others.map((index) => strings[index])].join(" ") };
}

const lettersOf = (text: string) =>
  text
    .normalize("NFKC")
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]/gu, "");
const codeOf = (line: string) =>
  line
    .replaceAll("\u00a0", " ")
    .replace(/\p{Cf}/gu, "")
    .trimEnd();
const numbersOf = (text: string) => text.replace(/\p{Cf}/gu, "").match(/\d+(?:[.,]\d+)*/g) ?? [];

/**
 * The items of one kind that `text` lacks. Each needs a line or a cell of its own, once for each time that the
 * page shows it. Only an item too long to match by chance may be part of a longer text. Code must match exactly.
 */
export function missing(rendering: Rendering, kind: Kind, text: string): { total: number; misses: string[] } {
  const isCode = kind === "code lines";
  const keyOf = isCode ? codeOf : lettersOf;
  const left = new Map<string, number>();
  for (const key of text.split(isCode ? "\n" : /[\n\t]/).map(keyOf)) left.set(key, (left.get(key) ?? 0) + 1);
  const whole = keyOf(text);
  const items = rendering[kind].filter(keyOf);
  const isPresent = (item: string) => {
    const key = keyOf(item);
    const count = left.get(key) ?? 0;
    left.set(key, count - 1);
    return count > 0 || (key.trim().length >= 12 && whole.includes(key));
  };
  return { total: items.length, misses: items.filter((item) => !isPresent(item)) };
}

/** The numbers in `text` that the page does not show. A price may gain the separator before its raised cents. */
export function foreignNumbers(rendering: Rendering, text: string): { total: number; misses: string[] } {
  const shown = numbersOf(rendering.text);
  const known = new Set(shown);
  const isPrice = (number: string) =>
    shown.some((units, index) => [".", ","].some((mark) => units + mark + shown[index + 1] === number));
  const numbers = numbersOf(text);
  return {
    total: numbers.length,
    misses: numbers.filter((number) => !known.has(number) && !isPrice(number)),
  };
}
