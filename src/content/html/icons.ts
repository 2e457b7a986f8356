import { oneLine } from "../text.js";
import {
  childElements,
  closest,
  type Element,
  find,
  findAll,
  firstWithText,
  isBlock,
  isElement,
  namesOf,
  textOf,
} from "./tree.js";

/** A label is hidden text, so only one as short as "Not included" is taken. */
const MAX_LABEL_LENGTH = 30;
/** A cell with more elements than this holds more than an icon. */
const MAX_PARTS = 30;
const MAX_ITEM_SIZE = 300;

const SIGNS: [RegExp, string][] = [
  [/\b(x|x-?mark|times|cross|close|clear|cancel|no|ban|false|unchecked|unavailable|unsupported)\b/, "✗"],
  [/\b(check(mark|ed)?|check2|tick|yes|done|ok|true)\b/, "✓"],
  [/\b(minus|dash)\b/, "–"],
];
const CELL_SIGNS: [RegExp, string][] = [
  [/(^| )(no|cross|false)( |$)/, "✗"],
  [/(^| )(yes|check(ed)?|tick|true)( |$)/, "✓"],
];

function isCell({ tag, attrs }: Element): boolean {
  return tag === "td" || tag === "th" || attrs.role === "cell" || attrs.role === "gridcell";
}

function isIcon(element: Element): boolean {
  const { tag, attrs, children } = element;
  if (tag === "img") return !attrs.alt || !/^(?!data:)./.test(attrs.src ?? "");
  return (
    tag === "svg" || attrs.role === "img" || (children.length === 0 && /^(i|span|div|[a-z]+-icon)$/.test(tag))
  );
}

/** The elements in a cell, unless it has too many or holds a table. */
function partsOf(cell: Element): Element[] | undefined {
  let count = 0;
  return find(cell, ({ tag }) => tag === "table" || ++count > MAX_PARTS)
    ? undefined
    : findAll(cell, () => true);
}

function labelOf(cell: Element, parts: Element[]): string | undefined {
  const isSpoken = ({ attrs }: Element): boolean =>
    attrs.hidden === undefined && !/display:\s*none/.test(attrs.style ?? "");
  const texts = parts
    .filter(
      (part) => !/^(style|script|desc)$/.test(part.tag) && !part.children.some(isElement) && isSpoken(part),
    )
    .map(textOf);
  const attributes = [...parts, cell].flatMap(({ attrs }) => [attrs["aria-label"], attrs.alt, attrs.title]);
  const label = [...texts, ...attributes]
    .map((text) => oneLine(text ?? ""))
    .find((text) => text && text.length <= MAX_LABEL_LENGTH);
  if (label) return label;
  // An empty cell would say that the page shows nothing there.
  const isPicture = ({ tag, attrs }: Element): boolean =>
    tag === "svg" || (tag === "img" && Number(attrs.width) >= 8 && isUnderHeadings(cell));
  const isUnnamed =
    cell.tag !== "th" && parts.some(isPicture) && !closest(cell, ({ tag }) => tag === "thead");
  return signOf(parts) ?? (isUnnamed ? "(icon)" : undefined);
}

function isUnderHeadings(cell: Element): boolean {
  const table = closest(cell, ({ tag }) => tag === "table");
  const first = table && find(table, ({ tag }) => tag === "td" || tag === "th");
  return first?.tag === "th";
}

/** The sign that the names of an icon's parts stand for. */
function signOf(parts: Element[]): string | undefined {
  const names = parts
    .filter((part) => isIcon(part) || part.tag === "use")
    .map((part) => {
      const { href, "xlink:href": link, "data-icon": icon, "data-testid": testId, src } = part.attrs;
      const file = /[\w-]*(?=\.\w+$)/.exec(src?.slice(-60) ?? "")?.[0];
      return `${namesOf(part).replace(/\S*-x-\d\S*|\bno-\S+/g, "")} ${href ?? link ?? icon ?? testId?.replace(/Icon$/, "") ?? file}`;
    });
  const words = names.join(" ").toLowerCase().replaceAll("_", "-");
  return SIGNS.find(([pattern]) => pattern.test(words))?.[1];
}

/** How full a progress bar or a meter is drawn. */
function filledShare({ tag, attrs }: Element): string | undefined {
  const isNative = tag === "progress" || tag === "meter";
  if (!isNative && attrs.role !== "progressbar" && attrs.role !== "meter") return undefined;
  const [value, min = 0, max = isNative ? 1 : 100] = isNative
    ? [attrs.value, attrs.min, attrs.max]
    : [attrs["aria-valuenow"], attrs["aria-valuemin"], attrs["aria-valuemax"]];
  const share = (Number(value) - Number(min)) / (Number(max) - Number(min));
  return share >= 0 && share <= 1 ? `(bar at ${Math.round(share * 100)}%)` : undefined;
}

/** What the icon or bar in a table cell stands for. */
export function iconLabel(cell: Element): string | undefined {
  // An empty cell can get its icon from a style sheet, by a class of its own.
  if (!cell.children.some(isElement)) return CELL_SIGNS.find(([name]) => name.test(namesOf(cell)))?.[1];
  const parts = partsOf(cell);
  return parts?.map(filledShare).find(Boolean) ?? (parts?.some(isIcon) ? labelOf(cell, parts) : undefined);
}

/** What the icon of each table cell stands for. It is used if the cell turns out to show no text. */
export function iconLabels(elements: Element[]): Map<Element, string> {
  const labels = new Map<Element, string>();
  for (const cell of elements) {
    const label = isCell(cell) && iconLabel(cell);
    if (label) labels.set(cell, label);
  }
  return labels;
}

/** The sign of the icon with which an item begins. */
function leadingSign(item: Element): string | undefined {
  const first = item.children.find((child) => isElement(child) || child.trim());
  if (!isElement(first) || first.tag === "button" || first.tag === "a") return undefined;
  if (first.size > 0) return first.size === item.size ? leadingSign(first) : undefined;
  const parts = [first, ...(partsOf(first) ?? [])];
  const label = first.attrs["aria-label"] ?? first.attrs.alt ?? "";
  if (/^(not|no|un(available|supported)|excluded)\b/i.test(label)) return "✗";
  return parts.some(isIcon) ? signOf(parts) : undefined;
}

function prependText(element: Element, text: string): void {
  const first = firstWithText(element);
  if (isElement(first) && isBlock(first)) prependText(first, text);
  else element.children.unshift(text);
}

/** Writes out the icons of a list of features if one is a cross, without which its item would read as included. */
export function writeItemSigns(list: Element): void {
  if (list.children.length < 2 || list.linked * 2 >= list.size) return;
  const items = childElements(list).filter(({ size }) => size > 0);
  if (items.length < 2 || items.some(({ size }) => size > MAX_ITEM_SIZE)) return;
  const signs = items.map(leadingSign);
  if (!signs.includes("✗") || signs.filter(Boolean).length < 2) return;
  items.forEach((item, index) => {
    if (signs[index]) prependText(item, `${signs[index]} `);
  });
}

/** The label of a picture made of icons, if it gives a figure, as a rating's stars do. */
export function figureLabel({ attrs, size }: Element): string | undefined {
  const label = attrs.role === "img" && size === 0 ? oneLine(attrs["aria-label"] ?? "") : "";
  return label.length <= MAX_LABEL_LENGTH && /\d ?(\/|out of|of|von|sur|de) ?\d|\d stars?/i.test(label)
    ? label
    : undefined;
}
