import { webUrl } from "../core/util/urls.js";
import { collapseSpaces, lineText, type Selection } from "./dom.js";
import { ownPath } from "./links.js";
import type { Serp } from "./page.js";

/** Several times what a page shows of related searches or of questions. */
const MAX_TEXTS = 50;

/** `texts` on one line each, without blanks and repeats; nothing if none is left. */
export function distinctTexts(texts: (string | undefined)[]): string[] | undefined {
  const lines = texts.slice(0, MAX_TEXTS).map((text) => collapseSpaces(text ?? ""));
  const distinct = [...new Set(lines)].filter((line) => line !== "");
  return distinct.length > 0 ? distinct : undefined;
}

/**
 * The queries that `links` search for. A link's URL is preferred to its text, in which the highlighted words
 * can lack their spaces.
 */
export function linkedQueries(page: Serp, links: Selection, parameter = "q"): string[] | undefined {
  const queryOf = (href = ""): string | undefined => {
    const link = webUrl(href, page.url);
    const path = link && ownPath(link, page);
    if (!link || path === undefined) return undefined;
    const target = page.site.unwrap(path, link.searchParams);
    return (
      (typeof target === "string" ? webUrl(target, page.url) : link)?.searchParams.get(parameter) ?? undefined
    );
  };
  return distinctTexts(
    links
      .toArray()
      .slice(0, MAX_TEXTS)
      .map((link) => queryOf(link.attribs.href) ?? lineText([link])),
  );
}
