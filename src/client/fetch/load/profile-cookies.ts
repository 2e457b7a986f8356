import { LRUCache } from "lru-cache";
import type { Driver } from "../../../core/driver.js";
import { abortable } from "../../../core/util/time.js";
import type { Call } from "../../call.js";

/** How long an answer holds while the browser is closed. Only another process can change its cookies then. */
const TRUST_MS = 600_000;

interface HostCookies {
  /** The digest of cookies that the host gave to `auto`'s own visits, when nobody was signed in. */
  anonymous: string;
  ownVisits: number;
  last?: { hasCookies: boolean; at: number };
}

/**
 * Tells whether the browser's profile has cookies for a page, and so may be signed in. Cookies that a host set
 * while `auto` checked it do not count, or else one check would send most sites to the browser for good.
 */
export class ProfileCookies {
  readonly #hosts = new LRUCache<string, HostCookies>({ max: 1000 });

  constructor(
    private readonly browser: Driver,
    private readonly stateDir: string,
  ) {}

  async has(url: string, call: Call): Promise<boolean> {
    const host = this.#hostOf(url);
    if (host.ownVisits > 0) return false;
    const trusted = host.last && performance.now() - host.last.at < TRUST_MS ? host.last : undefined;
    const before = host.anonymous;
    const digest = await this.#digest(url, !trusted, call);
    // A browser that was asked to start and did not answer may have any cookies.
    if (digest === undefined) return trusted?.hasCookies ?? this.browser.cookieDigest !== undefined;
    if (host.ownVisits > 0) return false;
    const hasCookies = ![before, host.anonymous, ""].includes(digest);
    host.last = { hasCookies, at: performance.now() };
    return hasCookies;
  }

  /** Runs a browser load of a page for which `has` was false, and notes the cookies that it leaves. */
  async anonymously<T>(url: string, call: Call, visit: () => Promise<T>): Promise<T> {
    const host = this.#hostOf(url);
    host.ownVisits++;
    try {
      return await visit();
    } finally {
      host.anonymous = (await this.#digest(url, false, call).catch(() => undefined)) ?? host.anonymous;
      host.ownVisits--;
    }
  }

  /** From now on every cookie for the host counts, since a person or a link may sign in with it. */
  forget(url: string): void {
    this.#hosts.delete(new URL(url).host);
  }

  async #digest(url: string, launch: boolean, { budget, signal }: Call): Promise<string | undefined> {
    const { browser, stateDir } = this;
    return budget.run(`Fetching ${url}`, signal, async ({ signal }) =>
      abortable(Promise.resolve(browser.cookieDigest?.(url, { stateDir, launch, signal })), signal),
    );
  }

  #hostOf(url: string): HostCookies {
    const { host } = new URL(url);
    const known = this.#hosts.get(host) ?? { anonymous: "", ownVisits: 0 };
    this.#hosts.set(host, known);
    return known;
  }
}
