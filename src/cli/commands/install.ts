import { spawn } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { findBrowser } from "../../browser/find.js";
import { messageOf, SearchwrightError } from "../../core/errors.js";
import { type Command, EXIT, type Invocation, JSON_FLAG } from "../command.js";

export const command: Command = {
  name: "install",
  summary: "Install a browser, unless Chrome, Edge or Chromium is there",
  flags: { quiet: { help: "Say nothing if a browser is there" }, ...JSON_FLAG },
  settings: ["client"],
  // An image is often built before its config file, or the browser that it names, is there.
  diagnoses: true,
  async run(invocation) {
    const { settings, settingsProblem, output } = invocation;
    if (settingsProblem) output.warn(`The settings were not used. ${settingsProblem}`);
    const { executablePath: given } = settings.stealth;
    const named = typeof given === "string" ? given : undefined;
    const found = (await installedBrowser(named)) ?? (await installedBrowser());
    if (!found) await install(invocation);
    const executablePath = await findBrowser(named).catch((error: unknown) => {
      output.warn(messageOf(error));
      return findBrowser();
    });
    if (found && invocation.flags.quiet) return EXIT.ok;
    output.answer({ executablePath, alreadyInstalled: Boolean(found) }, (layout) => [
      layout.paragraph(found ? `Nothing to install: using ${found}` : `Installed ${executablePath}`),
    ]);
    return EXIT.ok;
  },
};

function installedBrowser(named?: string): Promise<string | undefined> {
  return findBrowser(named).catch(() => undefined);
}

async function install({ output, signal }: Invocation): Promise<void> {
  const isRoot = process.getuid?.() === 0;
  if (isRoot && isDebian()) {
    output.note("No browser was found. Installing Debian's chromium package…");
    await runProgram("apt-get", ["-q", "update"], signal);
    const options = ["-qy", "-o", "DPkg::Lock::Timeout=120", "--no-install-recommends"];
    await runProgram("apt-get", ["install", ...options, "chromium", "fonts-liberation"], signal);
    if (await installedBrowser()) return;
  }
  output.note("Downloading Chromium…");
  const patchright = dirname(createRequire(import.meta.url).resolve("patchright/package.json"));
  const patchrightCommand = (...args: string[]): Promise<void> =>
    runProgram(process.execPath, [join(patchright, "cli.js"), ...args, "chromium"], signal);
  await patchrightCommand("install", "--no-shell");
  const downloaded = await installedBrowser();
  // Only root can add the system's libraries. It is a step apart, since apt may be what has just failed.
  if (downloaded && isRoot && existsSync("/etc/debian_version")) await patchrightCommand("install-deps");
  if (downloaded) return;
  throw new SearchwrightError(
    "browser_unavailable",
    "No browser could be installed; the reason is above. Behind a proxy, set HTTPS_PROXY and try again. " +
      "Or install Chrome, Edge or Chromium yourself.",
  );
}

/** Debian itself: on Ubuntu the package of that name is a snap, which cannot use our profile. */
function isDebian(): boolean {
  return existsSync("/etc/os-release") && /^ID="?debian"?$/m.test(readFileSync("/etc/os-release", "utf8"));
}

/** Shows the program's progress on stderr. Its success is judged by whether a browser is there afterwards. */
async function runProgram(program: string, args: string[], signal: AbortSignal): Promise<void> {
  const env = { ...process.env, DEBIAN_FRONTEND: "noninteractive" };
  const child = spawn(program, args, { stdio: ["ignore", process.stderr, process.stderr], env, signal });
  await new Promise((resolve) => child.once("close", resolve).once("error", resolve));
  signal.throwIfAborted();
}
