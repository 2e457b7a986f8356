import { closest, type Element, find } from "../html/tree.js";
import type { ParsedHtml } from "../page.js";

/**
 * What a page says that it is. A `story` is a news item or blog post for certain; many sites call every
 * page an `article`, so that claim needs checking.
 */
export type Claim = "story" | "article" | "product" | "other" | "none";

const STORY_PATH = /\/20\d\d[/-]\d\d?[/-]|\/(news[\w-]*|blog|articles?|story)\/./;

export function claimOf({ declared: { meta, types } }: ParsedHtml): Claim {
  const type = meta.get("og:type") ?? "";
  if (/(NewsArticle|BlogPosting)\b/.test(types)) return "story";
  if (/\b(TechArticle|APIReference|CollectionPage)\b/.test(types)) return "other";
  if (/product(?!\.group)/.test(type)) return "product";
  if (/\bProduct(Group)?\b/.test(types) && !/Article\b|ItemList/.test(types) && type !== "article")
    return "product";
  if (meta.has("article:published_time")) return "story";
  return /Article\b/.test(types) || type === "article" ? "article" : "none";
}

/** For a page that claims nothing: whether it has a long text without code, and a date or a story's address. */
export function looksLikeArticle({ url }: ParsedHtml, core: Element): boolean {
  if (core.prose < 800 || find(core, ({ tag }) => tag === "pre")) return false;
  const article = closest(core, ({ tag }) => tag === "article");
  return (
    STORY_PATH.test(url) ||
    (article !== undefined && find(article, ({ tag }) => tag === "time") !== undefined)
  );
}
