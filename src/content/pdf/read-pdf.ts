import { getResolvedPDFJS } from "unpdf";
import { isSearchwrightError, messageOf, SearchwrightError } from "../../core/errors.js";
import type { Reader } from "../document.js";
import { toIsoDate } from "../iso-date.js";
import { CONTENT_LIMITS, overLimit } from "../limits.js";
import { excerptOf, oneLine } from "../text.js";
import { blocksOf, linesOf, type TextLine } from "./layout.js";
import { metered } from "./meter.js";

interface Contents {
  pages: TextLine[][];
  info: Record<string, unknown>;
}

async function contentsOf(bytes: Uint8Array): Promise<Contents> {
  const { getDocument } = await getResolvedPDFJS();
  return metered(async (check) => {
    const task = getDocument({
      data: bytes,
      isEvalSupported: false,
      useSystemFonts: true,
      useWasm: false,
      verbosity: 0,
    });
    try {
      const pdf = await task.promise;
      const { pdfPages, outputCharacters } = CONTENT_LIMITS;
      if (pdf.numPages > pdfPages) throw overLimit(pdfPages, "pages");
      const pages: TextLine[][] = [];
      let characters = 0;
      for (let number = 1; number <= pdf.numPages; number++) {
        const page = await pdf.getPage(number);
        const lines = linesOf((await page.getTextContent()).items.filter((item) => "str" in item));
        check();
        page.cleanup();
        pages.push(lines);
        for (const line of lines) characters += line.text.length;
        if (characters > outputCharacters) throw overLimit(outputCharacters, "characters of text");
      }
      return { pages, info: { ...(await pdf.getMetadata()).info } };
    } finally {
      await task.destroy();
    }
  });
}

function unreadable(reason: string, cause?: unknown): SearchwrightError {
  return new SearchwrightError("unsupported_content", `The PDF ${reason}. Look for another copy of it.`, {
    cause,
  });
}

/** The text of a PDF. Only for the extraction worker: see `metered`. */
export const readPdf: Reader = async ({ bytes, name }) => {
  const { pages, info } = await contentsOf(new Uint8Array(bytes)).catch((error: unknown) => {
    if (isSearchwrightError(error)) throw error;
    const isLocked = (error as Error | undefined)?.name === "PasswordException";
    throw unreadable(
      isLocked ? "is encrypted and needs a password" : `is damaged (${oneLine(messageOf(error), 100)})`,
      error,
    );
  });
  const blocks = blocksOf(pages);
  const text = blocks.map((block) => block.text).join("\n\n");
  if (!text.trim())
    throw unreadable("has no text that can be read: it may be scanned images, which need OCR");
  const field = (key: string): string => (typeof info[key] === "string" ? oneLine(info[key]) : "");
  const heading = blocks.slice(0, 5).find((block) => block.markdown.startsWith("#"));
  const date = toIsoDate(/\d{8}/.exec(field("CreationDate"))?.[0]);
  const document = {
    title: field("Title") || heading?.text || name,
    markdown: blocks.map((block) => block.markdown).join("\n\n"),
    text,
    excerpt: excerptOf(text),
    ...(field("Author") && { author: field("Author") }),
    ...(date && { date }),
    ...(/^[a-z]{2,3}(-\w{2,8})*$/i.test(field("Language")) && { language: field("Language") }),
  };
  return { document, contentType: "application/pdf" };
};
