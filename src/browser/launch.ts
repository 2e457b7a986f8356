import { join } from "node:path";
import type { Browser, BrowserContext, BrowserType, CDPSession, LaunchOptions } from "patchright";
import { isSearchwrightError, messageOf, SearchwrightError } from "../core/errors.js";
import type { AddressGuard } from "../core/guard.js";
import { hasDisplay } from "../core/util/platform.js";
import { abortable } from "../core/util/time.js";
import { type Backend, loadBackend } from "./backend.js";
import { BrowserProcess } from "./child.js";
import { findBrowser } from "./find.js";
import { CONTEXT_OPTIONS, launchFlags } from "./flags.js";
import { ignore, keepAlive } from "./lifetime.js";
import { profileInUse } from "./profiles.js";
import { startProxies } from "./proxies.js";
import { clearSingleton } from "./singleton.js";

/** Which browser to start, and how. */
export interface LaunchSettings {
  executablePath?: string;
  backend?: Backend;
  /** A real window. Default: hidden. */
  visible?: boolean;
  args?: readonly string[];
  /** Gives up the launch. It has no effect on a browser that has started. */
  signal?: AbortSignal;
}

/** A browser behind the address guard. It never keeps Node alive: wrap what is awaited in `keepAlive`. */
export interface RunningBrowser {
  /** Aborts with a retryable `browser_unavailable` once the browser has gone, for whatever reason. */
  lost: AbortSignal;
  /** Lets the browser reach what `guard` allows, until the result is called. With none, it reaches nothing. */
  admit(guard: AddressGuard): () => void;
  /** Why a recent connection to `url` failed with ERR_SOCKS_CONNECTION_FAILED. */
  failureFor(url: string): SearchwrightError | undefined;
  /** Where it is present, call it on each new page before it loads anything. */
  preparePage?(page: CDPSession): Promise<unknown>;
  /**
   * Ends the browser, by force once `patience` aborts (default: after 2 s), and never rejects. False if it had
   * died or had to be killed, so that it may not have saved its profile.
   */
  close(patience?: AbortSignal): Promise<boolean>;
}

/** A browser with a profile. */
export interface ProfileBrowser extends RunningBrowser {
  context: BrowserContext;
}

const LAUNCH_TIMEOUT_MS = 60_000;
const GRACEFUL_CLOSE_MS = 2000;

/** Starts a browser on a profile that the caller has claimed with `claimProfile`. */
export async function launchProfile(dir: string, settings: LaunchSettings): Promise<ProfileBrowser> {
  const [context, running] = await keepAlive(
    launch(settings, dir, async (chromium, options, onGone) => {
      const opened = await chromium.launchPersistentContext(dir, {
        ...options,
        ...CONTEXT_OPTIONS,
        artifactsDir: join(dir, "searchwright-scratch"),
      });
      return opened.once("close", onGone);
    }),
  );
  return { ...running, context };
}

/** Starts a browser that keeps nothing. Give each of its contexts `CONTEXT_OPTIONS`. */
export async function launchBrowser(
  settings: LaunchSettings,
): Promise<RunningBrowser & { browser: Browser }> {
  const [browser, running] = await keepAlive(
    launch(settings, undefined, async (chromium, options, onGone) =>
      (await chromium.launch(options)).once("disconnected", onGone),
    ),
  );
  return { ...running, browser };
}

/** The error for an operation whose browser or tab has gone. */
export function browserLost(what = "The browser closed or crashed"): SearchwrightError {
  return new SearchwrightError("browser_unavailable", `${what}. Try again: a new one starts by itself.`, {
    retryable: true,
  });
}

/** Throws `browser_unavailable` unless a window could be shown. */
export function requireDisplay(): void {
  if (hasDisplay()) return;
  throw new SearchwrightError(
    "browser_unavailable",
    "There is no display to show a browser window on: neither DISPLAY nor WAYLAND_DISPLAY is set. " +
      "Keep the browser hidden, and use handOff(), whose solveUrl needs no display.",
  );
}

async function launch<T extends { close(): Promise<void> }>(
  settings: LaunchSettings,
  dir: string | undefined,
  start: (chromium: BrowserType, options: LaunchOptions, onGone: () => void) => Promise<T>,
): Promise<[T, RunningBrowser]> {
  const { signal } = settings;
  if (settings.visible) requireDisplay();
  const executablePath = await findBrowser(settings.executablePath);
  const chromium = await loadBackend(settings.backend ?? "patchright");
  const proxies = await startProxies();
  const lost = new AbortController();
  const onGone = (): void => lost.abort(browserLost());
  const child = new BrowserProcess(onGone);
  let cleaned: Promise<void> | undefined;
  const cleanUp = (): Promise<void> => {
    onGone();
    cleaned ??= child.kill().then(proxies.close);
    return cleaned;
  };
  try {
    const { args, preparePage, ...mode } = await abortable(
      launchFlags(chromium, { executablePath, visible: settings.visible, profileDir: dir }),
      signal,
    );
    const options: LaunchOptions = {
      ...mode,
      executablePath,
      // Of two equal flags the later one counts, so a user's override ours but never the guard's.
      args: [...args, ...(settings.args ?? []), ...proxies.args],
      timeout: LAUNCH_TIMEOUT_MS,
      handleSIGINT: false,
      handleSIGTERM: false,
      handleSIGHUP: false,
    };
    const starting = child.adopt(proxies.marker, () =>
      sandboxedIfPossible(async (chromiumSandbox) => {
        if (dir && !(await clearSingleton(dir))) throw profileInUse(dir);
        signal?.throwIfAborted();
        return start(chromium, { ...options, chromiumSandbox }, onGone);
      }),
    );
    const handle = await abortable(abortable(starting, lost.signal), signal);
    let closed: Promise<boolean> | undefined;
    const end = async (patience: AbortSignal): Promise<boolean> => {
      const wasRunning = !lost.signal.aborted;
      const isClosed = await abortable(handle.close(), patience).then(() => true, ignore);
      await cleanUp();
      if (dir) await clearSingleton(dir);
      return wasRunning && isClosed === true;
    };
    const close = (patience = AbortSignal.timeout(GRACEFUL_CLOSE_MS)): Promise<boolean> => {
      closed ??= keepAlive(end(patience));
      return closed;
    };
    lost.signal.addEventListener("abort", () => void close());
    return [
      handle,
      { lost: lost.signal, admit: proxies.admit, failureFor: proxies.failureFor, preparePage, close },
    ];
  } catch (error) {
    await cleanUp();
    if (dir) await clearSingleton(dir);
    signal?.throwIfAborted();
    throw launchFailure(error, executablePath, dir);
  }
}

/** The sandbox cannot run as root, or where user namespaces are off, as in most containers. */
async function sandboxedIfPossible<T>(start: (sandbox: boolean) => Promise<T>): Promise<T> {
  if (process.platform === "linux" && process.getuid?.() === 0) return start(false);
  try {
    return await start(true);
  } catch (error) {
    if (!/sandboxing failed|usable sandbox|SUID sandbox|new namespace|zygote_host/i.test(messageOf(error)))
      throw error;
    return start(false);
  }
}

function launchFailure(error: unknown, executablePath: string, dir?: string): SearchwrightError {
  if (isSearchwrightError(error)) return error;
  const log = messageOf(error);
  if (dir && /already in use|ProcessSingleton|existing browser session|exitCode=21\b/i.test(log)) {
    return profileInUse(dir);
  }
  const complaints = [...log.matchAll(/\[err\] (?:\[[^\]]*\] )?(.+)/g)].map((match) => match[1] ?? "");
  const reason =
    complaints.find((line) => /shared libraries|X server|not found|denied|snap/i.test(line)) ??
    complaints.at(-1) ??
    log.split("\n")[0]?.replace(/^browserType\.\w+: /, "");
  return new SearchwrightError(
    "browser_unavailable",
    `${executablePath} did not start: ${reason?.slice(0, 300).replace(/\.$/, "")}. ` +
      "Run `npx searchwright doctor`, or `npx searchwright install` for a browser that works.",
    // A browser that was killed from outside may well start the next time.
    { cause: error, retryable: /signal=SIG(KILL|TERM)/.test(log) },
  );
}
