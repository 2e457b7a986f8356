import { createError } from "../../core/advice.js";
import type { FetchAnswer, FetchManyAnswer, PageError } from "../../core/answers.js";
import { isSearchwrightError } from "../../core/errors.js";
import { withoutCredentials } from "../../core/util/urls.js";
import type { Call } from "../call.js";
import { actionOf, describeChallenge } from "../challenges/site.js";
import { closeTab } from "../tabs.js";
import type { FetchManyOptions } from "../types.js";
import { absoluteUrl } from "../urls.js";
import { DEFAULT_MAX_TOKENS, type Fetcher } from "./fetcher.js";
import { pageOrThrow } from "./load/page-or-error.js";
import type { LoadedPage, LoadOutcome, PageRequest } from "./load/types.js";

/** Like `pageOrThrow`, for calls that read many pages and pause for none: a challenge is that page's error. */
export async function pageWithoutPause(
  outcome: LoadOutcome,
  driver: PageRequest["driver"],
  signal: AbortSignal,
): Promise<LoadedPage> {
  if (outcome.kind !== "challenge") return pageOrThrow(outcome, driver);
  await closeTab(outcome.site.tab, signal);
  const fact = `${describeChallenge(outcome.site)}.`;
  throw createError("action_required", fact, ["fetch the page alone to let a person act"], {
    action: actionOf(outcome.site),
  });
}

/** One page's failure as data. Anything but a `SearchwrightError` is thrown on. */
export function pageErrorOf(error: unknown): PageError {
  if (!isSearchwrightError(error)) throw error;
  const { code, message, status, action, retryAfterMs } = error;
  return {
    code,
    message,
    ...(status && { status }),
    ...(action && { action }),
    ...(retryAfterMs && { retryAfterMs }),
  };
}

/** The `fetchMany` flow. Each page has the call's `timeoutMs` to itself, and a repeated URL is loaded once. */
export async function fetchMany(
  fetcher: Fetcher,
  urls: readonly string[],
  options: FetchManyOptions,
  call: Call,
): Promise<FetchManyAnswer> {
  const presentation = { ...options, maxTokens: options.maxTokens ?? DEFAULT_MAX_TOKENS };
  const sharesBudget = Boolean(options.query?.trim());
  const loaded = new Map<string, LoadedPage>();
  const answers = new Map<string, FetchAnswer | undefined>();
  const errors = new Map<string, PageError>();

  const present = async (pages: [string, LoadedPage][]): Promise<void> => {
    const budget = call.budget.withGrace();
    const originals = pages.map(([, page]) => page);
    const presented = await fetcher.presenter.present(originals, presentation, { ...call, budget });
    for (const [index, [url]] of pages.entries()) answers.set(url, presented[index]);
  };
  const read = async (url: string): Promise<void> => {
    try {
      const request = { ...fetcher.requestFor(absoluteUrl(url), options), paced: true };
      const outcome = await fetcher.load(request, { ...call, budget: call.budget.fork() });
      const page = await pageWithoutPause(outcome, request.driver, call.signal);
      if (sharesBudget) loaded.set(url, page);
      else await present([[url, page]]);
    } catch (error) {
      call.signal.throwIfAborted();
      errors.set(url, pageErrorOf(error));
    }
  };

  const distinct = [...new Set(urls)];
  await Promise.all(distinct.map(read));
  const pages = distinct.flatMap((url): [string, LoadedPage][] => {
    const page = loaded.get(url);
    return page ? [[url, page]] : [];
  });
  if (pages.length > 0) await present(pages);
  const results = urls.map((url) => ({
    url: withoutCredentials(url),
    ...(errors.has(url) ? { error: errors.get(url) } : { page: answers.get(url) }),
  }));
  return { results };
}
