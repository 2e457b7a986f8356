import { spawn } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { downloadPath } from "../../browser/find.js";
import { createError, reasonsOf } from "../../core/advice.js";
import { isSearchwrightError } from "../../core/errors.js";
import { type Command, EXIT, type Invocation, JSON_FLAG } from "../command.js";

export const command: Command = {
  name: "install",
  summary: "Install a browser, unless a Chrome, Edge or Chromium here works",
  flags: {
    force: { help: "Download Chromium even if another browser works" },
    quiet: { help: "Say nothing if a browser works" },
    ...JSON_FLAG,
  },
  settings: ["client"],
  relevantSettings: ["config", "dotenv", "stateDir", "profileDir", "executablePath", "allowManagedProxy"],
  // An image is often built before its config file, or the browser that it names, is there.
  diagnoses: true,
  async run(invocation) {
    const { flags, settings, settingsProblem, output } = invocation;
    if (settingsProblem) output.warn(`The settings were not used. ${settingsProblem}`);
    const { executablePath: given } = settings.stealth;
    const named = typeof given === "string" ? given : undefined;
    const workingNamed = async (): Promise<string | undefined> => named && workingBrowser(invocation, named);
    const found = flags.force ? undefined : ((await workingNamed()) ?? (await workingBrowser(invocation)));
    if (found && flags.quiet) return EXIT.ok;
    const usable = found ?? (await install(invocation));
    // The named browser may be the one that has just been installed.
    const executablePath = found || flags.force ? usable : ((await workingNamed()) ?? usable);
    output.answer({ executablePath, alreadyInstalled: Boolean(found) }, (layout) => [
      layout.paragraph(found ? `Nothing to install: using ${found}` : `Installed ${executablePath}`),
    ]);
    if (flags.force) output.note("To prefer it to an installed browser, name it with --executable-path.");
    return EXIT.ok;
  },
};

/** The browser that starts, out of `executablePath` or else all that are installed. Warns of each that does not. */
async function workingBrowser(
  { settings, output, signal }: Invocation,
  executablePath?: string,
): Promise<string | undefined> {
  const { profileDirOf, tryBrowser } = await import("../try-browser.js");
  const { allowManagedProxy } = settings.stealth;
  const profileDir = profileDirOf(settings.stealth, settings.client.stateDir);
  try {
    const choice = await tryBrowser({ executablePath, allowManagedProxy }, profileDir, signal);
    for (const { description } of choice.skipped) output.warn(`${description}.`);
    return choice.executablePath;
  } catch (error) {
    if (!isSearchwrightError(error, "browser_unavailable")) throw error;
    for (const { fact } of reasonsOf(error)) output.warn(fact);
    if (executablePath === settings.stealth.executablePath && executablePath) {
      output.warn("Searches use only the browser that executablePath names. Correct or remove that setting.");
    }
    return undefined;
  }
}

/** Installs a browser, and gives its path once it has been seen to start. */
async function install(invocation: Invocation): Promise<string> {
  const { flags, output, signal } = invocation;
  const isRoot = process.getuid?.() === 0;
  if (isRoot && isDebian() && !flags.force) {
    output.note("Installing Debian's chromium package…");
    await runProgram("apt-get", ["-q", "update"], signal);
    const options = ["-qy", "-o", "DPkg::Lock::Timeout=120", "--no-install-recommends"];
    await runProgram("apt-get", ["install", ...options, "chromium", "fonts-liberation"], signal);
    const packaged = await workingBrowser(invocation);
    if (packaged) return packaged;
  }
  output.note("Downloading Chromium…");
  const patchright = dirname(createRequire(import.meta.url).resolve("patchright/package.json"));
  const patchrightCommand = (...args: string[]): Promise<void> =>
    runProgram(process.execPath, [join(patchright, "cli.js"), ...args, "chromium"], signal);
  await patchrightCommand("install", "--no-shell");
  const download = await downloadPath();
  const isDownloaded = existsSync(download);
  // Only root can add the system's libraries. It is a separate step, since apt may be what has just failed.
  if (isDownloaded && isRoot && existsSync("/etc/debian_version")) await patchrightCommand("install-deps");
  const working = await workingBrowser(invocation, flags.force ? download : undefined);
  if (working) return working;
  throw createError("browser_unavailable", "No working browser could be installed; the reason is above.", [
    isDownloaded && process.platform === "linux"
      ? "add missing libraries with `sudo npx patchright install-deps chromium`"
      : "behind a proxy, set HTTPS_PROXY and try again",
    "install Chrome, Edge or Chromium yourself",
  ]);
}

/** Debian itself: on Ubuntu the package of that name is a snap, which cannot use our profile. */
function isDebian(): boolean {
  return existsSync("/etc/os-release") && /^ID="?debian"?$/m.test(readFileSync("/etc/os-release", "utf8"));
}

/** Shows the program's progress on stderr. Its success is judged by whether a browser starts afterwards. */
async function runProgram(program: string, args: string[], signal: AbortSignal): Promise<void> {
  const env = { ...process.env, DEBIAN_FRONTEND: "noninteractive" };
  const child = spawn(program, args, { stdio: ["ignore", process.stderr, process.stderr], env, signal });
  await new Promise((resolve) => child.once("close", resolve).once("error", resolve));
  signal.throwIfAborted();
}
