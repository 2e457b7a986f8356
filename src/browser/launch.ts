import { join } from "node:path";
import type { Browser, BrowserContext, BrowserType, CDPSession, LaunchOptions } from "patchright";
import { createError } from "../core/advice.js";
import { messageOf, type SearchwrightError } from "../core/errors.js";
import type { AddressGuard } from "../core/guard.js";
import { hasDisplay } from "../core/util/platform.js";
import { abortable, describeDuration, linkedController } from "../core/util/time.js";
import { type Backend, loadBackend } from "./backend.js";
import { BrowserProcess } from "./child.js";
import { findBrowsers } from "./find.js";
import { CONTEXT_OPTIONS, type LaunchTarget, launchFlags } from "./flags.js";
import { Heartbeat } from "./heartbeat.js";
import {
  type LaunchFailure,
  noUsableBrowser,
  readLaunchFailure,
  watchForPolicyRefusal,
} from "./launch-failure.js";
import { ignore, keepAlive } from "./lifetime.js";
import { profileInUse } from "./profiles.js";
import { startProxies } from "./proxies.js";
import { requireGuardProxy } from "./proxy-check.js";
import { clearSingleton, removeSocketFolder, singletonSocket } from "./singleton.js";
import { forwardUserLinks } from "./user-links.js";

/** Which browser to start, and how. */
export interface LaunchSettings {
  executablePath?: string;
  backend?: Backend;
  /** A real window. Default: hidden. */
  visible?: boolean;
  args?: readonly string[];
  /** Accepts a browser whose company policy takes the guard proxy out of its path. */
  allowManagedProxy?: boolean;
  /** Gives up the launch. It has no effect on a browser that has started. */
  signal?: AbortSignal;
}

/** A browser behind the SSRF guard. It never keeps Node alive: wrap what is awaited in `keepAlive`. */
export interface RunningBrowser {
  /** Aborts with a retryable `browser_unavailable` once the browser has gone, for whatever reason. */
  lost: AbortSignal;
  /** Notices a frozen browser, which is then ended as if it had crashed. */
  heartbeat: Heartbeat;
  /** Lets the browser reach what `guard` allows, until the result is called. With none, it reaches nothing. */
  admit(guard: AddressGuard): () => void;
  /** Why a recent connection to `url` failed with ERR_SOCKS_CONNECTION_FAILED. */
  failureFor(url: string): SearchwrightError | undefined;
  /** Whether a server has ended a connection to the host and port of `url` since this `performance.now()`. */
  wasDisconnected(url: string, since: number): boolean;
  /** Where it is present, call it on each new page before it loads anything. */
  preparePage?(page: CDPSession): Promise<unknown>;
  /**
   * Ends the browser, by force once `deadline` aborts (default: after 2 s), and never rejects. False if it had
   * died or had to be killed, so that it may not have saved its profile.
   */
  close(deadline?: AbortSignal): Promise<boolean>;
}

/** A browser with a profile. */
export interface ProfileBrowser extends RunningBrowser {
  context: BrowserContext;
}

/** Which browser was started, and those that were tried before it. */
export interface BrowserChoice {
  executablePath: string;
  skipped: LaunchFailure[];
}

type Handle = Browser | BrowserContext;
type Start<T> = (chromium: BrowserType, options: LaunchOptions, onClosed: () => void) => Promise<T>;

const LAUNCH_TIMEOUT_MS = 60_000;
/** The limit for a browser that is not the last one to try. */
const SHORT_LAUNCH_TIMEOUT_MS = 15_000;
const GRACEFUL_CLOSE_MS = 2000;

/** Browsers that have failed in this process. They are tried last, so that one that hangs delays only one launch. */
const failedBefore = new Set<string>();

/** Starts a browser on a profile that the caller has claimed with `claimProfile`. */
export async function launchProfile(
  dir: string,
  settings: LaunchSettings,
): Promise<ProfileBrowser & BrowserChoice> {
  const [context, running] = await keepAlive(
    launch(settings, dir, async (chromium, options, onClosed) => {
      const opened = await chromium.launchPersistentContext(dir, {
        ...options,
        ...CONTEXT_OPTIONS,
        artifactsDir: join(dir, "searchwright-scratch"),
      });
      return opened.once("close", onClosed);
    }),
  );
  return { ...running, context };
}

/** Starts a browser with no profile. Give each of its contexts `CONTEXT_OPTIONS`. */
export async function launchBrowser(
  settings: LaunchSettings,
): Promise<RunningBrowser & { browser: Browser }> {
  const [browser, running] = await keepAlive(
    launch(settings, undefined, async (chromium, options, onClosed) =>
      (await chromium.launch(options)).once("disconnected", onClosed),
    ),
  );
  return { ...running, browser };
}

/** The error for an operation whose browser or tab has gone. */
export function browserLost(what = "The browser closed or crashed"): SearchwrightError {
  const advice = [{ retry: "(a new one starts by itself)" }];
  return createError("browser_unavailable", `${what}.`, advice, { retryable: true });
}

/** The error for an operation whose browser was given up by its heartbeat. */
export function browserFrozen(): SearchwrightError {
  return browserLost("The browser stopped answering");
}

/** Throws `browser_unavailable` unless a window could be shown. */
export function requireDisplay(): void {
  if (hasDisplay()) return;
  const fact = "There is no display to show a browser window on: neither DISPLAY nor WAYLAND_DISPLAY is set.";
  throw createError("browser_unavailable", fact, [
    "keep the browser hidden and use handOff(), whose solveUrl needs no display",
  ]);
}

/** Starts the first browser that can be used. */
async function launch<T extends Handle>(
  settings: LaunchSettings,
  dir: string | undefined,
  start: Start<T>,
): Promise<[T, RunningBrowser & BrowserChoice]> {
  if (settings.visible) requireDisplay();
  const paths = await findBrowsers(settings.executablePath);
  paths.sort((a, b) => Number(failedBefore.has(a)) - Number(failedBefore.has(b)));
  const chromium = await loadBackend(settings.backend);
  const skipped: LaunchFailure[] = [];
  for (const executablePath of paths) {
    const timeoutMs = executablePath === paths.at(-1) ? LAUNCH_TIMEOUT_MS : SHORT_LAUNCH_TIMEOUT_MS;
    try {
      const candidate = { ...settings, executablePath, dir };
      const [handle, running] = await launchCandidate(chromium, candidate, timeoutMs, start);
      failedBefore.delete(executablePath);
      return [handle, { ...running, executablePath, skipped }];
    } catch (error) {
      settings.signal?.throwIfAborted();
      const failure = readLaunchFailure(error, executablePath, dir);
      if (!failure.retryable) failedBefore.add(executablePath);
      skipped.push(failure);
    }
  }
  throw noUsableBrowser(skipped);
}

async function launchCandidate<T extends Handle>(
  chromium: BrowserType,
  settings: LaunchSettings & LaunchTarget,
  timeoutMs: number,
  start: Start<T>,
): Promise<[T, RunningBrowser]> {
  const { executablePath, dir } = settings;
  const proxies = await startProxies();
  const lost = new AbortController();
  const onClosed = (): void => lost.abort(browserLost());
  const child = new BrowserProcess(onClosed);
  let socket: string | undefined;
  const cleanUp = async (): Promise<void> => {
    onClosed();
    await child.kill();
    await proxies.close();
    if (dir) await clearSingleton(dir);
    if (socket) await removeSocketFolder(socket);
  };
  const failed = linkedController(settings.signal, lost.signal);
  const stopWatching = watchForPolicyRefusal(executablePath, (error) => failed.abort(error));
  const onTimeout = (): void =>
    failed.abort(new Error(`it did not answer within ${describeDuration(timeoutMs)}`));
  const timer = setTimeout(onTimeout, timeoutMs);
  const step = <R>(work: Promise<R>): Promise<R> => abortable(work, failed.signal);
  try {
    const { args, preparePage, ...mode } = await step(launchFlags(chromium, settings));
    const options: LaunchOptions = {
      ...mode,
      executablePath,
      // Of two equal flags the later one counts, so the user's flags override ours but never the proxy's.
      args: [...args, ...(settings.args ?? []), ...proxies.args],
      timeout: 0,
      handleSIGINT: false,
      handleSIGTERM: false,
      handleSIGHUP: false,
    };
    const starting = child.adopt(proxies.marker, () =>
      sandboxedIfPossible(async (chromiumSandbox) => {
        if (dir && !(await clearSingleton(dir))) throw profileInUse(dir);
        lost.signal.throwIfAborted();
        return start(chromium, { ...options, chromiumSandbox }, onClosed);
      }),
    );
    const handle = await step(starting);
    // The backend deletes a temporary profile as its browser ends, and with it the link to the socket.
    if (!dir && child.profileDir) socket = await singletonSocket(child.profileDir);
    if (!settings.allowManagedProxy) await step(requireGuardProxy(handle, proxies));
    const browser = browserOf(handle);
    if (browser && process.platform === "darwin") await step(forwardUserLinks(browser, executablePath));
    let closed: Promise<boolean> | undefined;
    const end = async (deadline: AbortSignal): Promise<boolean> => {
      const wasRunning = !lost.signal.aborted;
      const isClosed = await abortable(handle.close(), deadline).then(() => true, ignore);
      await cleanUp();
      return wasRunning && isClosed === true;
    };
    const close = (deadline = AbortSignal.timeout(GRACEFUL_CLOSE_MS)): Promise<boolean> => {
      closed ??= keepAlive(end(deadline));
      return closed;
    };
    lost.signal.addEventListener("abort", () => void close());
    const heartbeat = new Heartbeat(handle, lost.signal, () => {
      void close(AbortSignal.abort());
      lost.abort(browserFrozen());
    });
    const { admit, failureFor, wasDisconnected } = proxies;
    return [handle, { lost: lost.signal, heartbeat, admit, failureFor, wasDisconnected, preparePage, close }];
  } catch (error) {
    await cleanUp();
    throw error;
  } finally {
    clearTimeout(timer);
    stopWatching();
    failed.release();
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

function browserOf(handle: Handle): Browser | null {
  return "pages" in handle ? handle.browser() : handle;
}
