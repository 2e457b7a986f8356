import { watchRedirects } from "./get.js";
import { RelayClient } from "./relay-client.js";
import { watchSettings } from "./settings.js";
import { Tabs } from "./tabs.js";

/** Chrome stops a worker after 30 s without an event or a call to its API. */
const HEARTBEAT_MS = 15_000;
const WATCHDOG = "watchdog";

const tabs = new Tabs();
const client = new RelayClient(tabs);
let heartbeatTimer: ReturnType<typeof setInterval> | undefined;

watchRedirects();
watchSettings(async (settings) => {
  tabs.limit(settings);
  client.configure(settings);
  clearInterval(heartbeatTimer);
  // A relay can start at any moment and has no way to wake the worker, so a paired worker stays up.
  heartbeatTimer = settings.code ? setInterval(sendHeartbeat, HEARTBEAT_MS) : undefined;
  await chrome.action.setBadgeText({ text: settings.paused ? "off" : "" });
  await (settings.code
    ? chrome.alarms.create(WATCHDOG, { periodInMinutes: 0.5 })
    : chrome.alarms.clear(WATCHDOG));
});

function sendHeartbeat(): void {
  client.sendHeartbeat();
  void chrome.runtime.getPlatformInfo();
}

// Having these listeners makes Chrome start the worker with the browser, and restart it after a stop.
chrome.runtime.onStartup.addListener(sendHeartbeat);
chrome.runtime.onInstalled.addListener(sendHeartbeat);
chrome.alarms.onAlarm.addListener(sendHeartbeat);

// Where Chrome supports it, this keeps the pairing code from the processes that run web pages.
chrome.storage.local.setAccessLevel?.({ accessLevel: "TRUSTED_CONTEXTS" }).catch(() => {});
