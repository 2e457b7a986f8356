import { watchRedirects } from "./get.js";
import { Link } from "./link.js";
import { watchSettings } from "./settings.js";
import { Tabs } from "./tabs.js";

/** Chrome stops a worker after 30 s without an event or a call to its API. */
const BEAT_MS = 15_000;
const WATCHDOG = "watchdog";

const tabs = new Tabs();
const link = new Link(tabs);
let beating: ReturnType<typeof setInterval> | undefined;

watchRedirects();
watchSettings(async (settings) => {
  tabs.limit(settings);
  link.configure(settings);
  clearInterval(beating);
  // A relay can start at any moment and has no way to wake the worker, so a paired worker stays up.
  beating = settings.code ? setInterval(beat, BEAT_MS) : undefined;
  await chrome.action.setBadgeText({ text: settings.paused ? "off" : "" });
  await (settings.code
    ? chrome.alarms.create(WATCHDOG, { periodInMinutes: 0.5 })
    : chrome.alarms.clear(WATCHDOG));
});

function beat(): void {
  link.beat();
  void chrome.runtime.getPlatformInfo();
}

// Listening is all it takes for these to start the worker: with the browser, and after it was stopped.
chrome.runtime.onStartup.addListener(beat);
chrome.runtime.onInstalled.addListener(beat);
chrome.alarms.onAlarm.addListener(beat);

// Where Chrome supports it, this keeps the pairing code from the processes that run web pages.
chrome.storage.local.setAccessLevel?.({ accessLevel: "TRUSTED_CONTEXTS" }).catch(() => {});
