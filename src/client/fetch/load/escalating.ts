import { LRUCache } from "lru-cache";
import type { RenderingHints } from "../../../content/rendering.js";
import type { Driver } from "../../../core/driver.js";
import { isSearchwrightError, messageOf } from "../../../core/errors.js";
import { waitUpTo } from "../../../core/util/time.js";
import type { Call } from "../../call.js";
import type { ResolvedOptions } from "../../resolved-options.js";
import { closeTab } from "../../tabs.js";
import { HostKnowledge } from "./host-knowledge.js";
import { asksForBackoff } from "./per-host.js";
import { ProfileCookies } from "./profile-cookies.js";
import type {
  DriverRequest,
  LoadedPage,
  LoadOutcome,
  PageLoader,
  PageOutcome,
  PageRequest,
} from "./types.js";

const MAX_HOSTS = 200;
const LEARNT_MS = 3_600_000;
/** The longest that a page waits for the checks of other pages, which may make its own needless. */
const CHECK_WAIT_MS = 15_000;
/** How long after the browser failed to start that no check is tried. */
const BROWSER_RETRY_MS = 60_000;

/** The two drivers that `auto` chooses between. A client may lack either. */
export function autoDrivers({ drivers }: ResolvedOptions): { plain?: Driver; browser?: Driver } {
  return { plain: drivers.find(({ scripts }) => !scripts), browser: drivers.find(({ scripts }) => scripts) };
}

/** Chooses the driver for `driver: "auto"`: plain HTTP where that gives the same content, and else the browser. */
export class Escalation {
  readonly #load: PageLoader<DriverRequest>;
  readonly #plain: Driver;
  readonly #browser: Driver;
  readonly #cookies: ProfileCookies;
  readonly #hosts = new LRUCache<string, HostKnowledge>({ max: MAX_HOSTS, ttl: LEARNT_MS });

  constructor(options: ResolvedOptions, load: PageLoader<DriverRequest>) {
    const { plain, browser } = autoDrivers(options);
    this.#load = load;
    this.#plain = (plain ?? browser) as Driver;
    this.#browser = browser ?? this.#plain;
    this.#cookies = new ProfileCookies(this.#browser, options.stateDir);
  }

  readonly load: PageLoader = async (request, call) => {
    const { url, driver } = request;
    if (driver !== "auto") {
      if (driver === this.#browser) this.expectSignIn(url);
      return this.#load({ ...request, driver }, call);
    }
    const host = this.#knowledgeOf(url);
    const needsProfile = request.linkOf || request.takeClearedTab;
    if (needsProfile || this.#plain === this.#browser || (await this.#hasCookies(url, host, call)))
      return this.load({ ...request, driver: this.#browser }, call);
    if (host.isBrowserOnly) return this.#inBrowser(request, call);

    let outcome: LoadOutcome;
    try {
      outcome = await this.#load({ ...request, driver: this.#plain, withHints: true }, call);
    } catch (error) {
      // Browsers accept malformed replies and incomplete certificate chains, and some hosts drop other clients.
      if (!isSearchwrightError(error, "network_error")) throw error;
      return this.#inBrowser(request, call).catch((second: unknown) => {
        throw lacksBrowser(second) ? error : second;
      });
    }
    // The profile may be signed in where a redirect led, and plain HTTP arrived there without its cookies.
    const isElsewhere = new URL(outcome.url).host !== new URL(url).host;
    const answering = isElsewhere ? this.#knowledgeOf(outcome.url) : host;
    if (outcome.kind === "challenge") await closeTab(outcome.site.tab, call.signal);
    if (isElsewhere && (await this.#hasCookies(outcome.url, answering, call)))
      return this.#load({ ...request, driver: this.#browser }, call);
    if (outcome.kind === "page") return this.#verified(request, outcome, answering, call);
    if (!isWall(outcome)) return outcome;
    const second = await this.#inBrowser(request, call).catch((error: unknown) => {
      if (outcome.kind === "challenge" || !lacksBrowser(error)) throw error;
      return outcome;
    });
    if (second.kind === "page") answering.noteRefusal();
    return second;
  };

  /** Says that a person may sign in at `url`, so that the profile's cookies for it count from now on. */
  expectSignIn(url: string): void {
    this.#cookies.forget(url);
  }

  async #hasCookies(url: string, host: HostKnowledge, call: Call): Promise<boolean> {
    if (recentFailure(host)) return false;
    try {
      return await this.#cookies.has(url, call);
    } catch (error) {
      if (!lacksBrowser(error)) throw error;
      host.browserFailure = { error, at: performance.now() };
      return false;
    }
  }

  /** The page from plain HTTP if it can be trusted, and else the browser's. */
  async #verified(
    request: PageRequest,
    plain: PageOutcome,
    host: HostKnowledge,
    call: Call,
  ): Promise<LoadOutcome> {
    const { hints } = plain;
    if (!hints) return plain;
    const waitEnd = performance.now() + Math.min(CHECK_WAIT_MS, call.budget.remainingWithinMs() / 2);
    while (host.checking && !host.covers(hints) && !host.isBrowserOnly && performance.now() < waitEnd)
      await waitUpTo(waitEnd - performance.now(), host.checking, call.signal);
    const failure = recentFailure(host);
    if (failure && !host.covers(hints)) return unchecked(plain, failure.error);
    const decision = host.isBrowserOnly ? "browser" : host.decide(hints);
    if (decision === "use") {
      host.notePlain();
      return plain;
    }
    if (decision === "browser") {
      host.noteBrowser();
      return this.#inBrowser(request, call);
    }
    const check = this.#check(request, plain, hints, host, call);
    const checking = check
      .catch(() => {})
      .finally(() => {
        if (host.checking === checking) host.checking = undefined;
      });
    host.checking = checking;
    return check;
  }

  async #check(
    request: PageRequest,
    plain: PageOutcome,
    hints: RenderingHints,
    host: HostKnowledge,
    call: Call,
  ): Promise<LoadOutcome> {
    try {
      const rendered = await this.#inBrowser(request, call);
      if (rendered.kind === "not-modified") return rendered;
      if (rendered.kind === "page" && readsTheSame(plain.page, rendered.page)) {
        host.notePlain(hints);
        return plain;
      }
      if (rendered.kind === "page") host.noteBrowser(hints);
      return rendered;
    } catch (error) {
      if (!lacksBrowser(error)) throw error;
      host.browserFailure = { error, at: performance.now() };
      return unchecked(plain, error);
    }
  }

  async #inBrowser(request: PageRequest, call: Call): Promise<LoadOutcome> {
    const visit = (): Promise<LoadOutcome> => this.#load({ ...request, driver: this.#browser }, call);
    const outcome = await this.#cookies.anonymously(request.url, call, visit);
    if (outcome.kind === "challenge") this.expectSignIn(request.url);
    return outcome;
  }

  #knowledgeOf(url: string): HostKnowledge {
    const { host } = new URL(url);
    if (!this.#hosts.has(host)) this.#hosts.set(host, new HostKnowledge());
    return this.#hosts.get(host) as HostKnowledge;
  }
}

/** Whether a browser might be let in. A host that is overloaded gets a backoff instead. */
function isWall(outcome: Exclude<LoadOutcome, PageOutcome>): boolean {
  if (outcome.kind === "challenge") return true;
  return outcome.kind === "blocked" ? !asksForBackoff(outcome) : [401, 403].includes(outcome.status);
}

/** Whether the browser cannot start at all, as opposed to having crashed. */
function lacksBrowser(error: unknown): boolean {
  return isSearchwrightError(error, "browser_unavailable") && !error.retryable;
}

function recentFailure({ browserFailure }: HostKnowledge): HostKnowledge["browserFailure"] {
  return browserFailure && performance.now() - browserFailure.at < BROWSER_RETRY_MS
    ? browserFailure
    : undefined;
}

/** The page with a warning, or the browser's error if there is no text without it. */
function unchecked(plain: PageOutcome, error: unknown): PageOutcome {
  if (!/\S/.test(plain.page.document.markdown)) throw error;
  const message =
    "The page was read over plain HTTP and could not be checked in a browser, so it may hold text that its " +
    `style sheets hide, or lack text that its scripts add. ${messageOf(error)}`;
  plain.page.warnings.push({ code: "unchecked_page", message });
  return plain;
}

/** Links count too, because a crawl would miss the pages behind a menu that scripts build. */
function readsTheSame(plain: LoadedPage, rendered: LoadedPage): boolean {
  const [ours, theirs] = [plain.document, rendered.document];
  if (ours.markdown !== theirs.markdown || ours.title !== theirs.title) return false;
  const pageOf = ({ url }: { url: string }): string => url.split("#")[0] as string;
  const known = new Set([plain, ...(ours.links ?? [])].map(pageOf));
  const { origin } = new URL(rendered.url);
  return (theirs.links ?? []).every((link) => !link.url.startsWith(`${origin}/`) || known.has(pageOf(link)));
}
