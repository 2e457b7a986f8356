import { messageOf } from "../core/errors.js";
import { decodeText } from "./charset.js";
import type { Reader } from "./document.js";
import { incompleteContent } from "./incomplete.js";
import { mediaKind, mediaType } from "./media.js";
import { excerptOf, oneLine, withoutDataUris, withoutInvisible } from "./text.js";

/** Plain text, JSON or Markdown, as it was written unless `convert` is set: a caller may need to parse or quote it. */
export const readText: Reader = async (file) => {
  const { bytes, contentType, name } = file;
  const source = withoutDataUris(withoutInvisible(await decodeText(bytes, contentType)));
  const text = source.replace(/\r\n?/g, "\n").replace(/^\n+/, "").trimEnd();
  const start = mediaKind(contentType) === "markdown" ? text.slice(0, 5000) : "";
  const frontMatter = /^---\n([\s\S]*?)\n---\n/.exec(start)?.[1] ?? "";
  const title =
    /^title: *["']?(.*?)["']?$/m.exec(frontMatter)?.[1] ?? /^# +(.+)/m.exec(start.split("```")[0] ?? "")?.[1];
  const document = { title: oneLine(title ?? name), markdown: text, text, excerpt: excerptOf(text) };
  const converted = file.convert && (await import("./convert.js")).convertText(text, file);
  const isCut = mediaKind(contentType, bytes) === "json" && isUnfinishedJson(text);
  const warnings = isCut && { warnings: [incompleteContent("The JSON ends before it is complete.")] };
  return { document, contentType: mediaType(contentType) || "text/plain", ...warnings, ...converted };
};

/** Whether `text` is the beginning of a JSON object or array. The parser's error says where it failed. */
function isUnfinishedJson(text: string): boolean {
  if (!/^\s*[[{]/.test(text)) return false;
  try {
    JSON.parse(text);
    return false;
  } catch (error) {
    const position = /at position (\d+)/.exec(messageOf(error))?.[1];
    return Number(position) >= text.length || messageOf(error).startsWith("Unexpected end");
  }
}
