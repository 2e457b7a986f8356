import { replaceFormulas } from "./formulas/formulas.js";
import { removeHidden } from "./html/hidden.js";
import { iconLabels } from "./html/icons.js";
import { deriveLayout } from "./html/layout.js";
import { isMarkedHidden, readLayoutMarks } from "./html/marks.js";
import { measure } from "./html/measure.js";
import { type Declared, readDeclared } from "./html/metadata.js";
import { normalize } from "./html/normalize.js";
import { parseHtml } from "./html/parse.js";
import { fillSlots } from "./html/slots.js";
import { cascade } from "./html/styles.js";
import { closest, type Element, findAll } from "./html/tree.js";
import { insertPlaceholders } from "./missing/embeds.js";

/** A page parsed once, for both wall detection and extraction. */
export interface ParsedHtml {
  url: string;
  declared: Declared;
  /** Every element, also those that are hidden. */
  elements: Element[];
  /** What people can see, normalised and measured. */
  visible: Element;
  /** A browser ran its scripts and wrote its layout on it. */
  isLaidOut: boolean;
}

function isActiveSheet(element: Element): boolean {
  return element.tag === "style" && !closest(element, ({ tag }) => tag === "noscript" || tag === "template");
}

export function parsePage(html: string, url: string): ParsedHtml {
  const root = parseHtml(html);
  const declared = readDeclared(root);
  const elements = findAll(root, () => true);
  const isLaidOut = readLayoutMarks(root, elements);
  fillSlots(elements);
  const isMarked = elements.some(isMarkedHidden);
  const styleOf = cascade(isMarked ? [] : elements.filter(isActiveSheet), elements);
  // These two come first, because a formula's source and an icon's label are hidden from view.
  const loadsTex = replaceFormulas(elements);
  const icons = iconLabels(elements);
  insertPlaceholders(elements);
  removeHidden(root, elements, styleOf, isMarked);
  if (!isLaidOut) deriveLayout(root, styleOf);
  normalize(root, { icons, loadsTex });
  measure(root);
  return { url, declared, elements, visible: root, isLaidOut };
}
