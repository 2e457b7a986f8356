import { oneLine } from "../text.js";
import { closest, type Element, find, findAll, isElement, namesOf, textOf } from "./tree.js";

/** A label is hidden text, so only one as short as "Not included" is taken. */
const MAX_LABEL_LENGTH = 30;
/** A cell with more elements than this holds more than an icon. */
const MAX_PARTS = 30;

const SIGNS: [RegExp, string][] = [
  [/\b(x|x-?mark|times|cross|close|clear|cancel|no|ban|false|unchecked|unavailable|unsupported)\b/, "✗"],
  [/\b(check(mark|ed)?|check2|tick|yes|done|ok|true)\b/, "✓"],
  [/\b(minus|dash)\b/, "–"],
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
  const names = parts
    .filter((part) => isIcon(part) || part.tag === "use")
    .map((part) => {
      const { href, "xlink:href": link, "data-icon": icon, "data-testid": testId, src } = part.attrs;
      const file = /[\w-]*(?=\.\w+$)/.exec(src?.slice(-60) ?? "")?.[0];
      return `${namesOf(part).replace(/\S*-x-\d\S*|\bno-\S+/g, "")} ${href ?? link ?? icon ?? testId?.replace(/Icon$/, "") ?? file}`;
    });
  const sign = SIGNS.find(([pattern]) =>
    pattern.test(names.join(" ").toLowerCase().replaceAll("_", "-")),
  )?.[1];
  // An empty cell would say that the page shows nothing there.
  const isUnnamed =
    cell.tag !== "th" &&
    parts.some(({ tag }) => tag === "svg") &&
    !closest(cell, ({ tag }) => tag === "thead");
  return sign ?? (isUnnamed ? "(icon)" : undefined);
}

/** What the icon of each table cell stands for. It is used if the cell turns out to show no text. */
export function iconLabels(elements: Element[]): Map<Element, string> {
  const labels = new Map<Element, string>();
  for (const cell of elements) {
    const parts = isCell(cell) && cell.children.some(isElement) ? partsOf(cell) : undefined;
    const label = parts?.some(isIcon) && labelOf(cell, parts);
    if (label) labels.set(cell, label);
  }
  return labels;
}
