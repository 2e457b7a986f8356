import { isLoginPath } from "../../content/walls/login.js";
import type { FetchAnswer } from "../../core/answers.js";
import type { Driver } from "../../core/driver.js";
import { type Action, isSearchwrightError, SearchwrightError } from "../../core/errors.js";
import { isSameSite } from "../../core/util/site.js";
import { actionOf } from "../challenges/site.js";
import { pageOrThrow } from "../fetch/load/page-or-error.js";
import type { LoadedPage, PageRequest } from "../fetch/load/types.js";
import { closeTab } from "../tabs.js";
import { isSignInUrl } from "./action-links.js";
import type { Entry } from "./frontier.js";
import type { Hosts } from "./hosts.js";
import { withRetries } from "./retry.js";
import type { SiteCall } from "./site-call.js";
import type { SkipReason } from "./types.js";

/** What came of one entry. A page with no text has both `page`, for its links, and `error`. */
export interface Visit {
  entry: Entry;
  /** Where the request led. */
  url: string;
  /** By `performance.now`. */
  beganAt: number;
  endedAt: number;
  page?: LoadedPage;
  /** The page as a crawl gives it. */
  answer?: FetchAnswer;
  error?: SearchwrightError;
  wall?: Action;
  /** Set when the page cache answered, whether with the page or with a sign-in page in its place. */
  cached?: boolean;
  /** Set when its request, or the redirect that this met, was not sent. */
  skipped?: SkipReason;
}

/** Changes to a request, and how to make the answer for its page. */
export interface VisitOptions {
  driver?: Driver;
  maxAgeMs?: number;
  /** Why a redirect may not be followed, if so. */
  redirectRefusal?: (url: string) => Promise<SkipReason | undefined>;
  present?: (page: LoadedPage) => Promise<FetchAnswer>;
}

/** Loads an entry. It rejects only when the call has ended. */
export async function visit(
  call: SiteCall,
  hosts: Hosts,
  entry: Entry,
  options: VisitOptions,
): Promise<Visit> {
  const { present, redirectRefusal, ...overrides } = options;
  const found: Omit<Visit, "endedAt"> = { entry, url: entry.url, beganAt: performance.now() };
  try {
    const request: PageRequest = {
      ...call.pageRequest,
      ...(await hosts.request(new URL(entry.url))),
      ...overrides,
      linkOf: undefined,
      async beforeRedirect(url) {
        found.skipped = await redirectRefusal?.(url);
        if (found.skipped) throw new SearchwrightError("address_refused", `The crawl leaves out ${url}.`);
      },
    };
    const outcome = await withRetries(() => call.parts.fetcher.load(request, call.request()), call.signal);
    found.url = outcome.url;
    found.cached = outcome.kind === "page" && outcome.page.cached;
    // A refusal that did not end the load was that of a file that the page embeds.
    found.skipped = undefined;
    if (outcome.kind === "challenge") {
      found.wall = actionOf(outcome.site);
      await closeTab(outcome.site.tab, call.signal);
    } else if (leadsToSignIn(new URL(entry.url), new URL(outcome.url))) {
      found.wall = "login";
    } else {
      if (outcome.kind === "page") found.page = outcome.page;
      const page = pageOrThrow(outcome, request.driver);
      found.answer = await present?.(page);
    }
  } catch (error) {
    call.signal.throwIfAborted();
    if (!isSearchwrightError(error)) throw error;
    if (!found.skipped) found.error = error;
  }
  return { ...found, endedAt: performance.now() };
}

/** A redirect to a sign-in page, the site's own or a provider's, is a wall even if that page does not look like one. */
function leadsToSignIn(from: URL, to: URL): boolean {
  if (isSignInUrl(to)) return !isSignInUrl(from);
  return !isLoginPath(from.href) && isLoginPath(to.href) && !isSameSite(from.hostname, to.hostname);
}
