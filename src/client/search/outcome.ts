import { createError } from "../../core/advice.js";
import type { Attempt, SearchAnswer, SearchResult, Warning } from "../../core/answers.js";
import { SearchwrightError } from "../../core/errors.js";
import { describeDuration } from "../../core/util/time.js";
import { isPageEngine } from "./attempt.js";
import { type EngineResults, signInAdvice } from "./context.js";
import { fuse } from "./merge.js";
import type { SearchRequest } from "./request.js";
import type { SkippedEngine } from "./routing.js";
import { countUnresolved, isMostlyUnresolved } from "./rows.js";

/** How far a finding can be trusted, from best to worst. All but `sound` send the search to the next engine. */
const GRADES = ["sound", "unresolved", "off_topic", "unconfirmed", "useless"] as const;

export function gradeOf(
  { engine, results, offTopic }: EngineResults,
  request: SearchRequest,
): (typeof GRADES)[number] {
  if (offTopic) return results.length > 0 ? "off_topic" : "useless";
  if (results.length > 0) return isMostlyUnresolved(results) ? "unresolved" : "sound";
  return isPageEngine(engine) && engine.confirmEmpty && request.engines.length > 1 ? "unconfirmed" : "sound";
}

/** The findings to answer with: the best one, or with `merge` all that are sound. */
export function bestOf(findings: EngineResults[], request: SearchRequest): EngineResults[] {
  const order = (finding: EngineResults): number => {
    const grade = gradeOf(finding, request);
    // Results in hand, even with wrapped links, outweigh another engine's word that there are none.
    const penalty = grade === "sound" && finding.results.length === 0 ? 1.5 : 0;
    return GRADES.indexOf(grade) + penalty;
  };
  const place = (finding: EngineResults): number => request.engines.indexOf(finding.engine);
  const ranked = findings
    .filter((finding) => gradeOf(finding, request) !== "useless")
    .sort((a, b) => order(a) - order(b) || place(a) - place(b));
  const sound = ranked.filter((finding) => order(finding) === 0);
  return request.merged.length > 0 && sound.length > 0 ? sound : ranked.slice(0, 1);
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
      ? fuse(used, request.limit)
      : first.results.map((row, index) => ({ ...row, rank: index + 1, engine }));
  const all = [...warnings, ...used.flatMap((finding) => finding.warnings), ...unresolvedWarning(results)];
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
    (each) => !answered.has(each.name) && !used.some((finding) => finding.engine === each),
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
    ...(first.correctedQuery && { correctedQuery: first.correctedQuery }),
    fetchedAt: new Date().toISOString(),
  };
}

export function unresolvedWarning(results: { unresolved?: true }[]): Warning[] {
  const count = countUnresolved(results);
  const message = `${count} of ${results.length} results have the engine's redirect link in place of their address, and are marked unresolved.`;
  return count > 0 ? [{ code: "unresolved_links", message }] : [];
}

/** Why an engine was not asked. */
export function passedFailure({ engine: { name }, waitMs, cooldown }: SkippedEngine): SearchwrightError {
  const wait = describeDuration(waitMs);
  const retryAfterMs = Math.ceil(waitMs);
  if (cooldown?.signIn) {
    const fact = `${name} asked for a sign-in, and its cooldown lasts another ${wait}.`;
    return createError("rate_limited", fact, signInAdvice(name), { retryAfterMs, action: "login" });
  }
  const message = !cooldown
    ? `${name}'s next slot is in ${wait}, past the deadline. Try again then, or raise timeoutMs.`
    : cooldown.reason === "blocked"
      ? `${name} rests for ${wait} after a block. Try again then.`
      : `${name} rests for ${wait} after a CAPTCHA. Try again then, or clear it with \`searchwright login ${name}\`.`;
  return new SearchwrightError("rate_limited", message, { retryAfterMs });
}
