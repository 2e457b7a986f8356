import type { BrowserContext, Request } from "patchright";
import { ignore, within } from "../../browser/lifetime.js";
import { withoutCredentials } from "../../core/util/urls.js";
import type { Secrets } from "../secrets/secrets.js";
import type { OpenBrowser } from "../shared-browser.js";
import type { NetworkEntry } from "../types.js";

const MAX_ENTRIES = 200;
const URL_CHARS = 2000;
const BODY_CHARS = 10_000;
/** A body with a larger Content-Length is not read. The browser's own limit covers those without one. */
const READ_BYTES = 5 * 1024 * 1024;
const READING_MS = 2000;

/** The last XHR and fetch requests of a session, redacted and cut as they are stored. */
export class NetworkLog {
  readonly #secrets: Secrets;
  /** Weak, because a request holds its whole body. */
  readonly #entries = new WeakMap<Request, NetworkEntry>();
  readonly #rows: NetworkEntry[] = [];
  readonly #reading = new Set<Promise<unknown>>();

  constructor(context: BrowserContext, browser: OpenBrowser, secrets: Secrets) {
    this.#secrets = secrets;
    context.on("request", (request) => this.#add(request));
    context.on("response", (response) => {
      const entry = this.#entries.get(response.request());
      if (entry) entry.status = response.status();
    });
    context.on("requestfinished", (request) => {
      const reading = this.#readBody(request).catch(ignore);
      this.#reading.add(reading);
      void reading.then(() => this.#reading.delete(reading));
    });
    context.on("requestfailed", (request) => {
      const entry = this.#entries.get(request);
      if (entry?.status !== null) return;
      const reason = request.failure()?.errorText ?? "failed";
      const cause = reason.includes("SOCKS") ? browser.failureFor(request.url()) : undefined;
      entry.failure = secrets.redact(cause?.message ?? reason);
    });
  }

  /** Matches redacted URLs, so that a pattern cannot spell out a password. */
  async list(urlPattern = ""): Promise<NetworkEntry[]> {
    await within(READING_MS, Promise.all(this.#reading));
    return this.#rows.filter(({ url }) => matches(url, urlPattern)).map((row) => ({ ...row }));
  }

  clear(): void {
    this.#rows.length = 0;
  }

  #add(request: Request): void {
    const method = request.method();
    if (!/^(xhr|fetch)$/.test(request.resourceType()) || !/^(GET|POST)$/.test(method)) return;
    const url = this.#secrets.redact(withoutCredentials(request.url()), URL_CHARS);
    const requestBody = this.#text(request.postDataBuffer());
    const entry = { url, method, requestBody, status: null, responseBody: null };
    this.#entries.set(request, entry);
    if (this.#rows.push(entry) > MAX_ENTRIES) this.#rows.shift();
  }

  async #readBody(request: Request): Promise<void> {
    const entry = this.#entries.get(request);
    const response = entry && (await request.response());
    if (!entry || !response) return;
    const size = Number(response.headers()["content-length"]);
    entry.responseBody = size > READ_BYTES ? `(${size} bytes, not kept)` : this.#text(await response.body());
  }

  #text(body: Buffer | null): string | null {
    if (!body) return null;
    const isBinary = body.subarray(0, BODY_CHARS).includes(0);
    return isBinary
      ? `(${body.length} bytes of binary data)`
      : this.#secrets.redact(body.toString(), BODY_CHARS);
  }
}

/** With a `*`, the pattern has to cover the URL, with or without its origin and query. Without, any part will do. */
function matches(url: string, pattern: string): boolean {
  if (!pattern.includes("*")) return url.includes(pattern);
  const forms = [url, url.replace(/^\w+:\/\//, ""), url.replace(/^\w+:\/\/[^/]*/, "")];
  return forms.some((form) => covers(form, pattern) || covers(form.replace(/\?.*/, ""), pattern));
}

function covers(text: string, pattern: string): boolean {
  const [first = "", ...middle] = pattern.split("*");
  const last = middle.pop() ?? "";
  let position = first.length;
  for (const part of middle) {
    const found = text.indexOf(part, position);
    if (found < 0) return false;
    position = found + part.length;
  }
  return text.startsWith(first) && text.slice(position).endsWith(last);
}
