import { internalError } from "../../../core/advice.js";
import type { Navigation, Tab } from "../../../core/driver.js";
import { isSearchwrightError } from "../../../core/errors.js";
import type { AddressGuard } from "../../../core/guard.js";
import { abortable } from "../../../core/util/time.js";
import { createGuard, guardForFetch } from "../../../network/guard.js";
import { profileOf } from "../../cooldown-scope.js";
import type { ResolvedOptions } from "../../resolved-options.js";
import { closeTab, isLostTab, openTab } from "../../tabs.js";
import type { Deadline } from "../../time-budget.js";
import { samePage } from "../../urls.js";
import type { ContentWorkers } from "../../workers/content-workers.js";
import { readTab, type TabLoad, type TabOutcome } from "./read-tab.js";
import { followRedirectLink } from "./redirect-link.js";
import type { DriverRequest, LoadOutcome, PageLoader } from "./types.js";
import { validatorsFor } from "./validators.js";
import { wallCheck } from "./wall-check.js";

/** The innermost loader: it loads a page in a tab of the request's driver, and once more if the tab crashes. */
export function loadWithDriver(options: ResolvedOptions, workers: ContentWorkers): PageLoader<DriverRequest> {
  return async (request, { budget, signal }) => {
    try {
      return await budget.run(`Fetching ${request.url}`, signal, (deadline) =>
        loadInTab(request, deadline).catch((error: unknown) => {
          if (!isLostTab(error)) throw error;
          return loadInTab(request, deadline);
        }),
      );
    } catch (error) {
      signal.throwIfAborted();
      throw isSearchwrightError(error) ? error : internalError(`Fetching ${request.url}`, error);
    }
  };

  async function loadInTab(request: DriverRequest, deadline: Deadline): Promise<LoadOutcome> {
    const { url, driver } = request;
    const { signal } = deadline;
    const cleared = request.takeClearedTab?.();
    let tab: Tab | undefined = cleared;
    try {
      const open = {
        purpose: "fetch",
        guard: await guardFor(request, signal),
        stateDir: options.stateDir,
      } as const;
      const { warnings } = await profileOf(options, driver, signal);
      workers.warm();
      tab ??= await openTab(driver, { ...open, signal });
      const load: TabLoad = { request, tab, workers, deadline };
      const outcome = (cleared && (await readIfThere(load))) ?? (await readTab(load, await navigate(load)));
      if (outcome.kind === "page") outcome.page.warnings.push(...warnings);
      if (outcome.kind !== "wall") return outcome;
      const { wall: kind } = outcome;
      const key = JSON.stringify([kind, driver.name, new URL(url).origin]);
      const site = { key, owner: url, tab, kind, url: outcome.url, driver, isCleared: wallCheck(load, open) };
      tab = undefined;
      return { kind: "challenge", url: outcome.url, site };
    } finally {
      if (tab) await closeTab(tab, signal);
    }
  }

  async function navigate(load: TabLoad): Promise<Navigation | undefined> {
    const { request, tab, deadline } = load;
    const { signal } = deadline;
    const navigation = await abortable(
      tab.navigate(request.url, {
        signal,
        validators: validatorsFor(request),
        beforeRedirect: request.beforeRedirect,
      }),
      signal,
    );
    if (!request.linkOf) return navigation;
    const target = await followRedirectLink(load, navigation);
    // The guard may have admitted the engine's private host, but only for its link.
    await guardForFetch(options.network, target, signal);
    return target === navigation.url ? navigation : undefined;
  }

  async function guardFor({ url, linkOf }: DriverRequest, signal: AbortSignal): Promise<AddressGuard> {
    try {
      return await guardForFetch(options.network, url, signal);
    } catch (error) {
      if (!linkOf?.baseUrl || !isSearchwrightError(error, "address_refused")) throw error;
      return createGuard(options.network, { admit: [linkOf.baseUrl] });
    }
  }
}

/** Reads a cleared tab without reloading it, unless the person ended elsewhere or it is blank, as for a PDF. */
async function readIfThere(load: TabLoad): Promise<TabOutcome | undefined> {
  const { signal } = load.deadline;
  try {
    const { url } = await abortable(load.tab.read({ signal }), signal);
    return samePage(url, load.request.url) ? await readTab(load) : undefined;
  } catch (error) {
    if (signal.aborted || isLostTab(error)) throw error;
    return undefined;
  }
}
