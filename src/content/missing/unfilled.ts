import { isLoadingText } from "../../core/page-hints.js";
import { closest, type Element, find, HEADINGS, isElement, textOf } from "../html/tree.js";
import type { ParsedHtml } from "../page.js";
import type { Unfilled } from "./types.js";

/** Longer scripts are libraries, which mention everything. */
const MAX_SCRIPT = 10_000;
const FILLS = /\bfetch\(|XMLHttpRequest|\bajax\b|getJSON|innerHTML|textContent|insertAdjacent|\.append/;
const READS_DATA =
  /\bfetch\(|XMLHttpRequest|\bajax\b|JSON|WebSocket|EventSource|Storage\b|\bimport\b|\.then\(/;

function isIndicator(element: Element): boolean {
  if (element.attrs["aria-busy"] === "true") return true;
  if (element.size === 0 || element.size > 60 || !/^(div|p|td|span)$/.test(element.tag)) return false;
  const text = textOf(element).trim();
  const { "data-target": target, "data-to": to, "data-count": count } = element.attrs;
  if (text === "0" && Number(target ?? to ?? count) > 0) return true;
  return (
    /(\.\.\.|…)$/.test(text) &&
    isLoadingText(text) &&
    !closest(element, ({ tag }) => /^(pre|code|a|button)$/.test(tag))
  );
}

function isRowless(table: Element): boolean {
  const isEmptyBody = (part: Element): boolean => part.tag === "tbody" && !part.children.some(isElement);
  return table.tag === "table" && table.size > 0 && table.children.filter(isElement).some(isEmptyBody);
}

function isEmptyContainer(element: Element): boolean {
  const isContainer = ({ tag }: Element): boolean => /^(div|section|span|ul|ol|dl|table|tbody)$/.test(tag);
  return element.size === 0 && isContainer(element) && !find(element, (inner) => !isContainer(inner));
}

/** For a page whose scripts have not run: the first place in `scope` that they would fill, preferably with data. */
export function findUnfilled({ elements }: ParsedHtml, scope: () => Element[]): Unfilled | undefined {
  const scripts = elements.filter(
    ({ tag, attrs }) => tag === "script" && /^$|script|module/i.test(attrs.type ?? ""),
  );
  if (scripts.length === 0) return undefined;
  const fillers = scripts.map(textOf).filter((text) => text.length < MAX_SCRIPT && FILLS.test(text));
  const words = new Set(fillers.join(" ").split(/[^\w-]+/));
  const loaders = fillers.filter((text) => READS_DATA.test(text)).join(" ");
  const classes = new Set([...loaders.matchAll(/["'`]\.([\w-]+)["'`]/g)].map(([, name]) => name));
  let heading: Element | undefined;
  let first: Unfilled | undefined;
  for (const element of scope()) {
    const { tag, attrs } = element;
    if (HEADINGS.has(tag) && tag !== "h1") heading = element;
    const isNamed =
      (attrs.id && words.has(attrs.id)) ||
      (classes.size > 0 && attrs.class?.split(" ").some((name) => classes.has(name)));
    const isTarget = isNamed && isEmptyContainer(element);
    if ((isTarget && loaders) || isIndicator(element) || isRowless(element))
      return { heading: heading && textOf(heading), awaitsData: true };
    if (isTarget) first ??= { heading: heading && textOf(heading), awaitsData: false };
  }
  return first;
}
