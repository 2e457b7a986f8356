import { CATEGORIES } from "../../core/categories.js";
import type { PageEngine } from "../../core/engine.js";
import { offered } from "../categories.js";
import { isRedirectLink } from "../links.js";
import { type EngineOptions, engineOptions } from "../options.js";
import { openPage } from "../page.js";
import { categoryAt } from "./feed-urls.js";
import { duckduckgoSite } from "./links.js";
import { parse } from "./parse.js";
import { request } from "./request.js";

/**
 * DuckDuckGo's web, news, image and video search. For the web it asks the JavaScript site when the driver runs
 * scripts and the html site otherwise, and reads the pages of both and of the lite site. The others are JSON feeds.
 */
export function duckduckgo(options?: EngineOptions): PageEngine {
  const settings = engineOptions("duckduckgo", options);
  const site = duckduckgoSite(settings.baseUrl);
  return {
    name: "duckduckgo",
    ...settings,
    categories: CATEGORIES,
    request: (query, filters) =>
      request(site.baseUrl, query, {
        ...filters,
        category: offered("duckduckgo", CATEGORIES, filters.category),
      }),
    parse: (page) =>
      parse(openPage(page, site, offered("duckduckgo", CATEGORIES, page?.category ?? categoryAt(page?.url)))),
    isLink: (url) => isRedirectLink(url, site),
  };
}
