import { readFileSync } from "node:fs";
import { strFromU8, strToU8, unzipSync, zipSync } from "fflate";

export const OOXML = "application/vnd.openxmlformats-officedocument";

/** A file that a real program wrote: see `files/sources/make.sh`. */
export function fixture(name: string) {
  return readFileSync(new URL(`files/${name}`, import.meta.url));
}

/** A fixture with some of its parts rewritten or added. A part for which `undefined` is returned is removed. */
export function edited(name: string, edits: Record<string, (xml: string) => string | undefined>) {
  const parts = unzipSync(fixture(name));
  for (const [part, edit] of Object.entries(edits)) {
    const xml = edit(strFromU8(parts[part] ?? new Uint8Array()));
    if (xml === undefined) delete parts[part];
    else parts[part] = strToU8(xml);
  }
  return Buffer.from(zipSync(parts, { level: 1 }));
}

/** The edit that gives the first sheet of `ledger.xlsx` these rows. Style 2 is a date there, and 3 a percentage. */
export function withRows(rows: string) {
  return {
    "xl/worksheets/sheet1.xml": (xml: string) =>
      xml.replace(/<cols>.*<\/mergeCells>/s, () => `<sheetData>${rows}</sheetData>`),
  };
}
