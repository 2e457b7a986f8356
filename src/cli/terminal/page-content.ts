import type { FetchAnswer } from "../../core/answers.js";
import type { Passage } from "../../core/page-fields.js";
import { type Layout, printableJson, printableLine } from "./layout.js";

/** What is shown of a page, whether it comes from a client or from a server's tool. */
export interface PageContent extends Pick<FetchAnswer, "content" | "outline" | "links"> {
  passages?: (Pick<Passage, "text" | "url"> & Partial<Passage>)[];
  data?: object;
}

/** A page's content, and then the fields that `--include` added. Passages take the content's place, each with its link. */
export function renderContent(
  { content, passages, outline, links, data }: PageContent,
  layout: Layout,
): string[] {
  const link = (url: string, indent = ""): string => indent + layout.paint(printableLine(url), "cyan");
  const entry = (text: string, url: string, indent = ""): string[] => [
    ...(text ? [layout.paragraph(printableLine(text), { label: indent })] : []),
    link(url, `${indent}  `),
  ];
  const section = (name: string, lines?: string[]): string[] =>
    lines ? ["", layout.paint(name, "bold"), ...(lines.length > 0 ? lines : ["None"])] : [];
  const cited = passages?.flatMap(({ text, url, headings = [] }, index) => [
    ...(index > 0 ? [""] : []),
    ...(headings.length > 0
      ? [layout.paragraph(printableLine(headings.join(" › ")), { style: "bold" })]
      : []),
    ...renderMarkdown(text, layout),
    link(url),
  ]);
  return [
    ...(cited ?? renderMarkdown(content.trimEnd(), layout)),
    ...section(
      "Outline",
      outline?.flatMap(({ level, text, url }) => entry(text, url, "  ".repeat(level - 1))),
    ),
    ...section(
      "Links",
      links?.flatMap(({ text, url }) => entry(text, url)),
    ),
    ...section("Data", data && [printableJson(data)]),
  ];
}

/** Prose is wrapped; code and tables stay as they are. */
function renderMarkdown(markdown: string, layout: Layout): string[] {
  let inCode = false;
  return markdown.split("\n").map((line) => {
    if (/^\s*```/.test(line)) inCode = !inCode;
    if (inCode || line.startsWith("|")) return layout.paint(line);
    return layout.paragraph(line, { style: /^#+ /.test(line) ? "bold" : undefined });
  });
}
