import { subscribe, unsubscribe } from "node:diagnostics_channel";
import type { ClientRequest } from "node:http";
import type { Socket } from "node:net";
import { createError } from "../core/advice.js";
import { abortable } from "../core/util/time.js";
import { loadBackend } from "./backend.js";
import { CONTEXT_OPTIONS } from "./flags.js";
import { Heartbeat } from "./heartbeat.js";
import { browserFrozen, browserLost, type LaunchSettings, type ProfileBrowser } from "./launch.js";
import { ignore, keepAlive, within } from "./lifetime.js";

const CONNECT_TIMEOUT_MS = 10_000;

/**
 * Connects to a remote browser, in its default context. Its traffic passes no proxy of ours, so
 * `admit` does nothing, and `close` only disconnects.
 */
export async function connectBrowser(cdpUrl: string, settings: LaunchSettings): Promise<ProfileBrowser> {
  const chromium = await loadBackend(settings.backend);
  const { host } = new URL(cdpUrl);
  let socket: Socket | null | undefined;
  // The backend's socket would keep Node alive and is not exposed, so it is captured here and unreferenced.
  const onRequest = (message: unknown): void => {
    const { request } = message as { request: ClientRequest };
    const isOurs = request.getHeader("host") === host || request.path.startsWith("/devtools/browser");
    if (isOurs && request.getHeader("upgrade") === "websocket") {
      request.prependOnceListener("upgrade", (response) => {
        socket = response.socket.unref();
      });
    }
  };
  subscribe("http.client.request.start", onRequest);
  const connecting = chromium
    .connectOverCDP(cdpUrl, { timeout: CONNECT_TIMEOUT_MS, noDefaults: true })
    .finally(() => unsubscribe("http.client.request.start", onRequest));
  try {
    const browser = await keepAlive(abortable(connecting, settings.signal));
    const lost = new AbortController();
    browser.once("disconnected", () => lost.abort(browserLost("The connection to the browser was lost")));
    return {
      context: browser.contexts()[0] ?? (await browser.newContext(CONTEXT_OPTIONS)),
      lost: lost.signal,
      heartbeat: new Heartbeat(browser, lost.signal, () => {
        lost.abort(browserFrozen());
        socket?.destroy();
      }),
      admit: () => ignore,
      failureFor: ignore,
      wasDisconnected: () => false,
      async close() {
        await within(500, browser.close());
        socket?.destroy();
        return true;
      },
    };
  } catch (error) {
    connecting.then((browser) => browser.close()).catch(ignore);
    settings.signal?.throwIfAborted();
    // The backend's message quotes the whole URL, which often holds a token.
    const reason = /\bE[A-Z_]{4,}\b|\b[45]\d\d [A-Z][\w ]+|Timeout/.exec(String(error))?.[0] ?? "no answer";
    const advice = [
      "start it with --remote-debugging-port and a --user-data-dir of its own",
      "correct {cdpUrl}",
    ];
    const fact = `No browser could be reached at ${host} (${reason}).`;
    throw createError("browser_unavailable", fact, advice, { retryable: true });
  }
}
