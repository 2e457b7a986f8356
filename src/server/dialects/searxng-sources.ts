import type { SearchOptions } from "../../client/types.js";
import type { Warning } from "../../core/answers.js";
import type { Category } from "../../core/engine.js";
import { describeValue } from "../../core/util/describe-value.js";
import { DEFAULT_ENGINES } from "../../engines/names.js";

const CATEGORIES = new Map<string, Category>([
  ["general", "web"],
  ["web", "web"],
  ["news", "news"],
  ["images", "images"],
  ["videos", "videos"],
]);

/** SearXNG's engines for one site that its clients name. Each becomes a search limited to that site. */
const SITES = new Map([
  ["arxiv", "arxiv.org"],
  ["github", "github.com"],
  ["pubmed", "pubmed.ncbi.nlm.nih.gov"],
  ["reddit", "reddit.com"],
  ["stackoverflow", "stackoverflow.com"],
  ["wikipedia", "wikipedia.org"],
  ["youtube", "youtube.com"],
]);

type Sources = Pick<SearchOptions, "category" | "engines" | "includeDomains">;

/**
 * Translates SearXNG's `categories` and `engines`. An engine's name may carry a category, as in "bing images".
 * One search has one category, so the first is taken. `available` are the names of the client's engines.
 */
export function sourcesOf(
  sent: { categories: string[]; engines: string[] },
  available: readonly string[],
): Sources & { warnings: Warning[] } {
  const [categories, engines] = [namesIn(sent.categories), namesIn(sent.engines)];
  const suffixOf = (engine: string): string =>
    engine === "youtube" ? "videos" : engine.replace(/^\S+ ?/, "");
  const [category] = [...categories, ...engines.map(suffixOf)].flatMap((name) => CATEGORIES.get(name) ?? []);
  const ours = (engine: string): string[] =>
    available.filter((name) => name.toLowerCase() === engine.replace(/ (news|images|videos)$/, ""));
  const chosen = engines.flatMap(ours);
  const domains = chosen.length > 0 ? [] : engines.flatMap((engine) => SITES.get(engine) ?? []);
  const isServed = (engine: string): boolean =>
    ours(engine).length > 0 || (domains.length > 0 && SITES.has(engine));
  const ignored = [
    ...categories
      .filter((name) => CATEGORIES.get(name) !== (category ?? "web"))
      .map((name) => `${describeValue(name)} in categories`),
    ...engines.filter((name) => !isServed(name)).map((name) => `${describeValue(name)} in engines`),
  ];
  // LibreChat always names the three default engines, which must not rule out the owner's fallback.
  const isNarrowed = chosen.length > 0 && !DEFAULT_ENGINES.every((name) => engines.includes(name));
  return {
    category,
    engines: isNarrowed ? chosen : undefined,
    includeDomains: domains.length > 0 ? domains : undefined,
    warnings: ignored
      .slice(0, 5)
      .map((name) => ({ code: "unsupported_option", message: `${name} is not supported, and was ignored.` })),
  };
}

function namesIn(lists: string[]): string[] {
  return lists.flatMap((list) => list.split(",")).flatMap((name) => name.trim().toLowerCase() || []);
}
