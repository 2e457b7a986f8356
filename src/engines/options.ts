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

/** Checks an engine's options. The `baseUrl` that comes back has no trailing slash. */
export function engineOptions(name: string, options: EngineOptions = {}): EngineOptions {
  const error = "must be an http or https URL without a password, query or fragment";
  const schema = z.strictObject({
    baseUrl: z.optional(z.string().check(z.refine(isBaseUrl, { error }))),
    fallbackOnly: z.optional(z.boolean()),
  });
  const { baseUrl, fallbackOnly } = check(schema, options, `${name}()`);
  return {
    ...(baseUrl && { baseUrl: new URL(baseUrl).href.replace(/\/+$/, "") }),
    ...(fallbackOnly && { fallbackOnly }),
  };
}
