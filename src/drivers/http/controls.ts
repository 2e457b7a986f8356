import { type CheerioAPI, load } from "cheerio/slim";
import { SearchwrightError } from "../../core/errors.js";
import { describeValue } from "../../core/util/describe-value.js";
import { webUrl } from "../../core/util/urls.js";
import { baseOf } from "./links.js";
import type { NavigationRequest } from "./session.js";

type CheerioElements = ReturnType<ReturnType<CheerioAPI["root"]>["find"]>;
type Field = [name: string, value: string];

/** The request that pressing the first match of `selector` makes. Undefined if only a script would act on it. */
export function requestForControl(html: string, page: URL, selector: string): NavigationRequest | undefined {
  const $ = load(html);
  const control = firstMatch($, selector).closest("a[href], area[href], button, input") as CheerioElements;
  if (control.is("a, area")) {
    const url = webUrl(control.attr("href") ?? "", baseOf($, page));
    return url && { url, from: page };
  }
  const form = formOf($, control);
  return form && isSubmitter(control) && !isDisabled(control)
    ? submission($, form, control, page)
    : undefined;
}

function firstMatch($: CheerioAPI, selector: string): CheerioElements {
  try {
    return $.root().find(selector).first();
  } catch (cause) {
    const message = `${describeValue(selector)} is not a valid CSS selector.`;
    throw new SearchwrightError("invalid_input", message, { cause });
  }
}

function submission(
  $: CheerioAPI,
  form: CheerioElements,
  submitter: CheerioElements,
  page: URL,
): NavigationRequest | undefined {
  const setting = (name: string): string => submitter.attr(`form${name}`) ?? form.attr(name) ?? "";
  const url = webUrl(setting("action") || page.href, baseOf($, page));
  const method = setting("method").toLowerCase();
  if (!url || method === "dialog") return undefined;
  const fields = $("button, input, select, textarea")
    .toArray()
    .map((element) => $(element))
    .filter((field) => formOf($, field)?.is(form) && !isDisabled(field))
    .flatMap((field) => entriesOf(field, submitter))
    .map(([name, value]): Field => [name, value.replace(/\r\n?|\n/g, "\r\n")]);
  if (method === "post") return { url, from: page, body: encode(fields, setting("enctype").toLowerCase()) };
  url.search = new URLSearchParams(fields).toString();
  return { url, from: page };
}

function encode(fields: Field[], type: string): Blob | FormData {
  const lines = fields.map(([name, value]) => `${name}=${value}\r\n`);
  if (type === "text/plain") return new Blob(lines, { type });
  if (type !== "multipart/form-data") {
    return new Blob([new URLSearchParams(fields).toString()], { type: "application/x-www-form-urlencoded" });
  }
  const data = new FormData();
  for (const [name, value] of fields) data.append(name, value);
  return data;
}

function entriesOf(field: CheerioElements, submitter: CheerioElements): Field[] {
  const name = field.attr("name") ?? "";
  const type = typeOf(field);
  if (isSubmitter(field) ? !field.is(submitter) : ["button", "reset"].includes(type)) return [];
  if (type === "image") return ["x", "y"].map((axis) => [name ? `${name}.${axis}` : axis, "0"]);
  return name ? valuesOf(field, type).map((value) => [name, value]) : [];
}

function valuesOf(field: CheerioElements, type: string): string[] {
  if (field.is("textarea")) return [field.text().replace(/^\r?\n/, "")];
  if (field.is("select")) return selected(field);
  if (type === "checkbox" || type === "radio")
    return field.is("[checked]") ? [field.attr("value") ?? "on"] : [];
  return [field.attr("value") ?? ""];
}

function selected(select: CheerioElements): string[] {
  const unusable = "[disabled], optgroup[disabled] > *";
  const marked = select.find("option[selected]");
  const single = marked.length > 0 ? marked.last() : select.find("option").not(unusable).first();
  const chosen = (select.is("[multiple]") ? marked : single).not(unusable);
  return chosen
    .toArray()
    .map(({ attribs }, index) => attribs.value ?? chosen.eq(index).text().replace(/\s+/g, " ").trim());
}

function formOf($: CheerioAPI, field: CheerioElements): CheerioElements | undefined {
  const id = field.attr("form");
  const form =
    id === undefined ? field.closest("form") : $("form").filter((_, { attribs }) => attribs.id === id);
  return form.length > 0 ? (form.first() as CheerioElements) : undefined;
}

function typeOf(field: CheerioElements): string {
  return field.attr("type")?.toLowerCase() ?? "";
}

function isSubmitter(field: CheerioElements): boolean {
  const type = typeOf(field);
  return field.is("button") ? type !== "button" && type !== "reset" : type === "submit" || type === "image";
}

function isDisabled(field: CheerioElements): boolean {
  return field.is("[disabled], fieldset[disabled] *, template *");
}
