import type { ReadResult, SearchAnswer, SearchResult } from "../../core/answers.js";
import type { Driver } from "../../core/driver.js";
import type { SearchEngine } from "../../core/engine.js";
import { SearchwrightError } from "../../core/errors.js";
import { type Call, FETCH_TIMEOUT_MS } from "../call.js";
import { linkScope, profileOf } from "../cooldown-scope.js";
import { fetchDriverFor, type ResolvedOptions } from "../resolved-options.js";
import { unresolvedWarning } from "../search/answer.js";
import type { SearchRequest } from "../search/request.js";
import { passesDomainFilters } from "../search/rows.js";
import { type Deadline, TimeBudget } from "../time-budget.js";
import type { SearchAndFetchOptions } from "../types.js";
import type { Fetcher } from "./fetcher.js";
import type { LoadedPage, PageRequest } from "./load/types.js";
import { pageErrorOf, pageWithoutPause } from "./many-pages.js";

const DEFAULT_MAX_TOKENS = 6000;

/** A result after its page was tried. `ledTo` is where an unresolved link was seen to lead. */
interface LoadedRow {
  row: ReadResult;
  page?: LoadedPage;
  ledTo?: string;
}

/** The second half of `searchAndFetch`: loads every result at once, and presents the pages within one budget. */
export async function fetchResults(
  parts: { options: ResolvedOptions; fetcher: Fetcher },
  { driver: searching, filters }: SearchRequest,
  answer: SearchAnswer,
  {
    driver,
    maxAgeMs,
    format,
    redact,
    include,
    linkUrls,
    maxTokens = DEFAULT_MAX_TOKENS,
  }: SearchAndFetchOptions,
  call: Call,
): Promise<SearchAnswer<ReadResult>> {
  const loading = { searching, driver: fetchDriverFor(parts.options, driver), maxAgeMs, convert: true };
  const loaded = await call.budget.run("Reading the page", call.signal, (deadline) =>
    Promise.all(answer.results.map((result) => loadRow(parts, result, loading, call, deadline))),
  );
  const rows = loaded.filter(({ ledTo }) => !ledTo || passesDomainFilters(ledTo, filters));
  const dropped = loaded.length - rows.length;
  const outside = `${dropped} of ${loaded.length} results led outside the domains asked for`;
  if (dropped > 0 && rows.length === 0) {
    throw new SearchwrightError("all_engines_failed", `${outside}.`, { attempts: answer.attempts });
  }

  const pages = rows.flatMap(({ page }) => page ?? []);
  const presentation = {
    format,
    redact,
    include,
    linkUrls,
    maxTokens,
    query: answer.correctedQuery ?? answer.query,
  };
  const budget = call.budget.withGrace();
  const answers = await parts.fetcher.presenter.present(pages, presentation, { ...call, budget });
  const results = rows.map(({ row, page }, index) => ({
    ...row,
    rank: index + 1,
    ...(page && { page: answers[pages.indexOf(page)] }),
  }));
  const warnings = answer.warnings.filter(({ code }) => code !== "unresolved_links");
  // The tools and the terminal show an answer's warnings, and not those of each row's page.
  for (const { rank, page } of results) {
    for (const { code, message } of page?.warnings ?? [])
      if (code === "incomplete_content") warnings.push({ code, message: `Result ${rank}: ${message}` });
  }
  if (dropped > 0) warnings.push({ code: "partial", message: `${outside}, and were left out.` });
  return { ...answer, results, warnings: [...warnings, ...unresolvedWarning(results)] };
}

async function loadRow(
  { options, fetcher }: { options: ResolvedOptions; fetcher: Fetcher },
  result: SearchResult,
  { searching, ...loading }: Omit<PageRequest, "url"> & { searching: Driver },
  call: Call,
  deadline: Deadline,
): Promise<LoadedRow> {
  const { signal } = deadline;
  const { unresolved, ...resolved } = result;
  const linkOf = unresolved && options.engines.find(({ name }) => name === result.engine);
  // An engine's link works only with the driver that searched.
  const request = { ...loading, url: result.url, ...(linkOf && { linkOf, driver: searching }) };
  let row = result;
  let ledTo: string | undefined;
  try {
    if (linkOf) await checkLinkCooldown(options, linkOf, searching, signal);
    const budget = new TimeBudget(Math.min(FETCH_TIMEOUT_MS, deadline.remainingMs()));
    const outcome = await fetcher.load(request, { ...call, signal, budget });
    ledTo = unresolved && outcome.url;
    // A wall or block may be a redirect away from the result, so it does not give the result's URL.
    if (ledTo && outcome.kind !== "blocked" && outcome.kind !== "challenge")
      row = { ...resolved, url: ledTo };
    return { row, ledTo, page: await pageWithoutPause(outcome, request.driver, signal) };
  } catch (error) {
    deadline.throwIfCancelled();
    return { row: { ...row, error: pageErrorOf(error) }, ledTo };
  }
}

async function checkLinkCooldown(
  options: ResolvedOptions,
  { name }: SearchEngine,
  driver: Driver,
  signal: AbortSignal,
): Promise<void> {
  const { id } = await profileOf(options, driver, signal);
  const scope = linkScope({ engine: name, driver: driver.name, profile: id });
  const { cooldown } = await options.pacer.status(scope, { warn: () => {} });
  if (cooldown)
    throw new SearchwrightError(
      "rate_limited",
      `${name} blocked requests for its links, so none is opened for now.`,
    );
}
