import { hash, randomUUID } from "node:crypto";
import { hostname } from "node:os";
import { LRUCache } from "lru-cache";
import type { Warning } from "../../../core/answers.js";
import type { Driver } from "../../../core/driver.js";
import { messageOf } from "../../../core/errors.js";
import type { StoreContext } from "../../../core/store.js";
import { abortable, MAX_TIMER_MS, withTimeout } from "../../../core/util/time.js";
import { createGuard } from "../../../network/guard.js";
import type { Call } from "../../call.js";
import { profileOf } from "../../cooldown-scope.js";
import type { ResolvedOptions } from "../../resolved-options.js";
import {
  type CachedPage,
  type CacheEntry,
  formatEntry,
  KEY_PREFIX,
  packPage,
  parseEntry,
  unpackPage,
} from "./cache-entry.js";
import { autoDrivers } from "./escalating.js";
import type { LoadOutcome, PageLoader, PageOutcome, PageRequest } from "./types.js";

/** A stale copy is kept this long, for revalidation and for calls that accept an older one. */
const KEEP_MS = 86_400_000;
const MAX_UNPACKED_BYTES = 32 * 2 ** 20;
/** A user's store may hang, and the page can be loaded without it. */
const STORE_TIMEOUT_MS = 3000;

/** Identifies the cookies of each driver that keeps them in memory. */
const sessions = new WeakMap<Driver, string>();

/** Keeps pages in the client's store, for requests with `maxAgeMs`. Other requests do not touch the store. */
export class PageCache {
  readonly #options: ResolvedOptions;
  readonly #load: PageLoader;
  /** By entry id. A repeated hit gives the same document object, so the presenter can reuse its index. */
  readonly #unpacked = new LRUCache<string, CachedPage>({ maxSize: MAX_UNPACKED_BYTES });

  constructor(options: ResolvedOptions, load: PageLoader) {
    this.#options = options;
    this.#load = load;
  }

  readonly load: PageLoader = async (request, call) => {
    if (!request.maxAgeMs || request.linkOf) return this.#load(request, call);
    const warnings: Warning[] = [];
    const outcome = await this.#loadCached(request, request.maxAgeMs, call, {
      warn: (warning) => void (warnings.some(({ code }) => code === warning.code) || warnings.push(warning)),
    });
    if (outcome.kind === "page") outcome.page.warnings = [...outcome.page.warnings, ...warnings];
    return outcome;
  };

  async #loadCached(
    request: PageRequest,
    maxAgeMs: number,
    call: Call,
    context: StoreContext,
  ): Promise<LoadOutcome> {
    const { store } = this.#options;
    const key = await call.budget.run(`Fetching ${request.url}`, call.signal, ({ signal }) =>
      this.#keyOf(request, signal),
    );
    const session = await this.#sessionAt(request.url, request, call);
    const write = (entry: () => Promise<string>, ttlMs = Math.max(KEEP_MS, maxAgeMs)): Promise<unknown> =>
      tolerantly(call, context, async () =>
        store.set(key, await entry(), Math.min(ttlMs, MAX_TIMER_MS), context),
      );

    const text = await tolerantly(call, context, () => store.get(key, context));
    const entry = text ? parseEntry(text) : undefined;
    const page = entry && this.#fits(entry, request) ? await this.#pageOf(entry) : undefined;
    // An entry from the future is of unknown age: the clock was set back.
    const ageMs = entry ? Date.now() - entry.checkedAt : -1;
    if (entry && page && ageMs >= 0 && ageMs < maxAgeMs && !request.takeClearedTab)
      return fromCache(request, page, entry.checkedAt);

    const outcome = await this.#load({ ...request, validators: page && entry?.validators }, call);
    if (outcome.kind === "not-modified" && entry && page) {
      const checkedAt = Date.now();
      await write(async () => formatEntry({ ...entry, checkedAt }));
      return fromCache(request, page, checkedAt);
    }
    if (outcome.kind === "page" && isCacheable(outcome)) {
      const isElsewhere = new URL(outcome.url).host !== new URL(request.url).host;
      const owner = session ?? (isElsewhere ? await this.#sessionAt(outcome.url, request, call) : undefined);
      await write(async () => formatEntry({ ...(await this.#entryFor(outcome, request)), session: owner }));
    } else if (
      page &&
      (outcome.kind === "page" || ("status" in outcome && [404, 410].includes(outcome.status)))
    ) {
      // The old copy is known to be wrong. A store cannot delete, so it is overwritten.
      await write(async () => "", 1);
    }
    return outcome;
  }

  /** The key holds all that decides what a request gets, so that no profile or network policy gets another's page. */
  async #keyOf(request: PageRequest, signal: AbortSignal): Promise<string> {
    const { network, stateDir } = this.#options;
    const { url, fullPage = false, pages, includeHtml = false } = request;
    const profiles: string[] = [];
    for (const driver of this.#driversOf(request)) {
      const { id } = await profileOf(this.#options, driver, signal);
      // Every machine and state folder has a browser profile with the id "default".
      profiles.push(driver.name, id, ...(driver.scripts ? [hostname(), stateDir] : []));
    }
    const scope = [url.split("#")[0], profiles, createGuard(network).key, fullPage, pages, includeHtml];
    return KEY_PREFIX + hash("sha256", JSON.stringify(scope), "base64url");
  }

  #driversOf({ driver }: PageRequest): Driver[] {
    return driver === "auto" ? Object.values(autoDrivers(this.#options)).filter(Boolean) : [driver];
  }

  /** The session of the request's plain HTTP driver, if that has cookies for `url`. */
  async #sessionAt(url: string, request: PageRequest, { signal }: Call): Promise<string | undefined> {
    const driver = this.#driversOf(request).find(({ scripts }) => !scripts);
    const asking = driver?.cookieDigest?.(url, { stateDir: this.#options.stateDir, signal, launch: false });
    if (!driver || !asking || !(await abortable(asking, signal))) return undefined;
    if (!sessions.has(driver)) sessions.set(driver, randomUUID());
    return sessions.get(driver);
  }

  #fits({ session, convert }: CacheEntry, request: PageRequest): boolean {
    if (convert !== undefined && convert !== Boolean(request.convert)) return false;
    return !session || this.#driversOf(request).some((driver) => sessions.get(driver) === session);
  }

  async #pageOf({ id, body }: CacheEntry): Promise<CachedPage | undefined> {
    const known = this.#unpacked.get(id);
    if (known) return known;
    const { page, size } = (await unpackPage(body)) ?? {};
    if (page) this.#unpacked.set(id, page, { size });
    return page;
  }

  async #entryFor({ page: loaded, validators }: PageOutcome, request: PageRequest): Promise<CacheEntry> {
    const { askedUrl: _askedUrl, fetchedAt, ...page } = loaded;
    const { body, size } = await packPage(page);
    const id = randomUUID();
    this.#unpacked.set(id, page, { size });
    const convert = /html|pdf|markdown/.test(page.contentType) ? undefined : Boolean(request.convert);
    return { id, checkedAt: Date.parse(fetchedAt), convert, validators, body };
  }
}

function isCacheable({ mayStore, page }: PageOutcome): boolean {
  const isUnchecked = page.warnings.some(({ code }) => code === "unchecked_page");
  return Boolean(mayStore) && !isUnchecked && /\S/.test(page.document.markdown);
}

function fromCache({ url: askedUrl }: PageRequest, page: CachedPage, checkedAt: number): LoadOutcome {
  // The key has no fragment, so the copy may have that of another request.
  const url = page.url.split("#")[0] + new URL(askedUrl).hash;
  const fetchedAt = new Date(checkedAt).toISOString();
  return { kind: "page", url, page: { ...page, askedUrl, url, fetchedAt, cached: true } };
}

/** Runs a step of the store. One that fails costs a warning, since the page can be had without it. */
async function tolerantly<T>(
  { signal }: Call,
  context: StoreContext,
  step: () => Promise<T>,
): Promise<T | undefined> {
  const onTimeout = (): Error => new Error("The store did not answer in time.");
  try {
    return await withTimeout({ ms: STORE_TIMEOUT_MS, signal, onTimeout }, step);
  } catch (error) {
    signal.throwIfAborted();
    context.warn({ code: "not_cached", message: `The page cache could not be used. ${messageOf(error)}` });
    return undefined;
  }
}
