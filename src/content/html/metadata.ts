import { oneLine } from "../text.js";
import { parseHtml } from "./parse.js";
import { type Element, textOf, walk } from "./tree.js";

type Data = Record<string, unknown>;

/** What a page says about itself in its head and its structured data. */
export interface Declared {
  title: string;
  base: string | undefined;
  language: string | undefined;
  /** The first `<meta>` of each name, by its lower-case name. */
  meta: Map<string, string>;
  /** The `citation_author` tags, of which a paper has one for each author. */
  paperAuthors: string[];
  /** The top-level JSON-LD objects. */
  data: Data[];
  /** The schema.org types of `data` and of microdata, separated by spaces. */
  types: string;
}

/** The schema.org types whose author and date are not those of the page. */
const OTHER_TYPE = /\b(Comment|UserComments|Answer|ImageObject|WebSite|Organization|Person|Event)$/;

/** What templates put around JSON-LD: a CDATA section or a comment, and a closing semicolon. */
const AROUND_JSON = /^[ /*]*<!(?:\[CDATA\[|--)[ /*]*|(?:;|(?:\/[/*] ?)?(?:\]\]|--)>(?: ?\*\/)?) *$/g;

export function isData(value: unknown): value is Data {
  return typeof value === "object" && value !== null;
}

/** The types of a JSON-LD object, separated by commas. */
export function typeOf(data: Data): string {
  return [data["@type"]]
    .flat()
    .filter((type) => typeof type === "string")
    .join();
}

function dataOf(script: Element): Data[] {
  try {
    const objects = [
      JSON.parse(
        textOf(script)
          .replace(/[\n\r\t]/g, " ")
          .replace(AROUND_JSON, ""),
      ),
    ]
      .flat()
      .filter(isData);
    return objects.flatMap((one) => [one, one["@graph"], one.mainEntity].flat().filter(isData));
  } catch {
    return [];
  }
}

function metaName({ attrs, parent }: Element): string | undefined {
  // In microdata, an author is an item with a name of its own.
  if (attrs.itemprop === "name" && parent?.attrs.itemprop === "author") return "author";
  return (attrs.property ?? attrs.name ?? attrs.itemprop ?? attrs["http-equiv"])?.toLowerCase();
}

/** Call it before `removeHidden`, which removes the head. */
export function readDeclared(root: Element): Declared {
  const meta = new Map<string, string>();
  const paperAuthors: string[] = [];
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
      const name = metaName(element);
      if (name && !meta.has(name)) meta.set(name, attrs.content);
      if (name === "citation_author") paperAuthors.push(attrs.content);
    }
    // The `<meta>` tags in the microdata of a comment or a reader's review describe that, not the page.
    if (/\/(Comment|UserComments|Answer)$/.test(attrs.itemtype ?? "") || attrs.itemprop === "review")
      return false;
    return tag !== "svg" && tag !== "template";
  });
  const data = scripts.flatMap(dataOf);
  for (const one of data) for (const type of [one["@type"]].flat()) types.add(type);
  return {
    title: oneLine(title ?? ""),
    base,
    language: root.attrs.lang || root.attrs["xml:lang"],
    meta,
    paperAuthors,
    data,
    types: [...types].filter((type) => typeof type === "string").join(" "),
  };
}

/** JSON-LD and descriptions often hold HTML entities that are still encoded. */
export function fieldOf(value: unknown): string {
  if (typeof value !== "string") return "";
  return oneLine(textOf(parseHtml(value.slice(0, 1000).replaceAll("<", "&lt;"))));
}

/** The page's own description of itself. */
export function summaryOf({ meta }: Declared): string {
  return fieldOf(meta.get("description") ?? meta.get("og:description"));
}

/** How a page's structured data describes its product, or else its summary. */
export function descriptionOf(declared: Declared): string {
  const product = declared.data.find((one) => /^Product/.test(typeOf(one)));
  return fieldOf(product?.description) || summaryOf(declared);
}

export function claimsArticle({ meta, types }: Declared): boolean {
  return meta.get("og:type") === "article" || /Article\b|BlogPosting/.test(types);
}

/** The structured data that can describe the page itself, with articles first. */
export function ownData({ data }: Declared): Data[] {
  const isArticle = (one: Data): boolean => /Article|Posting|Recipe|Report/.test(typeOf(one));
  const own = data.filter((one) => !OTHER_TYPE.test(typeOf(one)));
  return [...own.filter(isArticle), ...own.filter((one) => !isArticle(one))];
}

export function languageOf({ language, meta }: Declared): string | undefined {
  return [language, meta.get("content-language"), meta.get("og:locale")]
    .map((tag) => tag?.split(",")[0]?.trim().replaceAll("_", "-"))
    .find((tag) => /^[a-z]{2,3}(-[a-z\d]{2,8}){0,3}$/i.test(tag ?? ""));
}
