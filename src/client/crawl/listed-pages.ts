import type { ListedPage, UrlList } from "../../content/site/lists.js";
import { isSearchwrightError } from "../../core/errors.js";
import { nextTurn } from "../../core/util/turns.js";
import { webUrl } from "../../core/util/urls.js";
import type { Hosts } from "./hosts.js";
import { SITE_LIMITS } from "./limits.js";
import type { Scope } from "./scope.js";
import type { SiteCall } from "./site-call.js";
import { keyOf } from "./urls.js";

const READERS = { readSitemap: SITE_LIMITS.sitemapBytes, readLlmsTxt: SITE_LIMITS.llmsTxtBytes };

/** The pages in scope that a site lists in its sitemaps and llms.txt. */
export class ListedPages {
  /** By key, in the order of the files. */
  readonly pages = new Map<string, ListedPage>();
  /** Whether a sitemap has pages in scope. An llms.txt is only a selection. */
  hasSitemap = false;
  readonly #requested = new Set<string>();

  constructor(
    private readonly call: SiteCall,
    private readonly hosts: Hosts,
    private readonly scope: Scope,
  ) {}

  async read(): Promise<void> {
    const { root } = this.scope;
    await this.#readSitemaps(await this.hosts.sitemapsOf(root.origin));
    for (const url of await this.#usualPlaces("sitemap.xml")) {
      if (this.pages.size === 0) await this.#readSitemaps([url], true);
    }
    this.hasSitemap = this.pages.size > 0;
    for (const url of await this.#usualPlaces("llms.txt")) {
      if ((await this.#readFile("readLlmsTxt", url, true))?.pages.length) break;
    }
  }

  /** The file in the root's folder and at the top of the site, where robots.txt allows it. */
  async #usualPlaces(name: string): Promise<string[]> {
    const urls = [name, `/${name}`].map((path) => new URL(path, this.scope.root));
    const refusals = await this.hosts.refusals(urls);
    return urls.filter((_, index) => !refusals[index]).map(({ href }) => href);
  }

  async #readSitemaps(first: string[], isGuess = false): Promise<void> {
    const { limit, query, report } = this.call;
    const wanted = Math.max(limit, query ? SITE_LIMITS.knownUrls / 2 : 0);
    const queue = new Set(this.#nearestFirst(first));
    for (const url of queue) {
      if (this.#requested.has(url)) continue;
      if (this.pages.size > wanted || this.#requested.size >= SITE_LIMITS.sitemapFiles) {
        const reached = this.pages.size > wanted ? `${wanted} URLs` : `${SITE_LIMITS.sitemapFiles} files`;
        return report.warn(`Sitemaps were read only up to the limit of ${reached}.`);
      }
      const list = await this.#readFile("readSitemap", url, isGuess && first.includes(url));
      for (const inner of this.#nearestFirst(list?.sitemaps ?? [])) queue.add(inner);
    }
  }

  /** Sitemaps that have the root's folder in their URL come first, because the limit may cut off the others. */
  #nearestFirst(urls: string[]): string[] {
    const { root } = this.scope;
    const name = root.pathname.split("/")[1] ?? "";
    const sorted = [
      ...urls.filter((url) => url.includes(name)),
      ...urls.filter((url) => !url.includes(name)),
    ];
    return sorted.slice(0, SITE_LIMITS.sitemapFiles + 1).flatMap((url) => webUrl(url, root)?.href ?? []);
  }

  /** A file that cannot be read is a warning, unless the site never said that it exists. */
  async #readFile(job: keyof typeof READERS, url: string, isGuess: boolean): Promise<UrlList | undefined> {
    const { parts, report, signal } = this.call;
    if (this.#requested.has(url)) return undefined;
    this.#requested.add(url);
    const unread = (why: string): undefined =>
      void report.warn(`The list of pages at ${url} was not read: ${why}`);
    try {
      const file = await this.hosts.download(new URL(url), READERS[job]);
      if (file.kind !== "file") {
        return isGuess && file.status < 500 ? undefined : unread(`It answered with HTTP ${file.status}.`);
      }
      const list = await parts.workers.run(job, file, signal);
      if (list.truncated)
        report.warn(`The list of pages at ${url} is too large, and only its start was read.`);
      await this.#add(list.pages);
      return list;
    } catch (error) {
      signal.throwIfAborted();
      if (!isSearchwrightError(error)) throw error;
      return unread(error.message);
    }
  }

  async #add(pages: ListedPage[]): Promise<void> {
    for (const [index, page] of pages.entries()) {
      if (index % 1000 === 999) await nextTurn();
      const url = this.scope.resolve(page.url);
      if (url) this.pages.set(keyOf(url), { ...page, ...this.pages.get(keyOf(url)) });
    }
  }
}
