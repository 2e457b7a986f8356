import type { PageEngine } from "../../core/engine.js";
import { isRedirectLink } from "../links.js";
import { type EngineOptions, engineOptions } from "../options.js";
import { openPage } from "../page.js";
import { bingSite } from "./links.js";
import { parse } from "./parse.js";
import { request } from "./request.js";

/** Bing's web search. It sometimes finds nothing for an ordinary query, so another engine confirms that. */
export function bing(options?: EngineOptions): PageEngine {
  const settings = engineOptions("bing", options);
  const site = bingSite(settings.baseUrl);
  return {
    name: "bing",
    ...settings,
    confirmEmpty: true,
    request: (query, filters) => request(site.baseUrl ?? site.home, query, filters),
    parse: (page) => parse(openPage(page, site)),
    isLink: (url) => isRedirectLink(url, site),
  };
}
