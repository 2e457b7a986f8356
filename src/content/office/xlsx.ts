import type { Element } from "domhandler";
import { textContent } from "domutils";
import { format, getFormatDateInfo, isDateFormat } from "numfmt";
import { shifted, struck } from "../markdown/marked-text.js";
import { attribute, childNamed, childrenNamed, escapeMarkup, visitXml, type XmlRules } from "../xml.js";
import type { Archive } from "./archive.js";
import { styleOf } from "./ooxml-text.js";
import type { TextStyle } from "./styles.js";
import { WorkbookSize } from "./workbook.js";

/** The formats that a file names only by number. 14 and 22 follow the reader's locale, so they are ISO dates here. */
const BUILT_IN_FORMATS: Record<string, string> = {
  ...{ 1: "0", 2: "0.00", 3: "#,##0", 4: "#,##0.00", 9: "0%", 10: "0.00%", 11: "0.00E+00" },
  ...{ 14: "yyyy-mm-dd", 15: "d-mmm-yy", 16: "d-mmm", 17: "mmm-yy", 22: "yyyy-mm-dd h:mm" },
  ...{ 18: "h:mm AM/PM", 19: "h:mm:ss AM/PM", 20: "h:mm", 21: "h:mm:ss" },
  ...{ 45: "mm:ss", 46: "[h]:mm:ss", 47: "mm:ss.0" },
};
/** A format whose part for negative numbers has a colour, and neither a minus sign nor brackets. */
const SIGN_BY_COLOR = /^[^;<>]*;\[(red|color ?\d+)\](\[[^\]]*\]|_.|[^-−(▲△▼;[_])*(;|$)/i;
const DAYS_FROM_1900_TO_1904 = 1462;

interface CellStyle {
  font: TextStyle;
  pattern: string;
  isDate: boolean;
  /** What to add to a value so that it counts days from 1900. */
  offset: number;
}

function cellStyles(xml: string, isFrom1904: boolean): CellStyle[] {
  const patterns = new Map(Object.entries(BUILT_IN_FORMATS));
  let fonts: TextStyle[] = [];
  let styles: CellStyle[] = [];
  visitXml(xml, {
    numFmts: (list) => {
      for (const { attribs } of childrenNamed(list, "numFmt"))
        patterns.set(attribs.numFmtId ?? "", attribs.formatCode ?? "");
    },
    fonts: (list) => {
      fonts = childrenNamed(list, "font").map(styleOf);
    },
    cellXfs: (list) => {
      styles = childrenNamed(list, "xf").map(({ attribs }) => {
        const pattern = patterns.get(attribs.numFmtId ?? "") || "General";
        const isDate = isDateFormat(pattern);
        const { year, month, day } = isDate && isFrom1904 ? getFormatDateInfo(pattern) : {};
        const offset = year || month || day ? DAYS_FROM_1900_TO_1904 : 0;
        return { font: fonts[Number(attribs.fontId)] ?? {}, pattern, isDate, offset };
      });
    },
  });
  return styles;
}

/** The place that a reference such as `AB12` names, counted from 1. */
function rowAndColumn(reference = ""): [row: number, column: number] {
  const [, letters = "", digits = 0] = /^([A-Z]{1,3})(\d+)$/.exec(reference) ?? [];
  return [Number(digits), [...letters].reduce((sum, letter) => sum * 26 + letter.charCodeAt(0) - 64, 0)];
}

function styledText(text: string, { script, isStruck }: TextStyle): string {
  return isStruck ? struck(shifted(text, script)) : shifted(text, script);
}

/** A string, with the runs that it may have. One without properties has the font of its cell. */
function richText(item: Element): string {
  const runs = [item, ...childrenNamed(item, "r")];
  return runs
    .map((run) => styledText(textContent(childrenNamed(run, "t")), styleOf(childNamed(run, "rPr"))))
    .join("");
}

/** The same element with other XML in it, as plain text in a child. */
function withText(element: Element, attributes: string, child: string, text: string): string {
  const inner = element.name.replace(/[^:]+$/, child);
  return `<${element.name}${attributes}><${inner} xml:space="preserve">${escapeMarkup(text)}</${inner}></${element.name}>`;
}

/** numfmt miscounts the days of a negative duration, so that -30 hours would read as -18:00. */
function formatted(pattern: string, value: number): string {
  if (value >= 0 || !/\[(h+|m+|s+)\]/i.test(pattern)) return format(pattern, value, { throws: false });
  // A section with `@` is for text, wherever it stands.
  const [positive = "", negative] = pattern.split(";").filter((section) => !section.includes("@"));
  const text = format(negative ?? positive, -value, { throws: false });
  return negative === undefined ? `-${text}` : text;
}

/**
 * Rules for an Excel workbook. They write into cells what anydoc would drop: the format of a date, a sign
 * that only a colour shows, and raised or struck-out text. The shared strings must be visited before the sheets.
 */
export async function xlsxRules(archive: Archive, onUncalculated: () => void): Promise<XmlRules> {
  const isFrom1904 = /\bdate1904=["'](1|true)/.test(await archive.optionalXml("xl/workbook.xml"));
  const styles = cellStyles(await archive.optionalXml("xl/styles.xml"), isFrom1904);
  const strings: string[] = [];
  const size = new WorkbookSize();
  const hasRuns = (item: Element): boolean => childNamed(item, "r") !== undefined;

  function shownText(cell: Element, value: string): string | undefined {
    const { s = "0", t: type = "n" } = cell.attribs;
    const style = styles[Number(s)];
    const isNumber = type === "n" && Number.isFinite(Number(value));
    const lacksSign = isNumber && Number(value) < 0 && SIGN_BY_COLOR.test(style?.pattern ?? "");
    if (!style || !(style.font.isStruck || (style.isDate && isNumber) || lacksSign)) return undefined;
    const inline = childNamed(cell, "is");
    const written = type === "s" ? strings[Number(value)] : inline ? richText(inline) : value;
    const text = isNumber ? formatted(style.pattern, Number(value) + style.offset) : written;
    const signed = lacksSign ? `-${text}` : text;
    return style.font.isStruck ? struck(signed ?? "") : signed;
  }

  return {
    sheet: () => size.add("sheets"),
    worksheet: () => size.endSheet(),
    si: (item) => {
      const text = richText(item);
      strings.push(text);
      return hasRuns(item) ? withText(item, "", "t", text) : undefined;
    },
    is: (item) => (hasRuns(item) ? withText(item, "", "t", richText(item)) : undefined),
    c: (cell) => {
      const value = textContent(childrenNamed(cell, "v"));
      const place = attribute(cell, "r");
      if (!value && !childNamed(cell, "is")) {
        if (childNamed(cell, "f") && cell.attribs.t !== "str") onUncalculated();
        // Cells that only have a style can be most of a sheet.
        return place && "";
      }
      size.add("cells");
      size.reach(...rowAndColumn(place));
      const text = shownText(cell, value);
      return text && withText(cell, `${place ? ` r="${escapeMarkup(place)}"` : ""} t="str"`, "v", text);
    },
  };
}
