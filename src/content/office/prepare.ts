import { zipSync } from "fflate";
import type { Warning } from "../../core/warning.js";
import { encrypted } from "../file.js";
import { incompleteContent } from "../incomplete.js";
import { visitXml, type XmlRules } from "../xml.js";
import { type Archive, resolvePart } from "./archive.js";
import { hasBackdrop, runRules, wordStyles } from "./ooxml-text.js";
import { openDocumentRules } from "./opendocument.js";
import { xlsxRules } from "./xlsx.js";

/** The parts that can hold text. Images, fonts, macros and the caches of a spreadsheet are never unpacked. */
const TEXT_PART =
  /\.(xml|rels|vml)$|^mimetype$|^xl\/(worksheets\/)?(workbook|styles|sharedStrings|sheet)\d*\.bin$/;
const CACHE_PART = /^xl\/(calcChain|pivotCache|externalLinks)/;
/** The parts that other parts refer to, and that are therefore visited first. */
const SHARED_PART = /^(styles|xl\/workbook|xl\/sharedStrings)\.xml$/;
const EMBEDDED_FILE = /^(word|ppt|xl)\/embeddings\/oleObject[^/]+$|^Object \d+$|^word\/afchunk/;
const SHEET_DRAWING = /^xl\/drawings\/[^/]+\.xml$/;

/** The rules for a part of a file, and the names of the parts that they apply to. */
async function rulesFor(
  archive: Archive,
  onUncalculated: () => void,
): Promise<[(xml: string) => XmlRules, RegExp]> {
  if (archive.has("content.xml")) {
    const isSpreadsheet = (await archive.optionalXml("mimetype")).includes("spreadsheet");
    const rules = openDocumentRules(isSpreadsheet);
    return [() => rules, /^(styles|content)\.xml$/];
  }
  if (archive.has("xl/workbook.xml")) {
    const rules = await xlsxRules(archive, onUncalculated);
    return [() => rules, /^xl\/(workbook|sharedStrings|worksheets\/[^/]+)\.xml$/];
  }
  const styles = wordStyles(await archive.optionalXml("word/styles.xml"));
  let isPlain = true;
  for (const name of archive.names.filter((one) => /^word\/(header|footer)\d*\.xml$/.test(one)))
    isPlain &&= !hasBackdrop(await archive.xml(name));
  return [
    (xml) => runRules(styles, isPlain && /<(\w+:)?body>/.test(xml) && !hasBackdrop(xml)),
    /^(word\/(document\d*|footnotes|endnotes)|ppt\/(slides|notesSlides)\/[^/]+)\.xml$/,
  ];
}

/** anydoc skips a slide or a sheet that the file lists and lacks. */
async function checkNoneMissing(archive: Archive): Promise<void> {
  for (const main of ["ppt/presentation.xml", "xl/workbook.xml"]) {
    visitXml(await archive.optionalXml(`${main.replace("/", "/_rels/")}.rels`), {
      Relationship: ({ attribs: { Type = "", Target } }) => {
        const name = resolvePart(main, Target);
        if (/\/(slide|worksheet)$/.test(Type) && !archive.has(name)) throw new Error(`${name} is missing`);
      },
    });
  }
}

/**
 * A copy of an OOXML or OpenDocument file for anydoc to parse. anydoc's model has no raised or hidden text, so
 * that 10⁶ would read as 106. Here such formatting is marked in the text, and the size limits are checked.
 */
export async function prepare(archive: Archive): Promise<{ bytes: Uint8Array; warnings: Warning[] }> {
  if (/[<:]encryption-data\b/.test(await archive.optionalXml("META-INF/manifest.xml")))
    throw encrypted("document");
  await checkNoneMissing(archive);
  let uncalculated = 0;
  const [rulesOf, editedPart] = await rulesFor(archive, () => uncalculated++);
  const names = archive.names.sort((a, b) => Number(SHARED_PART.test(b)) - Number(SHARED_PART.test(a)));
  const parts = new Map<string, Buffer>();
  for (const name of names) {
    if (editedPart.test(name)) {
      const xml = await archive.xml(name);
      const { edited, isWellFormed } = visitXml(xml, rulesOf(xml));
      if (!isWellFormed) throw new Error(`${name} is not well-formed XML`);
      parts.set(name, Buffer.from(edited));
    } else if (TEXT_PART.test(name) && !CACHE_PART.test(name)) parts.set(name, await archive.bytes(name));
  }
  const embedded = names.filter((name) => EMBEDDED_FILE.test(name)).length;
  const hasDrawings = [...parts].some(
    ([name, xml]) => SHEET_DRAWING.test(name) && /:(graphicFrame|t)>/.test(xml.toString()),
  );
  const gaps = [
    hasDrawings && "The charts and text boxes of this workbook were not read, only its cells.",
    uncalculated > 0 && `Cells with a formula but no saved result are empty here (${uncalculated} of them).`,
    embedded > 0 && `Files or formulas that are embedded as objects were not read (${embedded} of them).`,
  ];
  return {
    bytes: zipSync(Object.fromEntries(parts), { level: 0 }),
    warnings: gaps.flatMap((message) => (message ? incompleteContent(message) : [])),
  };
}
