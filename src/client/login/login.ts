import type { Answer } from "../../core/answers.js";
import type { Driver } from "../../core/driver.js";
import type { PageEngine } from "../../core/engine.js";
import { isPageEngine } from "../../core/engine-kind.js";
import { SearchwrightError } from "../../core/errors.js";
import { abortable } from "../../core/util/time.js";
import { guardForFetch } from "../../network/guard.js";
import type { Call } from "../call.js";
import type { HeldTab } from "../challenges/held-tab.js";
import type { Step } from "../challenges/step.js";
import { challengeKey, linkScope, profileOf, unresolvedScope } from "../cooldown-scope.js";
import type { Fetcher } from "../fetch/fetcher.js";
import type { ClientParts } from "../parts.js";
import { driverFor, named, type ResolvedOptions } from "../resolved-options.js";
import { engineGuard } from "../search/context.js";
import { searchRequest } from "../search/request.js";
import type { Searcher } from "../search/searcher.js";
import { closeTab, openTab } from "../tabs.js";
import type { LoginOptions } from "../types.js";
import { absoluteUrl } from "../urls.js";
import { LoginProgress } from "./progress.js";

/** An engine shows its challenge in answer to a search, so a login makes a harmless one. */
const LOGIN_QUERY = "weather";

/** What a person is to be shown. */
interface LoginRequest extends Pick<LoginOptions, "done"> {
  url: string;
  driver: Driver;
  engine?: PageEngine;
}

export function loginRequest(options: ResolvedOptions, target: unknown, given: LoginOptions): LoginRequest {
  const driver = driverFor(options, given.driver);
  const { done } = given;
  const isName =
    typeof target === "string" &&
    (options.engines.some(({ name }) => name === target) || !/[.:/]/.test(target));
  if (!isName) return { driver, done, url: absoluteUrl(target) };
  const engine = named(options.engines, target, "engine");
  if (!isPageEngine(engine))
    throw new SearchwrightError("invalid_input", `${engine.name} has no page to sign in on.`);
  return { driver, done, engine, url: engine.request(LOGIN_QUERY, { scripts: driver.scripts }).url };
}

/** The login flow: it opens the page on the main profile, and pauses until the person has finished. */
export async function startLogin(
  parts: ClientParts & { searcher: Searcher; fetcher: Fetcher },
  request: LoginRequest,
  call: Call,
): Promise<Step<Answer | undefined>> {
  const { url, driver, engine } = request;
  parts.fetcher.expectSignIn(url);
  const held = await call.budget.run("Opening the page", call.signal, ({ signal }) =>
    openLogin(parts, request, signal),
  );
  // `resume` must give an answer, so a resumed login gives the search or page that it unlocked.
  const proceed = async (later: Call): Promise<Step<Answer | undefined>> => {
    parts.fetcher.expectSignIn(url);
    if (later === call) return undefined;
    const again = { driver: driver.name, engine: engine?.name };
    return engine
      ? parts.searcher.search(searchRequest(parts.options, LOGIN_QUERY, again), later)
      : parts.fetcher.fetch(url, again, later);
  };
  return { kind: "pause", held, proceed };
}

async function openLogin(
  { options, heldTabs, workers }: ClientParts,
  { url, driver, engine, done }: LoginRequest,
  signal: AbortSignal,
): Promise<HeldTab> {
  const guard = engine ? engineGuard(options, engine) : await guardForFetch(options.network, url, signal);
  const tab = await openTab(driver, { purpose: "login", guard, stateDir: options.stateDir, signal });
  const progress = new LoginProgress(tab, workers, engine);
  let profile: string;
  try {
    profile = (await profileOf(options, driver, signal)).id;
    await abortable(tab.navigate(url, { signal }), signal);
    await abortable(progress.isOver(signal), signal);
    // An engine may demand a sign-in only on later pages, so the search alone need not lead to one.
    if (engine?.signInUrl && !progress.isChallenged && !progress.asksConsent) {
      await abortable(tab.navigate(engine.signInUrl(url), { signal }), signal);
      await abortable(progress.isOver(signal), signal);
    }
  } catch (error) {
    await closeTab(tab, signal);
    throw error;
  }

  const held = heldTabs.hold({
    key: JSON.stringify(["login", driver.name, url]),
    tab,
    kind: progress.isChallenged ? "captcha" : "login",
    url,
    engine: engine?.name,
    driver,
    isCleared: (within) => progress.isOver(within),
    async onCleared() {
      if (!engine || progress.isChallenged) return;
      const scope = { engine: engine.name, driver: driver.name, profile };
      for (const each of [scope, linkScope(scope), unresolvedScope(scope)])
        await options.pacer.lift(each, { warn: () => {} });
      await heldTabs.find(challengeKey(scope))?.clearElsewhere();
    },
    onDone() {
      progress.saidDone = true;
      held.isCleared().catch(() => {});
    },
  });
  // The tab that is held may be that of an earlier login to the same page.
  done?.then(held.site.onDone, () => {});
  return held;
}
