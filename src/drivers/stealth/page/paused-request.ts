import type { CDPSession } from "patchright";
import { ignore } from "../../../browser/lifetime.js";
import { nextTurn } from "../../../core/util/turns.js";

/** The parts of a `Fetch.requestPaused` event that are used. */
export interface PausedEvent {
  requestId: string;
  request: { url: string; method: string; headers: Record<string, string> };
  frameId: string;
  resourceType: string;
  networkId?: string;
  responseErrorReason?: string;
  responseStatusCode?: number;
  responseHeaders?: { name: string; value: string }[];
}

const CHUNK_BYTES = 1024 * 1024;

/** An intercepted request, paused either before it is sent or once its response headers have arrived. */
export class PausedRequest {
  readonly #session: CDPSession;
  readonly #target: { requestId: string };
  readonly event: PausedEvent;

  constructor(session: CDPSession, event: PausedEvent) {
    this.#session = session;
    this.#target = { requestId: event.requestId };
    this.event = event;
  }

  get url(): string {
    return this.event.request.url;
  }

  /** The same through all of a request's redirects. For a page it is also the id of its loader. */
  get id(): string {
    return this.event.networkId ?? this.event.requestId;
  }

  /** Absent before the request is sent, and when it failed. */
  get status(): number | undefined {
    return this.event.responseStatusCode;
  }

  get wasSent(): boolean {
    return this.status !== undefined || this.event.responseErrorReason !== undefined;
  }

  /** Where the response redirects to, as it was sent. */
  get location(): string | undefined {
    return [301, 302, 303, 307, 308].includes(this.status ?? 0) ? this.header("location") : undefined;
  }

  /** A header of the response, by its name in lower case. */
  header(name: string): string | undefined {
    return this.event.responseHeaders?.findLast((header) => header.name.toLowerCase() === name)?.value;
  }

  /** Whether the browser's cache can answer with such a response by itself. */
  get isCacheable(): boolean {
    const hasLifetime = ["last-modified", "expires", "cache-control"].some((name) => this.header(name));
    return this.event.request.method === "GET" && this.status === 200 && hasLifetime;
  }

  /** Lets it continue, with any `extraHeaders`. With `untilResponse` it is paused again when its headers arrive. */
  proceed(untilResponse?: boolean, extraHeaders?: Record<string, string>): void {
    const { requestId, request } = this.event;
    const headers =
      extraHeaders &&
      Object.entries({ ...extraHeaders, ...request.headers }).map(([name, value]) => ({ name, value }));
    this.#session
      .send("Fetch.continueRequest", { requestId, interceptResponse: untilResponse, headers })
      .catch(ignore);
  }

  /** Aborts it. A frame stays on the page that it has. */
  drop(): void {
    this.#session.send("Fetch.failRequest", { ...this.#target, errorReason: "Aborted" }).catch(ignore);
  }

  /** The whole body, however long. After this, `proceed` gives the page the response untouched. */
  async peekBody(): Promise<Buffer> {
    const reply = await this.#session.send("Fetch.getResponseBody", this.#target);
    return Buffer.from(reply.body, reply.base64Encoded ? "base64" : "utf8");
  }

  /** Streams the decompressed body, with backpressure. After this, only `drop` or `fulfill` may be called. */
  async *takeBody(firstBytes: number): AsyncGenerator<Buffer> {
    const { stream: handle } = await this.#session.send("Fetch.takeResponseBodyAsStream", this.#target);
    try {
      for (let size = firstBytes; ; size = CHUNK_BYTES) {
        const { data, base64Encoded, eof } = await this.#session.send("IO.read", { handle, size });
        yield Buffer.from(data, base64Encoded ? "base64" : "utf8");
        if (eof) return;
      }
    } finally {
      this.#session.send("IO.close", { handle }).catch(ignore);
    }
  }

  /** Sends the request again, as a redirect to itself. */
  async repeat(): Promise<void> {
    await this.#session.send("Fetch.fulfillRequest", {
      ...this.#target,
      responseCode: 307,
      responseHeaders: [{ name: "Location", value: this.url }],
      body: "",
    });
  }

  /** Gives the page a body that was taken, under the response's own status and headers. */
  async fulfill(body: Buffer, contentType: string): Promise<void> {
    // The body is decoded already, and the browser has stored the cookies.
    const outdated = /^(content-(encoding|length|type)|transfer-encoding|set-cookie)$/i;
    const kept = (this.event.responseHeaders ?? []).filter(({ name }) => !outdated.test(name));
    await nextTurn();
    const encoded = body.toString("base64");
    await nextTurn();
    await this.#session.send("Fetch.fulfillRequest", {
      ...this.#target,
      responseCode: this.status ?? 200,
      responsePhrase: "OK",
      responseHeaders: [...kept, { name: "Content-Type", value: contentType }],
      body: encoded,
    });
  }
}
