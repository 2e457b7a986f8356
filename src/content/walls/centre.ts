import { measure } from "../html/measure.js";
import {
  clone,
  closest,
  type Element,
  find,
  findAll,
  HEADINGS,
  namesOf,
  prune,
  setOf,
  textOf,
} from "../html/tree.js";
import type { ParsedHtml } from "../page.js";
import { oneLine } from "../text.js";
import { isCaptcha } from "./vendors.js";

/** The most text of its own that a page has if it is a wall of any kind, a short notice, or a line or two. */
export const MAX_TEXT = { wall: 1500, notice: 400, line: 150 };

const PERIPHERAL_TAGS = setOf("header footer nav aside");
const PERIPHERAL_NAME =
  /\b(comments?|respond|reply|sidebar|navbar|topbar|masthead|dropdown|newsletter|cookies?|consent)\b|(^|\s)(site-)?(header|footer|nav)(\s|$)/;
const CONTROLS = setOf("a button label");

/** A page without its header, footer, sidebars and comments. A form in those does not block the page. */
export interface Centre {
  root: Element;
  /** The amount of text outside its forms. Running text counts in full, labels and links for less. */
  ownText: number;
  /** Whether it has text that is marked up as an article and is more than the wrapper of a form. */
  hasArticle: boolean;
  /** The title and the first heading. */
  headlines: string[];
  text: string;
  /** The fields that a person types in, search boxes aside. */
  fields: Element[];
}

function isSearch(field: Element): boolean {
  const form = closest(field, ({ tag }) => tag === "form");
  return (
    /^(q|s|query|search.*)$/i.test(field.attrs.name ?? "") ||
    /(?<!re)search/i.test(`${form?.attrs.role} ${form?.attrs.action?.split("?")[0]}`)
  );
}

function isField({ tag, attrs }: Element): boolean {
  return tag === "input" && /^(text|email|tel|number|password)$/i.test(attrs.type || "text");
}

export function isPassword({ attrs }: Element): boolean {
  return attrs.type?.toLowerCase() === "password";
}

export function isPeripheral(element: Element): boolean {
  if (element.tag === "body" || element.tag === "main") return false;
  return (
    PERIPHERAL_TAGS.has(element.tag) ||
    (PERIPHERAL_NAME.test(namesOf(element)) && !find(element, ({ tag }) => tag === "h1"))
  );
}

export function centreOf({ visible, declared }: ParsedHtml): Centre {
  const root = clone(visible);
  // A header or sidebar whose end tag is missing holds the whole page.
  const isWholePage = (element: Element): boolean =>
    element.size >= visible.size * 0.9 && find(element, isCaptcha) !== undefined;
  prune(root, (element) => isPeripheral(element) && !isWholePage(element));
  measure(root);
  const own = clone(root);
  // Some frameworks wrap a whole page in a form.
  prune(own, ({ tag, prose }) => CONTROLS.has(tag) || (tag === "form" && prose < MAX_TEXT.notice));
  measure(own);
  const heading = find(root, ({ tag }) => HEADINGS.has(tag) || tag === "legend");
  const article = find(own, ({ tag, prose }) => tag === "article" && prose >= 40);
  const wrapsForm =
    article &&
    article.prose < MAX_TEXT.line &&
    find(root, (one) => (isPassword(one) || isCaptcha(one)) && closest(one, ({ tag }) => tag === "article"));
  return {
    root,
    ownText: (own.prose * 2 + own.size) / 3 + root.linked / 5,
    hasArticle: article !== undefined && !wrapsForm,
    headlines: heading ? [declared.title, oneLine(textOf(heading))] : [declared.title],
    text: oneLine(`${declared.title} ${textOf(root)}`, 4000),
    fields: findAll(root, (element) => isField(element) && (isPassword(element) || !isSearch(element))),
  };
}
