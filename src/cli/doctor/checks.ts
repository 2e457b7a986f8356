import { mkdtemp, rmdir, stat } from "node:fs/promises";
import { dirname, join } from "node:path";
import { within } from "../../browser/lifetime.js";
import { isProfileBusy } from "../../browser/profiles.js";
import { SearchClient } from "../../client/search-client.js";
import { messageOf } from "../../core/errors.js";
import { defaultStateDir, hasDisplay } from "../../core/util/platform.js";
import { describeDuration } from "../../core/util/time.js";
import type { StealthOptions } from "../../drivers/stealth/options.js";
import { createGuard } from "../../network/guard.js";
import type { Invocation } from "../command.js";
import { withClient } from "../open-client.js";
import { clientOptionsOf } from "../parts.js";
import type { Settings } from "../settings/load.js";
import { profileDirOf } from "../try-browser.js";
import { browserChecks } from "./browser.js";
import { relayChecks } from "./relay.js";
import type { Check } from "./types.js";

type CheckResult = Omit<Check, "name">;

/** Any public name shows whether DNS gives fake IPs. This one is looked up for the default search anyway. */
const DNS_PROBE_URL = "https://www.google.com/";
const DNS_TIMEOUT_MS = 3000;

/** Checks this machine and the settings. It loads no page. */
export async function localChecks(invocation: Invocation): Promise<Check[]> {
  const { settings, settingsProblem, signal } = invocation;
  const config = await checkConfig(settings, settingsProblem);
  const usable = config.status === "ok" ? settings : undefined;
  const stealth = usable?.stealth ?? {};
  const stateDir = settings.client.stateDir ?? defaultStateDir();
  return [
    { name: "config", ...config },
    ...(await browserChecks(stealth, profileDirOf(stealth, stateDir), invocation)),
    { name: "display", ...checkDisplay(stealth) },
    { name: "profile", ...(await checkProfile(stealth, stateDir)) },
    { name: "state", ...(await checkState(usable, stateDir)) },
    ...(usable ? await dnsChecks(usable, signal) : []),
    ...(usable ? await relayChecks(usable, signal) : []),
  ];
}

async function checkConfig(settings: Settings, settingsProblem?: string): Promise<CheckResult> {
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

/** Reports only a fake-IP VPN. Any other refusal or DNS failure is for `--live` to find. */
async function dnsChecks({ client, demo }: Settings, signal: AbortSignal): Promise<Check[]> {
  if (demo) return [];
  const passes = (network = {}): Promise<boolean | undefined> =>
    within(
      DNS_TIMEOUT_MS,
      createGuard(network)
        .check(DNS_PROBE_URL, signal)
        .then(
          () => true,
          () => false,
        ),
    );
  if ((await passes(client.network)) !== false) return [];
  if (!(await passes({ ...client.network, allowFakeIp: true }))) return [];
  const detail = "Names resolve to 198.18.0.0/15, as behind a VPN in fake-IP mode, so every site is refused.";
  return [
    {
      name: "dns",
      status: "fail",
      detail,
      fix: "Set SEARCHWRIGHT_ALLOW_FAKE_IP=1, or pass --allow-fake-ip.",
    },
  ];
}

function checkDisplay({ display, cdpUrl }: StealthOptions): CheckResult {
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

async function checkProfile({ profileDir }: StealthOptions, stateDir: string): Promise<CheckResult> {
  const dir = profileDirOf({ profileDir }, stateDir);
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

async function checkState(settings: Settings | undefined, stateDir: string): Promise<CheckResult> {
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
  const coolingDown = engines.filter(({ cooldownMs }) => cooldownMs > 0);
  if (coolingDown.length === 0) return folder;
  const cooldowns = coolingDown.map(
    ({ name, cooldownMs }) => `${name} is in a cooldown for ${describeDuration(cooldownMs)}`,
  );
  const fix = `Wait, or clear its challenge: searchwright login ${coolingDown[0]?.name}`;
  return { status: "warn", detail: `${stateDir}; ${cooldowns.join(", ")} after a block or challenge.`, fix };
}

/** Writes to the folder, or to the nearest one above it that exists: permission bits alone can mislead. */
async function checkFolder(dir: string, flag: string): Promise<CheckResult> {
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
