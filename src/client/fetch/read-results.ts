import { shareOut } from "../../content/budget/share.js";
import type { ReadResult, SearchAnswer, SearchResult } from "../../core/answers.js";
import type { Driver } from "../../core/driver.js";
import { isSearchwrightError, SearchwrightError } from "../../core/errors.js";
import { type Call, type Deadline, withDeadline } from "../call.js";
import { isPause } from "../challenges/paused-calls.js";
import { linkLane, profileOf } from "../cooldown-scope.js";
import type { ResolvedOptions } from "../resolved-options.js";
import { unresolvedWarning } from "../search/outcome.js";
import type { SearchAndFetchOptions } from "../types.js";
import type { Fetcher, FetchRequest } from "./fetcher.js";
import type { LoadedPage } from "./load.js";
import { type Reading, type Readings, readingOf } from "./readings.js";

export const FETCH_TIMEOUT_MS = 30_000;
const DEFAULT_MAX_TOKENS = 6000;

interface Parts {
  setup: ResolvedOptions;
  fetcher: Fetcher;
  readings: Readings;
}

/** The second half of `searchAndFetch`: reads every result at once, and shares one budget among the pages. */
export async function readResults(
  parts: Parts,
  answer: SearchAnswer,
  {
    driver,
    format,
    redact,
    maxTokens = DEFAULT_MAX_TOKENS,
  }: Pick<SearchAndFetchOptions, "format" | "maxTokens" | "redact"> & { driver: Driver },
  call: Call,
): Promise<SearchAnswer<ReadResult>> {
  const rows = await withDeadline(call, "Reading the page", (deadline) =>
    Promise.all(answer.results.map((result) => readRow(parts, result, driver, call, deadline))),
  );
  const query = answer.correctedQuery ?? answer.query;
  const readings = rows.map(
    ({ page }): Reading | undefined => page && readingOf(page, { format, query, redact }),
  );
  const shares = shareOut(
    maxTokens,
    readings.map((reading) => reading?.head.totalTokens ?? 0),
  );
  const results = rows.map(({ row }, index): ReadResult => {
    const reading = readings[index];
    return reading ? { ...row, page: parts.readings.answer(reading, shares[index] ?? 0) } : row;
  });
  const warnings = answer.warnings.filter(({ code }) => code !== "unresolved_links");
  return { ...answer, results, warnings: [...warnings, ...unresolvedWarning(results)] };
}

async function readRow(
  { setup, fetcher }: Parts,
  result: SearchResult,
  driver: Driver,
  call: Call,
  deadline: Deadline,
): Promise<{ row: ReadResult; page?: LoadedPage }> {
  const { signal } = deadline;
  const { unresolved: _unresolved, ...resolved } = result;
  let target: string | undefined;
  const request: FetchRequest = { url: result.url, driver, unattended: true };
  try {
    if (result.unresolved) {
      await refuseIfResting(setup, result.engine, driver, signal);
      const baseUrl = setup.engines.find(({ name }) => name === result.engine)?.baseUrl;
      const onTarget = (url: string): void => {
        target = url;
      };
      request.wrapper = { baseUrl, onTarget };
    }
    // A page's waits for late content and for a bot check are shares of its time, so it must know how little is left.
    const leftMs = Math.min(FETCH_TIMEOUT_MS, deadline.leftMs());
    const page = await fetcher.fetch(request, { ...call, signal, timeoutMs: leftMs, leftMs });
    if (isPause(page)) throw new Error("An unattended fetch never pauses.");
    return { row: target ? { ...resolved, url: target } : result, page };
  } catch (error) {
    deadline.throwIfCancelled();
    if (!isSearchwrightError(error)) throw error;
    const { code, message, status, action } = error;
    // A wall may be a redirect away from the result, so only an error page tells the real address.
    const row = target && code === "http_error" ? { ...resolved, url: target } : result;
    return {
      row: { ...row, error: { code, message, ...(status && { status }), ...(action && { action }) } },
    };
  }
}

async function refuseIfResting(
  setup: ResolvedOptions,
  engine: string,
  driver: Driver,
  signal: AbortSignal,
): Promise<void> {
  const { id } = await profileOf(setup, driver, signal);
  const { cooldown } = await setup.pacer.status(linkLane({ engine, driver: driver.name, profile: id }), {
    warn: () => {},
  });
  if (cooldown)
    throw new SearchwrightError(
      "rate_limited",
      `${engine} pushed back on its links, so none is opened for now.`,
    );
}
