import type { ListedPage } from "../../content/site/lists.js";
import type { PageLink } from "../../core/page-fields.js";
import { abortable } from "../../core/util/time.js";
import { nextTurn } from "../../core/util/turns.js";
import { actionRisk } from "./action-links.js";
import type { Entry } from "./frontier.js";
import type { Hosts } from "./hosts.js";
import { SITE_LIMITS } from "./limits.js";
import type { Scope } from "./scope.js";
import type { SiteCall } from "./site-call.js";
import { hasRepeatingPath, htmlKeysOf, isUnreadableFile, keyOf } from "./urls.js";

/** Links are checked in batches of this size, and other work can run in between. */
const BATCH = 500;
/** How much of a link's score comes from the page that has it. */
const PARENT_WEIGHT = 0.25;

/** A link that has passed every rule, and was not known before. */
export interface NewLink {
  key: string;
  text: string;
  entry: Entry;
}

/** Picks the links that are to be followed, each only once, and reports those in scope that are not. */
export class LinkFilter {
  /** The keys of all URLs that were accepted or skipped. */
  readonly known = new Set<string>();

  constructor(
    private readonly call: SiteCall,
    private readonly hosts: Hosts,
    private readonly scope: Scope,
  ) {}

  /** `listed` has the keys of the pages that the site's sitemaps or llms.txt name. */
  async accept(links: PageLink[], parent: Entry, listed?: Map<string, ListedPage>): Promise<NewLink[]> {
    const accepted: NewLink[] = [];
    for (let start = 0; start < links.length; start += BATCH) {
      if (start > 0) await nextTurn();
      const fresh = links
        .slice(start, start + BATCH)
        .flatMap((link) => this.#check(link, parent, listed) ?? []);
      accepted.push(...(await this.#scored(await this.#allowed(fresh), parent)));
    }
    return accepted;
  }

  #check(link: PageLink, parent: Entry, listed?: Map<string, ListedPage>): NewLink | undefined {
    const { report, options, limit, maxDepth } = this.call;
    const [href = "", fragment] = link.url.split("#", 2);
    // Most links are known, and are spelled as their keys, so they need no parsing.
    const url = this.known.has(href) ? undefined : this.scope.resolve(href);
    const key = url && keyOf(url);
    if (!key || this.known.has(key)) return undefined;
    const mostKnown = Math.max(SITE_LIMITS.knownUrls, limit * 2);
    if (parent.depth >= maxDepth)
      return void report.warn(`Links beyond the depth limit of ${maxDepth} were left out.`);
    if (this.known.size >= mostKnown)
      return void report.warn(`Links beyond the first ${mostKnown} were left out.`);
    this.known.add(key);

    // The text of a link to a section names that section, not the page.
    const text = fragment && !options.query ? "" : link.text;
    const risk = options.followActionLinks
      ? undefined
      : actionRisk(url, fragment ? "" : text, listed?.has(key) ?? false);
    if (risk === "certain") return void report.skip(url.href, "action_link");
    if (isUnreadableFile(url)) return void report.skip(url.href, "file_type");
    if (hasRepeatingPath(url)) return void report.skip(url.href, "repeating_path");
    const sameAs = htmlKeysOf(url);
    const entry = {
      url: url.href,
      depth: parent.depth + 1,
      ...(risk && { mayAct: true as const }),
      ...(sameAs && { sameAs }),
    };
    return { key, text, entry };
  }

  async #allowed(links: NewLink[]): Promise<NewLink[]> {
    const { report, options, signal } = this.call;
    const refusals = await this.hosts.refusals(links.map(({ entry }) => new URL(entry.url)));
    const allowed: NewLink[] = [];
    for (const [index, link] of links.entries()) {
      const { url, depth } = link.entry;
      const refusal = refusals[index];
      if (refusal) report.skip(url, refusal);
      else if (
        !options.filter ||
        (await abortable(Promise.resolve(options.filter({ url, depth })), signal))
      ) {
        allowed.push(link);
      }
    }
    return allowed;
  }

  async #scored(links: NewLink[], parent: Entry): Promise<NewLink[]> {
    const { query, parts, signal } = this.call;
    if (!query || links.length === 0) return links;
    const input = { query, links: links.map(({ entry, text }) => ({ url: entry.url, text })) };
    const scores = await parts.workers.run("scoreLinks", input, signal);
    return links.map((link, index) => {
      const score = (scores[index] ?? 0) * (1 - PARENT_WEIGHT) + (parent.score ?? 0) * PARENT_WEIGHT;
      return { ...link, entry: { ...link.entry, score } };
    });
  }
}
