import { requestOf } from "../../captcha/hand-off.js";
import { detectWall } from "../../content/walls.js";
import type { CaptchaStrategy } from "../../core/captcha.js";
import type { Driver, Tab } from "../../core/driver.js";
import type { PageEngine } from "../../core/engine.js";
import { isSearchwrightError, SearchwrightError } from "../../core/errors.js";
import type { PageSnapshot } from "../../core/page.js";
import { hasDisplay } from "../../core/util/platform.js";
import { abortable } from "../../core/util/time.js";
import { guardForFetch } from "../../network/guard.js";
import { HeldTab } from "../challenges/held-tab.js";
import type { HeldTabs } from "../challenges/held-tabs.js";
import { linkLane, obstacleKey, profileOf } from "../cooldown-scope.js";
import { checkUrl } from "../fetch/fetcher.js";
import { named, type ResolvedOptions } from "../resolved-options.js";
import { isPageEngine } from "../search/attempt.js";
import { engineGuard } from "../search/context.js";
import { parsePage } from "../search/engine-tab.js";
import type { LoginOptions } from "../types.js";
import { closeTab, openTab } from "../visit.js";

const LOGIN_WAIT_MS = 600_000;
/** An engine shows its challenge in answer to a search, so a login makes a harmless one. */
export const LOGIN_QUERY = "weather";
/** A sign-in is not over on a page like these, though it asks for no password. */
const FURTHER_STEP =
  /2fa|mfa|two.?(factor|step)|otp|verif|challenge|checkpoint|webauthn|passkey|sso|oauth|saml|authorize/i;

/** What a person is to be shown. */
type LoginTarget = { url: string; engine?: PageEngine };

export function loginTarget(setup: ResolvedOptions, target: unknown, driver: Driver): LoginTarget {
  const isName =
    typeof target === "string" &&
    (setup.engines.some(({ name }) => name === target) || !/[.:/]/.test(target));
  if (!isName) return { url: checkUrl(target) };
  const engine = named(setup.engines, target, "engine");
  if (!isPageEngine(engine))
    throw new SearchwrightError("invalid_input", `${engine.name} has no page to sign in on.`);
  return { engine, url: engine.request(LOGIN_QUERY, { scripts: driver.scripts }).url };
}

/** The client's strategy, changed to use a window where there is one and to give the person time. */
export function loginStrategy(
  base: CaptchaStrategy,
  { window = hasDisplay(), onAction }: LoginOptions,
): CaptchaStrategy {
  return {
    waitMs: window || onAction ? LOGIN_WAIT_MS : base.waitMs,
    async handle(challenge) {
      if (window || !challenge.solveUrl) await challenge.show?.();
      // The login's wait begins where the strategy's ends, so the strategy may not put the window away.
      const kept = window ? { ...challenge, hide: async () => {} } : challenge;
      await (onAction ? onAction(requestOf(challenge)) : base.handle(kept));
      return "paused";
    },
  };
}

/** Opens the target on the main profile and holds it until the person has finished. */
export async function openLogin(
  { setup, desk }: { setup: ResolvedOptions; desk: HeldTabs },
  { url, engine }: LoginTarget,
  { driver, done, signal }: { driver: Driver; done?: Promise<unknown>; signal: AbortSignal },
): Promise<HeldTab> {
  const guard = engine ? engineGuard(setup, engine) : await guardForFetch(setup.network, url, signal);
  const tab = await openTab(driver, { purpose: "login", guard, stateDir: setup.stateDir, signal });
  let progress: LoginProgress;
  let profile: string;
  try {
    profile = (await profileOf(setup, driver, signal)).id;
    await abortable(tab.navigate(url, { signal }), signal);
    progress = new LoginProgress(tab, engine);
    await abortable(progress.look(signal), signal);
  } catch (error) {
    await closeTab(tab, signal);
    throw error;
  }

  const onCleared = async (): Promise<void> => {
    if (!engine || progress.isChallenged) return;
    const lane = { engine: engine.name, driver: driver.name, profile };
    for (const each of [lane, linkLane(lane)]) await setup.pacer.lift(each, { warn: () => {} });
    await desk.find(obstacleKey(lane))?.clearElsewhere();
  };
  const onDone = (): void => {
    progress.saidDone = true;
    if (held instanceof HeldTab) held.isCleared().catch(() => {});
  };
  const held = desk.hold(
    {
      key: JSON.stringify(["login", driver.name, url]),
      tab,
      kind: progress.isChallenged ? "captcha" : "login",
      url,
      engine: engine?.name,
      driver: driver.name,
      look: (within) => progress.look(within),
      onCleared,
      onDone,
    },
    driver,
  );
  if (!(held instanceof HeldTab)) throw held;
  // The tab that is held may be that of an earlier login to the same page.
  done?.then(held.obstacle.onDone, () => {});
  return held;
}

/** Tells when a login is over: a wall has come and gone, or the person has said so or closed the tab. */
class LoginProgress {
  saidDone = false;
  isChallenged = false;
  #sawWall = false;
  #looksPast = 0;
  readonly #tab: Tab;
  readonly #engine?: PageEngine;

  constructor(tab: Tab, engine?: PageEngine) {
    this.#tab = tab;
    this.#engine = engine;
  }

  async look(signal: AbortSignal): Promise<boolean> {
    let snapshot: PageSnapshot;
    try {
      snapshot = await this.#tab.read({ signal });
    } catch (error) {
      if (isSearchwrightError(error, "browser_unavailable") && !this.isChallenged) return true;
      throw error;
    }
    const kind = this.#engine && parsePage(this.#engine, snapshot).kind;
    const isAnswer = kind === "results" || kind === "empty";
    const wall = isAnswer
      ? undefined
      : kind === "captcha" || kind === "blocked"
        ? kind
        : detectWall(snapshot);
    const isPast = !wall && (this.#engine ? isAnswer : !FURTHER_STEP.test(new URL(snapshot.url).pathname));
    this.isChallenged = wall === "captcha" || wall === "blocked";
    this.#sawWall ||= wall !== undefined || kind === "consent";
    // One look could catch the blank moment between two steps of a sign-in.
    this.#looksPast = this.#sawWall && isPast ? this.#looksPast + 1 : 0;
    return this.saidDone || this.#looksPast >= (isAnswer ? 1 : 2);
  }
}
