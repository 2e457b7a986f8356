import { isAscii, isUtf8 } from "node:buffer";
import { loadFailure } from "../../../browser/net-errors.js";
import { decodeText, encodingOf } from "../../../content/charset.js";
import { CONTENT_LIMITS, overLimit } from "../../../content/limits.js";
import {
  byteLimit,
  mediaKind,
  mediaType,
  SNIFF_BYTES,
  tooLarge,
  unsupportedContent,
} from "../../../content/media.js";
import type { Navigation, OpenOptions } from "../../../core/driver.js";
import { isSearchwrightError } from "../../../core/errors.js";
import { isTooDeep } from "./nesting.js";
import type { PausedRequest } from "./paused.js";

const CHALLENGE_STATUSES = [403, 405, 429, 503];
const END = /<\/(html|body)>/i;

/** What to do with a response that was meant to become a tab's page. */
export interface DocumentResponse {
  navigation: Navigation;
  /** Lets the browser draw it. Absent when it is nothing to draw, such as a PDF or an attachment. */
  draw?(): Promise<void> | void;
  /** The browser does not say whether a body that was taken came whole. Only its own load of this one can. */
  seemsCut?: boolean;
}

/** Reads as much of a response as `purpose` needs, within the limits, before the tab has seen any of it. */
export async function receiveDocument(
  response: PausedRequest,
  purpose: OpenOptions["purpose"],
): Promise<DocumentResponse> {
  const { url, status = 0 } = response;
  const contentType = response.header("content-type");
  const navigation = { url, status, contentType, retryAfter: response.header("retry-after") };
  if (status === 204 || status === 205) return { navigation };
  // Drawing an attachment would run a stranger's upload with the site's cookies.
  const isInline = !/^\s*attachment/i.test(response.header("content-disposition") ?? "");
  const isPage = isInline && mediaKind(contentType) === "html";
  const draw = (): void => response.proceed();
  checkLength(response, byteLimit(isPage ? "html" : "pdf"), Number(response.header("content-length")));
  if (isPage && status !== 401) {
    // A page can tell that its body was taken and given back, and challenges come with an error status.
    const mayBeChallenge = purpose === "search" ? status >= 400 : CHALLENGE_STATUSES.includes(status);
    if (purpose === "login" || mayBeChallenge) return { navigation, draw };
    if (purpose === "search")
      return { navigation: { ...navigation, html: await servedHtml(response) }, draw };
  }
  // The browser draws no page for a demand for a password, but a site's own sign-in page has none.
  if (isPage && status === 401 && !response.header("www-authenticate")) return { navigation, draw };
  const body = await readBody(response).catch((error) => {
    // The status says more than the fact that its body cannot be read.
    if (status >= 400 && isSearchwrightError(error)) return Buffer.alloc(0);
    throw error;
  });
  if (body.length === 0 && status >= 400) return { navigation };
  if (mediaKind(contentType, body) !== "html") return { navigation: { ...navigation, bytes: body } };
  if (!isInline || status === 401 || !(isPage || mediaType(contentType) === "")) {
    return { navigation: { ...navigation, html: await decodeText(body, contentType) } };
  }
  if (isTooDeep(body.toString("latin1"))) {
    if (status >= 400) return { navigation };
    throw overLimit(CONTENT_LIMITS.depth, "levels of nesting");
  }
  if (isPage && status < 400 && seemsCut(response, body)) return { navigation, seemsCut: true };
  return { navigation, draw: async () => response.answer(body, await typeForDrawing(body, contentType)) };
}

/** Whether a page of unknown length begins in full form and lacks its end, and is safe to load again untouched. */
function seemsCut(response: PausedRequest, body: Buffer): boolean {
  if (body.length === plainLength(response) || response.event.request.method !== "GET") return false;
  if (hasEnd(body)) return false;
  const text = body.toString("latin1");
  const hasEncoding = isAscii(body) || /charset/i.test(response.header("content-type") + text.slice(0, 1024));
  return hasEncoding && /<html[\s>]/i.test(text) && /<body[\s>]/i.test(text) && !END.test(text);
}

function hasEnd(body: Buffer): boolean {
  return END.test(body.subarray(-65_536).toString("latin1"));
}

/** The page's HTML, unless it may have been cut short: only the browser's own load can tell that. */
async function servedHtml(response: PausedRequest): Promise<string | undefined> {
  const body = await response.peekBody().catch(() => undefined);
  if (!body) return undefined;
  checkLength(response, byteLimit("html"), body.length);
  const isWhole = body.length === plainLength(response) || hasEnd(body);
  return isWhole ? decodeText(body, response.header("content-type")) : undefined;
}

async function readBody(response: PausedRequest): Promise<Buffer> {
  const contentType = response.header("content-type");
  // An event stream may never send the bytes that could show it to be something else.
  if (mediaType(contentType) === "text/event-stream") throw unsupportedContent(response.url, contentType);
  const chunks: Buffer[] = [];
  let length = 0;
  let limit: number | undefined;
  const limitByKind = (): number => {
    const kind = mediaKind(contentType, Buffer.concat(chunks));
    if (kind === "unsupported") throw unsupportedContent(response.url, contentType);
    checkLength(response, byteLimit(kind), plainLength(response));
    return byteLimit(kind);
  };
  try {
    for await (const chunk of response.takeBody(SNIFF_BYTES)) {
      chunks.push(chunk);
      length += chunk.length;
      if (length >= SNIFF_BYTES) limit ??= limitByKind();
      checkLength(response, limit ?? SNIFF_BYTES, length);
    }
  } catch (error) {
    throw isSearchwrightError(error) ? error : loadFailure(response.url, "ERR_CONNECTION_CLOSED");
  }
  limit ??= limitByKind();
  if (length < plainLength(response)) throw loadFailure(response.url, "ERR_CONTENT_LENGTH_MISMATCH");
  return Buffer.concat(chunks);
}

/** The length that the body should have, or NaN when it is compressed or no length was given. */
function plainLength(response: PausedRequest): number {
  return response.header("content-encoding") ? Number.NaN : Number(response.header("content-length"));
}

function checkLength(response: PausedRequest, limit: number, length: number): void {
  if (length > limit) throw tooLarge(response.url, limit);
}

/** Chromium guesses undeclared legacy encodings well, but never guesses UTF-8. */
async function typeForDrawing(body: Buffer, contentType: string | undefined): Promise<string> {
  const type = mediaType(contentType) || "text/html";
  const encoding = await encodingOf(body, contentType);
  return encoding === "windows-1252" && !isUtf8(body)
    ? (contentType ?? type)
    : `${type}; charset=${encoding}`;
}
