import { realpath } from "node:fs/promises";
import { resolve } from "node:path";
import { mayHaveCookies } from "../../browser/cookies.js";
import { findBrowser } from "../../browser/find.js";
import { browserLost, type LaunchSettings, requireDisplay } from "../../browser/launch.js";
import { ignore, keepAlive } from "../../browser/lifetime.js";
import {
  defaultProfile,
  isProfileBusy,
  type Profile,
  prepareProfile,
  profileInUse,
  profileUnwritable,
  siblingProfiles,
} from "../../browser/profiles.js";
import { createError } from "../../core/advice.js";
import type {
  Abortable,
  Driver,
  DriverContext,
  DriverHealth,
  DriverProfile,
  OpenOptions,
  Tab,
} from "../../core/driver.js";
import { isSearchwrightError, messageOf } from "../../core/errors.js";
import { check } from "../../core/util/check.js";
import { cookieDigest } from "../../core/util/cookie-digest.js";
import { abortable } from "../../core/util/time.js";
import { checkWritable } from "../../stores/file-system.js";
import type { BrowserHost } from "./browser/host.js";
import { existingHost, hostFor } from "./browser/host-registry.js";
import { LOAD_POLICIES } from "./load-policy.js";
import { type StealthOptions, stealthSchema } from "./options.js";
import { StealthTab } from "./tab.js";

const IDLE_MS = 60_000;
/** A profile that `profile()` has chosen stays locked at least this long for the `open` that follows. */
const MIN_IDLE_MS = 100;

/**
 * The default driver: a real Chrome, Edge or Chromium on a persistent profile, hidden without a headless
 * browser's fingerprint. It starts on first use, stays warm for a minute, and never keeps Node alive.
 */
export function stealth(options: StealthOptions = {}): Driver {
  const checked = check(stealthSchema, options, "stealth()");
  const local = (["profileDir", "executablePath", "args"] as const).find(
    (name) => checked[name] !== undefined,
  );
  const conflict = local ?? (checked.display === "visible" ? "display" : undefined);
  if (checked.cdpUrl && conflict) {
    const fact = `stealth(): ${conflict} cannot be used with cdpUrl, whose browser is already running.`;
    throw createError("invalid_input", fact, ["leave one out"]);
  }
  return new StealthDriver({ ...checked, profileDir: checked.profileDir && resolve(checked.profileDir) });
}

function requireWritable(profileDir: string): void {
  try {
    checkWritable(profileDir);
  } catch (cause) {
    throw profileUnwritable(profileDir, cause);
  }
}

type ProfileHost = { host: BrowserHost; profile: Profile };

class StealthDriver implements Driver {
  readonly name = "stealth";
  readonly scripts = true;
  readonly #options: StealthOptions;
  readonly #launch: LaunchSettings;
  /** The host in use for each main profile's folder. It may be on a sibling profile. */
  readonly #current = new Map<string, ProfileHost>();
  readonly #joined = new Set<BrowserHost>();
  readonly #tabs = new Set<StealthTab>();
  /** Counts `close` calls, so that an `open` can tell that the driver was closed meanwhile. */
  #closeCount = 0;

  constructor(options: StealthOptions) {
    const { executablePath, backend, args, allowManagedProxy, display } = options;
    this.#options = options;
    this.#launch = { executablePath, backend, args, allowManagedProxy, visible: display === "visible" };
  }

  async open(options: OpenOptions): Promise<Tab> {
    const closeCount = this.#closeCount;
    try {
      return await this.#open(options);
    } catch (error) {
      // A browser that died while idle is often noticed only by the next call.
      const isLost = isSearchwrightError(error, "browser_unavailable") && error.retryable;
      if (!isLost || this.#options.cdpUrl || closeCount !== this.#closeCount) throw error;
      return this.#open(options);
    }
  }

  async #open(options: OpenOptions): Promise<Tab> {
    const policy = LOAD_POLICIES[options.purpose];
    const { host } = await this.#selectHost(options, policy.interactive);
    const tab: StealthTab = new StealthTab(host, this.#launch, options.guard, policy, () =>
      this.#tabs.delete(tab),
    );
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
    const { profile } = await this.#selectHost(context, false);
    if (profile.id === this.#mainProfile(context).id) return { id: profile.id };
    const message =
      `The main browser profile is in use by another process, so ${profile.dir} is used, which lacks its ` +
      "logins and solved challenges. To share one profile, send all calls through one `searchwright serve`.";
    return { id: profile.id, warnings: [{ code: "secondary_profile", message }] };
  }

  async cookieDigest(
    url: string,
    context: DriverContext & Abortable & { launch: boolean },
  ): Promise<string | undefined> {
    const { host, profile } = await this.#selectHost(context, false);
    if (!host.isRunning && !host.isRemote && !(await mayHaveCookies(profile.dir))) return "";
    const cookies = await keepAlive(
      abortable(host.cookies(url, context.launch ? this.#launch : undefined), context.signal),
    );
    return cookies && cookieDigest(cookies.map(({ name, value }) => `${name}=${value}`));
  }

  async health(context: DriverContext): Promise<DriverHealth> {
    const { cdpUrl, profileDir, executablePath, display } = this.#options;
    const main = this.#mainProfile(context);
    const current = this.#current.get(main.dir);
    const { id, dir } = current && !current.host.ended ? current.profile : main;
    const where = cdpUrl ? { profile: id } : { profile: id, profileDir: dir };
    const host = await existingHost(cdpUrl ?? (await realpath(dir).catch(ignore)) ?? dir);
    if (host?.isUnresponsive) {
      const problem = "The browser does not answer. Unless it recovers, it is replaced within 15 s.";
      return { state: "unresponsive", available: false, problem, ...where };
    }
    try {
      if (!cdpUrl) requireWritable(dir);
      if (host?.isRunning) return { state: "running", available: true, ...where };
      if (!cdpUrl) await findBrowser(executablePath);
      if (display === "visible") requireDisplay();
      if (profileDir && !host && (await isProfileBusy(dir))) throw profileInUse(dir);
      return { state: "idle", available: true, ...where };
    } catch (error) {
      return { state: "unavailable", available: false, problem: messageOf(error), ...where };
    }
  }

  async close(): Promise<void> {
    this.#closeCount++;
    const hosts = [...this.#joined];
    this.#joined.clear();
    this.#current.clear();
    // Leave the hosts first, so that a browser that is about to exit does not blank its tabs.
    const leaving = hosts.map((host) => host.removeUser(this));
    await Promise.all([...leaving, ...[...this.#tabs].map((tab) => tab.close())]);
  }

  #mainProfile({ stateDir }: DriverContext): Profile {
    const { cdpUrl, profileDir } = this.#options;
    if (cdpUrl) return { id: `cdp:${new URL(cdpUrl).host}`, dir: cdpUrl };
    return profileDir ? { id: profileDir, dir: profileDir } : defaultProfile(stateDir);
  }

  /** Joins the host that the driver has been using, or else that of the first profile that is free. */
  async #selectHost(context: DriverContext & Abortable, needsMain: boolean): Promise<ProfileHost> {
    context.signal.throwIfAborted();
    const main = this.#mainProfile(context);
    let current = this.#current.get(main.dir);
    if (!current || current.host.ended || (needsMain && current.profile.id !== main.id)) {
      const closeCount = this.#closeCount;
      const finding = this.#findHost(context, needsMain).then(async (found) => {
        this.#join(found.host);
        if (closeCount === this.#closeCount) return found;
        if (!this.#current.has(main.dir)) await found.host.removeUser(this);
        throw browserLost("The browser was closed");
      });
      current = await keepAlive(abortable(finding, context.signal));
      this.#current.set(main.dir, current);
    }
    this.#join(current.host);
    return current;
  }

  #join(host: BrowserHost): void {
    for (const old of this.#joined) if (old.ended) this.#joined.delete(old);
    this.#joined.add(host);
    host.addUser(this, Math.max(this.#options.idleMs ?? IDLE_MS, MIN_IDLE_MS));
  }

  async #findHost(context: DriverContext, needsMain: boolean): Promise<ProfileHost> {
    const { cdpUrl, profileDir } = this.#options;
    const main = this.#mainProfile(context);
    const mayUseSibling = !cdpUrl && !profileDir && !needsMain;
    for (const profile of [main, ...(mayUseSibling ? siblingProfiles(context.stateDir) : [])]) {
      const host = await hostFor(cdpUrl ?? (await prepareProfile(profile.dir)), cdpUrl !== undefined);
      if (host) return { host, profile };
    }
    throw profileInUse(main.dir, profileDir ? undefined : { retry: "later" });
  }
}
