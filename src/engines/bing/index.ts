import { CATEGORIES } from "../../core/categories.js";
import type { Category, PageEngine } from "../../core/engine.js";
import { offered } from "../categories.js";
import { isRedirectLink } from "../links.js";
import type { KeptElement } from "../markup.js";
import { type EngineOptions, engineOptions } from "../options.js";
import { openPage } from "../page.js";
import { bingSite } from "./links.js";
import { parse } from "./parse.js";
import { categoryAt, request } from "./request.js";

/** News cards have their thumbnail only as a picture, and video tiles come inside `noscript`. */
const KEPT: Partial<Record<Category, KeptElement>> = { news: "img", videos: "noscript" };

/**
 * Bing's web, news, image and video search. It sometimes finds nothing for an ordinary query, so another engine
 * confirms that.
 */
export function bing(options?: EngineOptions): PageEngine {
  const settings = engineOptions("bing", options);
  const site = bingSite(settings.baseUrl);
  return {
    name: "bing",
    ...settings,
    categories: CATEGORIES,
    confirmEmpty: true,
    request: (query, filters) =>
      request(site.baseUrl ?? site.home, query, {
        ...filters,
        category: offered("bing", CATEGORIES, filters.category),
      }),
    parse(page) {
      const category = offered("bing", CATEGORIES, page?.category ?? categoryAt(page?.url));
      return parse(openPage(page, site, category, KEPT[category]));
    },
    isLink: (url) => isRedirectLink(url, site),
  };
}
