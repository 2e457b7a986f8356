import { mkdtemp, rmdir, stat } from "node:fs/promises";
import { dirname, join } from "node:path";
import { findBrowser } from "../../browser/find.js";
import { launchBrowser } from "../../browser/launch.js";
import { defaultProfile, isProfileBusy } from "../../browser/profiles.js";
import { SearchClient } from "../../client/search-client.js";
import { type ErrorCode, messageOf } from "../../core/errors.js";
import { defaultStateDir, hasDisplay } from "../../core/util/platform.js";
import { describeDuration } from "../../core/util/time.js";
import type { StealthOptions } from "../../drivers/stealth/options.js";
import type { Invocation } from "../command.js";
import { withClient } from "../open-client.js";
import { clientOptionsOf } from "../parts.js";
import type { Settings } from "../settings/load.js";
import { relayChecks } from "./relay.js";

/** One thing that was looked at. With `warn`, searches still work. */
export interface Check {
  name: string;
  status: "ok" | "warn" | "fail";
  detail: string;
  fix?: string;
  /** Why an engine's search failed. */
  code?: ErrorCode;
  /** The file that holds the page that was not understood. */
  saved?: string;
}

type Finding = Omit<Check, "name">;

/** Looks at this machine and the settings. It loads no page, and leaves the user's profile alone. */
export async function localChecks({
  flags,
  settings,
  settingsProblem,
  signal,
}: Invocation): Promise<Check[]> {
  const config = await checkConfig(settings, settingsProblem);
  const usable = config.status === "ok" ? settings : undefined;
  const stealth = usable?.stealth ?? {};
  const stateDir = settings.client.stateDir ?? defaultStateDir();
  return [
    { name: "config", ...config },
    { name: "browser", ...(await checkBrowser(stealth, Boolean(flags.live), signal)) },
    { name: "display", ...checkDisplay(stealth) },
    { name: "profile", ...(await checkProfile(stealth, stateDir)) },
    { name: "state", ...(await checkState(usable, stateDir)) },
    ...(usable ? await relayChecks(usable, signal) : []),
  ];
}

async function checkConfig(settings: Settings, settingsProblem?: string): Promise<Finding> {
  const fix = "Correct that setting; docs/cli.md lists them all. The checks below use the defaults.";
  if (settingsProblem) return { status: "fail", detail: settingsProblem, fix };
  try {
    await new SearchClient(clientOptionsOf(settings)).close();
  } catch (error) {
    return { status: "fail", detail: messageOf(error), fix };
  }
  const { engines, network } = settings.client;
  const facts = [
    settings.configFile ?? "No config file",
    `engines ${engines.map(({ name }) => name).join(", ")}`,
    network?.proxy && `proxy ${new URL(network.proxy.url).host}`,
  ];
  return { status: "ok", detail: facts.filter(Boolean).join("; ") };
}

async function checkBrowser(stealth: StealthOptions, isLive: boolean, signal: AbortSignal): Promise<Finding> {
  const { backend, args, cdpUrl } = stealth;
  if (cdpUrl) {
    const detail = `The browser runs elsewhere, at ${new URL(cdpUrl).host}, and was not tried.`;
    const fix = isLive ? "Go by the engines' checks." : "Run searchwright doctor --live to try it.";
    return { status: "warn", detail, fix };
  }
  try {
    const executablePath = await findBrowser(stealth.executablePath);
    const { browser, close } = await launchBrowser({ executablePath, backend, args, signal });
    const version = browser.version();
    await close();
    return { status: "ok", detail: `${executablePath} starts (version ${version})` };
  } catch (error) {
    signal.throwIfAborted();
    const fix = "Run npx searchwright install, or name a Chrome, Edge or Chromium with --executable-path.";
    // The library's own advice is to run this command.
    return { status: "fail", detail: messageOf(error).replace(/\. (Run `npx|Correct it).*/s, "."), fix };
  }
}

function checkDisplay({ display, cdpUrl }: StealthOptions): Finding {
  if (hasDisplay()) return { status: "ok", detail: "A window can be shown" };
  if (display === "visible" && !cdpUrl) {
    const fix = "Set DISPLAY, or use --display hidden.";
    return { status: "fail", detail: "The browser is set to be visible, but there is no display.", fix };
  }
  return {
    status: "warn",
    detail: "There is none. Searches work, and challenges are shown through a local web page.",
    fix: "For a real window, set DISPLAY or WAYLAND_DISPLAY.",
  };
}

async function checkProfile({ profileDir }: StealthOptions, stateDir: string): Promise<Finding> {
  const dir = profileDir ?? defaultProfile(stateDir).dir;
  const folder = await checkFolder(dir, profileDir ? "--profile-dir" : "--state-dir");
  if (folder.status !== "ok" || !(await isProfileBusy(dir))) return folder;
  const detail = `${dir} is in use by another process.`;
  return profileDir
    ? { status: "fail", detail, fix: "Stop that process, or name another folder with --profile-dir." }
    : {
        status: "warn",
        detail,
        fix: "Searches use a second profile meanwhile. To log in, stop that process.",
      };
}

async function checkState(settings: Settings | undefined, stateDir: string): Promise<Finding> {
  const folder = await checkFolder(stateDir, "--state-dir");
  if (!settings || folder.status !== "ok") return folder;
  const { storeProblem, engines } = await withClient(settings, (client) => client.health()).catch(
    (error: unknown) => ({ storeProblem: messageOf(error), engines: [] }),
  );
  if (storeProblem) {
    return {
      status: "fail",
      detail: storeProblem,
      fix: "Repair that store, or name another with --state-dir or --redis-url.",
    };
  }
  const resting = engines.filter(({ cooldownMs }) => cooldownMs > 0);
  if (resting.length === 0) return folder;
  const rests = resting.map(({ name, cooldownMs }) => `${name} rests for ${describeDuration(cooldownMs)}`);
  const fix = `Wait, or clear its challenge: searchwright login ${resting[0]?.name}`;
  return { status: "warn", detail: `${stateDir}; ${rests.join(", ")} after a block or challenge.`, fix };
}

/** Writes to the folder, or to the nearest one above it that exists: permission bits alone can mislead. */
async function checkFolder(dir: string, flag: string): Promise<Finding> {
  let nearest = dir;
  while (nearest !== dirname(nearest) && !(await stat(nearest).catch(() => false)))
    nearest = dirname(nearest);
  try {
    await rmdir(await mkdtemp(join(nearest, ".searchwright-")));
    return { status: "ok", detail: nearest === dir ? dir : `${dir} (made on first use)` };
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    const detail = `${dir} cannot be written: ${code === "ENOTDIR" ? `${nearest} is a file` : code}.`;
    return {
      status: "fail",
      detail,
      fix: `Make it a folder that you can write to, or name another with ${flag}.`,
    };
  }
}
