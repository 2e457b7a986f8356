import type { PageDocument } from "./document.js";
import { excerptOf, oneLine, withoutDataUris, withoutInvisible } from "./text.js";

/** Plain text, JSON or Markdown, as it was written: a reader may need to parse or quote it. */
export function readText(source: string, kind: "text" | "json" | "markdown", fileName: string): PageDocument {
  const text = withoutDataUris(withoutInvisible(source))
    .replace(/\r\n?/g, "\n")
    .replace(/^\n+/, "")
    .trimEnd();
  const start = kind === "markdown" ? text.slice(0, 5000) : "";
  const frontMatter = /^---\n([\s\S]*?)\n---\n/.exec(start)?.[1] ?? "";
  const title =
    /^title: *["']?(.*?)["']?$/m.exec(frontMatter)?.[1] ?? /^# +(.+)/m.exec(start.split("```")[0] ?? "")?.[1];
  return { title: oneLine(title ?? fileName), markdown: text, text, excerpt: excerptOf(text) };
}
