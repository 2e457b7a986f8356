import { accessSync, constants, realpathSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { basename, posix, resolve, win32 } from "node:path";
import { createError } from "../core/advice.js";

/** What the search for a browser reads from the system. */
export interface Machine {
  platform: NodeJS.Platform;
  env: NodeJS.ProcessEnv;
  home: string;
  /** The real path of an executable file, or undefined if `path` is not one. */
  realProgram(path: string): string | undefined;
}

interface Brand {
  commands: string[];
  macApp: string;
  windowsFile: string;
  linuxFiles: string[];
}

/** Best first: a branded browser looks most like what people use. */
const BRANDS: Brand[] = [
  {
    commands: ["google-chrome-stable", "google-chrome", "chrome"],
    macApp: "Google Chrome",
    windowsFile: "Google/Chrome/Application/chrome.exe",
    linuxFiles: ["/opt/google/chrome/chrome"],
  },
  {
    commands: ["microsoft-edge-stable", "microsoft-edge", "msedge"],
    macApp: "Microsoft Edge",
    windowsFile: "Microsoft/Edge/Application/msedge.exe",
    linuxFiles: ["/opt/microsoft/msedge/msedge"],
  },
  {
    commands: ["chromium", "chromium-browser"],
    macApp: "Chromium",
    windowsFile: "Chromium/Application/chrome.exe",
    linuxFiles: ["/usr/bin/chromium", "/usr/bin/chromium-browser", "/snap/bin/chromium"],
  },
];

/** The first browser that `findBrowsers` lists. */
export async function findBrowser(executablePath?: string): Promise<string> {
  return (await findBrowsers(executablePath))[0];
}

/**
 * The browsers to try, in order: `executablePath` alone (a file, or a command on PATH) when it is given, else each
 * installed Chrome, Edge and Chromium, then patchright's download. Starts nothing, and rejects if there is none.
 */
export async function findBrowsers(
  executablePath?: string,
  machine = thisMachine(),
): Promise<[string, ...string[]]> {
  if (executablePath !== undefined) return [namedBrowser(executablePath, machine)];
  const installed = BRANDS.flatMap((brand) => [
    ...brand.commands.flatMap((command) => onPath(command, machine)),
    ...usualPaths(brand, machine),
  ]);
  // A snap cannot write to hidden folders, where profiles are kept, so even the download is better.
  const snaps = installed.filter((path) => isSnap(path, machine));
  const paths = [...installed.filter((path) => !snaps.includes(path)), await downloadPath(), ...snaps];
  const reals = paths.map(machine.realProgram);
  const [first, ...others] = paths.filter(
    (_, index) => reals[index] && reals.indexOf(reals[index]) === index,
  );
  if (first) return [first, ...others];
  throw createError("browser_unavailable", "No Chrome, Edge or Chromium was found.", [
    "run `npx searchwright install`",
    "name a browser with {executablePath}",
  ]);
}

/** Where patchright puts its own Chromium, whether or not that has been downloaded. */
export async function downloadPath(): Promise<string> {
  return (await import("patchright")).chromium.executablePath();
}

/** Whether `path` starts a snap. Ubuntu's `chromium-browser` is a script that does nothing else. */
export function isSnap(path: string, { realProgram } = thisMachine()): boolean {
  return path.startsWith("/snap/") || (path.endsWith("/chromium-browser") && !!realProgram("/usr/bin/snap"));
}

function namedBrowser(name: string, machine: Machine): string {
  const paths = [...(basename(name) === name ? onPath(name, machine) : []), resolve(name)];
  const found = paths.find(machine.realProgram);
  if (found) return found;
  const fact = `executablePath ${JSON.stringify(name)} is not a program that can be run.`;
  throw createError("browser_unavailable", fact, [
    "correct {executablePath}",
    "leave it out and run `npx searchwright install`",
  ]);
}

function onPath(command: string, { platform, env }: Machine): string[] {
  const path = platform === "win32" ? win32 : posix;
  const file = platform === "win32" && !/\.exe$/i.test(command) ? `${command}.exe` : command;
  // A relative entry would let the working directory supply the browser.
  const folders = (env.PATH ?? "").split(path.delimiter).filter(path.isAbsolute);
  return folders.map((folder) => path.join(folder, file));
}

function usualPaths({ macApp, windowsFile, linuxFiles }: Brand, machine: Machine): string[] {
  if (machine.platform === "win32") return windowsRoots(machine).map((root) => win32.join(root, windowsFile));
  if (machine.platform !== "darwin") return linuxFiles;
  const file = `Applications/${macApp}.app/Contents/MacOS/${macApp}`;
  return ["/", machine.home].map((root) => posix.join(root, file));
}

/** MCP clients pass on only a few variables, often without PROGRAMFILES, so the default folders are listed too. */
function windowsRoots({ env, home }: Machine): string[] {
  const drive = env.SYSTEMDRIVE ?? "C:";
  return [
    env.PROGRAMFILES ?? `${drive}\\Program Files`,
    env["PROGRAMFILES(X86)"] ?? `${drive}\\Program Files (x86)`,
    env.LOCALAPPDATA ?? win32.join(home, "AppData", "Local"),
  ];
}

function thisMachine(): Machine {
  return { platform: process.platform, env: process.env, home: homedir(), realProgram };
}

function realProgram(path: string): string | undefined {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile() ? realpathSync(path) : undefined;
  } catch {
    return undefined;
  }
}
