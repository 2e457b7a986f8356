import type { Attempt, SearchAnswer, SearchResult, Warning } from "../../core/answers.js";
import { isPageEngine } from "../../core/engine-kind.js";
import type { EngineResults } from "./context.js";
import { fuse } from "./merge.js";
import type { SearchRequest } from "./request.js";
import { countUnresolved, isMostlyUnresolved } from "./rows.js";

/** How far an engine's results can be trusted, from best to worst. All but `valid` send the search to the next engine. */
const GRADES = ["valid", "unresolved", "off_topic", "unconfirmed", "useless"] as const;

export function gradeOf(
  { engine, results, offTopic }: EngineResults,
  request: SearchRequest,
): (typeof GRADES)[number] {
  if (offTopic) return results.length > 0 ? "off_topic" : "useless";
  if (results.length > 0) return isMostlyUnresolved(results) ? "unresolved" : "valid";
  return isPageEngine(engine) && engine.confirmEmpty && request.engines.length > 1 ? "unconfirmed" : "valid";
}

/** The results to answer with: the best engine's, or with `merge` all that are valid. */
export function bestOf(engineResults: EngineResults[], request: SearchRequest): EngineResults[] {
  const order = (found: EngineResults): number => {
    const grade = gradeOf(found, request);
    // Any results, even with unresolved links, rank above another engine's empty answer.
    const penalty = grade === "valid" && found.results.length === 0 ? 1.5 : 0;
    return GRADES.indexOf(grade) + penalty;
  };
  const position = (found: EngineResults): number => request.engines.indexOf(found.engine);
  const ranked = engineResults
    .filter((found) => gradeOf(found, request) !== "useless")
    .sort((a, b) => order(a) - order(b) || position(a) - position(b));
  const valid = ranked.filter((found) => order(found) === 0);
  return request.merged.length > 0 && valid.length > 0 ? valid : ranked.slice(0, 1);
}

export function answerFrom(
  [first, ...others]: [EngineResults, ...EngineResults[]],
  request: SearchRequest,
  attempts: Attempt[],
  warnings: Warning[],
): SearchAnswer {
  const used = [first, ...others];
  const engine = first.engine.name;
  const results: SearchResult[] =
    request.merged.length > 0
      ? fuse(used, request)
      : first.results.map((row, index) => ({ ...row, rank: index + 1, engine }));
  const all = [...warnings, ...used.flatMap((found) => found.warnings), ...unresolvedWarning(results)];
  if (first.offTopic) {
    all.push({
      code: "off_topic",
      message: `${engine}'s results may not be for this query, and no engine did better. ${first.offTopic}`,
    });
  }
  if (gradeOf(first, request) === "unconfirmed") {
    all.push({
      code: "unconfirmed_empty",
      message: `${engine} found nothing, but its empty pages are unreliable and no other engine could confirm it.`,
    });
  }
  const answered = new Set(attempts.filter(({ outcome }) => outcome === "empty").map((each) => each.engine));
  const missing = request.merged.filter(
    (each) => !answered.has(each.name) && !used.some((found) => found.engine === each),
  );
  if (missing.length > 0) {
    all.push({
      code: "partial",
      message: `The merge has nothing from ${missing.map(({ name }) => name).join(" or ")}; attempts says why.`,
    });
  }
  return {
    kind: "search",
    query: request.query,
    results,
    engine,
    driver: first.driver,
    attempts,
    warnings: [...new Map(all.map((warning) => [`${warning.code} ${warning.message}`, warning])).values()],
    ...first.fields,
    fetchedAt: new Date().toISOString(),
  };
}

export function unresolvedWarning(results: { unresolved?: true }[]): Warning[] {
  const count = countUnresolved(results);
  const message = `${count} of ${results.length} results have the engine's redirect link in place of their URL, and are marked unresolved.`;
  return count > 0 ? [{ code: "unresolved_links", message }] : [];
}
