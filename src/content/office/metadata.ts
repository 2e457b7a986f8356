import type { Element } from "domhandler";
import { textContent } from "domutils";
import type { FileMetadata } from "../file.js";
import { visitXml } from "../xml.js";

/** The Dublin Core fields that OOXML, OpenDocument and EPUB all use. The first of each counts. */
export function metadataOf(xml: string): FileMetadata {
  const found = new Map<string, string>();
  const names = ["title", "initial-creator", "creator", "created", "creation-date", "date", "language"];
  const keep = (name: string) => (element: Element) => {
    if (!found.get(name)) found.set(name, textContent(element).trim());
  };
  visitXml(xml, Object.fromEntries(names.map((name) => [name, keep(name)])));
  // In OpenDocument, `creator` and `date` are those of the last change.
  return {
    title: found.get("title"),
    author: found.get("initial-creator") ?? found.get("creator"),
    date: (found.get("created") ?? found.get("creation-date") ?? found.get("date"))?.slice(0, 10),
    language: found.get("language"),
  };
}
