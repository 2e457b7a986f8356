import type { PageEngine } from "../../core/engine.js";
import { offered } from "../categories.js";
import { isRedirectLink } from "../links.js";
import { type EngineOptions, engineOptions } from "../options.js";
import { openPage } from "../page.js";
import { googleSite, readHold, readLink } from "./links.js";
import { parse } from "./parse.js";
import { categoryAt, request } from "./request.js";
import { signInUrl } from "./sign-in.js";

const GOOGLE_CATEGORIES = ["web", "news"] as const;

/** Google's web and news search. It reads the desktop and the basic pages, and needs a driver that runs scripts. */
export function google(options?: EngineOptions): PageEngine & Required<Pick<PageEngine, "readLink">> {
  const settings = engineOptions("google", options);
  const site = googleSite(settings.baseUrl);
  return {
    name: "google",
    ...settings,
    categories: GOOGLE_CATEGORIES,
    needsScripts: true,
    request: (query, filters) =>
      request(site.baseUrl ?? site.home, query, {
        ...filters,
        category: offered("google", GOOGLE_CATEGORIES, filters.category),
      }),
    parse: (page) =>
      parse(
        openPage(page, site, offered("google", GOOGLE_CATEGORIES, page?.category ?? categoryAt(page?.url))),
      ),
    isLink: (url) => isRedirectLink(url, site),
    signInUrl: (returnTo) => signInUrl(returnTo, site),
    readLink: (reply) => readLink(reply, site),
    readHold: (reply) => readHold(reply, site),
  };
}
