import type { SearchResult } from "../../core/answers.js";
import type { EngineResult } from "../../core/engine.js";
import { canonicalUrl, identifyingUrl } from "../../engines/urls.js";
import type { EngineResults } from "./context.js";
import type { SearchRequest } from "./request.js";

/** Reciprocal rank fusion's usual constant: being found twice counts for more than being found first. */
const RANK_DAMPING = 60;

/** Fuses engines' ranks. A result keeps the wording of the first engine that found it, and the others fill its gaps. */
export function fuse(engineResults: EngineResults[], { limit, filters }: SearchRequest): SearchResult[] {
  const joined = new Map<string, { row: EngineResult; engine: string; engines: string[]; score: number }>();
  for (const { engine, results } of engineResults) {
    results.forEach((row, index) => {
      const key = row.unresolved ? row.url : canonicalUrl(identifyingUrl(row, filters.category));
      const entry = joined.get(key) ?? { row, engine: engine.name, engines: [], score: 0 };
      if (entry.engines.includes(engine.name)) return;
      entry.engines.push(engine.name);
      entry.score += 1 / (RANK_DAMPING + index + 1);
      const { date, dateText, ...others } = row;
      entry.row = { ...others, ...entry.row, snippet: entry.row.snippet || row.snippet };
      if (!entry.row.date && date) entry.row = { ...entry.row, date, dateText };
      joined.set(key, entry);
    });
  }
  return [...joined.values()]
    .sort((a, b) => b.score - a.score)
    .slice(0, limit)
    .map(({ row, engine, engines }, index) => ({ ...row, rank: index + 1, engine, engines }));
}
