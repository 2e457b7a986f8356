import { SearchwrightError } from "../core/errors.js";
import { PAGE_LIMITS } from "../core/limits.js";
import { describeValue } from "../core/util/describe-value.js";
import { navigationHeaders } from "../core/util/headers.js";
import { abortable } from "../core/util/time.js";
import type { Download } from "../drivers/relay/protocol.js";
import { download, downloadStart } from "../network/http/download.js";
import { header } from "./frame.js";

/** The callback of each running request, by its URL. */
const redirects = new Map<string, (redirect: Download) => void>();
let lastMark = 0;

/** `fetch` hides a redirect that it does not follow, so its status and target are taken from this event. */
export function watchRedirects(): void {
  chrome.webRequest.onBeforeRedirect.addListener(
    ({ url, initiator, statusCode, responseHeaders, redirectUrl }) => {
      if (initiator !== location.origin) return;
      const target = header(responseHeaders, "location") ?? redirectUrl.replace(/#searchwright-\d+$/, "");
      redirects.get(url)?.({ status: statusCode, location: target, body: "" });
    },
    { urls: ["*://*/*"], types: ["xmlhttprequest"] },
    ["responseHeaders"],
  );
}

/** One GET with the person's cookies. A redirect is reported, and its target is not contacted. */
export async function get(url: string, whole: boolean, signal: AbortSignal): Promise<Download> {
  // A fragment is never sent, and tells requests for one URL apart.
  const marked = `${url.replace(/#.*/, "")}#searchwright-${++lastMark}`;
  const redirect = new Promise<Download>((resolve) => redirects.set(marked, resolve));
  try {
    const response = await fetch(marked, { credentials: "include", redirect: "manual", signal });
    if (response.type === "opaqueredirect") return await abortable(redirect, signal);
    const body = whole && response.ok ? (await download(response, url)).bytes : await downloadStart(response);
    return { status: response.status, ...navigationHeaders(response.headers), body: await toBase64(body) };
  } catch (error) {
    if (signal.aborted || error instanceof SearchwrightError) throw error;
    throw new SearchwrightError("network_error", `Chrome could not load ${describeValue(url)}. Try again.`);
  } finally {
    redirects.delete(marked);
  }
}

/**
 * One GET that a tab's page makes to its own origin, and so has that page as its referrer. Nothing if the page cannot
 * make it, or cannot see the reply, as with a redirect.
 */
export async function getFromPage(tabId: number, url: string): Promise<Download | undefined> {
  const args: Parameters<typeof fetchText> = [url, PAGE_LIMITS.documentBytes];
  const [frame] = await chrome.scripting
    .executeScript({ target: { tabId }, func: fetchText, args, injectImmediately: true })
    .catch(() => []);
  if (!frame?.result?.status) return undefined;
  return { status: frame.result.status, body: await toBase64(new TextEncoder().encode(frame.result.text)) };
}

/** Runs in the page. */
async function fetchText(url: string, maxLength: number): Promise<{ status: number; text: string }> {
  const response = await fetch(url, { mode: "same-origin", redirect: "manual" });
  return { status: response.status, text: (await response.text()).slice(0, maxLength) };
}

function toBase64(body: Uint8Array<ArrayBuffer>): Promise<string> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result).replace(/^[^,]*,?/, ""));
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(new Blob([body]));
  });
}
