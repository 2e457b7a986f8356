import { createError } from "../core/advice.js";
import { messageOf, type SearchwrightError } from "../core/errors.js";
import type { Warning } from "../core/warning.js";
import type { PageDocument } from "./document.js";
import { toIsoDate } from "./iso-date.js";
import { CONTENT_LIMITS, overLimit } from "./limits.js";
import type { Rendered } from "./markdown/inline.js";
import { excerptOf, oneLine } from "./text.js";

/** What a file says about itself, as it is written there. */
export interface FileMetadata {
  title?: string;
  author?: string;
  date?: string;
  language?: string;
}

/** What was read from a file, before it becomes a document. */
export interface FileContent {
  content: Rendered;
  metadata: FileMetadata;
  contentType: string;
  warnings: Warning[];
}

/** What programs write when the author gave no title. */
const PLACEHOLDER_TITLE =
  /^(about:blank|untitled|PowerPoint Presentation|Microsoft \w+ - .*|\S+\.(dvi|docx?|indd|qxd|tex))$/i;

/** The title in a file's properties, or "" if its author gave none. */
export function ownTitle(title = ""): string {
  return PLACEHOLDER_TITLE.test(title.trim()) ? "" : title.trim();
}

/** The document for a file's content, with those of its metadata that are valid. */
export function fileDocument({ markdown, text }: Rendered, metadata: FileMetadata): PageDocument {
  const { outputCharacters } = CONTENT_LIMITS;
  if (markdown.length > outputCharacters) throw overLimit(outputCharacters, "characters of text");
  const [author, language] = [oneLine(metadata.author ?? ""), oneLine(metadata.language ?? "")];
  const date = toIsoDate(metadata.date);
  return {
    title: oneLine(metadata.title ?? ""),
    markdown,
    text,
    excerpt: excerptOf(text),
    ...(author && { author }),
    ...(date && { date }),
    ...(/^[a-z]{2,3}(-\w{2,8})*$/i.test(language) && { language }),
  };
}

export function unreadable(fact: string, cause?: unknown): SearchwrightError {
  return createError("unsupported_content", fact, ["look for another copy of it"], { cause });
}

/** `subject` is what a person calls the file, such as "PDF" or "spreadsheet". */
export function encrypted(subject: string): SearchwrightError {
  return unreadable(`The ${subject} is encrypted and needs a password.`);
}

export function damaged(subject: string, cause: unknown): SearchwrightError {
  return unreadable(`The ${subject} is damaged (${oneLine(messageOf(cause), 100)}).`, cause);
}
