import type { Warning } from "../core/answers.js";
import type { EngineRequest, Freshness, QueryFilters } from "../core/engine.js";

/** A request for `endpoint` with those of `parameters` that are defined, and a warning for each message. */
export function buildRequest(
  endpoint: string,
  parameters: Record<string, string | undefined>,
  unsupported: (string | false | undefined)[],
): EngineRequest {
  const query = new URLSearchParams();
  for (const [name, value] of Object.entries(parameters)) if (value !== undefined) query.set(name, value);
  const warnings = unsupportedWarnings(unsupported);
  return { url: `${endpoint}?${query}`, ...(warnings.length > 0 && { warnings }) };
}

/** An engine's value for each period that it offers. */
export type Periods = Partial<Record<Extract<Freshness, string>, string>>;

/** The value for `freshness` in a search that has only fixed `periods`, or else the warning that `subject` lacks it. */
export function fixedPeriod(
  subject: string,
  periods: Periods,
  freshness: Freshness | undefined,
): { period?: string; unsupported?: string } {
  if (!freshness || (typeof freshness === "object" && !freshness.from && !freshness.to)) return {};
  const period = typeof freshness === "string" ? periods[freshness] : undefined;
  const offered = new Intl.ListFormat("en-GB", { type: "disjunction" }).format(Object.keys(periods));
  return period
    ? { period }
    : { unsupported: `${subject} takes only a freshness of ${offered}, so freshness was not applied.` };
}

export function unsupportedWarnings(messages: (string | false | undefined)[]): Warning[] {
  return messages.flatMap((message) => (message ? { code: "unsupported_option", message } : []));
}

/** `query` with the domain filters as `site:` operators, which every built-in page engine understands. */
export function withDomains(
  query: string,
  { includeDomains = [], excludeDomains = [] }: QueryFilters,
): string {
  const included = includeDomains.map((domain) => `site:${domain}`);
  const operators = [
    ...(included.length > 1 ? [`(${included.join(" OR ")})`] : included),
    ...excludeDomains.map((domain) => `-site:${domain}`),
  ];
  if (operators.length === 0) return query;
  // A quotation that was left open would swallow the operators.
  const isOpen = query.split('"').length % 2 === 0;
  return `${query}${isOpen ? '"' : ""} ${operators.join(" ")}`;
}

/** The language of a tag, such as `zh` of `zh-TW`. */
export function baseLanguage(tag: string): string {
  return tag.toLowerCase().replace(/[-_].*/, "");
}

export function isTraditionalChinese(tag: string): boolean {
  return /^zh[-_](?:hant|tw|hk|mo)/i.test(tag);
}

/** The present day in UTC, as `YYYY-MM-DD`. */
export function today(): string {
  return new Date().toISOString().slice(0, 10);
}
