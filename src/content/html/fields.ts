import { withoutInvisible } from "../text.js";
import { parseHtml } from "./parse.js";
import {
  closest,
  createElement,
  type Element,
  findAll,
  isElement,
  namesOf,
  nextElement,
  setChildren,
  textOf,
} from "./tree.js";

const TEXT_INPUT = /^(text|email|url|tel|number|range|date|time|datetime-local|month|week)$/i;

/** The text that a form field shows. */
function fieldText(field: Element): string {
  const { tag, attrs, layout } = field;
  if (tag === "input") {
    const isSearch = /^(q|s|query|search.*)$/i.test(attrs.name ?? "");
    const isSecret = /cc-|one-time|password/.test(attrs.autocomplete ?? "");
    return TEXT_INPUT.test(attrs.type ?? "text") && !isSearch && !isSecret
      ? (layout.value ?? attrs.value ?? "")
      : "";
  }
  if (layout.value !== undefined) return layout.value;
  if (tag === "textarea") {
    const source = textOf(field);
    // Sites keep templates in text areas that an external style sheet hides.
    if (attrs.readonly === undefined && /<\w+[ >]|^\s*[{[]/.test(source)) return "";
    // The tokenizer leaves a text area's character references as they are written.
    return parseHtml(source.replaceAll("<", "&lt;")).children.join("");
  }
  const options = findAll(field, (option) => option.tag === "option");
  const selected = options.filter((option) => option.attrs.selected !== undefined);
  return (selected.length > 0 ? selected : options.slice(0, 1))
    .map((option) => textOf(option).trim())
    .join(", ");
}

/** Gives a form field its value as its content, and a check box its current state. */
export function fillField(field: Element): void {
  const text = withoutInvisible(fieldText(field));
  const isCode = field.tag === "textarea" && text.trim().includes("\n");
  setChildren(field, isCode ? [createElement("pre", [text])] : text ? [` ${text} `] : []);
  if (field.layout.value !== undefined)
    field.attrs.checked = field.layout.value === "checked" ? "" : undefined;
}

/** The check box that an element with such a role shows. */
export function checkboxFor({ attrs }: Element): Element {
  const checked = attrs["aria-checked"] === "true" ? "" : undefined;
  return { ...createElement("input"), attrs: { type: "checkbox", checked } };
}

/** Whether a field's label follows it. A check box that only opens a menu or a section is named for that. */
function isLabelled(input: Element): boolean {
  const label = nextElement(input);
  return (
    label?.tag === "label" &&
    label.size > 0 &&
    label.attrs.for === input.attrs.id &&
    !/toggle|menu|nav|accordion|collaps|tab|more/.test(`${namesOf(input)} ${namesOf(label)}`)
  );
}

/** Whether a field or one beside it is checked. With only that one shown, its mark could belong to either label. */
function isInCheckedGroup(input: Element): boolean {
  const siblings = input.parent?.children ?? [];
  return (siblings.length <= 400 ? siblings : [input]).some(
    (one) => isElement(one) && one.attrs.type === input.attrs.type && one.attrs.checked !== undefined,
  );
}

/** Whether a field is a check box or radio button whose state tells a reader something. */
export function showsState(input: Element): boolean {
  const { attrs, parent } = input;
  if (!parent || (attrs.type !== "checkbox" && attrs.type !== "radio")) return false;
  return (
    parent.tag === "li" ||
    parent.tag === "td" ||
    (parent.tag === "label" && parent.size > 0) ||
    parent.attrs["aria-checked"] !== undefined ||
    (attrs.type === "checkbox" && isLabelled(input)) ||
    (isInCheckedGroup(input) && closest(parent, ({ tag }) => tag === "form") !== undefined)
  );
}
