import { isLoginPath } from "../../content/walls/login.js";
import type { FetchAnswer } from "../../core/answers.js";
import type { LoadedPage } from "../fetch/load/types.js";
import { actionRisk, isSignInUrl } from "./action-links.js";
import { identityOf } from "./duplicates.js";
import type { Entry } from "./frontier.js";
import { Hosts } from "./hosts.js";
import { LinkFilter, type NewLink } from "./link-filter.js";
import { ListedPages } from "./listed-pages.js";
import { OutageCheck } from "./outage.js";
import { LoadQueue } from "./queue.js";
import { rootOf, Scope } from "./scope.js";
import { SignIn } from "./sign-in.js";
import type { SiteCall } from "./site-call.js";
import type { SavedCrawl } from "./state-file.js";
import type { SkipReason } from "./types.js";
import { cleanUrl, keyOf, looseKeyOf } from "./urls.js";
import { type Visit, type VisitOptions, visit } from "./visit.js";

/** A visit, and what was decided about it. */
export interface Step extends Visit {
  /** Whether it is a page or an error of its own, and not skipped or put off. */
  isRow: boolean;
  /** The keys under which its page now counts as read. */
  keys: string[];
  /** Set when it waits for its canonical URL, which is read in its place if it can be. */
  canonical?: URL;
}

/** The walk through a site that `map` and `crawl` share. The caller decides which links are queued. */
export class Traversal {
  readonly signIn: SignIn;
  /** Set by the start page, whose redirects and links decide the root. */
  #site?: { scope: Scope; filter: LinkFilter };
  readonly #hosts: Hosts;
  readonly #queue: LoadQueue<Visit>;
  readonly #outage = new OutageCheck(() => this.signIn.probe());
  readonly #read = new Set<string>();
  /** The visit at which the call has paused for a person. */
  #paused?: Visit;
  #loaded = 0;

  constructor(
    private readonly call: SiteCall,
    private readonly present?: (page: LoadedPage) => Promise<FetchAnswer>,
  ) {
    const { maxFetchTabs, maxFetchTabsPerHost } = call.parts.options;
    // Spare loads keep the tabs busy behind a slow page. With a query they would get ahead of better links.
    const factor = call.query ? 1 : 2;
    const ahead = { perHost: maxFetchTabsPerHost * factor, inAll: maxFetchTabs * factor };
    this.#hosts = new Hosts(call);
    this.#queue = new LoadQueue((entry) => this.#load(entry), ahead);
    this.signIn = new SignIn(call, (entry, options) => this.#visit(entry, options));
  }

  get queued(): number {
    return this.#queue.size + (this.#paused ? 1 : 0);
  }

  get root(): string {
    return this.#started.scope.root.href;
  }

  get #started(): { scope: Scope; filter: LinkFilter } {
    if (!this.#site) throw new Error("The start page has not been visited.");
    return this.#site;
  }

  /** Queues the start URL, or else what an earlier run left, as far as robots.txt still allows it. */
  async begin(saved?: SavedCrawl): Promise<void> {
    if (!saved) {
      await this.#hosts.checkStart(this.call.url);
      return this.add({ url: this.call.url.href, depth: 0 });
    }
    const { scope, filter } = this.#startAt(saved.root);
    this.signIn.state = saved.signIn;
    for (const key of saved.read) this.#read.add(key);
    for (const key of [...saved.read, ...saved.known]) filter.known.add(key);
    const pending = saved.pending.filter(({ url }) => scope.resolve(url));
    // If robots.txt cannot be read now, the run must fail and keep its state, not skip every URL.
    await this.#hosts.checkOrigin(scope.root.origin);
    const refusals = await this.#hosts.refusals(pending.map(({ url }) => new URL(url)));
    for (const [index, entry] of pending.entries()) {
      const refusal = refusals[index];
      if (refusal) this.call.report.skip(entry.url, refusal);
      else this.add(entry);
    }
  }

  add(entry: Entry): void {
    this.#queue.add(entry);
  }

  /** The next step, with at most `wanted` loads under way. After `action_required` it can be called again. */
  async next(wanted: number): Promise<Step | undefined> {
    let found = this.#paused ?? (await this.#queue.next(wanted));
    if (!found) return undefined;
    if (this.signIn.mayBeClosed(found) && !found.entry.mayAct) {
      this.#paused = found;
      found = await this.signIn.pass(found);
      this.#paused = undefined;
    }
    const isStartHost = !this.#site || new URL(found.entry.url).origin === this.#site.scope.root.origin;
    if (isStartHost) await this.#outage.note(found);
    const step = await this.#toStep(found);
    if (step.page) this.signIn.notePage(step.page);
    if (!step.skipped)
      this.call.options.onProgress?.({ url: step.url, loaded: ++this.#loaded, queued: this.queued });
    return step;
  }

  /** Reads the site's sitemaps and llms.txt, unless the options say otherwise. */
  async list(): Promise<ListedPages> {
    const listed = new ListedPages(this.call, this.#hosts, this.#started.scope);
    if (this.call.readsSitemaps) await listed.read();
    return listed;
  }

  /** The new links of a step's page, then those of `listed`. */
  async linksOf({ page, entry, canonical }: Step, listed?: ListedPages): Promise<NewLink[]> {
    const links = [
      ...(canonical ? [{ url: canonical.href, text: page?.document.title ?? "" }] : []),
      ...(page?.document.links ?? []),
      ...(page?.document.namedPages ?? []).map((url) => ({ url, text: "" })),
      ...[...(listed?.pages.values() ?? [])].map(({ url, title = "" }) => ({ url, text: title })),
    ];
    return this.#started.filter.accept(links, entry, listed?.pages);
  }

  #startAt(root: string): { scope: Scope; filter: LinkFilter } {
    const scope = new Scope(root, this.call.options);
    this.#site = { scope, filter: new LinkFilter(this.call, this.#hosts, scope) };
    return this.#site;
  }

  #visit(entry: Entry, options?: VisitOptions): Promise<Visit> {
    const redirectRefusal = (url: string): Promise<SkipReason | undefined> =>
      this.#redirectRefusal(entry, url);
    return visit(this.call, this.#hosts, entry, { present: this.present, redirectRefusal, ...options });
  }

  /** Only plain HTTP asks this before it follows a redirect. `#toStep` checks where any driver has ended. */
  async #redirectRefusal(entry: Entry, target: string): Promise<SkipReason | undefined> {
    const [from, to] = [new URL(entry.url), new URL(target)];
    // A redirect to a sign-in page must be followed, to learn that the page has a wall.
    if (!this.#site || isSignInUrl(to)) return undefined;
    const mayAct = entry.mayAct || this.call.options.followActionLinks || looseKeyOf(to) === looseKeyOf(from);
    if (!mayAct && actionRisk(to, "", false) === "certain") return "action_link";
    const url = this.#site.scope.resolve(target);
    if (!url) return isLoginPath(target) ? undefined : "redirected_out";
    // Another host's robots.txt may have to be downloaded, which could wait for the tab that this load holds.
    return url.origin === from.origin ? (await this.#hosts.refusals([url]))[0] : undefined;
  }

  async #load(entry: Entry): Promise<Visit> {
    const unsent = (skipped: SkipReason): Visit => ({
      entry,
      url: entry.url,
      beganAt: 0,
      endedAt: 0,
      skipped,
    });
    if (this.#isRead([keyOf(new URL(entry.url)), ...(entry.sameAs ?? [])])) return unsent("duplicate");
    if (!entry.mayAct) return this.#visit(entry);
    const driver = this.call.parts.options.drivers.find(({ scripts }) => !scripts);
    return driver && !this.signIn.mayBeSignedIn ? this.#visit(entry, { driver }) : unsent("action_link");
  }

  #isRead(keys: string[]): boolean {
    return keys.some((key) => this.#read.has(key));
  }

  async #toStep(found: Visit): Promise<Step> {
    const { entry, page, error } = found;
    const skip = (reason: SkipReason, rest?: Partial<Step>): Step => {
      this.call.report.skip(entry.url, reason);
      return { ...found, isRow: false, keys: [], ...rest };
    };
    if (found.skipped) return skip(found.skipped);
    if (found.wall && entry.mayAct) return skip("action_link");
    const isStart = !this.#site;
    const { scope, filter } = this.#site ?? (await this.#startFrom(found));
    const url = scope.resolve(found.url);
    if (isStart) filter.known.add(keyOf(new URL(entry.url))).add(keyOf(cleanUrl(found.url)));
    // A start page outside `includePaths` is read only for its links.
    if (!url && isStart) return { ...found, isRow: Boolean(error), keys: [] };
    if (!url && !found.wall) return skip("redirected_out", { page: undefined });
    if (!url || !page || error) return { ...found, url: entry.url, isRow: true, keys: [] };
    const [refusal] = url.href === entry.url ? [] : await this.#hosts.refusals([url]);
    if (refusal) return skip(refusal, { page: undefined });

    const { keys, canonical } = identityOf(page, url, scope);
    if (this.#isRead([...keys, ...(canonical ? [keyOf(canonical)] : [])])) return skip("duplicate");
    const waits = canonical && !entry.sameAs && !isStart;
    if (waits) return { ...found, isRow: false, keys: [], canonical };
    if (canonical && isStart) keys.push(keyOf(canonical));
    for (const key of keys) this.#read.add(key);
    filter.known.add(keyOf(url));
    return { ...found, url: url.href, isRow: true, keys };
  }

  async #startFrom({ url, page }: Visit): Promise<{ scope: Scope; filter: LinkFilter }> {
    const found = page ? cleanUrl(url) : this.call.url;
    if (found.href !== this.call.url.href) await this.#hosts.checkStart(found);
    const links = page?.document.links?.map((link) => link.url) ?? [];
    return this.#startAt(rootOf(this.call.url, found, links));
  }
}
