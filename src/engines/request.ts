import type { Warning } from "../core/answers.js";
import type { EngineRequest, QueryFilters } from "../core/engine.js";

/** A request for `endpoint` with those of `parameters` that are defined, and a warning for each message. */
export function buildRequest(
  endpoint: string,
  parameters: Record<string, string | undefined>,
  unsupported: (string | false | undefined)[],
): EngineRequest {
  const query = new URLSearchParams();
  for (const [name, value] of Object.entries(parameters)) if (value !== undefined) query.set(name, value);
  const warnings = unsupported.flatMap((message): Warning[] =>
    message ? [{ code: "unsupported_option", message }] : [],
  );
  return { url: `${endpoint}?${query}`, ...(warnings.length > 0 && { warnings }) };
}

/** `query` with the domain filters as `site:` operators, which all three engines understand. */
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
