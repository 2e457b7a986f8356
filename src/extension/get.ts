import { byteLimit, mediaKind, SNIFF_BYTES, tooLarge, unsupportedContent } from "../content/media.js";
import { show } from "../core/check.js";
import { SearchwrightError } from "../core/errors.js";
import { abortable } from "../core/time.js";
import type { Download } from "../drivers/relay/protocol.js";
import { header } from "./frame.js";

/** As much of a body as a link's reply needs. */
const START_BYTES = 64 * 1024;

/** Who waits for a redirect, by the URL that was asked for. */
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
  // A fragment is never sent, and tells requests for one address apart.
  const marked = `${url.replace(/#.*/, "")}#searchwright-${++lastMark}`;
  const redirect = new Promise<Download>((resolve) => redirects.set(marked, resolve));
  try {
    const response = await fetch(marked, { credentials: "include", redirect: "manual", signal });
    if (response.type === "opaqueredirect") return await abortable(redirect, signal);
    const contentType = response.headers.get("content-type") ?? undefined;
    const retryAfter = response.headers.get("retry-after") ?? undefined;
    const body = await readBody(response, whole && response.ok ? { url, contentType } : undefined);
    return { status: response.status, contentType, retryAfter, body: await toBase64(body) };
  } catch (error) {
    if (signal.aborted || error instanceof SearchwrightError) throw error;
    throw new SearchwrightError("network_error", `Chrome could not load ${show(url)}. Try again.`);
  } finally {
    redirects.delete(marked);
  }
}

/** The start of the body, or all of a `file` that is of a readable kind and size. */
async function readBody(response: Response, file?: { url: string; contentType?: string }): Promise<Blob> {
  const reader = response.body?.getReader();
  const chunks: Uint8Array<ArrayBuffer>[] = [];
  let size = 0;
  const readPast = async (bytes: number): Promise<Blob> => {
    while (reader && size <= bytes) {
      const { value } = await reader.read();
      if (!value) break;
      chunks.push(value);
      size += value.length;
    }
    return new Blob(chunks).slice(0, bytes);
  };
  try {
    if (!file) return await readPast(START_BYTES);
    const { url, contentType } = file;
    // An event stream may never send the bytes to judge it by.
    const isStream = /event-stream/i.test(contentType ?? "");
    const start = isStream ? undefined : new Uint8Array(await (await readPast(SNIFF_BYTES)).arrayBuffer());
    const kind = mediaKind(contentType, start);
    if (kind === "unsupported") throw unsupportedContent(url, contentType);
    const body = await readPast(byteLimit(kind));
    if (size > body.size) throw tooLarge(url, byteLimit(kind));
    return body;
  } finally {
    reader?.cancel().catch(() => {});
  }
}

function toBase64(body: Blob): Promise<string> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result).replace(/^[^,]*,?/, ""));
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(body);
  });
}
