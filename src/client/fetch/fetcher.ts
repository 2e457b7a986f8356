import type { Driver, Navigation, Tab } from "../../core/driver.js";
import { isSearchwrightError, messageOf, SearchwrightError } from "../../core/errors.js";
import type { AddressGuard } from "../../core/guard.js";
import { describeValue } from "../../core/util/describe-value.js";
import { abortable } from "../../core/util/time.js";
import { createGuard, guardForFetch } from "../../network/guard.js";
import { type Call, type Deadline, isLostTab, withDeadline } from "../call.js";
import { HeldTab } from "../challenges/held-tab.js";
import type { HeldTabs } from "../challenges/held-tabs.js";
import type { Step } from "../challenges/paused-calls.js";
import { profileOf } from "../cooldown-scope.js";
import type { ResolvedOptions } from "../resolved-options.js";
import { closeTab, openTab, samePage } from "../visit.js";
import { Extractor } from "./extractor.js";
import { type LoadedPage, type Reader, readTab } from "./load.js";
import { FetchSlots } from "./slots.js";
import { wallWatch } from "./wall-watch.js";
import { leaveWrapper } from "./wrapper.js";

const MAX_URL_LENGTH = 16_384;

/** One page to fetch. */
export interface FetchRequest {
  url: string;
  driver: Driver;
  fullPage?: boolean;
  includeHtml?: boolean;
  /** Makes a wall a failure of its own, where it would be held for a person. */
  unattended?: boolean;
  /** Set when `url` is an engine's redirect link. */
  wrapper?: { baseUrl?: string; onTarget(url: string): void };
}

/** An absolute address, normalised. Its scheme and host are the guard's to judge. */
export function checkUrl(url: unknown): string {
  const text = url instanceof URL ? url.href : url;
  // "localhost:3000" parses, as a URL whose scheme is "localhost".
  if (typeof text !== "string" || !URL.canParse(text) || /^\s*[\w.-]+:\d+(\/|$)/.test(text)) {
    throw new SearchwrightError(
      "invalid_input",
      `The URL must be absolute, such as "https://example.com/page"; got ${describeValue(text)}.`,
    );
  }
  if (text.length > MAX_URL_LENGTH) {
    throw new SearchwrightError(
      "invalid_input",
      `The URL has ${text.length} characters, and the limit is ${MAX_URL_LENGTH}.`,
    );
  }
  return new URL(text).href;
}

/** The fetch flow: a slot, a tab, the page, and a pause if a wall stands before it. */
export class Fetcher {
  readonly #setup: ResolvedOptions;
  readonly #desk: HeldTabs;
  readonly #slots: FetchSlots;
  readonly #extractor = new Extractor();

  constructor(setup: ResolvedOptions, desk: HeldTabs) {
    this.#setup = setup;
    this.#desk = desk;
    this.#slots = new FetchSlots(setup.maxFetchTabs, setup.maxFetchTabsPerHost);
  }

  get queued(): number {
    return this.#slots.queued;
  }

  /** Starts the extraction worker, for a caller who knows that pages will follow. */
  warm(): void {
    this.#extractor.warm();
  }

  /** `cleared` is the tab that was held for this request, if a person has just dealt with it. */
  fetch(request: FetchRequest, call: Call, cleared?: HeldTab): Promise<Step<LoadedPage>> {
    const visit = async (deadline: Deadline): Promise<LoadedPage | HeldTab> => {
      try {
        return await this.#visit(request, deadline, cleared?.take(request.url));
      } catch (error) {
        if (!isLostTab(error)) throw error;
        return this.#visit(request, deadline);
      }
    };
    return this.#slots.run(request.url, call, async () => {
      const outcome = await withDeadline(call, `Fetching ${request.url}`, visit).catch((error: unknown) => {
        call.signal.throwIfAborted();
        if (isSearchwrightError(error)) throw error;
        throw new SearchwrightError(
          "network_error",
          `${request.url} could not be read: ${messageOf(error)}`,
          { cause: error },
        );
      });
      if (!(outcome instanceof HeldTab)) return outcome;
      return { kind: "pause", held: outcome, proceed: (later) => this.fetch(request, later, outcome) };
    });
  }

  close(): Promise<void> {
    return this.#extractor.close();
  }

  async #visit(request: FetchRequest, deadline: Deadline, cleared?: Tab): Promise<LoadedPage | HeldTab> {
    const { url, driver } = request;
    const { signal } = deadline;
    let tab = cleared;
    try {
      const open = {
        purpose: "fetch",
        guard: await this.#guardFor(request, signal),
        stateDir: this.#setup.stateDir,
      } as const;
      const { warnings } = await profileOf(this.#setup, driver, signal);
      this.warm();
      tab ??= await openTab(driver, { ...open, signal });
      const reader: Reader = { ...request, askedUrl: url, tab, extractor: this.#extractor, deadline };
      const page =
        (cleared && (await readIfThere(reader))) ??
        (await readTab(reader, await this.#navigate(request, tab, signal)));
      if (!("wall" in page)) return { ...page, warnings };
      if (request.unattended) throw walled(page.wall, page.url);

      const key = JSON.stringify([page.wall, driver.name, new URL(url).origin]);
      const look = wallWatch(url, tab, driver, open);
      const held = this.#desk.hold(
        { key, owner: url, tab, kind: page.wall, url: page.url, driver: driver.name, look },
        driver,
      );
      tab = undefined;
      if (held instanceof HeldTab) return held;
      throw held;
    } finally {
      if (tab) await closeTab(tab, signal);
    }
  }

  async #navigate(
    { url, wrapper }: FetchRequest,
    tab: Tab,
    signal: AbortSignal,
  ): Promise<Navigation | undefined> {
    const navigation = await abortable(tab.navigate(url, { signal }), signal);
    if (!wrapper) return navigation;
    const target = await leaveWrapper(url, navigation, tab, signal);
    // The engine's own host was admitted for its link alone.
    await guardForFetch(this.#setup.network, target, signal);
    wrapper.onTarget(target);
    return target === navigation.url ? navigation : undefined;
  }

  async #guardFor({ url, wrapper }: FetchRequest, signal: AbortSignal): Promise<AddressGuard> {
    const { network } = this.#setup;
    try {
      return await guardForFetch(network, url, signal);
    } catch (error) {
      if (!wrapper?.baseUrl || !isSearchwrightError(error, "address_refused")) throw error;
      return createGuard(network, { admit: [wrapper.baseUrl] });
    }
  }
}

/** Reads a cleared tab as it stands, unless the person ended elsewhere or it shows nothing, as for a PDF. */
async function readIfThere(reader: Reader): Promise<Awaited<ReturnType<typeof readTab>> | undefined> {
  const { signal } = reader.deadline;
  try {
    const { url } = await abortable(reader.tab.read({ signal }), signal);
    return samePage(url, reader.askedUrl) ? await readTab(reader) : undefined;
  } catch (error) {
    if (signal.aborted || isLostTab(error)) throw error;
    return undefined;
  }
}

function walled(wall: "captcha" | "login", url: string): SearchwrightError {
  const message = `${new URL(url).host} asks for a ${wall === "login" ? "sign-in" : "CAPTCHA"}. Fetch the page alone to let a person act.`;
  return new SearchwrightError("action_required", message, {
    action: wall === "login" ? "login" : "solve_captcha",
  });
}
