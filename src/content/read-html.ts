import type { PageDocument } from "./document.js";
import { languageOf, summaryOf } from "./html/metadata.js";
import type { Element } from "./html/tree.js";
import { mainContent } from "./main/select.js";
import { render } from "./markdown/render.js";
import { authorOf } from "./metadata/author.js";
import { dateOf } from "./metadata/date.js";
import { creditLinesOf } from "./metadata/lines.js";
import { titleOf } from "./metadata/title.js";
import type { ParsedHtml } from "./page.js";
import type { SourceMap } from "./structure/source-map.js";
import { excerptOf } from "./text.js";

/** The URL against which a page's links are resolved. */
export function baseOf({ url, declared }: ParsedHtml): string {
  const base = declared.base && URL.canParse(declared.base, url) ? new URL(declared.base, url).href : url;
  return /^https?:/.test(base) ? base : url;
}

/** How a page is read. */
export interface ReadHtmlOptions {
  fullPage?: boolean | undefined;
  sources?: SourceMap;
  /** Adds the content of frames to the selected elements. */
  withFrames?(selected: Element[]): Element[];
}

/** The document of a parsed page. It is empty only if the page shows no text. */
export function readHtml(page: ParsedHtml, { fullPage, sources, withFrames }: ReadHtmlOptions): PageDocument {
  const { declared, visible } = page;
  const { text: title, heading } = titleOf(page);
  const lines = creditLinesOf(visible, heading);
  const author = authorOf(page, lines);
  const date = dateOf(page, lines);
  const write = (selected: Element[]) => render(withFrames?.(selected) ?? selected, baseOf(page), sources);
  const main = fullPage ? undefined : write(mainContent(page, title, date !== undefined));
  const { markdown, text } = main?.text ? main : write([visible]);

  const language = languageOf(declared);
  return {
    title,
    markdown,
    text,
    excerpt: excerptOf(summaryOf(declared)) || excerptOf(text),
    ...(author && { author }),
    ...(date && { date }),
    ...(language && { language }),
  };
}
