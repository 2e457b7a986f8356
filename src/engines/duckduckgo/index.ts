import type { PageEngine } from "../../core/engine.js";
import { isRedirectLink } from "../links.js";
import { type EngineOptions, engineOptions } from "../options.js";
import { openPage } from "../page.js";
import { duckduckgoSite } from "./links.js";
import { parse } from "./parse.js";
import { request } from "./request.js";

/**
 * DuckDuckGo's web search. It asks the JavaScript site when the driver runs scripts and the html site
 * otherwise, and reads the pages of both and of the lite site.
 */
export function duckduckgo(options?: EngineOptions): PageEngine {
  const settings = engineOptions("duckduckgo", options);
  const site = duckduckgoSite(settings.baseUrl);
  return {
    name: "duckduckgo",
    ...settings,
    request: (query, filters) => request(site.baseUrl, query, filters),
    parse: (page) => parse(openPage(page, site)),
    isLink: (url) => isRedirectLink(url, site),
  };
}
