import type { ReadDocument } from "../document.js";
import type { ParsedHtml } from "../page.js";
import { baseOf, type ReadHtmlOptions, readHtml } from "../read-html.js";
import { distinctLinks, namedPagesOf, visibleLinks } from "./links.js";
import { pageDataOf } from "./page-data.js";
import { SourceMap } from "./source-map.js";

/** The document of a parsed page, with its anchors, definitions, links and declared data. */
export function readStructured(page: ParsedHtml, options: ReadHtmlOptions): ReadDocument {
  const base = baseOf(page);
  const sources = new SourceMap();
  const document = readHtml(page, { ...options, sources });
  const { links, truncated } = distinctLinks(visibleLinks(page, base));
  const { data, isTruncated } = pageDataOf(page.elements, base);
  return {
    ...document,
    ...sources.locate(document.markdown, page.elements),
    links,
    namedPages: namedPagesOf(page, base),
    data,
    truncated: { ...truncated, data: isTruncated },
  };
}
