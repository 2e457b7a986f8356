/// <reference types="chrome" />
import { DEFAULT_ADDRESS } from "../drivers/relay/address.js";

const VERSION = 1;

/** What the person has chosen. It stays in this browser and is never synced. */
export interface ExtensionSettings {
  /** The relay's `host:port`. */
  address: string;
  /** "" until the extension is paired. */
  code: string;
  paused: boolean;
  /** Hosts that may never be opened, each with its subdomains. */
  neverOpen: string[];
}

const UNPAIRED: ExtensionSettings = { address: DEFAULT_ADDRESS, code: "", paused: false, neverOpen: [] };

/** Settings from a newer release may forbid more than this one knows, so they count as not paired. */
export function parseSettings({ version = VERSION, ...stored }: Record<string, unknown>): ExtensionSettings {
  return version === VERSION ? { ...UNPAIRED, ...stored } : UNPAIRED;
}

export async function loadSettings(): Promise<ExtensionSettings> {
  return parseSettings(await chrome.storage.local.get());
}

export function saveSettings(change: Partial<ExtensionSettings>): Promise<void> {
  return chrome.storage.local.set({ version: VERSION, ...change });
}

/** Calls back with the settings now, and after each change. */
export function watchSettings(listener: (settings: ExtensionSettings) => unknown): void {
  const tell = (): void => void loadSettings().then(listener);
  chrome.storage.local.onChanged.addListener(tell);
  tell();
}

/** The host in what a person typed, be it a name, `*.name` or a whole URL. */
export function parseSite(text: string): string | undefined {
  const typed = text.trim().replace("*.", "").replace(/^\./, "");
  const host = hostOf(typed.includes("://") ? typed : `http://${typed}`);
  return /^([\w-]+\.)*[\w-]+$|^\[[\da-f:]+\]$/.test(host) && host.length <= 253 ? host : undefined;
}

/** The entry of the list that covers `url`, if any. */
export function listedSite(url: string, sites: readonly string[]): string | undefined {
  const host = hostOf(url);
  return sites.find((site) => host === site || host.endsWith(`.${site}`));
}

function hostOf(url: string): string {
  return URL.canParse(url) ? new URL(url).hostname.replace(/\.+$/, "") : "";
}
