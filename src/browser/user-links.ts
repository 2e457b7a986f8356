import { spawn } from "node:child_process";
import type { Browser, CDPSession } from "patchright";
import { isWebUrl } from "../core/util/urls.js";
import { ignore } from "./lifetime.js";

interface HistoryReply {
  result?: { entries?: { transitionType: string }[] };
}

/**
 * macOS sends a clicked link to any running copy of the default browser, ours included, where nobody would see
 * it. This closes each tab that the system opened, and hands its URL to the user's own copy of the app.
 */
export async function forwardUserLinks(browser: Browser, executablePath: string): Promise<void> {
  const app = /^.+\.app(?=\/Contents\/MacOS\/)/.exec(executablePath)?.[0];
  if (!app) return;
  await onSystemTab(await browser.newBrowserCDPSession(), (url) => {
    // -n starts the app anew on its default profile, and Chromium passes the URL to the copy that has that profile.
    const opener = spawn("open", ["-n", "-a", app, "--args", url], { stdio: "ignore", detached: true });
    opener.on("error", ignore).unref();
  });
}

/**
 * Recognises such tabs by their `auto_toplevel` transition, which no page can cause. A missing opener is not enough:
 * a page could then open any URL in the user's own browser.
 */
async function onSystemTab(session: CDPSession, forward: (url: string) => void): Promise<void> {
  /** New tabs that have yet to commit a navigation, each with the URL that it was opened for. */
  const pending = new Map<string, string>();
  /** The same by session, while their history is being read. */
  const inspected = new Map<string, { targetId: string; url: string }>();
  const requestHistory = async (targetId: string, url: string): Promise<void> => {
    const { sessionId } = await session.send("Target.attachToTarget", { targetId });
    inspected.set(sessionId, { targetId, url });
    const message = JSON.stringify({ id: 1, method: "Page.getNavigationHistory" });
    await session.send("Target.sendMessageToTarget", { sessionId, message });
  };
  session.on("Target.targetCreated", ({ targetInfo: { targetId, type, url, openerId } }) => {
    if (type === "page" && !openerId && isWebUrl(url)) pending.set(targetId, url);
  });
  session.on("Target.targetInfoChanged", ({ targetInfo: { targetId, title } }) => {
    const url = pending.get(targetId);
    if (url && title && pending.delete(targetId)) requestHistory(targetId, url).catch(ignore);
  });
  session.on("Target.targetDestroyed", ({ targetId }) => pending.delete(targetId));
  session.on("Target.detachedFromTarget", ({ sessionId }) => inspected.delete(sessionId));
  session.on("Target.receivedMessageFromTarget", ({ sessionId, message }) => {
    const tab = inspected.get(sessionId);
    const [first] = (JSON.parse(message) as HistoryReply).result?.entries ?? [];
    session.send("Target.detachFromTarget", { sessionId }).catch(ignore);
    if (!tab || first?.transitionType !== "auto_toplevel") return;
    forward(tab.url);
    session.send("Target.closeTarget", { targetId: tab.targetId }).catch(ignore);
  });
  await session.send("Target.setDiscoverTargets", { discover: true });
}
