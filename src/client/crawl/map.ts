import { isSearchwrightError, type SearchwrightError } from "../../core/errors.js";
import type { Entry } from "./frontier.js";
import { SITE_LIMITS } from "./limits.js";
import type { NewLink } from "./link-filter.js";
import type { ListedPages } from "./listed-pages.js";
import type { SiteCall } from "./site-call.js";
import { type Step, Traversal } from "./traversal.js";
import type { MapAnswer, SiteUrl } from "./types.js";
import { isDocumentFile, keyOf } from "./urls.js";

/** Lists a site's URLs. It loads the start page, and after that only pages that no sitemap lists. */
export class Mapper {
  readonly #traversal: Traversal;
  /** By key, in the order in which they were found. */
  readonly #found = new Map<string, SiteUrl & Pick<Entry, "score" | "sameAs">>();
  #listed?: ListedPages;
  #start?: { url: string; error?: SearchwrightError };
  #failures = 0;

  constructor(
    private readonly call: SiteCall,
    private readonly maxLoads: number = SITE_LIMITS.mapLoads,
  ) {
    this.#traversal = new Traversal(call);
  }

  async map(): Promise<MapAnswer> {
    const { call } = this;
    try {
      call.signal.throwIfAborted();
      await this.#walk();
    } catch (error) {
      if (this.#found.size === 0) throw error;
      const isSiteFailure =
        isSearchwrightError(error) &&
        error.code !== "invalid_input" &&
        !error.resumeToken &&
        !call.signal.aborted;
      if (isSiteFailure) call.report.warn(`Stopped early. ${error.message}`);
      else if (!call.reportTimeUp()) throw error;
    } finally {
      call.end();
    }
    if (this.#found.size === 0 && this.#start?.error) throw this.#start.error;
    const all = [...this.#found.values()].filter(
      ({ sameAs }) => !sameAs?.some((key) => this.#found.has(key)),
    );
    all.sort((a, b) => (b.score ?? 0) - (a.score ?? 0));
    if (all.length > call.limit) call.report.warn(this.#overLimit);
    if (this.#failures > 0) {
      call.report.warn(`${this.#failures} of the pages could not be read, so their links are missing.`);
    }
    const urls = all.slice(0, call.limit).map(({ url, title }) => {
      const lastModified = this.#listed?.pages.get(keyOf(new URL(url)))?.lastModified;
      return { url, ...(title && { title }), ...(lastModified && { lastModified }) };
    });
    return { kind: "map", url: this.#start?.url ?? call.url.href, urls, ...call.report.snapshot() };
  }

  get #overLimit(): string {
    return `Stopped at the limit of ${this.call.limit} URLs, and the site may have more.`;
  }

  async #walk(): Promise<void> {
    const { limit, query, report } = this.call;
    const traversal = this.#traversal;
    await traversal.begin();
    for (let loads = 0; traversal.queued > 0; ) {
      // With a query the best URLs may not be the first, but a few times as many are enough to choose from.
      if (this.#found.size >= limit * (query ? 5 : 1) && loads > 0) return report.warn(this.#overLimit);
      if (loads >= this.maxLoads) {
        return report.warn(
          `Stopped after loading ${loads} pages. The links of ${traversal.queued} more were not read.`,
        );
      }
      const step = await traversal.next(this.maxLoads - loads);
      if (!step) return;
      if (!step.skipped) loads++;
      this.#note(step);
      const listed = this.#start ? undefined : await this.#list(step);
      for (const link of await traversal.linksOf(step, listed)) this.#add(link);
    }
  }

  async #list({ url, error }: Step): Promise<ListedPages> {
    this.#start = { url, error };
    this.#listed = await this.#traversal.list();
    return this.#listed;
  }

  /** Puts what a load has shown in place of what its link said. */
  #note({ entry, url, page, error, isRow }: Step): void {
    const [asked, found] = [keyOf(new URL(entry.url)), keyOf(new URL(url))];
    const isGone = error?.status === 404 || error?.status === 410;
    if (error && !isGone) this.#failures++;
    if (!isRow || isGone || asked !== found) this.#found.delete(asked);
    if (!isRow || error) return;
    const title = page?.document.title || this.#found.get(found)?.title;
    this.#found.set(found, { url, title, score: entry.score });
  }

  #add({ key, text, entry }: NewLink): void {
    const { url, score, sameAs, mayAct, depth } = entry;
    const listed = this.#listed?.pages.get(key);
    if (listed || !mayAct) this.#found.set(key, { url, title: listed?.title ?? text, score, sameAs });
    const mayHaveLinks = !sameAs && depth < this.call.maxDepth && !isDocumentFile(new URL(url));
    if (!(listed && this.#listed?.hasSitemap) && (mayHaveLinks || mayAct)) this.#traversal.add(entry);
  }
}
