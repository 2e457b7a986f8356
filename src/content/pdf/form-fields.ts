import type { Glyph } from "./drawing.js";
import { fontOf } from "./fonts.js";
import { heightOf, type Matrix, transformBox, widthOf } from "./geometry.js";

/** What PDF.js says of a widget annotation. */
export interface FormField {
  id: string;
  rect: number[];
  fieldType?: string;
  fieldValue?: string | string[] | null;
  hidden?: boolean;
  password?: boolean;
  checkBox?: boolean;
  radioButton?: boolean;
  exportValue?: string;
  buttonValue?: string;
  options?: { exportValue: string; displayValue: string }[];
}

const FONT = fontOf({});
const MAX_SIZE = 10;

function shownValue(field: FormField): string {
  const { fieldType, fieldValue, options } = field;
  if (field.hidden || field.password) return "";
  if (field.checkBox || field.radioButton) {
    return fieldValue !== "Off" && fieldValue === (field.exportValue ?? field.buttonValue) ? "☑" : "☐";
  }
  if (fieldType !== "Tx" && fieldType !== "Ch") return "";
  return [fieldValue ?? []]
    .flat()
    .map((value) => options?.find(({ exportValue }) => exportValue === value)?.displayValue ?? value)
    .join(", ");
}

/** The value of each field as text at the field's place. A field often has no appearance that would draw it. */
export function fieldGlyphs(fields: FormField[], matrix: Matrix): Glyph[] {
  return fields.flatMap((field) => {
    const text = shownValue(field).replace(/\s+/g, " ").trim();
    const box = transformBox(matrix, field.rect);
    const size = Math.min(heightOf(box), MAX_SIZE);
    if (!text || size < 1) return [];
    const y = box.top + Math.min(heightOf(box), size * 2.4) / 2 + size * 0.35;
    const width = Math.min(widthOf(box), text.length * size * 0.5);
    return [{ text, x: box.left + 1, y, width, naturalWidth: 1, size, angle: 0, font: FONT, isField: true }];
  });
}
