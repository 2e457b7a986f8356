import { createError } from "../../core/advice.js";
import type { ReadResult, SearchAnswer, SearchResult } from "../../core/answers.js";
import type { Driver } from "../../core/driver.js";
import type { SearchEngine } from "../../core/engine.js";
import { isSearchwrightError, SearchwrightError } from "../../core/errors.js";
import type { Call } from "../call.js";
import { FETCH_TIMEOUT_MS } from "../call.js";
import { actionOf, describeChallenge } from "../challenges/site.js";
import { linkScope, profileOf } from "../cooldown-scope.js";
import type { ResolvedOptions } from "../resolved-options.js";
import { unresolvedWarning } from "../search/answer.js";
import type { SearchRequest } from "../search/request.js";
import { passesDomainFilters } from "../search/rows.js";
import { closeTab } from "../tabs.js";
import type { Deadline } from "../time-budget.js";
import { GRACE_MS, TimeBudget } from "../time-budget.js";
import type { SearchAndFetchOptions } from "../types.js";
import type { Fetcher } from "./fetcher.js";
import { pageOrThrow } from "./load/page-or-error.js";
import type { LoadedPage } from "./load/types.js";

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
  { driver, filters }: SearchRequest,
  answer: SearchAnswer,
  { format, redact, include, linkUrls, maxTokens = DEFAULT_MAX_TOKENS }: SearchAndFetchOptions,
  call: Call,
): Promise<SearchAnswer<ReadResult>> {
  const loaded = await call.budget.run("Reading the page", call.signal, (deadline) =>
    Promise.all(answer.results.map((result) => loadRow(parts, result, driver, call, deadline))),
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
  // A stalled page can spend the whole budget, and the pages that did load must still be presented.
  const budget = new TimeBudget(Math.max(call.budget.remainingMs(), GRACE_MS));
  const answers = await parts.fetcher.presenter.present(pages, presentation, { ...call, budget });
  const results = rows.map(({ row, page }, index) => ({
    ...row,
    rank: index + 1,
    ...(page && { page: answers[pages.indexOf(page)] }),
  }));
  const warnings = answer.warnings.filter(({ code }) => code !== "unresolved_links");
  if (dropped > 0) warnings.push({ code: "partial", message: `${outside}, and were left out.` });
  return { ...answer, results, warnings: [...warnings, ...unresolvedWarning(results)] };
}

async function loadRow(
  { options, fetcher }: { options: ResolvedOptions; fetcher: Fetcher },
  result: SearchResult,
  driver: Driver,
  call: Call,
  deadline: Deadline,
): Promise<LoadedRow> {
  const { signal } = deadline;
  const { unresolved, ...resolved } = result;
  const linkOf = unresolved && options.engines.find(({ name }) => name === result.engine);
  let row = result;
  let ledTo: string | undefined;
  try {
    if (linkOf) await checkLinkCooldown(options, linkOf, driver, signal);
    const budget = new TimeBudget(Math.min(FETCH_TIMEOUT_MS, deadline.remainingMs()));
    const outcome = await fetcher.load({ url: result.url, driver, linkOf }, { ...call, signal, budget });
    ledTo = unresolved && outcome.url;
    if (outcome.kind === "challenge") {
      await closeTab(outcome.site.tab, signal);
      const fact = `${describeChallenge(outcome.site)}.`;
      throw createError("action_required", fact, ["fetch the page alone to let a person act"], {
        action: actionOf(outcome.site),
      });
    }
    // A wall or block may be a redirect away from the result, so it does not give the result's URL.
    if (ledTo && outcome.kind !== "blocked") row = { ...resolved, url: ledTo };
    return { row, ledTo, page: pageOrThrow(outcome, driver) };
  } catch (error) {
    deadline.throwIfCancelled();
    if (!isSearchwrightError(error)) throw error;
    const { code, message, status, action } = error;
    return {
      row: { ...row, error: { code, message, ...(status && { status }), ...(action && { action }) } },
      ledTo,
    };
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
