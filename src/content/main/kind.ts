import { typeOf } from "../html/metadata.js";
import { closest, type Element, find, textOf } from "../html/tree.js";
import type { ParsedHtml } from "../page.js";
import { isSaidIn } from "../text.js";
import { offerOf } from "./product.js";

/**
 * What a page says that it is. A `story` is a news item or blog post for certain; many sites call every
 * page an `article`, so that claim needs checking.
 */
export type DeclaredKind = "story" | "article" | "product" | "other" | "none";

const STORY_PATH = /\/20\d\d[/-]\d\d?[/-]|\/(news[\w-]*|blog|articles?|story)\/./;

/** Sites also mark up a product on every page for its star rating, and each product of a list. */
function describesProduct({ declared, elements }: ParsedHtml, headline: Element | undefined): boolean {
  const heading = headline ? textOf(headline) : declared.title;
  const names = declared.data.filter((one) => /^Product/.test(typeOf(one))).map(({ name }) => name);
  const boxes = elements.filter(({ attrs }) => /\/Product(Group)?$/.test(attrs.itemtype ?? ""));
  const isInHeading = (name: unknown): boolean =>
    typeof name === "string" && (isSaidIn(name, heading) || isSaidIn(heading, name));
  return (
    names.slice(0, 3).some(isInHeading) ||
    boxes.slice(0, 3).some((box) => find(box, ({ tag }) => tag === "h1")) ||
    (names.length <= 2 && boxes.length <= 1 && (offerOf(headline)?.size ?? Infinity) < 1000)
  );
}

export function declaredKindOf(page: ParsedHtml, headline: Element | undefined): DeclaredKind {
  const { meta, types } = page.declared;
  const type = meta.get("og:type") ?? "";
  if (/(NewsArticle|BlogPosting)\b/.test(types)) return "story";
  if (/\b(TechArticle|APIReference|CollectionPage)\b/.test(types)) return "other";
  if (/product(?!\.group)/.test(type)) return "product";
  const hasProduct = /\bProduct(Group)?\b/.test(types) && !/Article\b|ItemList|Forum|QAPage/.test(types);
  if (hasProduct && describesProduct(page, headline)) return "product";
  if (meta.has("article:published_time")) return "story";
  return /Article\b/.test(types) || type === "article" ? "article" : "none";
}

/** For a page that claims nothing: whether it has a long text without code, and a date or a story's URL. */
export function looksLikeArticle({ url }: ParsedHtml, core: Element, isDated: boolean): boolean {
  if (core.prose < (isDated ? 250 : 800) || find(core, ({ tag }) => tag === "pre")) return false;
  const article = closest(core, ({ tag }) => tag === "article");
  return (
    isDated ||
    STORY_PATH.test(url) ||
    (article !== undefined && find(article, ({ tag }) => tag === "time") !== undefined)
  );
}
