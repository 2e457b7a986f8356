import type { Candidate, Reranked } from "../../../content/budget/relevance.js";
import type { Warning } from "../../../core/answers.js";
import { messageOf } from "../../../core/errors.js";
import { describeDuration, withTimeout } from "../../../core/util/time.js";
import type { Call } from "../../call.js";
import type { Rerank } from "../../types.js";
import type { Redact } from "./redact.js";

/** The longest that `rerank` may take. It also gets at most half of the call's time, so that the call still answers. */
const RERANK_TIMEOUT_MS = 10_000;
const MESSAGE_CHARACTERS = 200;

/** The scores that the user's `rerank` gives the candidates, by page, or else a warning that says why there are none. */
export async function rerankWith(
  rerank: Rerank,
  { query, candidates, redact }: { query: string; candidates: Candidate[]; redact?: Redact },
  call: Call,
): Promise<{ reranked?: Reranked[]; warning?: Warning }> {
  const ms = Math.min(RERANK_TIMEOUT_MS, call.budget.remainingMs() / 2);
  const onTimeout = (): Error => new Error(`it took more than ${describeDuration(ms)}`);
  const texts = candidates.map(({ text }) => text);
  try {
    const given = await call.budget.charge(
      withTimeout({ ms, signal: call.signal, onTimeout }, async (signal) => rerank(query, texts, { signal })),
    );
    const scores = given?.length === candidates.length ? Array.from(given) : [];
    if (scores.length === 0 || !scores.every(Number.isFinite))
      throw new Error(`it must give one finite number for each of the ${candidates.length} texts`);
    const reranked: Reranked[] = [];
    candidates.forEach(({ page, chunk }, index) => {
      reranked[page] ??= [];
      reranked[page].push([chunk, scores[index] ?? 0]);
    });
    return { reranked };
  } catch (error) {
    call.signal.throwIfAborted();
    const reason = (redact ?? String)(messageOf(error)).slice(0, MESSAGE_CHARACTERS);
    const message = `rerank failed (${reason}), so the passages are in the built-in order.`;
    return { warning: { code: "rerank_failed", message } };
  }
}
