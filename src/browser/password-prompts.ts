import type { Browser, CDPSession } from "patchright";
import { ignore } from "./lifetime.js";

/**
 * Pauses the session's requests, and cancels their HTTP password prompts, so that the page gets the 401. Such a
 * request would otherwise wait for ever. A page in a frame that `mayPrompt` keeps its prompt, for a person to answer.
 */
export async function enableInterception(
  session: CDPSession,
  mayPrompt: (frameId: string) => boolean,
): Promise<void> {
  session.on("Fetch.authRequired", ({ requestId, frameId, resourceType }) => {
    const response = resourceType === "Document" && mayPrompt(frameId) ? "Default" : "CancelAuth";
    session.send("Fetch.continueWithAuth", { requestId, authChallengeResponse: { response } }).catch(ignore);
  });
  await session.send("Fetch.enable", { handleAuthRequests: true });
}

/** Cancels every password prompt of a browser that no person sees. */
export async function cancelPasswordPrompts(browser: Browser): Promise<void> {
  const session = await browser.newBrowserCDPSession();
  session.on("Fetch.requestPaused", ({ requestId }) => {
    session.send("Fetch.continueRequest", { requestId }).catch(ignore);
  });
  await enableInterception(session, () => false);
}
