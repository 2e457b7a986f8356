import { claimsArticle, fieldOf } from "../html/metadata.js";
import { closest, type Element, find, findOutermost, textOf } from "../html/tree.js";
import { headingText } from "../main/core.js";
import type { ParsedHtml } from "../page.js";
import { weightOf } from "../text.js";
import { comparable, siteNameTest } from "./site-name.js";

/** A page's title, and the element that shows it, if there is one. */
export interface Title {
  text: string;
  heading?: Element | undefined;
}

const SEPARATOR = / (?:[|\-–—·•»«›>/~]|::|\/\/|--) | ?[|｜] ?/g;
const MAX_HEADINGS = 40;

/** The ways to cut a title in two at a separator. */
function splitsOf(title: string): { start: string; separator: string; end: string }[] {
  return [...title.matchAll(SEPARATOR)].map(({ 0: separator, index }) => ({
    start: title.slice(0, index),
    separator,
    end: title.slice(index + separator.length),
  }));
}

/** A title without the site's name and what follows it. After a bar, a shorter last part is taken for one. */
function withoutSiteName(title: string, isSiteName: (text: string) => boolean): string {
  const splits = splitsOf(title);
  const firstPart = (text: string): string => splitsOf(text)[0]?.start ?? text;
  return (
    splits.find(({ end }) => isSiteName(end) || isSiteName(firstPart(end)))?.start ??
    splits.find(({ start }) => isSiteName(start))?.end ??
    splits.find(({ start, separator, end }) => /[|｜]/.test(separator) && start.length > end.length)?.start ??
    title
  );
}

function wordsOf(text: string): Set<string> {
  return new Set(text.toLowerCase().match(/[\p{L}\p{N}]{3,}/gu));
}

/** Whether a heading is the site's logo, or belongs to a menu, a sidebar or a dialog. */
function isSiteHeading(heading: Element): boolean {
  const isHomeLink = ({ tag, attrs }: Element): boolean =>
    tag === "a" && /^(https?:\/\/[^/]+\/?|\/)$/.test(attrs.href ?? "");
  return Boolean(
    find(heading, isHomeLink) ??
      closest(heading, (outer) => isHomeLink(outer) || /^(nav|aside|footer|dialog)$/.test(outer.tag)),
  );
}

/** The element that shows `title` on a page whose headline has no heading tag. */
function elementShowing(title: string, root: Element): Element | undefined {
  const weight = weightOf(title);
  return find(
    root,
    (element) =>
      element.size === weight && comparable(textOf(element)) === comparable(title) && !isSiteHeading(element),
  );
}

/**
 * The page's own title. The headline that a person sees is preferred, where `<title>` or the metadata confirm
 * it: those often add the site's name, or are reworded for search engines.
 */
export function titleOf(page: ParsedHtml): Title {
  const { title, meta, data } = page.declared;
  const isSiteName = siteNameTest(page);
  const social = fieldOf(meta.get("og:title") ?? meta.get("twitter:title"));
  const stated = [title, social, fieldOf(data.find((one) => one.headline)?.headline)].filter(Boolean);
  const cleaned = stated.map((text) => withoutSiteName(text, isSiteName));
  const parts = stated.flatMap((text) => [
    text,
    ...splitsOf(text).flatMap(({ start, end }) => (end.length > text.length / 2 ? [start, end] : [start])),
  ]);
  const confirmed = new Set([...parts, ...cleaned].map(comparable));
  confirmed.delete("");

  const headingsOf = (tags: RegExp): Required<Title>[] =>
    findOutermost(page.visible, ({ tag, size }) => size > 0 && size < 300 && tags.test(tag))
      .slice(0, MAX_HEADINGS)
      .filter((heading) => !isSiteHeading(heading))
      .map((heading) => ({ text: headingText(heading), heading }));
  const isConfirmed = ({ text }: Title): boolean => confirmed.has(comparable(text)) && !isSiteName(text);
  const headlines = headingsOf(/^h1$/);
  const exact = [...headlines, ...headingsOf(/^h[23]$/)].filter(isConfirmed);
  // In "Page | Site", an `<h1>` may show the site and an `<h2>` the page.
  const isLastPart = ({ text }: Title): boolean => splitsOf(title).some(({ end }) => end === text);
  const best = exact.find((one) => !isLastPart(one)) ?? exact[0];
  if (best) return best;

  const known = wordsOf(cleaned.join(" "));
  const isReworded = ({ text }: Title): boolean => {
    const words = [...wordsOf(text)];
    const shared = words.filter((word) => known.has(word)).length;
    if (isSiteName(text)) return false;
    if (shared >= 2 && shared >= words.length / 2) return words.length >= wordsOf(cleaned[0] ?? "").size / 3;
    return headlines.length === 1 && words.length >= 4 && (claimsArticle(page.declared) || shared >= 1);
  };
  const headline = headlines.find(isReworded);
  if (headline) return headline;
  const [first] = headlines;
  const shorter = cleaned.find((text) => text !== title && !isSiteName(text) && title.includes(text));
  const text = shorter ?? cleaned.find((one) => !isSiteName(one));
  return text
    ? { text, heading: elementShowing(text, page.visible) ?? first?.heading }
    : (first ?? { text: stated[0] ?? "" });
}
