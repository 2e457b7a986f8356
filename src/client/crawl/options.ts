import * as z from "zod/mini";
import { callback, whole } from "../../core/util/schemas.js";
import { fetchOptionsSchema } from "../options.js";
import type { SiteOptions } from "./types.js";

const PATH_RULE =
  'must begin with / or *, as "/docs/*.html" does, and cannot be a regular expression in a string';
const isPathPattern = (text: string): boolean => /^[/*]/.test(text) && !/\/\.[*+]|\\/.test(text);

/** One entry of `includePaths` or `excludePaths`, written as a string. */
export const pathPattern = z.string().check(z.maxLength(2000), z.refine(isPathPattern, PATH_RULE));

const paths = z.array(z.union([pathPattern, z.instanceof(RegExp, { error: "must be a RegExp" })]));
const { driver, timeoutMs, withinMs, waitMs, captcha, onEvent, signal, query, maxAgeMs } =
  fetchOptionsSchema.shape;
const { format, fullPage, includeHtml, include, linkUrls, convert, redact, maxTokens } =
  fetchOptionsSchema.shape;

const site = {
  ...{ driver, timeoutMs, withinMs, waitMs, captcha, onEvent, signal, query, maxAgeMs },
  limit: whole(1),
  maxDepth: whole(0),
  includePaths: paths,
  excludePaths: paths,
  includeSubdomains: z.boolean(),
  robots: z.boolean(),
  sitemaps: z.boolean(),
  followActionLinks: z.boolean(),
  filter: callback<NonNullable<SiteOptions["filter"]>>(),
  onSkip: callback<NonNullable<SiteOptions["onSkip"]>>(),
  onProgress: callback<NonNullable<SiteOptions["onProgress"]>>(),
};

export const mapOptionsSchema = z.partial(z.strictObject({ ...site, maxLoads: whole(1) }));

export const crawlOptionsSchema = z.partial(
  z.strictObject({
    ...site,
    ...{ format, fullPage, includeHtml, include, linkUrls, convert, redact, maxTokens },
    stateFile: z.string().check(z.minLength(1)),
  }),
);
