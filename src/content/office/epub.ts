import { percentDecoded } from "../../core/util/urls.js";
import { type FileContent, unreadable } from "../file.js";
import { incompleteContent } from "../incomplete.js";
import { joinBlocks } from "../markdown/blocks.js";
import type { Rendered } from "../markdown/inline.js";
import { renderHtml } from "../render-html.js";
import { oneLine } from "../text.js";
import { attribute, visitXml } from "../xml.js";
import { type Archive, resolvePart } from "./archive.js";
import { metadataOf } from "./metadata.js";

export const EPUB_CONTAINER = "META-INF/container.xml";

/** The values of one attribute of all elements with one name. */
function valuesOf(xml: string, element: string, name: string): string[] {
  const values: string[] = [];
  visitXml(xml, { [element]: (found) => values.push(attribute(found, name) ?? "") });
  return values;
}

/** A chapter as HTML, with its style sheets inside it: they say what is raised, struck out or hidden. */
async function chapterHtml(
  archive: Archive,
  name: string,
  styleSheets: Map<string, string>,
): Promise<string> {
  const xhtml = await archive.xml(name);
  const linked = valuesOf(xhtml, "link", "href")
    .map((href) => resolvePart(name, href))
    .filter((sheet) => sheet.endsWith(".css"));
  for (const sheet of linked)
    if (!styleSheets.has(sheet)) styleSheets.set(sheet, await archive.optionalXml(sheet));
  const css = linked.map((sheet) => styleSheets.get(sheet)).join("\n");
  // In HTML only elements close themselves, so `<title/>` would take in the whole chapter.
  const html = xhtml.replace(/<(?!br\b)([\w:-]+)(\s[^<>]*)?\/>/g, "<$1$2></$1>");
  return html.replace("</head>", () => `<style>${css}</style></head>`);
}

/** The chapters of a book in reading order. They are web pages, and are read by the same code. */
export async function readEpub(archive: Archive): Promise<FileContent> {
  const [path = "its package document"] = valuesOf(
    await archive.xml(EPUB_CONTAINER),
    "rootfile",
    "full-path",
  );
  const xml = await archive.xml(path);
  const items = new Map<string | undefined, string>();
  visitXml(xml, { item: ({ attribs }) => items.set(attribs.id, resolvePart(path, attribs.href)) });
  const spine = valuesOf(xml, "itemref", "idref").map((id) => items.get(id) ?? id);
  const locked = new Set(
    valuesOf(await archive.optionalXml("META-INF/encryption.xml"), "CipherReference", "URI").map(
      percentDecoded,
    ),
  );
  if (spine.some((name) => locked.has(name))) throw unreadable("The book is encrypted with DRM.");

  const styleSheets = new Map<string, string>();
  const chapters: Rendered[] = [];
  const isReadable = (name: string): boolean => archive.has(name) && !/\.(jpe?g|png|gif|webp)$/i.test(name);
  for (const name of spine.filter(isReadable))
    chapters.push(renderHtml(await chapterHtml(archive, name, styleSheets)));
  const unread = oneLine(spine.filter((name) => !isReadable(name)).join(", "), 200);
  return {
    content: joinBlocks(chapters),
    metadata: metadataOf(xml),
    contentType: "application/epub+zip",
    warnings: unread
      ? [incompleteContent(`These parts of the book are missing or are images: ${unread}.`)]
      : [],
  };
}
