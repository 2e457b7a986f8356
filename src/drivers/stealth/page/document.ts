import { isAscii } from "node:buffer";
import { ignore, within } from "../../../browser/lifetime.js";
import { loadFailure } from "../../../browser/net-errors.js";
import { charsetOverride, decodeText } from "../../../content/charset.js";
import { incompleteContent } from "../../../content/incomplete.js";
import { CONTENT_LIMITS, overLimit } from "../../../content/limits.js";
import {
  byteLimit,
  isXhtml,
  mediaKind,
  mediaType,
  SNIFF_BYTES,
  tooLarge,
  unsupportedContent,
} from "../../../content/media.js";
import type { Navigation } from "../../../core/driver.js";
import { isSearchwrightError } from "../../../core/errors.js";
import { navigationHeaders } from "../../../core/util/headers.js";
import { waitUpTo } from "../../../core/util/time.js";
import type { LoadPolicy } from "../load-policy.js";
import { isTooDeep } from "./nesting.js";
import type { PausedRequest } from "./paused-request.js";

const CUT_OFF = "The server closed the connection while it sent this, so the end may be missing.";
const CHALLENGE_STATUSES = [403, 405, 429, 503];
const END_TAG = /<\/(html|body)>/i;
/** How long a page of unknown length may take before it is asked whether only its connection has stayed open. */
const OPEN_CONNECTION_MS = 4000;
/** How long the browser may take to hand over what it had read of an abandoned body. */
const HAND_OVER_MS = 1000;

/** How to treat a response, and what is known from earlier responses to the same navigation. */
export interface DocumentRequest {
  mode: LoadPolicy["body"];
  /** The previous body seemed truncated. */
  isRepeat?: boolean;
  /** See `DocumentResponse`. */
  unfinished?: Promise<Buffer | undefined>;
  /** Whether the server has ended a connection since the request was sent. */
  wasDisconnected(): boolean;
}

/** What to do with a response that was meant to become a tab's page. */
export interface DocumentResponse {
  navigation: Navigation;
  /** Lets the browser render it. Absent when it is no page, such as a PDF or an attachment. */
  render?(): Promise<void> | void;
  /** CDP does not report that a streamed body was truncated, so this one has to be requested again. */
  maybeTruncated?: boolean;
  /** The body has not ended. CDP gives what it has of it only once the request is abandoned, so it has to be repeated. */
  unfinished?: Promise<Buffer | undefined>;
}

/** Reads as much of a response as `mode` needs, within the limits, before the tab has seen any of it. */
export async function receiveDocument(
  response: PausedRequest,
  request: DocumentRequest,
): Promise<DocumentResponse> {
  const { mode } = request;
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
    if (mode === "peek")
      return { navigation: { ...navigation, html: await servedHtml(response, request) }, render };
  }
  // Chromium renders nothing for a 401 with `WWW-Authenticate`. Without that header it is a login page.
  if (isPage && status === 401 && !response.header("www-authenticate")) return { navigation, render };
  const reading = wholeBody(response, request).catch((error) => {
    // The status says more than the fact that its body cannot be read.
    if (status >= 400 && isSearchwrightError(error)) return Buffer.alloc(0);
    throw error;
  });
  const isGet = response.event.request.method === "GET";
  const mayStayOpen = isPage && isGet && !request.unfinished && !response.header("content-length");
  const body = await (mayStayOpen ? waitUpTo(OPEN_CONNECTION_MS, reading) : reading);
  if (!body) return { navigation, unfinished: reading.catch(ignore) };
  if (body.length === 0 && status >= 400) return { navigation };
  const isHtml = mediaKind(contentType, body) === "html";
  const wasCutOff =
    status < 400 && !(isHtml && hasEndTag(body)) && endedWithConnection(response, body, request);
  const warnings = wasCutOff ? { warnings: [incompleteContent(CUT_OFF)] } : {};
  if (!isHtml || !isInline || status === 401 || !(isPage || mediaType(contentType) === "")) {
    if (wasCutOff && isGet && !request.isRepeat) return { navigation, maybeTruncated: true };
    const content = isHtml ? { html: await decodeText(body, contentType) } : { bytes: body };
    return { navigation: { ...navigation, ...content, ...warnings } };
  }
  if (await isTooDeep(body)) {
    if (status >= 400) return { navigation };
    throw overLimit(CONTENT_LIMITS.depth, "levels of nesting");
  }
  const charset = await charsetOverride(body, contentType);
  // The second load cannot be given a charset, so a page that needs one is not repeated.
  const canRepeat = isPage && isGet && status < 400 && (!charset || isAscii(body));
  if (canRepeat && (wasCutOff || lacksEndTags(response, body))) return { navigation, maybeTruncated: true };
  const type = isPage && contentType ? contentType : "text/html";
  // XHTML that is not well-formed is read from its source.
  const source = isXhtml(contentType) ? { html: await decodeText(body, contentType) } : {};
  return {
    navigation: { ...navigation, ...source, ...warnings },
    render: () => response.fulfill(body, charset ? `${mediaType(type)}; charset=${charset}` : type),
  };
}

/** The body of the abandoned request if that was a whole page, and otherwise this response's. */
async function wholeBody(response: PausedRequest, { unfinished }: DocumentRequest): Promise<Buffer> {
  const earlier = unfinished && (await within(HAND_OVER_MS, unfinished));
  const isWhole = earlier && /<\/html>\s*(<!--[^>]*>\s*)*$/i.test(earlier.subarray(-2048).toString("latin1"));
  return isWhole ? earlier : readBody(response);
}

/** Whether a body whose length cannot be checked ended together with a connection that was meant to stay open. */
function endedWithConnection(response: PausedRequest, body: Buffer, request: DocumentRequest): boolean {
  if (body.length === plainLength(response) || /close/i.test(response.header("connection") ?? ""))
    return false;
  // HTTP/2, which needs https, has neither header. In HTTP/1, closing the connection is then how a body ends.
  const isFramed = response.header("transfer-encoding") ?? response.header("content-length");
  return (isFramed !== undefined || response.url.startsWith("https:")) && request.wasDisconnected();
}

/** Whether a page of unknown length has `<html>` and `<body>` but neither end tag. */
function lacksEndTags(response: PausedRequest, body: Buffer): boolean {
  if (body.length === plainLength(response) || hasEndTag(body)) return false;
  const text = body.toString("latin1");
  return /<html[\s>]/i.test(text) && /<body[\s>]/i.test(text) && !END_TAG.test(text);
}

function hasEndTag(body: Buffer): boolean {
  return END_TAG.test(body.subarray(-65_536).toString("latin1"));
}

/** The page's HTML, unless it may be truncated. The browser's own load of a copied body reports that only at times. */
async function servedHtml(response: PausedRequest, request: DocumentRequest): Promise<string | undefined> {
  const body = await response.peekBody().catch(() => undefined);
  if (!body) return undefined;
  checkLength(response, byteLimit("html"), body.length);
  if (body.length === plainLength(response) || hasEndTag(body))
    return decodeText(body, response.header("content-type"));
  if (body.length < plainLength(response)) throw loadFailure(response.url, "ERR_CONTENT_LENGTH_MISMATCH");
  if (lacksEndTags(response, body) && endedWithConnection(response, body, request))
    throw loadFailure(response.url, "ERR_CONNECTION_CLOSED");
  return undefined;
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
