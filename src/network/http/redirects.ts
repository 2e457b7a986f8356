import { createError } from "../../core/advice.js";
import { SearchwrightError } from "../../core/errors.js";
import { PAGE_LIMITS } from "../../core/limits.js";
import { describeValue } from "../../core/util/describe-value.js";
import { withoutQuery } from "../../core/util/urls.js";

/** The `Location` header, with its bytes beyond ASCII percent-encoded. */
export function locationOf(headers: Headers): string | undefined {
  // Node reads header bytes as Latin-1, while servers write this one in UTF-8 or the page's charset.
  return headers
    .get("location")
    ?.replace(/[\x80-\xff]/g, (byte) => `%${byte.charCodeAt(0).toString(16).toUpperCase()}`);
}

/** Where a reply redirects to, if it does; its body is then dropped. The fragment carries over. */
export function redirectTarget({ status, headers, body }: Response, from: URL): URL | undefined {
  const location = locationOf(headers);
  if (![301, 302, 303, 307, 308].includes(status) || !location) return undefined;
  body?.cancel().catch(() => {});
  if (!URL.canParse(location, from)) {
    const message = `${from.host} redirected to ${describeValue(location)}, which is not a URL.`;
    throw new SearchwrightError("network_error", message, { retryable: false });
  }
  const target = new URL(location, from);
  if (from.hash && !location.includes("#")) target.hash = from.hash;
  return target;
}

/** Whether a redirect turns the request into a GET without a body. */
export function becomesGet(status: number, method: string): boolean {
  return status === 303 ? method !== "HEAD" : status < 303 && method === "POST";
}

/** The error for a chain of redirects that is too long. The query is left out, as it may hold an API key. */
export function tooManyRedirects(url: string): SearchwrightError {
  const fact = `${describeValue(withoutQuery(url))} is in a chain of more than ${PAGE_LIMITS.redirects} redirects, probably a loop.`;
  return createError("too_large", fact, ["try another URL"]);
}
