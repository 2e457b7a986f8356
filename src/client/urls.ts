import { SearchwrightError } from "../core/errors.js";
import { MAX_FETCH_URLS } from "../core/limits.js";
import { describeValue } from "../core/util/describe-value.js";

const MAX_URL_LENGTH = 16_384;

/** Validates and normalises a URL that a caller gave. The address guard checks its scheme and host later. */
export function absoluteUrl(url: unknown): string {
  const text = url instanceof URL ? url.href : url;
  // "localhost:3000" parses, as a URL whose scheme is "localhost".
  if (typeof text !== "string" || !URL.canParse(text) || /^\s*[\w.-]+:\d+(\/|$)/.test(text)) {
    const message = `The URL must be absolute, such as "https://example.com/page"; got ${describeValue(text)}.`;
    throw new SearchwrightError("invalid_input", message);
  }
  if (text.length > MAX_URL_LENGTH) {
    const message = `The URL has ${text.length} characters, and the limit is ${MAX_URL_LENGTH}.`;
    throw new SearchwrightError("invalid_input", message);
  }
  return new URL(text).href;
}

/** Validates a caller's list of URLs. A URL that is text but invalid is left to fail in its own row. */
export function urlList(urls: unknown): string[] {
  const isUrl = (url: unknown): boolean => typeof url === "string" || url instanceof URL;
  if (!Array.isArray(urls) || !Array.from(urls).every(isUrl)) {
    const got = Array.isArray(urls)
      ? `${describeValue(urls.find((url) => !isUrl(url)))} in it`
      : describeValue(urls);
    throw new SearchwrightError(
      "invalid_input",
      `The URLs must be a list of strings or URL objects; got ${got}.`,
    );
  }
  if (urls.length > MAX_FETCH_URLS) {
    const message = `The list has ${urls.length} URLs, and the limit is ${MAX_FETCH_URLS}.`;
    throw new SearchwrightError("invalid_input", message);
  }
  return urls.map(String);
}

/** Whether two URLs differ at most in their fragments. */
export function samePage(a: string, b: string): boolean {
  return a.split("#")[0] === b.split("#")[0];
}
