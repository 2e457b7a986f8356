import type { PageEngine } from "../../core/engine.js";
import { offered } from "../categories.js";
import { isRedirectLink } from "../links.js";
import { type EngineOptions, engineOptions } from "../options.js";
import { openPage } from "../page.js";
import { yahooSite } from "./links.js";
import { parse } from "./parse.js";
import { request } from "./request.js";

const YAHOO_CATEGORIES = ["web"] as const;

/** Yahoo's web search. Its index is Bing's, so it adds capacity but no other results. It is not a default engine. */
export function yahoo(options?: EngineOptions): PageEngine {
  const settings = engineOptions("yahoo", options);
  const site = yahooSite(settings.baseUrl);
  return {
    name: "yahoo",
    ...settings,
    categories: YAHOO_CATEGORIES,
    confirmEmpty: true,
    request: (query, filters) =>
      request(site.baseUrl, query, {
        ...filters,
        category: offered("yahoo", YAHOO_CATEGORIES, filters.category),
      }),
    parse: (page) => parse(openPage(page, site, offered("yahoo", YAHOO_CATEGORIES, page?.category))),
    isLink: (url) => isRedirectLink(url, site),
  };
}
