import { isAscii } from "node:buffer";
import { loadFailure } from "../../../browser/net-errors.js";
import { charsetOverride, decodeText } from "../../../content/charset.js";
import { CONTENT_LIMITS, overLimit } from "../../../content/limits.js";
import {
  byteLimit,
  mediaKind,
  mediaType,
  SNIFF_BYTES,
  tooLarge,
  unsupportedContent,
} from "../../../content/media.js";
import type { Navigation } from "../../../core/driver.js";
import { isSearchwrightError } from "../../../core/errors.js";
import { navigationHeaders } from "../../../core/util/headers.js";
import type { LoadPolicy } from "../load-policy.js";
import { isTooDeep } from "./nesting.js";
import type { PausedRequest } from "./paused-request.js";

const CHALLENGE_STATUSES = [403, 405, 429, 503];
const END_TAG = /<\/(html|body)>/i;

/** What to do with a response that was meant to become a tab's page. */
export interface DocumentResponse {
  navigation: Navigation;
  /** Lets the browser render it. Absent when it is no page, such as a PDF or an attachment. */
  render?(): Promise<void> | void;
  /** CDP does not report that a streamed body was truncated, so the browser has to load this one itself. */
  maybeTruncated?: boolean;
}

/** Reads as much of a response as `mode` needs, within the limits, before the tab has seen any of it. */
export async function receiveDocument(
  response: PausedRequest,
  mode: LoadPolicy["body"],
): Promise<DocumentResponse> {
  const { url, status = 0 } = response;
  const navigation = { url, status, ...navigationHeaders(response.event.responseHeaders ?? []) };
  const { contentType } = navigation;
  if (status === 204 || status === 205) return { navigation };
  // Rendering an attachment would run a stranger's upload with the site's cookies.
  const isInline = !/^\s*attachment/i.test(response.header("content-disposition") ?? "");
  const isPage = isInline && mediaKind(contentType) === "html";
  const render = (): void => response.proceed();
  checkLength(response, byteLimit(isPage ? "html" : "pdf"), Number(response.header("content-length")));
  if (isPage && status !== 401) {
    // A page can detect that its body was streamed and replaced, so a possible bot check is left alone.
    const mayBeChallenge = mode === "peek" ? status >= 400 : CHALLENGE_STATUSES.includes(status);
    if (mode === "pass" || mayBeChallenge) return { navigation, render };
    if (mode === "peek") return { navigation: { ...navigation, html: await servedHtml(response) }, render };
  }
  // Chromium renders nothing for a 401 with `WWW-Authenticate`. Without that header it is a login page.
  if (isPage && status === 401 && !response.header("www-authenticate")) return { navigation, render };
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
  const charset = await charsetOverride(body, contentType);
  // The second load cannot be given a charset, so a page that needs one is not repeated.
  const canRepeat = isPage && status < 400 && (!charset || isAscii(body));
  if (canRepeat && maybeTruncated(response, body)) return { navigation, maybeTruncated: true };
  const type = isPage && contentType ? contentType : "text/html";
  return {
    navigation,
    render: () => response.fulfill(body, charset ? `${mediaType(type)}; charset=${charset}` : type),
  };
}

/** Whether a GET of unknown length has `<html>` and `<body>` but neither end tag. */
function maybeTruncated(response: PausedRequest, body: Buffer): boolean {
  if (body.length === plainLength(response) || response.event.request.method !== "GET") return false;
  if (hasEndTag(body)) return false;
  const text = body.toString("latin1");
  return /<html[\s>]/i.test(text) && /<body[\s>]/i.test(text) && !END_TAG.test(text);
}

function hasEndTag(body: Buffer): boolean {
  return END_TAG.test(body.subarray(-65_536).toString("latin1"));
}

/** The page's HTML, unless it may be truncated, which only the browser's own load reports. */
async function servedHtml(response: PausedRequest): Promise<string | undefined> {
  const body = await response.peekBody().catch(() => undefined);
  if (!body) return undefined;
  checkLength(response, byteLimit("html"), body.length);
  const isWhole = body.length === plainLength(response) || hasEndTag(body);
  return isWhole ? decodeText(body, response.header("content-type")) : undefined;
}

async function readBody(response: PausedRequest): Promise<Buffer> {
  const contentType = response.header("content-type");
  // An event stream may never send enough bytes for sniffing its type.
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
