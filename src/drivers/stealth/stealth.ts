import { realpath } from "node:fs/promises";
import { resolve } from "node:path";
import { findBrowser } from "../../browser/find.js";
import { browserLost, type LaunchSettings, requireDisplay } from "../../browser/launch.js";
import { ignore, keepAlive } from "../../browser/lifetime.js";
import {
  defaultProfile,
  isProfileBusy,
  type Profile,
  prepareProfile,
  profileInUse,
  siblingProfiles,
} from "../../browser/profiles.js";
import type {
  Abortable,
  Driver,
  DriverContext,
  DriverHealth,
  DriverProfile,
  OpenOptions,
  Tab,
} from "../../core/driver.js";
import { isSearchwrightError, messageOf, SearchwrightError } from "../../core/errors.js";
import { check } from "../../core/util/check.js";
import { abortable } from "../../core/util/time.js";
import type { BrowserHost } from "./browser/host.js";
import { existingHost, hostForProfile, hostForRemote } from "./browser/hosts.js";
import { type StealthOptions, stealthSchema } from "./options.js";
import { StealthTab } from "./tab.js";

const IDLE_MS = 60_000;
/** A profile that `profile()` has settled on is kept at least this long for the `open` that follows. */
const MIN_IDLE_MS = 100;

/**
 * The default driver: a real Chrome, Edge or Chromium on a lasting profile, hidden without the tells of a
 * headless browser. It starts on first use, stays warm for a minute, and never keeps Node alive.
 */
export function stealth(options: StealthOptions = {}): Driver {
  const checked = check(stealthSchema, options, "stealth()");
  const local = (["profileDir", "executablePath", "args"] as const).find(
    (name) => checked[name] !== undefined,
  );
  const misfit = local ?? (checked.display === "visible" ? "display" : undefined);
  if (checked.cdpUrl && misfit) {
    throw new SearchwrightError(
      "invalid_input",
      `stealth(): ${misfit} cannot be used with cdpUrl, whose browser is already running. Leave one out.`,
    );
  }
  return new StealthDriver({ ...checked, profileDir: checked.profileDir && resolve(checked.profileDir) });
}

type ProfileHost = { host: BrowserHost; profile: Profile };

class StealthDriver implements Driver {
  readonly name = "stealth";
  readonly scripts = true;
  readonly #options: StealthOptions;
  readonly #launch: LaunchSettings;
  /** The hosts that this driver has joined, by the folder of the main profile that each stands for. */
  readonly #homes = new Map<string, ProfileHost>();
  readonly #joined = new Set<BrowserHost>();
  readonly #tabs = new Set<StealthTab>();
  /** Counts `close` calls, so that an `open` that was under way can tell. */
  #closings = 0;

  constructor(options: StealthOptions) {
    const { executablePath, backend, args, allowManagedProxy, display } = options;
    this.#options = options;
    this.#launch = { executablePath, backend, args, allowManagedProxy, visible: display === "visible" };
  }

  async open(options: OpenOptions): Promise<Tab> {
    const closings = this.#closings;
    try {
      return await this.#open(options);
    } catch (error) {
      // A browser that died while idle is often found out only by the next call.
      const isLost = isSearchwrightError(error, "browser_unavailable") && error.retryable;
      if (!isLost || this.#options.cdpUrl || closings !== this.#closings) throw error;
      return this.#open(options);
    }
  }

  async #open(options: OpenOptions): Promise<Tab> {
    const { host } = await this.#home(options, options.purpose === "login");
    const tab: StealthTab = new StealthTab(host, this.#launch, options, () => this.#tabs.delete(tab));
    this.#tabs.add(tab);
    try {
      await tab.start(options.signal);
      return tab;
    } catch (error) {
      await tab.close();
      throw error;
    }
  }

  async profile(context: DriverContext & Abortable): Promise<DriverProfile> {
    const { profile } = await this.#home(context, false);
    if (profile.id === this.#mainProfile(context).id) return { id: profile.id };
    const message =
      `The main browser profile is in use by another process, so ${profile.dir} is used, which lacks its ` +
      "logins and solved challenges. To share one profile, send all calls through one `searchwright serve`.";
    return { id: profile.id, warnings: [{ code: "secondary_profile", message }] };
  }

  async health(context: DriverContext): Promise<DriverHealth> {
    const { cdpUrl, profileDir, executablePath, display } = this.#options;
    const main = this.#mainProfile(context);
    const home = this.#homes.get(main.dir);
    const { id, dir } = home && !home.host.ended ? home.profile : main;
    const where = cdpUrl ? { profile: id } : { profile: id, profileDir: dir };
    const host = await existingHost(cdpUrl ?? (await realpath(dir).catch(ignore)) ?? dir);
    if (host?.isRunning) return { state: "running", available: true, ...where };
    try {
      if (!cdpUrl) await findBrowser(executablePath);
      if (display === "visible") requireDisplay();
      if (profileDir && !host && (await isProfileBusy(dir))) throw profileInUse(dir);
      return { state: "idle", available: true, ...where };
    } catch (error) {
      return { state: "unavailable", available: false, problem: messageOf(error), ...where };
    }
  }

  async close(): Promise<void> {
    this.#closings++;
    const hosts = [...this.#joined];
    this.#joined.clear();
    this.#homes.clear();
    // Leaving first spares a browser that is ending the work of tidying its tabs.
    const leaving = hosts.map((host) => host.leave(this));
    await Promise.all([...leaving, ...[...this.#tabs].map((tab) => tab.close())]);
  }

  #mainProfile({ stateDir }: DriverContext): Profile {
    const { cdpUrl, profileDir } = this.#options;
    if (cdpUrl) return { id: `cdp:${new URL(cdpUrl).host}`, dir: cdpUrl };
    return profileDir ? { id: profileDir, dir: profileDir } : defaultProfile(stateDir);
  }

  /** Joins the host that the driver has been using, or else that of the first profile that is free. */
  async #home(context: DriverContext & Abortable, needsMain: boolean): Promise<ProfileHost> {
    context.signal.throwIfAborted();
    const main = this.#mainProfile(context);
    let home = this.#homes.get(main.dir);
    if (!home || home.host.ended || (needsMain && home.profile.id !== main.id)) {
      const closings = this.#closings;
      const finding = this.#findHome(context, needsMain).then(async (found) => {
        this.#join(found.host);
        if (closings === this.#closings) return found;
        if (!this.#homes.has(main.dir)) await found.host.leave(this);
        throw browserLost("The browser was closed");
      });
      home = await keepAlive(abortable(finding, context.signal));
      this.#homes.set(main.dir, home);
    }
    this.#join(home.host);
    return home;
  }

  #join(host: BrowserHost): void {
    for (const old of this.#joined) if (old.ended) this.#joined.delete(old);
    this.#joined.add(host);
    host.join(this, Math.max(this.#options.idleMs ?? IDLE_MS, MIN_IDLE_MS));
  }

  async #findHome(context: DriverContext, needsMain: boolean): Promise<ProfileHost> {
    const { cdpUrl, profileDir } = this.#options;
    const main = this.#mainProfile(context);
    const mayUseSibling = !cdpUrl && !profileDir && !needsMain;
    for (const profile of [main, ...(mayUseSibling ? siblingProfiles(context.stateDir) : [])]) {
      const host = await (cdpUrl ? hostForRemote(cdpUrl) : hostForProfile(await prepareProfile(profile.dir)));
      if (host) return { host, profile };
    }
    throw profileInUse(main.dir, profileDir ? undefined : { retry: "later" });
  }
}
