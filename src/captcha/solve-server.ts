import { randomBytes, timingSafeEqual } from "node:crypto";
import { once } from "node:events";
import type { IncomingMessage, Server, ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { createError } from "../core/advice.js";
import type { SolvePageOptions } from "../core/captcha.js";
import { messageOf, SearchwrightError } from "../core/errors.js";
import type { SolvePage, SolvePageContent } from "./solve-page.js";
import { reply } from "./solve-page-http.js";
import type { SolveOutcome } from "./solve-page-script.js";

/** A solve page that can be reached until `end`. */
interface PublishedPage {
  url: string;
  /** Notifies the viewers, and makes `url` a 404. */
  end(outcome: SolveOutcome): void;
}

const SECRET_BYTES = 24;
const LOOPBACK_NAMES = ["127.0.0.1", "localhost", "[::1]"];
const GONE = "This link does not work any more. Its challenge was cleared, or it expired.";

/** Serves the pages on which a person controls a held tab. It never keeps Node alive. */
export class SolveServer {
  readonly #options: SolvePageOptions;
  readonly #publicUrl: URL | undefined;
  /** Each page by its secret. */
  readonly #pages = new Map<Buffer, SolvePage>();
  /** Pages that are still sending their final event. */
  readonly #ending = new Set<Promise<void>>();
  #listening: Promise<Server> | undefined;
  #closed = false;

  constructor(options: SolvePageOptions) {
    this.#options = options;
    this.#publicUrl = options.publicUrl ? new URL(options.publicUrl) : undefined;
  }

  async publish(content: SolvePageContent): Promise<PublishedPage> {
    const { SolvePage } = await import("./solve-page.js");
    this.#assertOpen();
    this.#listening ??= this.#listen().catch((error) => {
      this.#listening = undefined;
      throw error;
    });
    const server = await this.#listening;
    this.#assertOpen();
    const secret = Buffer.from(randomBytes(SECRET_BYTES).toString("base64url"));
    this.#pages.set(secret, new SolvePage(content));
    const origin =
      this.#publicUrl?.origin ?? `http://${this.#hostname}:${(server.address() as AddressInfo).port}`;
    return { url: `${origin}${this.#prefix}/solve/${secret}`, end: (outcome) => this.#end(secret, outcome) };
  }

  /** Whether a request is for one of this server's pages. */
  has(request: IncomingMessage): boolean {
    return this.#targetOf(request)?.page !== undefined;
  }

  /** Answers a request under `/solve/`, or returns false. The caller has checked its Host. */
  handle(request: IncomingMessage, response: ServerResponse): boolean {
    const target = this.#targetOf(request);
    if (!target) return false;
    if (!this.#allowsOrigin(request)) reply(response, 403, "Requests from other sites are refused.");
    else if (!target.page) reply(response, 404, GONE);
    else target.page.handle(target.resource, request, response);
    return true;
  }

  async close(): Promise<void> {
    this.#closed = true;
    for (const secret of this.#pages.keys()) this.#end(secret, "cancelled");
    await Promise.all(this.#ending);
    const server = await this.#listening?.catch(() => undefined);
    server?.close();
    server?.closeAllConnections();
  }

  get #prefix(): string {
    return this.#publicUrl?.pathname.replace(/\/+$/, "") ?? "";
  }

  /** The listening address as a URL names it. */
  get #hostname(): string {
    const { host } = this.#options;
    if (!host || host === "0.0.0.0" || host === "::") return "127.0.0.1";
    return host.includes(":") ? `[${host}]` : host.toLowerCase();
  }

  #assertOpen(): void {
    if (this.#closed) throw new SearchwrightError("closed", "The client is closed. Make a new one.");
  }

  async #listen(): Promise<Server> {
    const { createServer } = await import("node:http");
    const { port = 0, host = "127.0.0.1" } = this.#options;
    const server = createServer((request, response) => {
      if (!this.#allowsHost(request)) {
        reply(response, 403, "This host name is not allowed. Set publicUrl to the address that people use.");
      } else if (!this.handle(request, response)) reply(response, 404, "Not found.");
    });
    server.on("connection", (socket) => socket.unref());
    try {
      await once(server.listen(port, host), "listening");
    } catch (cause) {
      const isTaken = (cause as NodeJS.ErrnoException).code === "EADDRINUSE";
      const fact = `The solve page cannot listen on ${host}, port ${port}: ${isTaken ? "the port is in use" : messageOf(cause)}.`;
      const advice = ["give handOff() another port or host", "leave them out"];
      throw createError("invalid_input", fact, advice, { cause, retryable: isTaken });
    }
    return server.unref();
  }

  /** Any port will do, because a tunnel or a container may map it. The name is what stops DNS rebinding. */
  #allowsHost({ headers }: IncomingMessage): boolean {
    const name = (headers.host ?? "").toLowerCase().replace(/:\d+$/, "");
    return [...LOOPBACK_NAMES, this.#hostname, this.#publicUrl?.hostname].includes(name);
  }

  #allowsOrigin({ headers: { origin, host = "" } }: IncomingMessage): boolean {
    if (origin === undefined || origin === this.#publicUrl?.origin) return true;
    return [`http://${host}`, `https://${host}`].some(
      (own) => URL.canParse(own) && new URL(own).origin === origin,
    );
  }

  #targetOf({ url = "" }: IncomingMessage): { page?: SolvePage; resource: string } | undefined {
    const [path = ""] = url.split("?");
    // A proxy in front may or may not strip the path of `publicUrl`.
    const start = [`${this.#prefix}/solve/`, "/solve/"].find((prefix) => path.startsWith(prefix));
    if (!start) return undefined;
    const [secret = "", ...rest] = path.slice(start.length).split("/");
    return { page: this.#find(Buffer.from(secret)), resource: rest.join("/") };
  }

  #find(given: Buffer): SolvePage | undefined {
    return [...this.#pages].find(
      ([secret]) => secret.length === given.length && timingSafeEqual(secret, given),
    )?.[1];
  }

  #end(secret: Buffer, outcome: SolveOutcome): void {
    const ending = this.#pages.get(secret)?.end(outcome);
    if (!ending) return;
    this.#pages.delete(secret);
    this.#ending.add(ending);
    void ending.then(() => this.#ending.delete(ending));
  }
}
