import { createError } from "../../core/advice.js";
import type { LoadedPage } from "../fetch/load/types.js";
import { offersSignOut } from "./action-links.js";
import type { Entry } from "./frontier.js";
import type { SiteCall } from "./site-call.js";
import type { Visit, VisitOptions } from "./visit.js";

/** What the pages so far say about the visitor. */
export interface SignInState {
  /** A page that could be read: the last that offered to sign out, or else the last of all. */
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

  /** Whether the visitor may be signed in: a page offered to sign out, or every page came through a browser. */
  get mayBeSignedIn(): boolean {
    return !this.state?.isPublic || this.state.offersSignOut;
  }

  notePage(page: LoadedPage): void {
    const { state } = this;
    const isPlain = this.call.parts.options.drivers.some(
      ({ name, scripts }) => name === page.driver && !scripts,
    );
    const offers = hasSignOut(page);
    const probe = state?.offersSignOut && !offers ? state : { url: page.url, offersSignOut: offers };
    this.state = { ...probe, isPublic: isPlain || Boolean(state?.isPublic) };
  }

  /** Loads a page again that could be read before, if there is one. */
  probe(): Promise<Visit> | undefined {
    return this.state && this.load({ url: this.state.url, depth: 0 }, { maxAgeMs: 0 });
  }

  /** Gets past the wall of a visit, or else turns the wall into that page's error. */
  async pass(walled: Visit): Promise<Visit> {
    let current = walled.beganAt < this.#clearedAt ? await this.load(walled.entry) : walled;
    const closed = current.wall && (await this.#closedPage(current));
    if (closed) {
      try {
        await this.call.askPerson(closed);
      } finally {
        // If the call pauses here, the person acts before it goes on.
        this.#clearedAt = performance.now();
      }
      current = await this.load(walled.entry);
    }
    const { wall: action, entry } = current;
    if (!action) return current;
    const fact = `${entry.url} asks for a ${action === "login" ? "sign-in" : "CAPTCHA"}.`;
    const advice = ["fetch the page alone to let a person act"];
    return { ...current, error: createError("action_required", fact, advice, { action }) };
  }

  /** The URL for a person to clear, if the session has ended or no page has been read yet. */
  async #closedPage(walled: Visit): Promise<string | undefined> {
    if (walled.endedAt < this.#openAt) return undefined;
    const { state } = this;
    const probe = await this.probe();
    if (!state || !probe) return walled.entry.url;
    if (probe.wall) return state.url;
    if (state.offersSignOut && probe.page && !hasSignOut(probe.page)) return walled.entry.url;
    this.#openAt = probe.beganAt;
    return undefined;
  }
}

function hasSignOut({ document }: LoadedPage): boolean {
  return document.links?.some(offersSignOut) ?? false;
}
