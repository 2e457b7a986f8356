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

/** Adds the scheme to a URL as people type it: `example.com/a` is https, and `localhost:3000` is http. */
export function completeUrl(typed: string): string {
  const text = typed.trim();
  if (/^(localhost|\d+(\.\d+){3}|\[[\da-f:]+\])(:\d+)?($|[/?#])/i.test(text)) return `http://${text}`;
  return /^[\p{L}\w-]+(\.[\p{L}\w-]+)+(:\d+)?($|[/?#])/u.test(text) ? `https://${text}` : text;
}

/** A URL up to its query or fragment. */
export function withoutQuery(url: string): string {
  return url.replace(/[?#].*/s, "");
}

export function withoutWww(host: string): string {
  return host.replace(/^www\./, "");
}

const TRACKING_PARAMETER =
  /^(utm_.*|[gd]clid|[gw]braid|gad_source|fbclid|msclkid|msockid|yclid|twclid|ttclid|igshid|srsltid|mc_[ce]id|_g[al]|_hs(enc|mi)|mkt_tok|ref_src|phpsessid|jsessionid)$/i;

/** Whether a query parameter only identifies the visitor or the campaign, and so never selects a page. */
export function isTrackingParameter(name: string): boolean {
  return TRACKING_PARAMETER.test(name);
}

/** `text` with its percent escapes decoded, or as it is if they are malformed. */
export function percentDecoded(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

/** `text`, a URL or a message, without the user name and password of any URL in it. */
export function withoutCredentials(text: string): string {
  // The first form is a URL that lacks its scheme. "…@" is what `describeValue` has left of credentials.
  return text.replace(/^(?!mailto:)[^\s/:]*:[^\s/]*@|(?<=[a-z]:\/\/)(?!…@)[^\s/?#]*@/gi, "");
}
