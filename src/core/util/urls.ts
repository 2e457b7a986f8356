/** `text` as a URL, if it is an http or https one. */
export function webUrl(text: string, base?: string | URL): URL | undefined {
  try {
    const url = new URL(text, base);
    return url.protocol === "https:" || url.protocol === "http:" ? url : undefined;
  } catch {
    return undefined;
  }
}

/** Whether `value` is an http or https URL that is written in full, and so can be passed on as it is. */
export function isWebUrl(value: unknown): value is string {
  return typeof value === "string" && /^https?:\/\//i.test(value) && URL.canParse(value);
}

/** An address up to its query or fragment. */
export function withoutQuery(url: string): string {
  return url.replace(/[?#].*/s, "");
}

/** `text` with its percent escapes decoded, or as it is if they are malformed. */
export function percentDecoded(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}
