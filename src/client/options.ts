import * as z from "zod/mini";
import { isPageRanges, PAGE_RANGES_RULE } from "../content/pdf/page-range.js";
import type { CaptchaStrategy } from "../core/captcha.js";
import { CATEGORIES } from "../core/categories.js";
import type { Driver } from "../core/driver.js";
import type { SearchEngine } from "../core/engine.js";
import { PAGE_FIELDS, SEARCH_LIMITS } from "../core/limits.js";
import type { Store } from "../core/store.js";
import { callback, duration, whole } from "../core/util/schemas.js";
import { networkSchema } from "../network/options.js";
import { pacingSchema } from "../pacing/options.js";
import type { ClientEvent, Logger, LoginOptions, Rerank } from "./types.js";

function has(value: unknown, ...methods: string[]): boolean {
  if (typeof value !== "object" || value === null) return false;
  return methods.every((name) => typeof Reflect.get(value, name) === "function");
}

function isNamed(value: unknown): boolean {
  return has(value) && typeof (value as Driver).name === "string" && (value as Driver).name !== "";
}

function listOf<T extends { name: string }>(item: z.ZodMiniType<T>): z.ZodMiniType<T[]> {
  const distinct = (list: T[]): boolean => new Set(list.map((each) => each?.name)).size === list.length;
  return z.array(item).check(z.minLength(1), z.refine(distinct, "must each have a name of their own"));
}

const engine = z.custom<SearchEngine>(
  (value) => isNamed(value) && (has(value, "request", "parse") || has(value, "search")),
  "must be an engine, such as google(), or an object with a name and either search or request and parse",
);
const driver = z.custom<Driver>(
  (value) => isNamed(value) && has(value, "open"),
  "must be a driver, such as stealth()",
);
const strategy = z.custom<CaptchaStrategy>(
  (value) => has(value, "handle"),
  "must be a strategy, such as handOff()",
);
const timeout = z.number().check(z.gt(0));

export const clientOptionsSchema = z.partial(
  z.strictObject({
    engines: listOf(engine),
    routing: z.enum(["spread", "ordered"]),
    drivers: listOf(driver),
    fetchDriver: z.string(),
    captcha: strategy,
    pacing: pacingSchema,
    cache: z.union([z.literal(false), z.strictObject({ ttlMs: z.optional(duration) })]),
    network: networkSchema,
    stateDir: z.string().check(z.minLength(1)),
    store: z.custom<Store>((value) => has(value, "update", "get", "set"), "must have update, get and set"),
    maxFetchTabs: whole(1, 100),
    maxFetchTabsPerHost: whole(1, 100),
    maxHeldTabs: whole(1, 100),
    tokenTtlMs: timeout,
    pageTimeoutMs: timeout,
    rerank: callback<Rerank>(),
    logger: z.custom<Logger>((value) => has(value), "must be an object such as console"),
  }),
);

function isDay(text: string): boolean {
  const time = Date.parse(text);
  return (
    /^\d{4}-\d\d-\d\d$/.test(text) && !Number.isNaN(time) && new Date(time).toISOString().startsWith(text)
  );
}

/** The host that a person means by "example.com", "*.example.com" or "https://example.com/". */
function domainOf(text: string): string | undefined {
  const bare = text
    .trim()
    .replace(/^https?:\/\//i, "")
    .replace(/^\*?\./, "")
    .replace(/\.?\/?$/, "");
  if (!/^[\p{L}\p{M}\p{N}_.-]+$/u.test(bare) || !URL.canParse(`http://${bare}`)) return undefined;
  return new URL(`http://${bare}`).hostname;
}

const day = z.string().check(z.refine(isDay, "must be a day written YYYY-MM-DD"));
const dayRange = z.partial(z.strictObject({ from: day, to: day })).check(
  z.refine(({ from, to }) => Boolean(from ?? to), "must have from, to or both"),
  z.refine(({ from, to }) => !from || !to || from <= to, "must not end before it begins"),
);
const domains = z
  .array(
    z.string().check(
      z.refine((text) => domainOf(text) !== undefined, 'must be a domain, such as "example.com"'),
      z.overwrite((text) => domainOf(text) ?? text),
    ),
  )
  .check(z.maxLength(SEARCH_LIMITS.domains));
const language = z.string().check(
  z.regex(/^[a-z]{2,3}([-_][a-z]{4})?([-_]([a-z]{2}|\d{3}))?$/i, 'must be an ISO 639 code, such as "de"'),
  z.overwrite((code) => {
    const [base = "", ...rest] = code.toLowerCase().split(/[-_]/);
    const cased = (part: string): string =>
      part.length === 4 ? part.charAt(0).toUpperCase() + part.slice(1) : part.toUpperCase();
    return [base, ...rest.map(cased)].join("-");
  }),
);

const signal = z.custom<AbortSignal>((value) => has(value, "addEventListener"), "must be an AbortSignal");
const waiting = {
  timeoutMs: timeout,
  withinMs: timeout,
  waitMs: duration,
  onEvent: callback<(event: ClientEvent) => void>(),
  signal,
};
const calling = { ...waiting, driver: z.string(), captcha: strategy };
const budget = {
  format: z.enum(["markdown", "text"]),
  maxTokens: whole(1),
  include: z.array(z.enum(PAGE_FIELDS)),
  linkUrls: z.boolean(),
  redact: callback<(text: string) => string>(),
  maxAgeMs: z.union([duration, z.literal(Number.POSITIVE_INFINITY)], "must be a number of at least 0"),
};
const searching = {
  ...calling,
  limit: whole(1, SEARCH_LIMITS.results),
  engine: z.string(),
  engines: z.array(z.string()).check(z.minLength(1)),
  merge: z.union([z.boolean(), z.array(z.string()).check(z.minLength(1))]),
  cache: z.boolean(),
  category: z.enum(CATEGORIES),
  language,
  region: z.string().check(z.regex(/^[a-z]{2}$/i, 'must be an ISO 3166 code, such as "DE"'), z.toUpperCase()),
  safeSearch: z.enum(["off", "moderate", "strict"]),
  freshness: z.union([z.enum(["day", "week", "month", "year"]), dayRange]),
  includeDomains: domains,
  excludeDomains: domains,
};

export const searchOptionsSchema = z.partial(z.strictObject(searching));
export const searchAndFetchOptionsSchema = z.partial(z.strictObject({ ...searching, ...budget }));
export const resumeOptionsSchema = z.partial(z.strictObject(waiting));
export const fetchOptionsSchema = z.partial(
  z.strictObject({
    ...calling,
    ...budget,
    query: z.string().check(z.maxLength(SEARCH_LIMITS.queryLength)),
    cursor: z.string(),
    includeHtml: z.boolean(),
    fullPage: z.boolean(),
    pages: z.string().check(z.refine(isPageRanges, PAGE_RANGES_RULE)),
    convert: z.boolean(),
  }),
);
export const fetchManyOptionsSchema = z.omit(fetchOptionsSchema, {
  cursor: true,
  waitMs: true,
  captcha: true,
});
export const loginOptionsSchema = z.partial(
  z.strictObject({
    driver: z.string(),
    signal,
    waitMs: duration,
    window: z.boolean(),
    onAction: callback<NonNullable<LoginOptions["onAction"]>>(),
    done: z.custom<Promise<unknown>>((value) => has(value, "then"), "must be a promise"),
  }),
);
