import { SIGN_IN, SIGN_OUT } from "../../content/walls/wording.js";
import { createError } from "../../core/advice.js";
import type { SearchwrightError } from "../../core/errors.js";
import type { LoadedPage } from "../fetch/load/types.js";
import { isSignInUrl, offersSignOut } from "./action-links.js";
import type { Entry } from "./frontier.js";
import type { SiteCall } from "./site-call.js";
import { looseKeyOf } from "./urls.js";
import type { Visit, VisitOptions } from "./visit.js";

/** A page with a sign-in link and at most this many characters may stand in for the page that was asked for. */
const NOTICE_LENGTH = 400;

/** What the pages so far say about the visitor. */
export interface SignInState {
  /** A page that could be read: the last that offered to sign out, or else the last that was no notice. */
  url: string;
  offersSignOut: boolean;
  /** Whether any page came from a driver with no browser, which has none of the user's logins. */
  isPublic: boolean;
}

/** Tells a wall before the whole site, which pauses the call for a person, from a wall before one page. */
export class SignIn {
  state: SignInState | undefined;
  /** When a person last cleared a wall, and when the site was last seen to be open, by `performance.now`. */
  #clearedAt = 0;
  #openAt = 0;

  constructor(
    private readonly call: SiteCall,
    private readonly load: (entry: Entry, options?: VisitOptions) => Promise<Visit>,
  ) {}

  /** Whether the visitor may be signed in: by a password in the URL, a link to sign out, or a browser for every page. */
  get mayBeSignedIn(): boolean {
    return this.call.hasCredentials || !this.state?.isPublic || this.state.offersSignOut;
  }

  notePage(page: LoadedPage): void {
    const { state } = this;
    const isPlain = this.call.parts.options.drivers.some(
      ({ name, scripts }) => name === page.driver && !scripts,
    );
    if (!isPlain && isNotice(page)) return;
    const offers = hasSignOut(page);
    const probe = state?.offersSignOut && !offers ? state : { url: page.url, offersSignOut: offers };
    this.state = { ...probe, isPublic: isPlain || Boolean(state?.isPublic) };
  }

  /** Loads a page again that could be read before, if there is one. */
  probe(): Promise<Visit> | undefined {
    return this.state && this.load({ url: this.state.url, depth: 0 }, { maxAgeMs: 0 });
  }

  /**
   * Whether a visit met a wall, or could mean that the session has ended: many sites show a visitor who is signed
   * out an error or a page with a sign-in link, or redirect every page to one.
   */
  mayBeClosed(found: Visit): boolean {
    const { wall, page, error } = found;
    if (wall) return true;
    if (!this.state || this.state.isPublic) return false;
    if (page && !hasSignOut(page) && redirectOf(found)) return true;
    if (!this.state.offersSignOut) return page !== undefined && isNotice(page);
    if (!page) return [401, 403, 404].includes(error?.status ?? 0);
    return !hasSignOut(page) && (isShort(page) || signInLinkOf(page) !== undefined);
  }

  /** Has a person open the site again if it has closed. A wall before one page becomes that page's error. */
  async pass(first: Visit): Promise<Visit> {
    const { entry } = first;
    let current = first.cached || first.beganAt < this.#clearedAt ? await this.#reload(entry) : first;
    const closure = await this.#closureOf(current);
    if (closure) {
      try {
        if (closure.url) await this.call.askPerson(closure.url);
      } finally {
        // If the call pauses here, the person acts before it goes on.
        this.#clearedAt = performance.now();
      }
      current = await this.#reload(entry);
      if (this.state && (await this.#closureOf(current))) throw stillClosed(current);
    }
    const { wall: action } = current;
    if (!action) return current;
    const fact = `${entry.url} asks for a ${action === "login" ? "sign-in" : "CAPTCHA"}.`;
    const advice = ["fetch the page alone to let a person act"];
    return { ...current, error: createError("action_required", fact, advice, { action }) };
  }

  /** A call that uses the page cache replaces its copy, which may be of the page that a visitor who is signed out gets. */
  #reload(entry: Entry): Promise<Visit> {
    return this.load(entry, { maxAgeMs: this.call.options.maxAgeMs && 1 });
  }

  /** Set if the whole site has closed, or no page has been read yet. `url` is the page for a person to clear. */
  async #closureOf(found: Visit): Promise<{ url?: string } | undefined> {
    if (!this.mayBeClosed(found) || found.endedAt < this.#openAt) return undefined;
    const { state } = this;
    const probe = await this.probe();
    if (!state || !probe) return { url: found.entry.url };
    if (probe.wall) return { url: state.url };
    const lostSignOut =
      state.offersSignOut &&
      (probe.page ? !hasSignOut(probe.page) : [401, 404].includes(probe.error?.status ?? 0));
    // "Sign out" is often in a closed menu. The end of the session then shows as the same notice at both URLs.
    const isSameNotice =
      probe.page && isNotice(probe.page) && probe.page.document.text === found.page?.document.text;
    const isSameRedirect = redirectOf(probe) !== undefined && redirectOf(probe) === redirectOf(found);
    if (lostSignOut || isSameNotice || isSameRedirect)
      return { url: found.wall ? found.entry.url : (signInLinkOf(found.page) ?? signInLinkOf(probe.page)) };
    this.#openAt = probe.beganAt;
    return undefined;
  }
}

function hasSignOut({ document }: LoadedPage): boolean {
  return document.links?.some(offersSignOut) ?? false;
}

/** Where a visit ended, if that is another page than the one asked for. */
function redirectOf({ entry, page }: Visit): string | undefined {
  const key = page && looseKeyOf(new URL(page.url));
  return key === looseKeyOf(new URL(entry.url)) ? undefined : key;
}

function isShort({ document }: LoadedPage): boolean {
  return document.text.length <= NOTICE_LENGTH;
}

function isNotice(page: LoadedPage): boolean {
  return isShort(page) && !hasSignOut(page) && signInLinkOf(page) !== undefined;
}

/** The page's link to its own site's sign-in page, known by its path or else, in many languages, by its text. */
function signInLinkOf(page: LoadedPage | undefined): string | undefined {
  if (!page) return undefined;
  const own = `${new URL(page.url).origin}/`;
  const links = page.document.links?.filter(({ url }) => url.startsWith(own)) ?? [];
  const saysSignIn = (text: string): boolean =>
    text.length < 20 && SIGN_IN.test(text) && !SIGN_OUT.test(text);
  return (links.find(({ url }) => isSignInUrl(new URL(url))) ?? links.find(({ text }) => saysSignIn(text)))
    ?.url;
}

function stillClosed({ entry, wall: action = "login" }: Visit): SearchwrightError {
  const { host, origin } = new URL(entry.url);
  const fact = action === "login" ? `The session at ${host} has ended.` : `${host} still asks for a CAPTCHA.`;
  const advice = [`clear it once with web.login() or \`searchwright login ${origin}\``];
  return createError("blocked", fact, advice, { action });
}
