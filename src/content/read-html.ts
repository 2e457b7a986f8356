import type { PageDocument } from "./document.js";
import { authorOf, dateOf, languageOf, summaryOf, titleOf } from "./html/metadata.js";
import { findOutermost, textOf } from "./html/tree.js";
import { mainContent } from "./main/select.js";
import { render } from "./markdown/render.js";
import type { ParsedHtml } from "./page.js";
import type { SourceMap } from "./structure/source-map.js";
import { excerptOf, oneLine } from "./text.js";

/** The URL against which a page's links are resolved. */
export function baseOf({ url, declared }: ParsedHtml): string {
  const base = declared.base && URL.canParse(declared.base, url) ? new URL(declared.base, url).href : url;
  return /^https?:/.test(base) ? base : url;
}

/** The document of a parsed page. It is empty only if the page shows no text. */
export function readHtml(page: ParsedHtml, fullPage = false, sources?: SourceMap): PageDocument {
  const { declared, visible } = page;
  const headings = findOutermost(visible, ({ tag, size }) => tag === "h1" && size > 0)
    .slice(0, 5)
    .map((heading) => oneLine(textOf(heading)).replace(/ ?[¶#]$/, ""));
  const title = titleOf(declared, headings);
  const main = fullPage ? undefined : render(mainContent(page, title), baseOf(page), sources);
  const { markdown, text } = main?.text ? main : render([visible], baseOf(page), sources);

  const author = authorOf(declared, visible);
  const date = dateOf(declared, visible);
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
