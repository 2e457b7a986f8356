import type { FetchAnswer } from "../../core/answers.js";
import { isSearchwrightError } from "../../core/errors.js";
import type { LoadedPage } from "../fetch/load/types.js";
import { pageErrorOf } from "../fetch/many-pages.js";
import { mayBeOutage } from "./outage.js";
import type { SiteCall } from "./site-call.js";
import { StateFile } from "./state-file.js";
import { type Step, Traversal } from "./traversal.js";
import type { Crawl, CrawlRow, CrawlSummary } from "./types.js";
import { keyOf } from "./urls.js";

/** How many more loads than `limit` may give no row, as on a site that has one page at endless URLs. */
const SPARE_LOADS = 100;

/** The iterator of a crawl. It is a class because a generator could not go on after `action_required`. */
export class Crawler implements Crawl {
  readonly #call: SiteCall;
  readonly #traversal: Traversal;
  readonly #state: StateFile | undefined;
  readonly #counts = { pages: 0, errors: 0, resumed: 0 };
  #wastedLoads = 0;
  #savedWarnings = 0;
  #stage: "new" | "running" | "ended" = "new";
  /** The step whose row the reader has. Its links are queued, and it is saved, when the reader asks for more. */
  #current?: Step;
  #lastNext: Promise<unknown> = Promise.resolve();

  constructor(call: SiteCall) {
    const { stateFile } = call.options;
    this.#call = call;
    this.#traversal = new Traversal(call, (page) => this.#present(page));
    this.#state = stateFile === undefined ? undefined : new StateFile(stateFile, call);
  }

  get summary(): CrawlSummary {
    return { ...this.#counts, queued: this.#traversal.queued, ...this.#call.report.snapshot() };
  }

  get #rows(): number {
    return this.#counts.pages + this.#counts.errors + this.#counts.resumed;
  }

  [Symbol.asyncIterator](): this {
    return this;
  }

  next(): Promise<IteratorResult<CrawlRow, undefined>> {
    const result = this.#lastNext.then(async (): Promise<IteratorResult<CrawlRow, undefined>> => {
      const row =
        this.#stage === "ended" ? undefined : await this.#nextRow().catch((error) => this.#fail(error));
      return row ? { value: row, done: false } : this.return();
    });
    this.#lastNext = result.catch(() => {});
    return result;
  }

  async return(): Promise<IteratorResult<CrawlRow, undefined>> {
    this.#end();
    return { value: undefined, done: true };
  }

  #end(): void {
    this.#stage = "ended";
    this.#current = undefined;
    this.#call.end();
  }

  #fail(error: unknown): undefined {
    if (this.#stage === "ended" || (this.#rows > 0 && this.#call.reportTimeUp())) return undefined;
    if (!isSearchwrightError(error, "action_required")) this.#end();
    throw error;
  }

  async #nextRow(): Promise<CrawlRow | undefined> {
    const { limit, report, signal } = this.#call;
    if (this.#stage === "new") {
      this.#stage = "running";
      signal.throwIfAborted();
      const saved = await this.#state?.open();
      this.#counts.resumed = saved?.rows ?? 0;
      await this.#traversal.begin(saved);
    }
    for (;;) {
      if (this.#current) await this.#finish(this.#current);
      this.#current = undefined;
      signal.throwIfAborted();
      const { queued } = this.#traversal;
      if (queued === 0) break;
      if (this.#rows >= limit || this.#wastedLoads >= limit + SPARE_LOADS) {
        const reached =
          this.#rows >= limit ? `the limit of ${limit} pages` : `${this.#wastedLoads} URLs with no new page`;
        report.warn(`Stopped at ${reached}, with ${queued} more known.`);
        break;
      }
      const step = await this.#traversal.next(limit - this.#rows);
      this.#current = step;
      if (step?.isRow) return this.#rowOf(step);
      if (!step?.skipped) this.#wastedLoads++;
    }
    await this.#state?.remove();
    return undefined;
  }

  #rowOf({ url, entry: { depth }, answer, error }: Step): CrawlRow {
    this.#counts[error ? "errors" : "pages"]++;
    return error ? { url, depth, error: pageErrorOf(error) } : { url, depth, page: answer };
  }

  async #finish(step: Step): Promise<void> {
    const { entry, canonical, keys, isRow, error } = step;
    const traversal = this.#traversal;
    const isStart = entry.depth === 0;
    const listed = isStart && this.#rows < this.#call.limit ? await traversal.list() : undefined;
    const queued = (await traversal.linksOf(step, listed)).map((link) => link.entry);
    if (canonical) queued.push({ ...entry, sameAs: [keyOf(canonical)] });
    for (const each of queued) traversal.add(each);

    const comesAgain = error !== undefined && mayBeOutage(error);
    const { warnings } = this.#call.report;
    const fresh = warnings.slice(this.#savedWarnings).filter(({ code }) => code === "partial");
    this.#savedWarnings = warnings.length;
    await this.#state?.append(traversal.root, {
      ...(!comesAgain && { done: entry.url, isRow }),
      keys,
      queued: isStart && comesAgain ? [entry, ...queued] : queued,
      signIn: traversal.signIn.state,
      ...(fresh.length > 0 && { warnings: fresh.map(({ message }) => message) }),
    });
  }

  async #present(page: LoadedPage): Promise<FetchAnswer> {
    const { options, parts, query } = this.#call;
    const { format, include, linkUrls, redact, maxTokens } = options;
    const budget = maxTokens ? { maxTokens, query } : { maxTokens: Number.MAX_SAFE_INTEGER };
    const presentation = { format, include, linkUrls, redact, ...budget };
    const [answer] = await parts.fetcher.presenter.present([page], presentation, this.#call.request());
    return answer as FetchAnswer;
  }
}
