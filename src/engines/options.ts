import * as z from "zod/mini";
import { check } from "../core/util/check.js";
import { webUrl } from "../core/util/urls.js";

/** The options of `google()`, `bing()`, `duckduckgo()` and `yahoo()`. */
export interface EngineOptions {
  /** Replaces every host of the engine, as for a mock or a mirror. It may have a path. Default: none. */
  baseUrl?: string | undefined;
  /** Use the engine only when the others fail or cannot meet the deadline. Default: `false`. */
  fallbackOnly?: boolean | undefined;
}

function isBaseUrl(text: string): boolean {
  const url = webUrl(text);
  return url !== undefined && url.href === url.origin + url.pathname;
}

const BASE_URL_RULE = "must be an http or https URL without a password, query or fragment";

export const engineOptionsShape = {
  baseUrl: z.optional(z.string().check(z.refine(isBaseUrl, BASE_URL_RULE))),
  fallbackOnly: z.optional(z.boolean()),
};

/** Checks an engine's options. The `baseUrl` that comes back has no trailing slash. */
export function engineOptions(name: string, options: EngineOptions = {}): EngineOptions {
  const { baseUrl, fallbackOnly } = check(z.strictObject(engineOptionsShape), options, `${name}()`);
  return {
    ...(baseUrl && { baseUrl: new URL(baseUrl).href.replace(/\/+$/, "") }),
    ...(fallbackOnly && { fallbackOnly }),
  };
}
