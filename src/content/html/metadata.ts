import { toIsoDate } from "../iso-date.js";
import { oneLine } from "../text.js";
import { parseHtml } from "./parse.js";
import { type Element, find, namesOf, textOf, walk } from "./tree.js";

type Data = Record<string, unknown>;

/** What a page says about itself in its head and its structured data. */
export interface Declared {
  title: string;
  base: string | undefined;
  language: string | undefined;
  /** The first `<meta>` of each name, by its lower-case name. */
  meta: Map<string, string>;
  /** The top-level JSON-LD objects. */
  data: Data[];
  /** The schema.org types of `data` and of microdata, separated by spaces. */
  types: string;
}

function isData(value: unknown): value is Data {
  return typeof value === "object" && value !== null;
}

function dataOf(script: Element): Data[] {
  try {
    const objects = [JSON.parse(textOf(script).replace(/[\n\t]/g, " "))].flat().filter(isData);
    return objects.flatMap((one) => [one, one["@graph"], one.mainEntity].flat().filter(isData));
  } catch {
    return [];
  }
}

/** Call it before `removeHidden`, which removes the head. */
export function readDeclared(root: Element): Declared {
  const meta = new Map<string, string>();
  const scripts: Element[] = [];
  const types = new Set<unknown>();
  let title: string | undefined;
  let base: string | undefined;
  walk(root, (element) => {
    const { tag, attrs } = element;
    if (attrs.itemtype) types.add(attrs.itemtype.split("/").pop());
    if (tag === "title") title ??= textOf(element);
    else if (tag === "base") base ??= attrs.href;
    else if (tag === "script" && attrs.type?.includes("ld+json")) scripts.push(element);
    else if (tag === "meta" && attrs.content) {
      const name = (attrs.property ?? attrs.name ?? attrs.itemprop ?? attrs["http-equiv"])?.toLowerCase();
      if (name && !meta.has(name)) meta.set(name, attrs.content);
    }
    return tag !== "svg" && tag !== "template";
  });
  const data = scripts.flatMap(dataOf);
  for (const one of data) for (const type of [one["@type"]].flat()) types.add(type);
  return {
    title: oneLine(title ?? ""),
    base,
    language: root.attrs.lang || root.attrs["xml:lang"],
    meta,
    data,
    types: [...types].filter((type) => typeof type === "string").join(" "),
  };
}

/** JSON-LD and descriptions often hold HTML entities that are still encoded. */
function fieldOf(value: unknown): string {
  if (typeof value !== "string") return "";
  return oneLine(textOf(parseHtml(value.slice(0, 1000).replaceAll("<", "&lt;"))));
}

/** The page's title, without the site's name where the main heading or the site shows which part that is. */
export function titleOf({ title, meta }: Declared, headings: string[]): string {
  const social = oneLine(meta.get("og:title") ?? meta.get("twitter:title") ?? "");
  const full = title || social || headings[0] || "";
  const site = oneLine(meta.get("og:site_name") ?? "").toLowerCase();
  const separators = [...full.matchAll(/ (?:[|\-–—·•»]|::) /g)];
  const starts = separators.map(({ index }) => full.slice(0, index));
  const ends = separators.map(({ 0: mark, index }) => full.slice(index + mark.length));
  if (headings.includes(full)) return full;
  const isTitle = (part: string): boolean =>
    part.toLowerCase() !== site && (headings.includes(part) || part === social);
  return (
    starts.find(isTitle) ??
    ends.find((part) => isTitle(part) && part.length > full.length / 2) ??
    starts.find((_, index) => ends[index]?.toLowerCase() === site) ??
    full
  );
}

/** The page's own description of itself. */
export function summaryOf({ meta }: Declared): string {
  return fieldOf(meta.get("description") ?? meta.get("og:description"));
}

/** How a page's structured data describes its product, or else its summary. */
export function descriptionOf(declared: Declared): string {
  const product = declared.data.find((one) => /^Product/.test(String(one["@type"])));
  return fieldOf(product?.description) || summaryOf(declared);
}

export function authorOf({ meta, data }: Declared, visible: Element): string | undefined {
  const nameOf = (author: unknown): string => {
    if (!isData(author)) return fieldOf(author);
    return fieldOf(
      author.name ?? data.find((one) => one.name && one["@id"] && one["@id"] === author["@id"])?.name,
    );
  };
  const credited = [data.find((one) => one.author)?.author].flat().slice(0, 10).map(nameOf);
  const byline = (): string | undefined => {
    const holder = find(
      visible,
      (element) =>
        element.size > 1 &&
        element.size < 80 &&
        (element.attrs.rel === "author" ||
          element.attrs.itemprop === "author" ||
          /(^|\s)(byline|author|author-name|post-author)(\s|$)/.test(namesOf(element))),
    );
    const name = holder && find(holder, ({ tag, attrs }) => tag === "a" || attrs.itemprop === "name");
    return holder && textOf(name?.size ? name : holder);
  };
  const tags = ["author", "article:author", "citation_author", "dc.creator", "parsely-author"];
  const isName = (name: string | undefined): boolean => Boolean(name?.trim()) && !/^https?:/.test(name ?? "");
  const author =
    [credited.filter(isName).join(", "), ...tags.map((name) => meta.get(name))].find(isName) ?? byline();
  return oneLine(author ?? "", 200).replace(/^by:? /i, "") || undefined;
}

const DATE_TAGS = `article:published_time datepublished citation_publication_date citation_date dc.date.issued
  dcterms.created dc.date date pubdate publishdate publish-date parsely-pub-date sailthru.date`.split(/\s+/);

export function dateOf({ meta, data }: Declared, visible: Element): string | undefined {
  const declared = [...data.map((one) => one.datePublished), ...DATE_TAGS.map((name) => meta.get(name))];
  const date = declared.map(toIsoDate).find(Boolean);
  if (date) return date;
  const scope = find(visible, ({ tag }) => tag === "article") ?? visible;
  const time =
    find(visible, ({ attrs }) => attrs.itemprop === "datePublished") ??
    find(scope, ({ tag }) => tag === "time");
  return time && toIsoDate(time.attrs.datetime ?? time.attrs.content ?? textOf(time));
}

export function languageOf({ language, meta }: Declared): string | undefined {
  return [language, meta.get("content-language"), meta.get("og:locale")]
    .map((tag) => tag?.split(",")[0]?.trim().replaceAll("_", "-"))
    .find((tag) => /^[a-z]{2,3}(-[a-z\d]{2,8}){0,3}$/i.test(tag ?? ""));
}
