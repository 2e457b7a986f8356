import { accessSync, constants, statSync } from "node:fs";
import { homedir } from "node:os";
import { basename, delimiter, isAbsolute, join, resolve } from "node:path";
import { SearchwrightError } from "../core/errors.js";

/** Best first: a branded browser looks most like what people use. */
const COMMANDS = [
  "google-chrome-stable",
  "google-chrome",
  "chrome",
  "microsoft-edge-stable",
  "microsoft-edge",
  "msedge",
  "chromium",
  "chromium-browser",
];

/**
 * The browser to run: `executablePath` (a file, or a command on PATH) when it is given, else an installed
 * Chrome, Edge or Chromium, else patchright's download. Rejects with `browser_unavailable`. Starts nothing.
 */
export async function findBrowser(executablePath?: string): Promise<string> {
  if (executablePath !== undefined) return namedBrowser(executablePath);
  const installed = [...COMMANDS.flatMap(onPath), ...usualPlaces()].filter(isProgram);
  // A snap cannot write to hidden folders, where profiles are kept, so even the download is better.
  const found = installed.find((path) => !isSnap(path)) ?? (await downloadedBrowser()) ?? installed[0];
  if (found) return found;
  throw new SearchwrightError(
    "browser_unavailable",
    "No Chrome, Edge or Chromium was found. Run `npx searchwright install`, or name a browser with " +
      "stealth({ executablePath }).",
  );
}

function namedBrowser(name: string): string {
  const found = [...(basename(name) === name ? onPath(name) : []), resolve(name)].find(isProgram);
  if (found) return found;
  throw new SearchwrightError(
    "browser_unavailable",
    `executablePath ${JSON.stringify(name)} is not a program that can be run. Correct it, or leave it ` +
      "out and run `npx searchwright install`.",
  );
}

function onPath(command: string): string[] {
  const file = process.platform === "win32" && !/\.exe$/i.test(command) ? `${command}.exe` : command;
  // A relative entry would let the working directory supply the browser.
  const folders = (process.env.PATH ?? "").split(delimiter).filter((folder) => isAbsolute(folder));
  return folders.map((folder) => join(folder, file));
}

function usualPlaces(): string[] {
  if (process.platform === "darwin") {
    return ["Google Chrome", "Microsoft Edge", "Chromium"].flatMap((app) =>
      ["/", homedir()].map((root) => join(root, "Applications", `${app}.app`, "Contents", "MacOS", app)),
    );
  }
  if (process.platform === "win32") {
    const roots = ["PROGRAMFILES", "PROGRAMFILES(X86)", "LOCALAPPDATA"].flatMap(
      (key) => process.env[key] ?? [],
    );
    return [
      "Google/Chrome/Application/chrome.exe",
      "Microsoft/Edge/Application/msedge.exe",
      "Chromium/Application/chrome.exe",
    ].flatMap((file) => roots.map((root) => join(root, file)));
  }
  return [
    "/opt/google/chrome/chrome",
    "/opt/microsoft/msedge/msedge",
    "/usr/bin/chromium",
    "/usr/bin/chromium-browser",
    "/snap/bin/chromium",
  ];
}

/** Ubuntu's `chromium-browser` only starts the snap. */
function isSnap(path: string): boolean {
  return path.startsWith("/snap/") || (path.endsWith("/chromium-browser") && isProgram("/usr/bin/snap"));
}

async function downloadedBrowser(): Promise<string | undefined> {
  const { chromium } = await import("patchright");
  return [chromium.executablePath()].find(isProgram);
}

function isProgram(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}
